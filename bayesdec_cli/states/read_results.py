"""`results`: the chance of each result with the posterior after it, which imply a prior."""

from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.files.nodes import Node, read_each
from bayesdec_cli.files.probabilities import complete, one_column, read_probabilities, rounding
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import StateTable, is_rest
from bayesdec_cli.states.problem import LikelihoodTable

_COARSEST_ROUNDING = 0.005  # 0.6 stands for 0.60, and not for anything from 0.55 to 0.65
_SAME = 1e-9


class StatedPrior(NamedTuple):
    """A prior, as a part of the file gives or implies it. Arrays have shape (states,)."""

    node: Node
    what: str
    probabilities: Array
    slack: Array | float  # how far rounding may have moved each


def read_results(
    node: Node, scope: Scope, states: Names, path: str
) -> tuple[LikelihoodTable, StatedPrior]:
    """Bayes' rule, run backwards. `path` is the name by which `--set` finds these results."""
    scope.section = "results"
    entries = node.as_entries("'results'")
    names = Names("result", (key.text for key, _ in entries))
    fields = read_each(entries, lambda e: e[1].fields(f"result {e[0].text}", ["p", "posterior"]))
    chances = _read_chances(node, [each["p"] for each in fields], scope, names, path)

    def read_posterior(row: int) -> StateTable:
        after, at = f"after {names[row]}", f"{path}.{names[row]}.posterior"
        table = read_probabilities(
            fields[row]["posterior"], scope, states, f"the posterior {after}"
        )
        what = f"the posteriors {after}".replace("{", "{{").replace("}", "}}")
        complete(table, scope, what, scope.cell_settings.get(at, ()))
        scope.tables[at] = table
        return table

    tables = read_each(range(len(names)), read_posterior)
    p, posteriors = chances.values, np.array([table.values[:, 0] for table in tables])
    joint = p * posteriors
    prior = joint.sum(axis=0)
    # Nothing is known of the results in a state that cannot happen, and nothing depends on them.
    likelihood = np.where(prior > 0, joint / np.where(prior > 0, prior, 1), p)
    slack = p[:, 0] @ list(map(_slack, tables)) + _slack(chances) * abs(posteriors - prior).sum(0)
    return LikelihoodTable(names, likelihood), StatedPrior(node, f"'{path}'", prior, slack)


def agreed_prior(implied: list[StatedPrior], scope: Scope, states: Names) -> Array:
    """The first, so that its posteriors come back as they were typed. The others must agree."""
    first, *others = implied
    # While `sensitivity` varies a number of the results, the prior goes with it.
    varied = (path for path, held in scope.cell_settings.items() if held[-1].round)
    if (given := scope.tables.get("prior")) and not any("results" in p.split(".") for p in varied):
        others.append(StatedPrior(given.node, "'prior'", given.values[:, 0], _slack(given)))

    def shown(prior: StatedPrior) -> str:
        pairs = zip(prior.probabilities, states, strict=True)
        return listing(f"{float(p):.6g} for {state}" for p, state in pairs)

    for other in others:
        gap = abs(other.probabilities - first.probabilities)
        said = (
            f"{first.what} implies a prior of {shown(first)}, but {other.what} has {shown(other)}"
        )
        if (gap > first.slack + other.slack + _SAME).any():
            raise other.node.error(
                f"{said}. Mend one of them or, to use the same test under another prior, give its "
                "'likelihood'; with 'results' the prior may be left out"
            )
        if gap.max() > _SAME:
            scope.note(other.node, f"{said}; taken as rounding, and the first is used")
    return first.probabilities


def _read_chances(
    node: Node, cells: list[Node], scope: Scope, names: Names, path: str
) -> StateTable:
    read_each(cells, lambda cell: is_rest(cell) or scope.probability(cell, "'p'"))
    values = np.array([scope.probability_cell(cell) for cell in cells])
    table = one_column(node, names, values, np.array(cells))
    # The `p` of the result good is the cell `good` of this table.
    settings = (each._replace(path=each.path[:-2]) for each in scope.cell_settings.get(path, ()))
    complete(table, scope, "the probabilities of the results", settings)
    return table


def _slack(table: StateTable) -> float:
    cells = (table.cell(row, 0) for row in range(len(table.rows)))
    typed = [cell.text for cell in cells if cell and not is_rest(cell)]
    return min(rounding(typed), _COARSEST_ROUNDING) if typed else 0.0
