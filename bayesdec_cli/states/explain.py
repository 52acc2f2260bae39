"""The working for states problems."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import posterior
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Block, Lines, left_out
from bayesdec_cli.output.phrases import averaged, factor, figure, weighted
from bayesdec_cli.output.risks import RisksView
from bayesdec_cli.states.attitude import gambles
from bayesdec_cli.states.observed import ObservedPosterior, TablePosterior
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem
from bayesdec_cli.states.solve import StatesSolution, TableSolution, risk_function

_NEAR_UNDERFLOW = 1e-300


class StatesRisksView(RisksView):
    """Policies compared, with the working from each one's p(action | state)."""

    def working(self) -> Iterator[Block]:
        problem, scores = self.result.problem, self.result.policies
        assert isinstance(problem, StatesProblem)
        measure, spent = problem.measure, " + tests" if problem.tests else ""
        yield from _utilities(problem)
        for score in scores[:MOST_ROWS]:
            assert score.risk_by_state
            assert score.confusion is not None
            risks = list(score.risk_by_state.values())
            spends = [spent] * len(risks)
            lines = _in_each_state(problem, score.confusion, spends, score.gambles, risks)
            terms = averaged(measure, problem.prior, risks)
            lines.append(f"  {phrases.bayes_risk(measure)} = {terms} = {figure(score.bayes_risk)}")
            yield Lines(f"{score.policy}: {_weighing(problem)}, then over the prior", lines)
        yield from left_out(len(scores), "policies")
        yield from _left_out(problem)


def solution_working(solution: StatesSolution, rule: Iterable[Block] = ()) -> Iterator[Block]:
    """By way of the risk in each state. `rule` is the working that finds the rule itself."""
    problem = solution.problem
    outcomes, measure = solution.outcomes(problem), problem.measure
    risks = measure.sign * risk_function(problem, outcomes)
    yield from _on_the_prior(solution)
    yield from rule
    if problem.tests or problem.likelihood:
        spends = [""] * len(risks)
        if isinstance(outcomes.spend, np.ndarray):
            sign = "-" if measure.sign < 0 else "+"
            spends = [f" {sign} {figure(spend)} for tests" for spend in outcomes.spend]
        totals = gambles(problem, outcomes) if measure.attitude else None
        lines = _in_each_state(problem, outcomes.confusion, spends, totals, list(risks))
        yield Lines(f"In each state: {_weighing(problem)}", lines)
    title = f"{_averaging(problem)} the {phrases.risk(measure)} in each state over the prior"
    yield Lines(title, _totals(solution, averaged(measure, problem.prior, risks)))
    yield from _left_out(problem)


def table_working(solution: TableSolution) -> Iterator[Block]:
    yield from _on_the_prior(solution)
    yield from _each_observation(solution.problem, solution.table, solution)
    rows = np.flatnonzero(solution.probability)
    chances = solution.probability[rows]
    terms = averaged(
        solution.measure, chances, solution.joint_loss[rows, solution.rule[rows]] / chances
    )
    expected = phrases.expected(solution.measure)
    title = f"{_averaging(solution.problem)} the chosen action's {expected} over the observations"
    yield Lines(title, _totals(solution, terms))
    yield from _left_out(solution.problem)


def posteriors_working(result: TablePosterior) -> Iterator[Block]:
    yield from _each_observation(result.problem, result.table)
    yield from _left_out(result.problem)


def observed_working(result: ObservedPosterior, verdict: Verdict | None = None) -> Iterator[Block]:
    problem, evidence = result.problem, result.evidence
    seen = str(evidence) if evidence.counts.sum() == 1 else "data"
    each = problem.densities.density(evidence.values) if problem.densities else evidence.values
    with np.errstate(over="ignore"):
        likelihood = (each ** evidence.counts[:, None].astype(each.dtype)).prod(axis=0)
    lines = []
    for state, name in enumerate(problem.states.names[:MOST_ROWS]):
        pairs = list(zip(each[:, state], evidence.counts, strict=True))[:MOST_ROWS]
        terms = " × ".join(figure(p) if n == 1 else f"({figure(p)})^{n}" for p, n in pairs)
        terms += " × …" * (len(each) > MOST_ROWS)
        product = f" = {figure(likelihood[state])}" if seen == "data" else ""
        lines.append(f"  p({seen} | {name}) = {terms}{product}")
    if _NEAR_UNDERFLOW < problem.prior @ likelihood < np.inf:
        lines += bayes_theorem(problem, seen, likelihood, result.belief)
    else:
        lines.append("  These are beyond a calculator, so their ratios are taken in logarithms:")
        shown = zip(problem.states.names[:MOST_ROWS], result.belief, strict=False)
        lines += [f"  p({state} | {seen}) = {figure(p)}" for state, p in shown]
    if verdict:
        yield from _utilities(problem)
        lines += _expectations(problem, result.belief, verdict)
    yield Lines(f"After {evidence}", lines)
    yield from _left_out(problem)


