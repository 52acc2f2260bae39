"""What can be learnt in a states problem: the state itself, the observation, or tests' results."""

import math
from collections.abc import Sequence
from functools import reduce

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.learnable import Solvable, Valuation
from bayesdec_cli.core.names import Names, unique_names
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.solve import StatesSolution, best_rule, evpi, evsi, verdict

_TESTS_REMARK = "Each test is run once, and its cost is not taken off; 'solve' counts the costs."


def learnable_states(problem: StatesProblem, observing: StatesSolution | None) -> Solvable:
    """`observing` is the solution with the free observation, if the problem has one."""
    *others, state = unique_names(
        [*(["observation"] if observing else problem.test_names), "state"]
    )
    perfect = Valuation(float(evpi(problem, verdict(problem, problem.prior))))

    def worth(group: Sequence[str]) -> Valuation:
        if state in group:
            return perfect
        if observing:
            return Valuation(float(observing.evsi or 0), observing.risk_error)
        return _of_tests(problem, [others.index(name) for name in group])

    names = Names("part", [state, *others])
    return Solvable(names, names.names, perfect, worth, remark=_TESTS_REMARK * bool(problem.tests))


def _of_tests(problem: StatesProblem, tests: Sequence[int]) -> Valuation:
    tables = [problem.tests[test].likelihood.probabilities for test in tests]
    if len(tables) > 1:
        what, results = "these tests have {} results together", math.prod(map(len, tables))
        limits.refuse_above(limits.JOINT_RESULTS, results, what, problem.origin.locate("tests"))
    likelihood = reduce(_together, tables)
    return Valuation(float(evsi(problem, likelihood, best_rule(problem, likelihood)[2])))


def _together(first: Array, second: Array) -> Array:
    """p(both results | state), since tests are independent given the state."""
    both: Array = first[:, None] * second
    return both.reshape(-1, first.shape[1])
