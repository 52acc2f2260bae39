"""Plots for states problems."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.states import LikelihoodTable
from bayesdec_cli.report import phrases
from bayesdec_cli.report.drawing.panels import Bars, Panel
from bayesdec_cli.solver.observed import ObservedSolution
from bayesdec_cli.solver.result import Result
from bayesdec_cli.solver.states import StatesSolution
from bayesdec_cli.solver.table import TableSolution
from bayesdec_cli.solver.verdict import Verdict

_MOST_OBSERVATIONS = 16
_MOST_ACTIONS = 8


def panels(solution: StatesSolution | ObservedSolution) -> Iterator[Panel]:
    problem = solution.problem
    seen = solution if isinstance(solution, ObservedSolution) else None
    if problem.likelihood and not isinstance(problem.likelihood, LikelihoodTable):
        from bayesdec_cli.report.plots.regions import region_panels

        yield from region_panels(problem, problem.likelihood, seen and seen.evidence)
    elif problem.tests:
        from bayesdec_cli.report.views.plan import plan_tree

        yield plan_tree(seen.remaining if seen else solution)
    elif isinstance(solution, TableSolution):
        yield _by_observation(solution)
    elif seen:
        yield verdict_bars(seen, f"After {phrases.seen(seen.evidence)}", seen.verdict)
    else:
        yield verdict_bars(solution, "On the prior alone", solution.without_data)


def verdict_bars(result: Result, title: str, verdict: Verdict) -> Bars:
    shown = phrases.leading(verdict.expected_loss, _MOST_OBSERVATIONS)
    title += f": {phrases.expected(result)} of {_some(shown, len(verdict.actions), 'action')}"
    values = result.signed(verdict.expected_loss[shown, None]).astype(float)
    names = list(map(verdict.actions.label, shown))
    return Bars(
        f"{title} (* marks the best)",
        phrases.axis(result),
        names,
        [""],
        values,
        verdict.best[shown, None],
    )


def _by_observation(solution: TableSolution) -> Bars:
    rows = phrases.leading(-solution.probability, _MOST_OBSERVATIONS)
    rows = rows[solution.probability[rows] > 0]
    columns = phrases.leading(-solution.action_probability, _MOST_ACTIONS)
    cells = np.ix_(rows, columns)
    losses = solution.signed(solution.joint_loss[cells] / solution.probability[rows, None])
    actions, observations = solution.problem.actions, solution.observations
    title = (
        f"{phrases.expected(solution)} of {_some(columns, len(actions), 'action')} after "
        f"{_some(rows, len(observations), 'observation')} (* marks the best)"
    )
    return Bars(
        phrases.sentence(title),
        phrases.axis(solution),
        list(map(observations.label, rows)),
        list(map(actions.label, columns)),
        losses.astype(float),
        solution.best[cells],
    )


def _some(shown: Array, total: int, noun: str) -> str:
    return f"each {noun}" if len(shown) == total else f"{len(shown)} of the {total:,} {noun}s"
