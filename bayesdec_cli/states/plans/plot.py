"""A plan as a rolled-back tree, and the working behind its nodes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array, Number, normalised
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.output import phrases, trees
from bayesdec_cli.output.blocks import MOST_ROWS, Aside, Block, Lines
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.trees import Branch, Node, Tree
from bayesdec_cli.states.explain import bayes_theorem
from bayesdec_cli.states.plans.rollback import risk_profile, roll_back, spent_before, worth
from bayesdec_cli.states.plans.solve import PlanSolution

_STATES_NOTED = 3


class _Place(NamedTuple):
    """A step: before its choice is made, or on the branch of its test or of an action."""

    step: int
    belief: Array
    is_testing: bool = False
    action: int | None = None


class PlanTree:
    """Where the plan runs a test, a decision sets it against the best action at that point."""

    def __init__(self, solution: PlanSolution) -> None:
        self.solution, self.problem, self.plan = solution, solution.problem, solution.steps
        self.spent = spent_before(self.problem, self.plan)
        self.values = roll_back(self.problem, self.plan, self.spent)
        self.start = _Place(0, self.problem.prior)

    def panel(self, most: int = trees.MOST_NODES) -> Tree:
        measure = self.problem.measure
        totals, chances = risk_profile(self.problem, self.plan, self.spent, self.solution.reach)
        profile = list(zip((measure.sign * totals).tolist(), chances.tolist(), strict=True))
        return Tree(trees.unfold(self.start, self._describe, most), measure, profile, "The plan")

    def working(self) -> Iterator[Block]:
        """Bayes' rule after each result, nearest the start first, and then the rollback."""
        problem, shown = self.problem, 0
        waiting: deque[tuple[list[str], _Place]] = deque([([], self.start)])
        while waiting and shown < MOST_ROWS:
            seen, place = waiting.popleft()
            if self.plan.test[place.step] < 0:
                continue
            test = problem.tests[self.plan.test[place.step]]
            before = replace(problem, prior=place.belief)
            for name, likelihood, after in list(self._results(place))[:MOST_ROWS]:
                route = [*seen, f"{test.name}={name}"]
                lines = bayes_theorem(before, name, likelihood, after.belief)
                yield Lines(f"After {', '.join(route)}", [*lines, self._acting(after)])
                waiting.append((route, after))
                shown += 1
        if any(self.plan.test[place.step] >= 0 for _, place in waiting):
            yield Aside("The posteriors after further results are found in the same way.")
        if shown:
            yield from trees.rollback_working(self.panel(trees.MOST_NODES_WORKED))

    def _describe(self, place: _Place) -> Node[_Place]:
        problem, (step, belief, is_testing, action) = self.problem, place
        if action is not None:
            return Node("end", self._value(belief, problem.loss[action] + self.spent[step]))
        value, test = self._value(belief, self.values[step]), self.plan.test[step]
        if test < 0 and not step:  # With no test at all, the tree is the choice of an action.
            options = [
                Branch(name, place._replace(action=index), chosen=index == self._best(place))
                for index, name in enumerate(problem.actions)
            ]
            return Node("decision", value, options, note=self._note(belief))
        if test < 0:
            label = problem.actions.label(self.plan.action[step])
            return Node("end", value, label=label, note=self._note(belief))
        if is_testing:
            results = self._results(place)
            return Node(
                "chance", value, [Branch(n, to, sum(row * belief)) for n, row, to in results]
            )
        name, best = problem.tests[test].name, self._best(place)
        cost = problem.measure.sign * problem.tests[test].cost
        branches = [
            Branch(f"run {name}", place._replace(is_testing=True), amount=cost, chosen=True),
            Branch(f"{problem.actions.label(best)} now", place._replace(action=best)),
        ]
        return Node("decision", value, branches, note=self._note(belief))

    def _results(self, place: _Place) -> Iterator[tuple[str, Array, _Place]]:
        """Each result that can occur, with its likelihood and where it leads."""
        names, likelihood = self.problem.tests[self.plan.test[place.step]].likelihood
        for name, row, step in zip(names, likelihood, self.plan.then[place.step], strict=False):
            if step >= 0:
                yield name, row, _Place(step, normalised(place.belief * row))

    def _value(self, belief: Array, totals: Array) -> Number:
        value: Number = worth(self.problem, belief, totals).item()
        return self.problem.measure.sign * value

    def _best(self, place: _Place) -> int:
        """The action to take, were the tests to stop here."""
        if self.plan.test[place.step] < 0:
            return int(self.plan.action[place.step])
        losses = worth(self.problem, place.belief, self.problem.loss + self.spent[place.step])
        return int(first_of(best_actions(losses)))

    def _acting(self, place: _Place) -> str:
        measure, action = self.problem.measure, self._best(place)
        totals = self.problem.loss[action] + self.spent[place.step]
        terms = phrases.averaged(measure, place.belief, measure.sign * totals)
        name = self.problem.actions[action]
        value = phrases.figure(self._value(place.belief, totals))
        return f"  {name} is the best action; with the tests so far, {terms} = {value}"

    def _note(self, belief: Array) -> str:
        """The posterior: of two states the one that was less likely, and of many the likeliest."""
        shown = phrases.leading(-belief, _STATES_NOTED).tolist()
        if len(belief) == 2:
            shown = [int(np.argmin(self.problem.prior))]
        states = self.problem.states
        return ", ".join(f"p({states[state]}) = {probability(belief[state])}" for state in shown)
