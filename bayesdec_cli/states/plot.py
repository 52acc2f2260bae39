"""Plots for states problems."""

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import posterior
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.panels import Bars, PercentAxis
from bayesdec_cli.output.phrases import if_some, some
from bayesdec_cli.states.observed import TablePosterior
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.solve import TableSolution

_MOST_OBSERVATIONS = 16
_MOST_ACTIONS = 8


def posterior_bars(result: TablePosterior) -> Bars:
    problem, (observations, likelihood) = result.problem, result.table
    rows = phrases.leading(-result.probability, _MOST_OBSERVATIONS)
    after = {f"after {observations[x]}": posterior(problem.prior, likelihood[x]) for x in rows}
    bars = belief_bars(problem, after)
    return bars._replace(title=bars.title + if_some(rows, len(observations), "observation"))


def belief_bars(problem: StatesProblem, after: dict[str, Array]) -> Bars:
    values = np.array([problem.prior, *after.values()], dtype=float)
    shown = phrases.leading(-values.max(axis=0), _MOST_ACTIONS)
    title = f"The probability of {some(shown, len(problem.states), 'state')}"
    states = list(map(problem.states.label, shown))
    marked = np.zeros((len(values), len(shown)), dtype=bool)
    return Bars(
        title, PercentAxis("probability"), ["prior", *after], states, values[:, shown], marked
    )


def verdict_bars(title: str, verdict: Verdict) -> Bars:
    shown = phrases.leading(verdict.gaps, _MOST_OBSERVATIONS)
    which = some(shown, len(verdict.actions), "action")
    title += f": {phrases.expected(verdict.measure)} of {which} (* marks the best)"
    values, best = verdict.losses[shown, None].astype(float), verdict.best[shown, None]
    names = list(map(verdict.actions.label, shown))
    return Bars(title, phrases.axis(verdict.measure), names, [""], values, best)


def rule_bars(solution: TableSolution) -> Bars:
    rows = phrases.leading(-solution.probability, _MOST_OBSERVATIONS)
    rows = rows[solution.probability[rows] > 0]
    columns = phrases.leading(-solution.chances, _MOST_ACTIONS)
    cells = np.ix_(rows, columns)
    losses = solution.joint_loss[cells] / solution.probability[rows, None]
    actions, observations = solution.problem.actions, solution.table.observations
    title = (
        f"{phrases.expected(solution.measure)} of {some(columns, len(actions), 'action')} after "
        f"{some(rows, len(observations), 'observation')} (* marks the best)"
    )
    return Bars(
        phrases.sentence(title),
        phrases.axis(solution.measure),
        list(map(observations.label, rows)),
        list(map(actions.label, columns)),
        losses.astype(float),
        solution.best[cells],
    )