def _utilities(problem: StatesProblem) -> Iterator[Block]:
    """What u is, if the problem has a risk attitude."""
    if attitude := problem.measure.attitude:
        losses = np.unique(problem.loss)[::-1][:MOST_ROWS]
        pairs = zip(losses, attitude.utility(losses), strict=True)
        lines = [f"  u({figure(-loss)}) = {figure(u)}" for loss, u in pairs if np.isfinite(u)]
        yield Lines(phrases.utility(problem.measure), lines)


def _weighing(problem: StatesProblem) -> str:
    if problem.measure.attitude:
        return "p(total | state) × u(total)"
    return f"p(action | state) × {problem.measure.word}"


def _averaging(problem: StatesProblem) -> str:
    return "By way of u, average" if problem.measure.attitude else "Average"


def _in_each_state(
    problem: StatesProblem,
    confusion: Array,
    spends: Sequence[str],
    totals: tuple[Array, Array] | None,
    risks: Sequence[Number],
) -> list[str]:
    """`totals` are the `gambles` of a risk attitude, which have the spend on tests inside them."""
    lines, measure = [], problem.measure
    for state, name in enumerate(problem.states.names[:MOST_ROWS]):
        if totals:
            chances, losses = (each[state, totals[0][state] > 0] for each in totals)
            terms = averaged(measure, chances, measure.sign * losses)
        else:
            terms = weighted(confusion[:, state], problem.loss_as_typed[:, state]) + spends[state]
        lines.append(f"  {phrases.risk(measure)} if {name} = {terms} = {figure(risks[state])}")
    return lines


def _on_the_prior(solution: StatesSolution) -> Iterator[Block]:
    problem = solution.problem
    yield from _utilities(problem)
    yield Lines("On the prior alone", _expectations(problem, problem.prior, solution.without_data))


def _totals(solution: StatesSolution, terms: str) -> list[str]:
    """The Bayes risk, as the sum of `terms`, and the value of information."""
    problem, measure, now = solution.problem, solution.measure, solution.without_data.optimum

    def gain(better: str) -> str:
        return f"{better} - {factor(now)}" if measure.sign < 0 else f"{figure(now)} - {better}"

    lines = [f"  {phrases.bayes_risk(measure)} = {terms} = {figure(solution.bayes_risk)}"]
    least = problem.loss.min(axis=0)
    if measure.attitude and not measure.attitude.has_delta_property:
        if solution.evsi is not None:
            lines.append(
                f"  EVSI = {figure(solution.evsi)}, the price at which observing is worth just "
                f"{figure(now)}, as acting now is"
            )
        paid = averaged(measure, problem.prior, measure.sign * (least + solution.evpi))
        worth = measure.sign * measure.attitude.certain_equivalent(
            problem.prior, least + solution.evpi
        )
        evpi = figure(solution.evpi)
        return [
            *lines,
            f"  EVPI = {evpi}, the most that can be paid: {paid} = {figure(float(worth))}",
        ]
    if solution.evsi is not None:
        lines.append(f"  EVSI = {gain(factor(solution.bayes_risk))} = {figure(solution.evsi)}")
    perfect = averaged(measure, problem.prior, measure.sign * least)
    return [*lines, f"  EVPI = {gain(f'({perfect})')} = {figure(solution.evpi)}"]


def _each_observation(
    problem: StatesProblem, table: LikelihoodTable, solution: TableSolution | None = None
) -> Iterator[Block]:
    for row, name in enumerate(table.observations.names[:MOST_ROWS]):
        belief = posterior(problem.prior, table.probabilities[row])
        lines = bayes_theorem(problem, name, table.probabilities[row], belief)
        if solution and (verdict := solution.verdict(row)):
            lines += _expectations(problem, belief, verdict)
        yield Lines(f"After {name}", lines)
    yield from left_out(len(table.observations), "observations")


def bayes_theorem(problem: StatesProblem, seen: str, likelihood: Array, belief: Array) -> list[str]:
    total = figure(problem.prior @ likelihood)
    lines = [f"  p({seen}) = {weighted(problem.prior, likelihood)} = {total}"]
    if not belief.any():
        return [*lines, "  It cannot happen, so there is no posterior."]
    divisor = f"({total})" if "/" in total else total
    terms = zip(problem.states.names[:MOST_ROWS], problem.prior, likelihood, belief, strict=False)
    return lines + [
        f"  p({state} | {seen}) = {figure(prior)} × {figure(each)} / {divisor} = {figure(after)}"
        for state, prior, each, after in terms
    ]


def _expectations(problem: StatesProblem, belief: Array, verdict: Verdict) -> list[str]:
    loss = problem.loss_as_typed
    lines = [
        f"  {phrases.expected(problem.measure)} of {verdict.actions[action]} = "
        f"{averaged(problem.measure, belief, loss[action])} = {figure(verdict.losses[action])}"
        for action in phrases.leading(verdict.gaps)
    ]
    best = "greatest" if problem.measure.sign < 0 else "least"
    tie = f", tied with {listing(verdict.ties)}" if verdict.ties else ""
    return [*lines, f"  The {best} is {verdict.action}{tie}."]


def _left_out(problem: StatesProblem) -> Iterator[Block]:
    yield from left_out(len(problem.states), "states")
    yield from left_out(len(problem.actions) if problem.has_loss else 0, "actions")
