"""The working for rules that are not a table: regions, discriminants and plans."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.report import phrases
from bayesdec_cli.report.blocks import MOST_ROWS, Block, Lines, left_out
from bayesdec_cli.report.views.regions import spans
from bayesdec_cli.report.working.sums import figure, weighted
from bayesdec_cli.solver.regions import RegionSolution
from bayesdec_cli.solver.states import StatesSolution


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
            terms += f" {'-' if problem.utility else '+'} {figure(spend)} for tests"
        lines.append(
            f"  risk if {name} = {terms} = {figure(solution.signed(solution.risk_by_state[state]))}"
        )
    yield Lines(f"In each state: p(action | state) × {problem.loss_key}", lines)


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
