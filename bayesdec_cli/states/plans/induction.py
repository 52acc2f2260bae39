"""Backward induction: the best plan of tests.

A node is a pair of nodes, one from each half of the lattice, so values form a matrix and each
depth of one half is a layer of it. A value is an expected regret times the weight of its node.
"""

from functools import cached_property

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions, first_of, weigh
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.states.plans.lattice import Layer, Move, halves, layers_of
from bayesdec_cli.states.problem import Plan, StatesProblem

_STRIP_NODES, _STRIP_ROWS = 1 << 16, 32  # valued at a time, or at least so many rows
# Looking further than this for a detour costs more than it saves.
_DETOUR_DEPTH, _DETOUR_OPTIONS, _DETOUR_NODES = 10, 250, 5000


class Induction:
    def __init__(self, problem: StatesProblem) -> None:
        self.problem = problem
        self.regret = problem.loss - problem.loss.min(axis=0)
        rows, self.columns = halves(problem)
        self.rows = rows._replace(weights=rows.weights * problem.prior)
        shape = len(rows.depth), len(self.columns.depth)
        self.values = np.empty(shape, dtype=problem.prior.dtype)
        layers, columns = list(layers_of(self.rows)), list(layers_of(self.columns))
        for down in tracked(layers, "Planning tests", len(layers)):
            self._back_up(down, columns)

    def _back_up(self, down: Layer, columns: list[Layer]) -> None:
        """A layer of rows, a strip at a time. The deeper layers are done."""
        right = self.columns.weights.T
        for strip in down.strips(max(_STRIP_ROWS, _STRIP_NODES // right.shape[1])):
            left = self.rows.weights[strip.nodes]
            block, mass = self.values[strip.nodes], left @ right
            block[:] = (left * self.regret[0]) @ right
            for regret in self.regret[1:]:
                np.minimum(block, (left * regret) @ right, out=block)
            self._try_tests(strip.moves, self.values, mass, strip.nodes.start)
            # Whole rows are gathered far faster than columns.
            turned, mass = block.T.copy(), mass.T.copy()
            for across in columns:
                self._try_tests(across.moves, turned, mass, 0)
            block[:] = turned.T

    def _try_tests(self, moves: list[Move], values: Array, mass: Array, first: int) -> None:
        """Lower the rows of `values` from which a test pays. `mass` starts at row `first`."""
        for test, nodes, children, scale in moves:
            onward = self.problem.tests[test].cost * mass[nodes - first]
            for child, factor in zip(children.T, scale.T, strict=True):
                onward += factor[:, None] * values[child]
            values[nodes] = np.minimum(values[nodes], onward, out=onward)

    def options(self, nodes: Array) -> tuple[Array, Array, list[tuple[int, Array, Array]]]:
        """For nodes, as flat indices: their weights, and the value of stopping and of each test.

        Last come each test's usable rows with the nodes that follow. A test that cannot be run
        is given the value of stopping, to which it loses the tie.
        """
        width = self.values.shape[1]
        row, column = np.divmod(nodes, width)
        weights = self.rows.weights[row] * self.columns.weights[column]
        stop = self._stopping(nodes, weights)
        values = np.repeat(stop[None], 1 + len(self.problem.tests), axis=0)
        onward = []
        for lattice, own, stride in ((self.rows, row, width), (self.columns, column, 1)):
            for test, starts, children, scale in lattice.moves:
                if own.max() < starts[0] or starts[-1] < own.min():
                    continue
                at = np.minimum(np.searchsorted(starts, own), len(starts) - 1)
                usable = np.flatnonzero(starts[at] == own)
                at = at[usable]
                after = nodes[usable, None] + (children[at] - own[usable, None]) * stride
                values[1 + test, usable] = self._testing(test, weights[usable], scale[at], after)
                onward.append((test, usable, after))
        return weights, values.T, onward

    def _stopping(self, nodes: Array, weights: Array) -> Array:
        return np.asarray((self.regret @ weights.T).min(axis=0))

    def _testing(self, test: int, weights: Array, scale: Array, after: Array) -> Array:
        later = (scale * self.values.ravel()[after]).sum(axis=1)
        return np.asarray(self.problem.tests[test].cost * weights.sum(axis=1) + later)

    def _magnitude(self, weights: Array, values: Array) -> Array:
        """Of the terms behind each value. Regrets are never negative, so none cancel."""
        return values

    def _actions(self, nodes: Array, weights: Array) -> Array:
        return first_of(weigh(weights, self.problem.loss)[1])

    @cached_property
    def at_start(self) -> tuple[Array, Array]:
        """The `options` before any result is seen."""
        return self.options(np.zeros(1, dtype=int))[:2]

    def first_steps(self) -> Array:
        """The Bayes risk of stopping at once, and of starting with each test."""
        weights, regrets = self.at_start
        perfect = self.problem.prior @ self.problem.loss.min(axis=0)
        return np.asarray(regrets[0] / weights.sum() + perfect)

    @property
    def first_tests(self) -> list[int]:
        """Those that a plan can start with, in the file's order."""
        moves = (*self.rows.moves, *self.columns.moves)
        return sorted({test for test, starts, _, _ in moves if starts[0] == 0})

    def best_tests(self, weights: Array, values: Array) -> Array:
        """Of the `options` at each node, or -1 to stop. Of tied choices, stopping comes first."""
        tests = self.problem.tests
        order = np.array([-1, *sorted(range(len(tests)), key=lambda test: bool(tests[test].cost))])
        rounding = 1 + sum(test.repeat for test in tests) // 100
        values = values[:, order + 1]
        magnitude = self._magnitude(weights, values) * rounding
        return np.asarray(order[first_of(best_actions(values, magnitude))])

    def detours(self, test: int, nodes: Array, depth: int = _DETOUR_DEPTH) -> Array:
        """What each option adds to the risk, at least, if some path on must go without `test`.

        Shape (nodes, 1 + tests). Only the cheapest options are followed further.
        """
        weights, values, onward = self.options(nodes)
        extra = values - values.min(axis=1, keepdims=True)
        extra[:, 1 + test] = np.inf
        mass = weights.sum(axis=1, keepdims=True)
        extra = np.divide(extra, mass, out=np.zeros_like(extra), where=mass > 0)
        cutoff = np.sort(extra[:, 1:], axis=None)[:_DETOUR_OPTIONS][-1]
        near = (extra <= cutoff) & np.isfinite(extra) & (mass > 0)
        onward = [
            (t, rows[kept], after[kept])
            for t, rows, after in onward
            if (kept := near[rows, 1 + t]).any()
        ]
        ahead = np.unique(np.concatenate([nodes[:0], *(after.ravel() for *_, after in onward)]))
        if depth and 0 < len(ahead) <= _DETOUR_NODES:
            least = self.detours(test, ahead, depth - 1).min(axis=1)
            for other, usable, after in onward:
                chances = weights[usable] @ self.problem.tests[other].likelihood.probabilities.T
                later = chances * least[np.searchsorted(ahead, after)]
                extra[usable, 1 + other] += later.min(axis=1) / mass[usable, 0]
        return np.asarray(extra)

    def plan(self) -> Plan:
        """Only the steps that can be reached."""
        tests = self.problem.tests
        widest = max((len(test.likelihood.observations) for test in tests), default=0)
        nodes, done, parts = np.zeros(1, dtype=int), 0, []
        while len(nodes):
            weights, values, onward = self.options(nodes)
            chosen = self.best_tests(weights, values)
            then = np.full((len(nodes), widest), -1)
            for test, usable, after in onward:
                taken = chosen[usable] == test
                possible = weights[usable[taken]] @ tests[test].likelihood.probabilities.T > 0
                then[usable[taken], : after.shape[1]] = np.where(possible, after[taken], -1)
            action = np.where(chosen < 0, self._actions(nodes, weights), -1)
            done += len(nodes)
            nodes, position = np.unique(then[then >= 0], return_inverse=True)
            then[then >= 0] = done + position
            parts.append((chosen, action, then))
        return Plan(*map(np.concatenate, zip(*parts, strict=True)))
