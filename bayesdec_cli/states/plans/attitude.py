"""Plans under a risk attitude, where what has been spent on tests goes inside the utility."""

from functools import cached_property

import numpy as np

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.attitude import Attitude
from bayesdec_cli.core.bayes import first_of
from bayesdec_cli.states.plans.induction import Induction
from bayesdec_cli.states.plans.lattice import Lattice, Layer
from bayesdec_cli.states.problem import StatesProblem

_NODES = 1 << 12  # valued at a time


class InductionWithAttitude(Induction):
    """A value is the certain equivalent of the total loss, counting the tests that led there."""

    def __init__(self, problem: StatesProblem, attitude: Attitude) -> None:
        self.attitude = attitude
        super().__init__(problem)

    def _back_up(self, down: Layer, columns: list[Layer]) -> None:
        for across in columns:
            row, column = np.ogrid[down.nodes, across.nodes]
            nodes = (row * self.values.shape[1] + column).ravel()
            for start in range(0, len(nodes), _NODES):
                some = nodes[start : start + _NODES]
                self.values.ravel()[some] = self.options(some)[1].min(axis=1)

    def _stopping(self, nodes: Array, weights: Array) -> Array:
        return np.asarray(self.attitude.of_actions(weights, self._totals(nodes)).min(axis=1))

    def _testing(self, test: int, weights: Array, scale: Array, after: Array) -> Array:
        chances = weights @ self.problem.tests[test].likelihood.probabilities.T
        return self.attitude.certain_equivalent(chances, self.values.ravel()[after])

    def _magnitude(self, weights: Array, values: Array) -> Array:
        sizes = normalised(weights) @ abs(self.problem.loss).T
        return np.asarray(abs(values) + sizes.min(axis=1, keepdims=True))

    def _actions(self, nodes: Array, weights: Array) -> Array:
        return first_of(self.attitude.weigh(weights, self._totals(nodes))[1])

    def first_steps(self) -> Array:
        return np.asarray(self.at_start[1][0])

    def _totals(self, nodes: Array) -> Array:
        """Shape (nodes, actions, states)."""
        row, column = np.divmod(nodes, self.values.shape[1])
        return np.asarray(
            self.problem.loss + (self._spent[0][row] + self._spent[1][column])[:, None, None]
        )

    @cached_property
    def _spent(self) -> list[Array]:
        return [_spent(self.problem, lattice) for lattice in (self.rows, self.columns)]


def _spent(problem: StatesProblem, lattice: Lattice) -> Array:
    """The cost of the tests that lead to each node, which is the same by every route."""
    parent, cost = np.zeros(len(lattice.depth), dtype=int), np.zeros(len(lattice.depth))
    for test, nodes, children, _ in lattice.moves:
        parent[children], cost[children] = nodes[:, None], problem.tests[test].cost
    while parent.any():  # Each pass doubles the stretch of the route that has been added up.
        cost, parent = cost + cost[parent], parent[parent]
    return cost
