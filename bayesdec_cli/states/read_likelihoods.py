"""The `likelihood` of a states problem, and its `tests`."""

import numpy as np

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.files.layout import read_state_table
from bayesdec_cli.files.matrix_files import resolve
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, read_each
from bayesdec_cli.files.probabilities import complete
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import StateTable, row_cells
from bayesdec_cli.states.problem import Likelihood, LikelihoodTable, Test

YES_OR_NO_KEYS = ("detects", "sensitivity", "specificity")


def is_yes_or_no(node: Node) -> bool:
    return isinstance(node, Mapping) and any(fold(key) in YES_OR_NO_KEYS for key in node.keys)


def is_densities(node: Node) -> bool:
    """Whether states are given distributions, which nest deeper than the cells of a table."""
    rows = [row for _, row in node.entries] if isinstance(node, Mapping) else []
    return any(
        # `{poisson: 2}` is a slip in a distribution, and is best reported as one.
        not isinstance(inner, Scalar) or (len(row.entries) == 1 and key.says("poisson"))
        for row in rows
        if isinstance(row, Mapping)
        for key, inner in row.entries
    )


def read_likelihood(node: Node, scope: Scope, states: Names, declared: Names | None) -> Likelihood:
    if not is_densities(node):
        return _read_table(node, scope, states, declared, "likelihood")
    if declared or scope.exact:
        unwanted = "'observations'" if declared else "--exact"
        raise node.error(f"{unwanted} is for a likelihood table, but these are distributions")
    return _read_densities(node, scope, states)


def _read_densities(node: Node, scope: Scope, states: Names) -> Likelihood:
    from bayesdec_cli.distributions.multinormal import Gaussians
    from bayesdec_cli.distributions.read import read_distribution, require_alike
    from bayesdec_cli.states.densities.likelihood import Densities

    cells = row_cells(node, states, "the likelihood")
    found = read_each(cells, lambda cell: read_distribution(cell, scope))
    require_alike(cells, found, [f"state {name}" for name in states])
    if blends := [each for each in found if isinstance(each, list)]:
        return Gaussians(blends)
    return Densities([each for each in found if not isinstance(each, list)])


def read_tests(node: Node, scope: Scope, states: Names) -> tuple[Test, ...]:
    entries = node.as_entries("'tests'")
    return tuple(read_each(entries, lambda entry: _read_test(*entry, scope, states)))


def _read_test(key: Scalar, node: Node, scope: Scope, states: Names) -> Test:
    name = key.text
    fields = node.fields(f"test {name}", ["likelihood"], ["cost", "repeat"])
    cost, repeat = scope.convert(0), 1
    if "cost" in fields:
        scope.section = "cost"
        scope.real(fields["cost"], f"the cost of test {name}", least=0)
        cost = scope.number(fields["cost"], "a cost")
    scope.section = "tests"
    if "repeat" in fields:
        repeat = scope.whole(fields["repeat"], "'repeat'", least=1)
    if is_densities(likelihood := fields["likelihood"]):
        raise likelihood.error("a test needs a table of results, not distributions")
    table = _read_table(likelihood, scope, states, None, f"tests.{name}.likelihood")
    return Test(name, table, cost, repeat)


def _read_table(
    node: Node, scope: Scope, states: Names, declared: Names | None, path: str
) -> LikelihoodTable:
    """A table, or a yes-or-no test. `path` is the name by which `--set` finds its cells."""
    if is_yes_or_no(node):
        table = _read_yes_or_no(node, scope, states, declared)
    else:
        noun = "observation" if path == "likelihood" else "result"
        node = resolve(node, scope, states)
        table = read_state_table(node, scope, states, noun, declared, probabilities=True)
    scope.tables[path] = table
    settings = scope.cell_settings.get(path, ())
    what = "the likelihoods for state {}"
    probabilities = complete(table, scope, what, settings, can_grow=declared is None)
    return LikelihoodTable(table.rows, probabilities)


def _read_yes_or_no(node: Node, scope: Scope, states: Names, declared: Names | None) -> StateTable:
    """A test as clinicians quote it. `detects` may list several states."""
    fields = node.fields("a yes-or-no test", YES_OR_NO_KEYS)
    detects = fields["detects"]
    detected = np.zeros(len(states), dtype=bool)
    for state in [detects] if isinstance(detects, Scalar) else detects.as_list("'detects'"):
        detected[states.index(state.as_text("a state"), state.location)] = True
    if detected.all():
        another = "add another to the prior, as in 'well: rest'"
        mend = "leave one out" if len(states) > 1 else another
        raise detects.error(f"this detects every state; {mend}")

    def right_and_wrong(key: str) -> tuple[Number, Number]:
        scope.probability(fields[key], f"the {key}")
        return scope.number(fields[key], key), scope.convert(1 - scope.value(fields[key], key))

    true_positive, false_negative = right_and_wrong("sensitivity")
    true_negative, false_positive = right_and_wrong("specificity")
    if_ill = np.array([[true_positive], [false_negative]])
    if_well = np.array([[false_positive], [true_negative]])
    values = np.where(detected, if_ill, if_well)
    results = Names("result", ("positive", "negative"), declared.descriptions if declared else {})
    if declared and not results.are(declared):
        raise node.error("this test's results are positive and negative; remove 'observations'")
    return StateTable(node, results, states, values, probabilities=True)
