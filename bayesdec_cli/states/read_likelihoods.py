"""The `likelihood` of a states problem, and its `tests`."""

from typing import TYPE_CHECKING

from bayesdec_cli.core.names import Names
from bayesdec_cli.files.formulas import is_distribution_call
from bayesdec_cli.files.layout import read_state_table
from bayesdec_cli.files.matrix_files import resolve
from bayesdec_cli.files.nodes import PRICED_TEST, Mapping, Node, Scalar, read_each
from bayesdec_cli.files.probabilities import complete
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import is_rest, row_cells
from bayesdec_cli.states.problem import Likelihood, LikelihoodTable, Test
from bayesdec_cli.states.read_yes_or_no import COUNTS, is_yes_or_no, read_yes_or_no

if TYPE_CHECKING:
    from bayesdec_cli.states.read_results import StatedPrior


def is_densities(node: Node) -> bool:
    """Whether states are given distributions, which nest deeper than the cells of a table."""
    rows = [row for _, row in node.entries] if isinstance(node, Mapping) else []
    if rows and all(isinstance(row, Scalar) and is_distribution_call(row.text) for row in rows):
        return True
    return any(
        # `{poisson: 2}` is a slip in a distribution, and is best reported as one.
        not isinstance(inner, Scalar) or (len(row.entries) == 1 and key.says("poisson"))
        for row in rows
        if isinstance(row, Mapping)
        for key, inner in row.entries
    )


def read_likelihood(node: Node, scope: Scope, states: Names, declared: Names | None) -> Likelihood:
    _refuse_posteriors(node)
    if not is_densities(node):
        cost = node.get("cost")
        if isinstance(cost, Scalar) and not is_rest(cost) and scope.value(cost, "a cost") > 1:
            raise cost.error(PRICED_TEST)
        return read_table(node, scope, states, declared, "likelihood")
    if declared or scope.exact:
        unwanted = "'observations'" if declared else "--exact"
        raise node.error(f"{unwanted} is for a likelihood table, but these are distributions")
    return _read_densities(node, scope, states)


def _read_densities(node: Node, scope: Scope, states: Names) -> Likelihood:
    from bayesdec_cli.distributions.multinormal import Gaussians
    from bayesdec_cli.distributions.read import KINDS, read_distribution, require_alike
    from bayesdec_cli.states.densities.likelihood import Densities

    families = (kind for kind in KINDS if node.get(kind) and states.find(kind) is None)
    if family := next(families, None):
        raise node.error(
            f"give each state its own distribution, as in {{{states[0]}: {{{family}: ...}}, ...}}"
        )
    cells = row_cells(node, states, "the likelihood")
    found = read_each(cells, lambda cell: read_distribution(cell, scope))
    require_alike(cells, found, [f"state {name}" for name in states])
    if blends := [each for each in found if isinstance(each, list)]:
        return Gaussians(blends)
    return Densities([each for each in found if not isinstance(each, list)])


def read_tests(
    node: Node, scope: Scope, states: Names, implied: "list[StatedPrior]"
) -> tuple[Test, ...]:
    """The prior that a test's `results` imply is added to `implied`."""
    entries = node.as_entries("'tests'")
    return tuple(read_each(entries, lambda entry: _read_test(*entry, scope, states, implied)))


def _read_test(
    key: Scalar, node: Node, scope: Scope, states: Names, implied: "list[StatedPrior]"
) -> Test:
    name = key.text
    fields = node.fields(f"test {name}", (), ["likelihood", "results", "cost", "repeat"])
    form = node.one_of(f"test {name}", fields, "likelihood", "results")
    cost, repeat = scope.convert(0), 1
    if "cost" in fields:
        scope.section = "cost"
        scope.real(fields["cost"], f"the cost of test {name}", least=0)
        cost = scope.number(fields["cost"], "a cost")
    scope.section = "tests"
    if "repeat" in fields:
        repeat = scope.whole(fields["repeat"], "'repeat'", least=1)
    if form == "results":
        from bayesdec_cli.states.read_results import read_results

        table, prior = read_results(fields[form], scope, states, f"tests.{name}.results")
        implied.append(prior)
        return Test(name, table, cost, repeat)
    _refuse_posteriors(likelihood := fields[form])
    if is_densities(likelihood):
        raise likelihood.error("a test needs a table of results, not distributions")
    table = read_table(likelihood, scope, states, None, f"tests.{name}.likelihood")
    return Test(name, table, cost, repeat)


def _refuse_bare_counts(node: Node) -> None:
    cells = {key: cell.text for key in COUNTS if isinstance(cell := node.get(key), Scalar)}
    if len(cells) == len(COUNTS):
        counts = ", ".join(f"{key}: {text}" for key, text in cells.items())
        raise node.error(f"a 2 x 2 table is written {{detects: STATE, counts: {{{counts}}}}}")


def _refuse_posteriors(node: Node) -> None:
    rows = [row for _, row in node.entries] if isinstance(node, Mapping) else []
    if rows and rows[0].get("posterior") and rows[0].get("p"):
        raise node.error("these have their posteriors, so call them 'results', not 'likelihood'")


def read_table(
    node: Node, scope: Scope, states: Names, declared: Names | None, path: str
) -> LikelihoodTable:
    """A table, or a yes-or-no test. `path` is the name by which `--set` finds its cells."""
    if is_yes_or_no(node):
        table = read_yes_or_no(node, scope, states, declared)
    else:
        noun = "observation" if path == "likelihood" else "result"
        node = resolve(node, scope, states)
        _refuse_bare_counts(node)
        table = read_state_table(node, scope, states, noun, declared, probabilities=True)
    scope.tables[path] = table
    settings = scope.cell_settings.get(path, ())
    what = "the likelihoods for state {}"
    probabilities = complete(table, scope, what, settings, can_grow=declared is None)
    if len(table.rows) > 2 and is_yes_or_no(node):  # With a result added, no rate has a `rest`.
        table.rounds[0] = {}
    return LikelihoodTable(table.rows, probabilities)
