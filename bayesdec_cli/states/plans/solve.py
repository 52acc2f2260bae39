"""Which test to run next, and when to stop and act."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array, Number, as_numbers
from bayesdec_cli.core.bayes import risk_by_state
from bayesdec_cli.core.record import Json, by_name, plain
from bayesdec_cli.states.plans.induction import Induction
from bayesdec_cli.states.problem import Plan, StatesProblem
from bayesdec_cli.states.solve import StatesSolution
from bayesdec_cli.states.table import TableSolution


class Course(NamedTuple):
    """What comes of following a plan. The last axis of each array is the state."""

    confusion: Array  # p(action | state)
    spend: Array  # on tests, on average
    reach: Array  # p(step | state)


def follow(problem: StatesProblem, plan: Plan) -> Course:
    zero = as_numbers(0, exact=problem.exact)
    # The extra row, reached by -1, gathers results that the plan holds to be impossible.
    reach = np.full((len(plan.test) + 1, len(problem.states)), zero, dtype=zero.dtype)
    spend, steps = reach[0].copy(), np.zeros(1, dtype=int)
    reach[0] += 1
    while len(steps := steps[plan.test[steps] >= 0]):
        for index in np.unique(plan.test[steps]):
            test, here = problem.tests[index], steps[plan.test[steps] == index]
            spend += test.cost * reach[here].sum(axis=0)
            for result, likelihood in enumerate(test.likelihood.probabilities):
                np.add.at(reach, plan.then[here, result], reach[here] * likelihood)
        steps = np.unique(plan.then[steps])
        steps = steps[steps >= 0]
    actions = np.append(plan.action, 0)
    confusion = [
        reach[actions == action].sum(axis=0) + zero for action in range(len(problem.actions))
    ]
    return Course(np.array(confusion), spend, reach[:-1])


class Worth(NamedTuple):
    """Of one test, run once and alone."""

    evsi: Number
    cost: Number
    net: Number


class PlanSolution(StatesSolution):
    """`first_steps` is the Bayes risk of stopping now, and of starting with each test."""

    kind = "plan"

    def __init__(self, problem: StatesProblem) -> None:
        super().__init__(problem)
        induction = Induction(problem)
        self.plan = induction.plan()
        self.confusion, self.spend, self.reach = follow(problem, self.plan)
        self.risk_by_state = risk_by_state(self.confusion, problem.loss, self.spend)
        weights, values, _ = induction.options(np.zeros(1, dtype=int))
        self.first_steps: Array = values[0] / weights.sum() + problem.prior @ problem.loss.min(
            axis=0
        )

    @property
    def next(self) -> dict[str, str]:
        if (test := self.plan.test[0]) >= 0:
            return {"test": self.problem.tests[test].name}
        return {"action": self.problem.actions[self.plan.action[0]]}

    @property
    def expected_spend(self) -> Number:
        spend: Number = (self.problem.prior * self.spend).sum()
        return spend

    @cached_property
    def worth(self) -> dict[str, Worth]:
        single = replace(self.problem, tests=())
        pairs = ((test, TableSolution(single, test.likelihood).evsi) for test in self.problem.tests)
        return {test.name: Worth(evsi, test.cost, evsi - test.cost) for test, evsi in pairs}

    def steps(self) -> list[Json]:
        actions, tests = self.problem.actions.names, self.problem.tests
        results = [test.likelihood.observations.names for test in tests]
        return [
            {"action": actions[action]}
            if test < 0
            else {
                "test": tests[test].name,
                "then": {
                    r: step for r, step in zip(results[test], then, strict=False) if step >= 0
                },
            }
            for test, action, *then in zip(
                self.plan.test.tolist(),
                self.plan.action.tolist(),
                *self.plan.then.T.tolist(),
                strict=True,
            )
        ]

    def fields(self, brief: bool) -> Json:
        tests = {name: by_name(Worth._fields, each) for name, each in self.worth.items()}
        return super().fields(brief) | {
            "next": self.next,
            "expected_spend": plain(self.expected_spend),
            "action_probability": by_name(self.problem.actions, self.action_probability),
            "tests": tests,
            **({} if brief else {"plan": self.steps()}),
        }
