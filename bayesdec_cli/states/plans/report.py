"""A plan of tests."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import starmap

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.output.panels import Panel
from bayesdec_cli.output.trees import omissions, outline
from bayesdec_cli.output.view import View
from bayesdec_cli.states.explain import solution_working
from bayesdec_cli.states.plans.plot import PlanTree
from bayesdec_cli.states.plans.solve import ObservedPlan, PlanSolution
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.report import closing
from bayesdec_cli.states.report_observed import ObservedView, act_now, observed_tables


class PlanView(View[PlanSolution]):
    def report(self) -> Iterator[Block]:
        solution = self.result
        if "test" in solution.next:
            yield Answer(phrases.sentence(_advice(solution, "first")))
            yield from _outline(solution)
        else:
            choice = phrases.choose(solution.without_data)
            yield Answer(f"Run no test, and {choice}{_no_test(solution)}")
        money = partial(phrases.money, solution.measure)
        rows = [
            [name, *map(money, (test.evsi, test.cost, test.net))]
            for name, test in solution.tests.items()
        ]
        header = ["test", "value (EVSI)", "cost", "net"]
        yield Table("Each test, run once and alone", header, rows[:MOST_ROWS])
        yield from left_out(len(rows), "tests")
        yield from closing(solution, ["Expected spend on tests", money(solution.expected_spend)])
        yield from _assumption(solution.problem)

    def sheet(self) -> Sheet:
        return _sheet(self.result)

    def working(self) -> Iterable[Block]:
        return solution_working(self.result, PlanTree(self.result).working())

    def panels(self) -> Iterator[Panel]:
        yield PlanTree(self.result).panel()


class ObservedPlanView(ObservedView):
    result: ObservedPlan

    def report(self) -> Iterator[Block]:
        solution = self.result
        if "test" in solution.next:
            yield Answer(f"After {solution.evidence}, {_advice(solution.remaining, 'next')}")
            yield from _outline(solution.remaining)
        else:
            why = _no_test(solution.remaining)
            yield Answer(f"After {solution.evidence}, stop and {act_now(solution)}{why}")
        yield from observed_tables(solution)
        yield from _assumption(solution.problem)

    def working(self) -> Iterator[Block]:
        yield from super().working()
        yield from PlanTree(self.result.remaining).working()

    def sheet(self) -> Sheet:
        return _sheet(self.result.remaining)

    def panels(self) -> Iterator[Panel]:
        title = f"The plan after {self.result.evidence}"
        yield PlanTree(self.result.remaining).panel()._replace(title=title)


def _advice(solution: PlanSolution, when: str) -> str:
    figures = phrases.against(solution.measure, solution.bayes_risk, solution.without_data.optimum)
    action = solution.problem.actions.label(solution.without_data.choice)
    return (
        f"run {solution.next['test']} {when}. With the cost of tests, the "
        f"{phrases.expected(solution.measure)} is {figures} for choosing {action} now."
    )


def _no_test(solution: PlanSolution) -> str:
    """Why not, as a sentence to follow the answer."""
    if not solution.tests:
        return ""
    name, best = max(solution.tests.items(), key=lambda pair: (pair[1].evsi > 0, pair[1].net))
    if not best.evsi:
        return " No test, run once, could change that choice, so each is worth nothing."
    worth, cost = (phrases.money(solution.measure, amount) for amount in (best.evsi, best.cost))
    return f" The best test, {name}, would be worth {worth} and costs {cost}."


def _outline(solution: PlanSolution) -> Iterator[Block]:
    tree = PlanTree(solution).panel()
    yield from outline(tree)
    if omissions(tree.root):
        yield Aside(
            f"--json has all {len(solution.steps.test):,} steps, and --observed TEST=RESULT "
            "follows a route."
        )


def _assumption(problem: StatesProblem) -> Iterator[Block]:
    if sum(test.repeat for test in problem.tests) > 1:
        yield Aside(
            "Results are taken as independent given the state. If one test bears on another, or "
            "decisions come between them, write a `tree` with `events`."
        )


def _sheet(solution: PlanSolution) -> Sheet:
    def row(index: int, chance: Number) -> list[object]:
        step = solution.plan[index]
        then = "; ".join(f"{result}={to}" for result, to in step.get("then", {}).items())
        return [index, chance, step.get("test"), step.get("action"), then]

    rows = starmap(row, enumerate(solution.reach @ solution.problem.prior))
    return Sheet(["step", "probability", "test", "action", "then"], rows)
