"""Which test to run next, and when to stop and act."""

from dataclasses import fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import average_risk
from bayesdec_cli.core.record import Detail, Json, Record, computed
from bayesdec_cli.states.choose import Choice
from bayesdec_cli.states.observed import ObservedSolution
from bayesdec_cli.states.plans.attitude import InductionWithAttitude
from bayesdec_cli.states.plans.induction import Induction
from bayesdec_cli.states.plans.rollback import follow
from bayesdec_cli.states.problem import Outcomes, Plan, StatesProblem, Test
from bayesdec_cli.states.solve import (
    StatesSolution,
    best_rule,
    evsi,
    from_outcomes,
    risk_of,
    verdict,
)

_MANY_NODES = 20_000


class TestValue(Record):
    """Of one test, run once and alone."""

    evsi: Number
    cost: Number
    net: Number


class PlanSolution(StatesSolution):
    """The plan of least expected loss, counting the cost of its tests."""

    next: dict[str, str]
    expected_spend: Number
    steps: Detail[Plan]
    reach: Detail[Array]  # p(step | state)

    headlines = ("next", "bayes_risk", "evpi", "error_probability")
    long_fields = ("plan",)

    @computed
    def tests(self) -> dict[str, TestValue]:
        problem, values = self.problem, {}
        for test in problem.tests:
            likelihood = test.likelihood.probabilities
            value = evsi(problem, likelihood, best_rule(problem, likelihood)[2])
            found = TestValue(evsi=value, cost=test.cost, net=value - test.cost)
            values[test.name] = found.in_terms_of(self.measure)
        return values

    @computed
    def plan(self) -> list[Json]:
        """Each step: an `action`, or a `test` and `then` the step that follows each result."""
        actions, tests = self.problem.actions.names, self.problem.tests
        results = [test.likelihood.observations.names for test in tests]
        steps: list[Json] = []
        columns = self.steps.test.tolist(), self.steps.action.tolist(), *self.steps.then.T.tolist()
        for test, action, *then in zip(*columns, strict=True):
            if test < 0:
                steps.append({"action": actions[action]})
            else:
                after = {r: step for r, step in zip(results[test], then, strict=False) if step >= 0}
                steps.append({"test": tests[test].name, "then": after})
        return steps

    @property
    def lines(self) -> None:
        return None

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        return follow(problem, self.steps)[0]

    def held(self, today: Self) -> Number:
        return _risk_of_plan(self.problem, today.steps)


class ObservedPlan(ObservedSolution):
    """The best plan from here on. What has been spent is sunk, and is left out.

    `remaining` solves the problem that is left: today's posterior, and the unused tests.
    """

    remaining: Detail[PlanSolution]
    next: dict[str, str]
    expected_spend: Number
    evpi: Number
    action_probability: dict[str, Number] | None

    long_fields = ("plan",)

    @computed
    def tests(self) -> dict[str, TestValue]:
        return self.remaining.tests

    @computed
    def plan(self) -> list[Json]:
        return self.remaining.plan


class FirstStep(Choice):
    """How the best plan starts. The rest of it is traced only if it is asked for."""

    induction: Detail[Induction]

    @cached_property
    def steps(self) -> Plan:
        return self.induction.plan()

    @property
    def lines(self) -> None:
        return None

    @cached_property
    def rivals(self) -> dict[str, Number]:
        """A plan that runs the best test on every path may as well start with it.

        Such plans tie, and the first test in the file wins, so later ones are judged without them.
        """
        tests, found = self.problem.tests, dict(self.alternatives)
        if "action" in self.decision:
            del found[self.decision["action"]]
            return found
        best = self.problem.test_names.index(self.decision["test"])
        found.pop(_label(tests[best]), None)
        if all(test.cost for test in tests):  # Free tests keep to an order of their own.
            extra = self.induction.detours(best, np.zeros(1, dtype=int))[0, 1:]
            for index in range(best + 1, len(tests)):
                found[_label(tests[index])] = self.bayes_risk + extra[index]
        return found

    def held(self, today: Self) -> Number:
        return _risk_of_plan(self.problem, today.steps)

    @property
    def is_slow(self) -> bool:
        return self.induction.values.size > _MANY_NODES

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        """They depend on the tests alone, and not on the prior or the losses."""
        is_alike = problem.tests is self.problem.tests
        return self._outcomes if is_alike else follow(problem, self.steps)[0]

    @cached_property
    def _outcomes(self) -> Outcomes:
        return follow(self.problem, self.steps)[0]


def _label(test: Test) -> str:
    return f"run {test.name}"


def choose_first_step(problem: StatesProblem) -> FirstStep:
    attitude, now = problem.measure.attitude, verdict(problem, problem.prior)
    induction = InductionWithAttitude(problem, attitude) if attitude else Induction(problem)
    (best,) = induction.best_tests(*induction.at_start)
    _, *risks = induction.first_steps().tolist()
    starts = {_label(problem.tests[test]): risks[test] for test in induction.first_tests}
    return FirstStep(
        problem=problem,
        decision={"action": now.action} if best < 0 else {"test": problem.tests[best].name},
        bayes_risk=now.optimum if best < 0 else risks[best],
        alternatives=now.expected_loss | starts,
        induction=induction,
    )


def solve_plan(problem: StatesProblem) -> PlanSolution:
    first = choose_first_step(problem)
    outcomes, reach = follow(problem, first.steps)
    shared = from_outcomes(problem, outcomes)
    shared["alternatives"] = first.alternatives
    return PlanSolution(
        **shared,
        decision=first.decision,
        next=first.decision,
        expected_spend=average_risk(problem.prior, np.asarray(outcomes.spend)),
        steps=first.steps,
        reach=reach,
    )


def continue_plan(now: ObservedSolution) -> ObservedPlan:
    used = zip(now.problem.tests, now.evidence.runs, strict=True)
    tests = tuple(t._replace(repeat=t.repeat - runs) for t, runs in used if runs < t.repeat)
    remaining = solve_plan(replace(now.problem, prior=now.belief, tests=tests))
    kept = {field.name: getattr(now, field.name) for field in fields(now)}
    onward = {
        "decision": remaining.decision,
        "bayes_risk": remaining.bayes_risk,
        "alternatives": remaining.alternatives,
    }
    return ObservedPlan(
        **kept | onward,
        remaining=remaining,
        next=remaining.next,
        expected_spend=remaining.expected_spend,
        evpi=remaining.evpi,
        action_probability=remaining.action_probability,
    )


def _risk_of_plan(problem: StatesProblem, plan: Plan) -> Number:
    outcomes, reach = follow(problem, plan)
    if completed := _completed(problem, plan, reach):
        outcomes, _ = follow(problem, completed)
    return risk_of(problem, outcomes)


def _completed(problem: StatesProblem, plan: Plan, reach: Array) -> Plan | None:
    """With the best action after each result that has no step. None if none such can occur."""
    then, actions = plan.then.copy(), list[int]()
    for index, test in enumerate(problem.tests):
        likelihood = test.likelihood.probabilities
        silent = (plan.test == index)[:, None] & (plan.then[:, : len(likelihood)] < 0)
        for step, result in np.argwhere(silent):
            if (joint := problem.prior * reach[step] * likelihood[result]).any():
                then[step, result] = len(plan.test) + len(actions)
                actions.append(verdict(problem, joint / joint.sum()).choice)
    if not actions:
        return None
    ends = np.full((len(actions), then.shape[1]), -1)
    return Plan(
        np.append(plan.test, ends[:, 0]), np.append(plan.action, actions), np.vstack([then, ends])
    )
