"""The working for states problems."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.result import Result, Verdict
from bayesdec_cli.core.scores import Risks
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Block, Lines, left_out
from bayesdec_cli.output.phrases import factor, figure, weighted
from bayesdec_cli.states.densities.regions import RegionSolution
from bayesdec_cli.states.densities.report import spans
from bayesdec_cli.states.observed import ObservedPosterior, ObservedSolution
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem
from bayesdec_cli.states.solve import StatesSolution
from bayesdec_cli.states.table import TablePosterior, TableSolution


def working(result: Result) -> Iterator[Block]:
    if isinstance(result, StatesSolution):
        yield from _solution(result)
    elif isinstance(result, TablePosterior):
        yield from _each_observation(result, None)
    elif isinstance(result, ObservedPosterior):
        yield from _observed(result)
    elif isinstance(result, Risks):
        yield from _risks(result)
    problem = result.problem
    assert isinstance(problem, StatesProblem)
    yield from left_out(len(problem.states), "states")
    yield from left_out(len(problem.actions) if problem.has_loss else 0, "actions")


def _solution(solution: StatesSolution) -> Iterator[Block]:
    problem, risk = solution.problem, figure(solution.signed(solution.bayes_risk))
    yield Lines("On the prior alone", _expectations(solution, problem.prior, solution.without_data))
    terms = weighted(problem.prior, solution.signed(solution.risk_by_state))
    title = "Average the risk in each state over the prior"
    if isinstance(solution, TableSolution):
        yield from _each_observation(solution.inference, solution)
        rows = np.flatnonzero(solution.probability)
        least = solution.joint_loss[rows, solution.choice[rows]] / solution.probability[rows]
        terms = weighted(solution.probability[rows], solution.signed(least))
        title = f"Average the chosen action's {phrases.expected(solution)} over the observations"
    elif problem.tests or problem.likelihood:
        yield from rule_working(solution)
    blind = solution.signed(solution.without_data.least)
    perfect = solution.signed(problem.loss.min(axis=0))

    def gain(better: str) -> str:
        return (
            f"{better} - {factor(blind)}"
            if problem.measure.sign < 0
            else f"{figure(blind)} - {better}"
        )

    lines = [f"  {phrases.bayes_risk(solution)} = {terms} = {risk}"]
    if problem.likelihood:
        informed = factor(solution.signed(solution.bayes_risk))
        lines.append(f"  EVSI = {gain(informed)} = {figure(solution.evsi)}")
    lines.append(
        f"  EVPI = {gain(f'({weighted(problem.prior, perfect)})')} = {figure(solution.evpi)}"
    )
    yield Lines(title, lines)


def _each_observation(inference: TablePosterior, solution: TableSolution | None) -> Iterator[Block]:
    problem = inference.problem
    for row, name in enumerate(inference.observations.names[:MOST_ROWS]):
        lines = _bayes_rule(problem, name, inference.likelihood[row], inference.posterior(row))
        if solution and (verdict := solution.verdict(row)):
            lines += _expectations(solution, inference.posterior(row), verdict)
        yield Lines(f"After {name}", lines)
    yield from left_out(len(inference.observations), "observations")


def _bayes_rule(
    problem: StatesProblem, seen: str, likelihood: Array, posterior: Array
) -> list[str]:
    total = figure(problem.prior @ likelihood)
    lines = [f"  p({seen}) = {weighted(problem.prior, likelihood)} = {total}"]
    if not posterior.any():
        return [*lines, "  It cannot happen, so there is no posterior."]
    divisor = f"({total})" if "/" in total else total
    terms = zip(
        problem.states.names[:MOST_ROWS], problem.prior, likelihood, posterior, strict=False
    )
    return lines + [
        f"  p({state} | {seen}) = {figure(prior)} × {figure(each)} / {divisor} = {figure(after)}"
        for state, prior, each, after in terms
    ]


def _expectations(result: Result, belief: Array, verdict: Verdict) -> list[str]:
    assert isinstance(result.problem, StatesProblem)
    losses, totals = result.signed(result.problem.loss), result.signed(verdict.expected_loss)
    lines = [
        f"  {phrases.expected(result)} of {verdict.actions[action]} = "
        f"{weighted(belief, losses[action])} = {figure(totals[action])}"
        for action in phrases.leading(verdict.expected_loss)
    ]
    best = "greatest" if result.problem.measure.sign < 0 else "least"
    tie = f", tied with {listing(verdict.ties)}" if verdict.ties else ""
    return [*lines, f"  The {best} is {verdict.action}{tie}."]


def _observed(result: ObservedPosterior) -> Iterator[Block]:
    problem, evidence = result.problem, result.evidence
    seen = phrases.seen(evidence) if evidence.counts.sum() == 1 else "data"
    each = evidence.values
    if problem.likelihood and not isinstance(problem.likelihood, LikelihoodTable):
        each = problem.likelihood.density(evidence.values)
    with np.errstate(over="ignore"):
        likelihood = (each ** evidence.counts[:, None].astype(each.dtype)).prod(axis=0)
    lines = []
    for state, name in enumerate(problem.states.names[:MOST_ROWS]):
        pairs = list(zip(each[:, state], evidence.counts, strict=True))[:MOST_ROWS]
        terms = " × ".join(figure(p) if n == 1 else f"({figure(p)})^{n}" for p, n in pairs)
        terms += " × …" * (len(each) > MOST_ROWS)
        product = f" = {figure(likelihood[state])}" if seen == "data" else ""
        lines.append(f"  p({seen} | {name}) = {terms}{product}")
    if 1e-300 < problem.prior @ likelihood < np.inf:
        lines += _bayes_rule(problem, seen, likelihood, result.posterior)
    else:
        lines.append("  These are beyond a calculator, so their ratios are taken in logarithms:")
        shown = zip(problem.states.names[:MOST_ROWS], result.posterior, strict=False)
        lines += [f"  p({state} | {seen}) = {figure(p)}" for state, p in shown]
    if isinstance(result, ObservedSolution):
        lines += _expectations(result, result.posterior, result.verdict)
    yield Lines(f"After {phrases.seen(evidence)}", lines)


def _risks(risks: Risks) -> Iterator[Block]:
    problem = risks.problem
    assert isinstance(problem, StatesProblem)
    for score in risks.policies[:MOST_ROWS]:
        by_state = risks.signed(score.risk_by_state)
        lines = []
        for state, name in enumerate(problem.states.names[:MOST_ROWS]):
            terms = ""
            if score.confusion is not None:
                terms = weighted(score.confusion[:, state], risks.signed(problem.loss[:, state]))
                spent = " + tests" if problem.tests else ""
                terms = f"{terms}{spent} = "
            lines.append(f"  risk if {name} = {terms}{figure(by_state[state])}")
        total = figure(risks.signed(score.bayes_risk))
        lines.append(
            f"  {phrases.bayes_risk(risks)} = {weighted(problem.prior, by_state)} = {total}"
        )
        title = f"{score.policy}: p(action | state) × {problem.measure.word}, then over the prior"
        yield Lines(title, lines)
    yield from left_out(len(risks.policies), "policies")


def rule_working(solution: StatesSolution) -> Iterator[Block]:
    problem = solution.problem
    if isinstance(solution, RegionSolution):
        yield from _regions(solution)
    lines = []
    for state, name in enumerate(problem.states.names[:MOST_ROWS]):
        terms = weighted(solution.confusion[:, state], solution.signed(problem.loss[:, state]))
        if problem.tests:
            spend = (
                solution.risk_by_state[state]
                - solution.confusion[:, state] @ problem.loss[:, state]
            )
            terms += f" {'-' if problem.measure.sign < 0 else '+'} {figure(spend)} for tests"
        lines.append(
            f"  risk if {name} = {terms} = {figure(solution.signed(solution.risk_by_state[state]))}"
        )
    yield Lines(f"In each state: p(action | state) × {problem.measure.word}", lines)


def _regions(solution: RegionSolution) -> Iterator[Block]:
    problem, densities = solution.problem, solution.densities
    for left, right in list(zip(solution.regions, solution.regions[1:], strict=False))[:MOST_ROWS]:
        lines = []
        for x in dict.fromkeys([left.high, right.low]):
            joint = problem.prior * densities.density(np.array([[x]]))[0]
            lines.append(
                f"  at x = {x:.10g}, prior × likelihood is "
                f"{', '.join(map(figure, joint[:MOST_ROWS]))}"
            )
            for action in (left.action, right.action):
                losses = solution.signed(problem.loss[action])
                lines.append(
                    f"    {problem.actions[action]}: {weighted(joint, losses)} = "
                    f"{figure(joint @ losses)}"
                )
        names = f"{problem.actions[left.action]} gives way to {problem.actions[right.action]}"
        yield Lines(f"Where {names}: p(x) × {phrases.expected(solution)}", lines)
    lines = [
        f"  p({span} | {state}) = {figure(p)}"
        for span, row in zip(spans(solution)[:MOST_ROWS], solution.region_by_state, strict=False)
        for state, p in zip(problem.states.names[:MOST_ROWS], row, strict=False)
    ]
    yield Lines("The chance of each region, from the distribution functions", lines)
    yield from left_out(len(solution.regions), "regions")
