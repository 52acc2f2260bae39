"""A plan of tests."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import starmap

from bayesdec_cli.core.arrays import Array, Number, normalised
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
from bayesdec_cli.output.panels import Branch, Panel, Tree
from bayesdec_cli.output.view import View
from bayesdec_cli.states.explain import solution_working
from bayesdec_cli.states.plans.solve import ObservedPlan, PlanSolution
from bayesdec_cli.states.report import closing
from bayesdec_cli.states.report_observed import ObservedView, act_now, observed_tables

Route = tuple[int, ...]  # the results that lead to a step


class PlanView(View[PlanSolution]):
    def report(self) -> Iterator[Block]:
        solution = self.result
        if "test" in solution.next:
            yield Answer(phrases.sentence(_advice(solution, "first")))
            yield from _outline(solution)
        else:
            yield Answer(f"Run no test, and {phrases.choose(solution.without_data)}")
        rows = [
            [name, *map(number, (test.evsi, test.cost, test.net))]
            for name, test in solution.tests.items()
        ]
        header = ["test", "value (EVSI)", "cost", "net"]
        yield Table("Each test, run once and alone", header, rows[:MOST_ROWS])
        yield from left_out(len(rows), "tests")
        yield from closing(solution, ["Expected spend on tests", number(solution.expected_spend)])

    def sheet(self) -> Sheet:
        return _sheet(self.result)

    def working(self) -> Iterable[Block]:
        return solution_working(self.result)

    def panels(self) -> Iterator[Panel]:
        yield _panel(self.result)


class ObservedPlanView(ObservedView):
    result: ObservedPlan

    def report(self) -> Iterator[Block]:
        solution = self.result
        if "test" in solution.next:
            yield Answer(f"After {solution.evidence}, {_advice(solution.remaining, 'next')}")
            yield from _outline(solution.remaining)
        else:
            yield Answer(f"After {solution.evidence}, stop and {act_now(solution)}")
        yield from observed_tables(solution)

    def sheet(self) -> Sheet:
        return _sheet(self.result.remaining)

    def panels(self) -> Iterator[Panel]:
        yield _panel(self.result.remaining)


def _advice(solution: PlanSolution, when: str) -> str:
    figures = phrases.against(solution.measure, solution.bayes_risk, solution.without_data.optimum)
    action = solution.problem.actions.label(solution.without_data.choice)
    return (
        f"run {solution.next['test']} {when}. With the cost of tests, the "
        f"{phrases.expected(solution.measure)} is {figures} for choosing {action} now."
    )


def _outline(solution: PlanSolution) -> Iterator[Block]:
    drawn = _tree(solution)
    yield Lines(drawn.title, drawn.lines())
    if any(branch.label.endswith(", …") for branch in drawn.branches):
        yield Aside(
            f"The likeliest routes are shown, of {len(solution.steps.test):,} steps; --json has "
            "them all, and --observed TEST=RESULT follows one."
        )


def _tree(solution: PlanSolution) -> Tree:
    """The likeliest routes are unfolded first, until there is no more room."""
    problem, plan = solution.problem, solution.steps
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
                onward = chance * float(joint.sum())
                heapq.heappush(queue, (onward, (*route, result), normalised(joint)))
    shown = Counter(route[:-1] for route in found if route)
    branches = []
    for route, (step, edge) in sorted(found.items()):
        label = problem.actions.label(plan.action[step])
        if plan.test[step] >= 0:
            is_cut = shown[route] < (plan.then[step] >= 0).sum()
            label = f"run {problem.tests[plan.test[step]].name}" + ", …" * bool(is_cut)
        branches.append(Branch(len(route), edge, label, not shown[route]))
    return Tree("The plan, with the chance of each result", branches)


def _sheet(solution: PlanSolution) -> Sheet:
    def row(index: int, chance: Number) -> list[object]:
        step = solution.plan[index]
        then = "; ".join(f"{result}={to}" for result, to in step.get("then", {}).items())
        return [index, chance, step.get("test"), step.get("action"), then]

    rows = starmap(row, enumerate(solution.reach @ solution.problem.prior))
    return Sheet(["step", "probability", "test", "action", "then"], rows)


def _panel(solution: PlanSolution) -> Tree:
    tree = _tree(solution)
    is_cut = any(branch.label.endswith("…") for branch in tree.branches)
    return tree._replace(title=tree.title + " (the likeliest routes only)" * is_cut)
