"""Plots for states problems."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.result import Result, Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.panels import Bars, Panel
from bayesdec_cli.output.phrases import if_some, some
from bayesdec_cli.states.observed import ObservedPosterior, ObservedSolution
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem
from bayesdec_cli.states.solve import StatesSolution
from bayesdec_cli.states.table import TablePosterior, TableSolution

_MOST_OBSERVATIONS = 16
_MOST_ACTIONS = 8


def panels(result: StatesSolution | TablePosterior | ObservedPosterior) -> Iterator[Panel]:
    problem = result.problem
    if isinstance(result, TablePosterior):
        rows = phrases.leading(-result.probability, _MOST_OBSERVATIONS)
        beliefs = {f"after {result.observations[row]}": result.posterior(row) for row in rows}
        bars = _beliefs(problem, beliefs)
        yield bars._replace(
            title=bars.title + if_some(rows, len(result.observations), "observation")
        )
    elif isinstance(result, ObservedPosterior) and not isinstance(result, ObservedSolution):
        yield _beliefs(problem, {"posterior": result.posterior})
    elif problem.likelihood and not isinstance(problem.likelihood, LikelihoodTable):
        from bayesdec_cli.states.densities.plot import region_panels

        evidence = result.evidence if isinstance(result, ObservedSolution) else None
        yield from region_panels(problem, problem.likelihood, evidence)
    elif problem.tests:
        from bayesdec_cli.states.plans.report import plan_tree
        from bayesdec_cli.states.plans.solve import PlanSolution

        plan = result.remaining if isinstance(result, ObservedSolution) else result
        assert isinstance(plan, PlanSolution)
        tree = plan_tree(plan)
        is_cut = any(branch.label.endswith("…") for branch in tree.branches)
        yield tree._replace(title=tree.title + " (the likeliest routes only)" * is_cut)
    elif isinstance(result, TableSolution):
        yield _by_observation(result)
    elif isinstance(result, ObservedSolution):
        yield _verdict(result, f"After {phrases.seen(result.evidence)}", result.verdict)
    else:
        yield _verdict(result, "On the prior alone", result.without_data)


def _beliefs(problem: StatesProblem, after: dict[str, Array]) -> Bars:
    values = np.array([problem.prior, *after.values()], dtype=float)
    shown = phrases.leading(-values.max(axis=0), _MOST_ACTIONS)
    title = f"The probability of {some(shown, len(problem.states), 'state')}"
    states = list(map(problem.states.label, shown))
    return Bars(
        title,
        "probability",
        ["prior", *after],
        states,
        values[:, shown],
        np.zeros_like(values[:, shown], dtype=bool),
    )


def _verdict(result: Result, title: str, verdict: Verdict) -> Bars:
    shown = phrases.leading(verdict.expected_loss, _MOST_OBSERVATIONS)
    title += f": {phrases.expected(result)} of {some(shown, len(verdict.actions), 'action')}"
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
        f"{phrases.expected(solution)} of {some(columns, len(actions), 'action')} after "
        f"{some(rows, len(observations), 'observation')} (* marks the best)"
    )
    return Bars(
        phrases.sentence(title),
        phrases.axis(solution),
        list(map(observations.label, rows)),
        list(map(actions.label, columns)),
        losses.astype(float),
        solution.best[cells],
    )
