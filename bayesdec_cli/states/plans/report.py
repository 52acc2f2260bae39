"""A plan of tests."""

import heapq
from collections import Counter
from collections.abc import Iterator

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Lines,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.output.numbers import number, percent
from bayesdec_cli.output.panels import Branch, Tree
from bayesdec_cli.states import report as states
from bayesdec_cli.states.plans.solve import PlanSolution

Route = tuple[int, ...]  # the results that lead to a step


def report(solution: PlanSolution) -> Iterator[Block]:
    if "test" in solution.next:
        yield Answer(phrases.sentence(advice(solution, "first")))
        yield from tree(solution)
    else:
        yield Answer(f"Run no test, and {phrases.choose(solution, solution.without_data)}")
    rows = [[name, *map(number, worth)] for name, worth in solution.worth.items()]
    yield Table(
        "Each test, run once and alone", ["test", "value (EVSI)", "cost", "net"], rows[:MOST_ROWS]
    )
    yield from left_out(len(rows), "tests")
    yield from states.closing(
        solution, ["Expected spend on tests", number(solution.expected_spend)]
    )


def advice(solution: PlanSolution, when: str) -> str:
    figures = phrases.against(solution, solution.bayes_risk, solution.without_data.least)
    action = solution.problem.actions.label(solution.without_data.choice)
    return (
        f"run {solution.next['test']} {when}. With the cost of tests, the "
        f"{phrases.expected(solution)} is {figures} for choosing {action} now."
    )


def tree(solution: PlanSolution) -> Iterator[Block]:
    drawn = plan_tree(solution)
    yield Lines(drawn.title, drawn.lines())
    if any(branch.label.endswith(", …") for branch in drawn.branches):
        yield Aside(
            f"The likeliest routes are shown, of {len(solution.plan.test):,} steps; --json has "
            "them all, and --observed TEST=RESULT follows one."
        )


def plan_tree(solution: PlanSolution) -> Tree:
    """The likeliest routes are unfolded first, until there is no more room."""
    problem, plan = solution.problem, solution.plan
    found: dict[Route, tuple[int, str]] = {(): (0, "")}
    queue: list[tuple[float, Route, Array]] = [(-1.0, (), problem.prior)]
    while queue and len(found) < MOST_ROWS:
        chance, route, belief = heapq.heappop(queue)
        if (test := plan.test[step := found[route][0]]) < 0:
            continue
        results, likelihood = problem.tests[test].likelihood
        for result in phrases.leading(-(likelihood @ belief)).tolist():
            if (after := plan.then[step, result]) >= 0:
                joint = belief * likelihood[result]
                found[*route, result] = after, f"{results[result]} ({percent(joint.sum())})"
                heapq.heappush(
                    queue, (chance * float(joint.sum()), (*route, result), normalised(joint))
                )
    shown = Counter(route[:-1] for route in found if route)
    branches = []
    for route, (step, edge) in sorted(found.items()):
        label = problem.actions.label(plan.action[step])
        if plan.test[step] >= 0:
            is_cut = shown[route] < (plan.then[step] >= 0).sum()
            label = f"run {problem.tests[plan.test[step]].name}" + ", …" * bool(is_cut)
        branches.append(Branch(len(route), edge, label, not shown[route]))
    return Tree("The plan, with the chance of each result", branches)


def sheet(solution: PlanSolution) -> Sheet:
    steps = zip(solution.steps(), solution.reach @ solution.problem.prior, strict=True)
    rows = (
        [
            index,
            chance,
            step.get("test"),
            step.get("action"),
            "; ".join(f"{r}={to}" for r, to in step.get("then", {}).items()),
        ]
        for index, (step, chance) in enumerate(steps)
    )
    return Sheet(["step", "probability", "test", "action", "then"], rows)
