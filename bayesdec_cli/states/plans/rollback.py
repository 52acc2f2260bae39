"""Where a plan leads, what it is worth from each of its steps, and its totals.

These are losses, and they count the tests that were paid for on the way to a step.
"""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.arrays import Array, as_numbers
from bayesdec_cli.states.problem import Outcomes, Plan, StatesProblem

_DIGITS = 12  # Totals that agree to this many differ only by the order of their sums.


def worth(problem: StatesProblem, probabilities: Array, totals: Array) -> Array:
    """The expected loss, or the certain equivalent, of gambles along the last axis."""
    if attitude := problem.measure.attitude:
        return attitude.certain_equivalent(probabilities, totals)
    return np.asarray((probabilities * totals).sum(axis=-1))


def follow(problem: StatesProblem, plan: Plan) -> tuple[Outcomes, Array]:
    """What comes of a plan, and p(step | state), of shape (steps, states)."""
    zero = as_numbers(0, exact=problem.exact)
    # The extra row, reached by -1, gathers results that the plan holds to be impossible.
    reach = np.full((len(plan.test) + 1, len(problem.states)), zero, dtype=zero.dtype)
    spend = reach[0].copy()
    reach[0] += 1
    for index, steps in _runs(plan):
        test = problem.tests[index]
        spend += test.cost * reach[steps].sum(axis=0)
        for result, likelihood in enumerate(test.likelihood.probabilities):
            np.add.at(reach, plan.then[steps, result], reach[steps] * likelihood)
    actions = np.append(plan.action, 0)
    confusion = [reach[actions == each].sum(axis=0) + zero for each in range(len(problem.actions))]
    amounts = _by_spend(problem, plan, reach[:-1]) if problem.measure.attitude else None
    return Outcomes(np.array(confusion), spend, amounts), reach[:-1]


def _by_spend(problem: StatesProblem, plan: Plan, reach: Array) -> tuple[Array, Array]:
    """Each amount that may be spent, and p(amount, action | state): (amounts, actions, states)."""
    spent, stops = spent_before(problem, plan), plan.test < 0
    ends = [(spent[stops], plan.action[stops], reach[stops])]
    for index, steps in _runs(plan):  # A result with no step ends in the first action.
        test = problem.tests[index]
        likelihood = test.likelihood.probabilities
        astray = reach[steps] * ((plan.then[steps, : len(likelihood)] < 0) @ likelihood)
        some = astray.any(axis=1)
        ends.append((spent[steps[some]] + test.cost, np.zeros_like(steps[some]), astray[some]))
    spent, actions, reach = map(np.concatenate, zip(*ends, strict=True))
    amounts, position = np.unique(spent, return_inverse=True)
    chances = np.zeros((len(amounts), *problem.loss.shape))
    np.add.at(chances, (position, actions), reach)
    return amounts, chances


def spent_before(problem: StatesProblem, plan: Plan) -> Array:
    """On tests, on the way to each step. Routes that share a step have run the same tests."""
    spent = as_numbers([0] * (len(plan.test) + 1), exact=problem.exact)  # -1 leads to the extra one
    for test, steps in _runs(plan):
        spent[plan.then[steps]] = spent[steps, None] + problem.tests[test].cost
    return spent[:-1]


def roll_back(problem: StatesProblem, plan: Plan, spent: Array) -> Array:
    """The worth of following the plan from each step in each state, of shape (steps, states)."""
    values = problem.loss[plan.action] + spent[:, None]
    possible = _possible(problem, plan)
    for test, steps in reversed(list(_runs(plan))):
        likelihood = problem.tests[test].likelihood.probabilities
        then = plan.then[steps, : len(likelihood)]
        # A result with no step comes only from states that are ruled out, so any step will do.
        then = np.where(then < 0, then.max(axis=1, keepdims=True), then)
        # A utility need not be defined at the totals of a state that is ruled out.
        chances = likelihood.T * possible[steps, :, None]
        values[steps] = worth(problem, chances, values[then].swapaxes(1, 2))
    return np.asarray(values)


def risk_profile(
    problem: StatesProblem, plan: Plan, spent: Array, reach: Array
) -> tuple[Array, Array]:
    """Each total that can occur, ascending, and its probability. `reach` is p(step | state)."""
    ends = plan.test < 0
    chances = (reach[ends] * problem.prior).astype(float)
    totals = (problem.loss[plan.action[ends]] + spent[ends, None]).astype(float)[chances > 0]
    scale = abs(totals).max() or 1
    _, first, group = np.unique(
        (totals / scale).round(_DIGITS), return_index=True, return_inverse=True
    )
    return totals[first], np.bincount(group, chances[chances > 0])


def _possible(problem: StatesProblem, plan: Plan) -> Array:
    """Whether each state can lead to each step, which a probability could lose by underflow."""
    possible = np.zeros((len(plan.test) + 1, len(problem.states)), dtype=bool)
    possible[0] = problem.prior > 0
    for test, steps in _runs(plan):
        for result, likelihood in enumerate(problem.tests[test].likelihood.probabilities):
            possible[plan.then[steps, result]] |= possible[steps] & (likelihood > 0)
    return possible


def _runs(plan: Plan) -> Iterator[tuple[int, Array]]:
    """Each test with steps that run it, in an order that never returns to an earlier step."""
    steps = np.zeros(1, dtype=int)
    while len(steps := steps[plan.test[steps] >= 0]):
        for test in np.unique(plan.test[steps]).tolist():
            yield test, steps[plan.test[steps] == test]
        steps = np.unique(plan.then[steps])
        steps = steps[steps >= 0]
