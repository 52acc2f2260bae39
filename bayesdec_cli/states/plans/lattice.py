"""Everything that could have been seen, whatever the order of seeing it."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, as_numbers
from bayesdec_cli.core.bayes import posterior_from_counts
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.states.problem import StatesProblem, Test


class Move(NamedTuple):
    """Running one test from some `nodes`, ascending. The other arrays are (nodes, results)."""

    test: int
    nodes: Array
    children: Array
    scale: Array  # what turns a child's weights into its parent's times the result's likelihood


class Lattice(NamedTuple):
    """Nodes in order of `depth`, the number of results seen. Node 0 has seen nothing.

    `weights`, of shape (nodes, states), is the likelihood of those results, scaled so as not to
    underflow.
    """

    depth: Array
    weights: Array
    moves: list[Move]


class Layer(NamedTuple):
    """Nodes of one depth, and the moves from them."""

    nodes: slice
    moves: list[Move]

    @classmethod
    def of(cls, moves: Sequence[Move], start: int, stop: int) -> "Layer":
        found = []
        for test, nodes, children, scale in moves:
            here = slice(*nodes.searchsorted((start, stop)).tolist())
            if here.start < here.stop:
                found.append(Move(test, nodes[here], children[here], scale[here]))
        return cls(slice(start, stop), found)

    def strips(self, most: int) -> Iterator["Layer"]:
        for start in range(self.nodes.start, self.nodes.stop, most):
            yield Layer.of(self.moves, start, min(start + most, self.nodes.stop))


def layers_of(lattice: Lattice) -> Iterator[Layer]:
    """Deepest first."""
    starts = np.searchsorted(lattice.depth, np.arange(lattice.depth[-1] + 2)).tolist()
    return (Layer.of(lattice.moves, start, stop) for stop, start in pairwise(reversed(starts)))


def halves(problem: StatesProblem) -> tuple[Lattice, Lattice]:
    """Two lattices of about one size, whose product is the whole.

    A free test can never hurt, so the free ones are run first, in the file's order.
    """
    check_plan_size(problem)
    ones = as_numbers(np.ones((1, len(problem.states)), dtype=int), exact=problem.exact)
    nothing = Lattice(np.zeros(1, dtype=int), ones, [])
    pairs = [(_repeats(i, test, ones, problem.prior), test) for i, test in enumerate(problem.tests)]
    free = [each for each, test in pairs if not test.cost and _is_informative(test, problem.prior)]
    priced = [each for each, test in pairs if test.cost]
    found = [nothing, nothing]
    for lattice in sorted([reduce(_then, free, nothing), *priced], key=lambda it: -len(it.depth)):
        side = len(found[1].depth) < len(found[0].depth)
        found[side] = lattice if found[side] is nothing else _product(found[side], lattice)
    return found[0], found[1]


def _is_informative(test: Test, prior: Array) -> bool:
    """Whether the test's results depend on the state at all."""
    likelihood = test.likelihood.probabilities[:, prior > 0]
    return bool((likelihood != likelihood[:, :1]).any())


def check_plan_size(problem: StatesProblem) -> None:
    free, leaves, priced = 1, 1, [1]
    for test in problem.tests:
        results = len(test.likelihood.observations)
        where = problem.origin.locate("tests", test.name, "repeat")
        limits.refuse_above(limits.REPEATS, test.repeat, "this test repeats {} times", where)
        nodes = math.comb(test.repeat + results, results)
        if test.cost:
            priced.append(nodes)
        else:
            free += leaves * (nodes - 1)
            leaves *= math.comb(test.repeat + results - 1, results - 1)
    total = free * math.prod(priced)
    widest = max([2, *(len(t.likelihood.observations) for t in problem.tests if t.repeat > 1)])
    # The larger half holds a weight for each state at each of its nodes.
    cells = max(free, *priced, math.isqrt(total)) * (len(problem.states) + widest)
    try:
        limit = limits.PLAN_NODES_WITH_ATTITUDE if problem.measure.attitude else limits.PLAN_NODES
        limit = limits.EXACT_CELLS if problem.exact else limit
        limits.refuse_above(limit, total, "these tests have {} different sets of results")
        limits.refuse_above(2 * limit, cells, "planning these tests takes a table of {} cells")
    except BayesdecError as error:
        mend = "drop a test, lower a 'repeat', or merge results that mean much the same"
        raise problem.error(f"{error.message}; {mend}", "tests") from None


def _repeats(index: int, test: Test, ones: Array, prior: Array) -> Lattice:
    """One test: a node for each count of its results, in the order of their combinatorial rank."""
    likelihood, repeat = test.likelihood.probabilities, test.repeat
    results = len(likelihood)
    if repeat == 1:
        move = Move(index, np.arange(1), np.arange(1, results + 1)[None], ones[:, [0] * results])
        return Lattice(np.array([0] + [1] * results), np.vstack([ones, likelihood]), [move])
    # ways[j][s] = C(s + j - 1, j). A node's rank is the sum of ways[j][its first j counts' total].
    ways = [np.minimum(np.arange(repeat + 2), 1)]
    for _ in range(results):
        ways.append(ways[-1].cumsum())
    rank = np.arange(ways[-1][-1])
    totals = np.empty((len(rank), results), dtype=np.int32)
    for j in range(results, 0, -1):
        totals[:, j - 1] = np.searchsorted(ways[j], rank, side="right") - 1
        rank -= ways[j][totals[:, j - 1]]
    weights = posterior_from_counts(ones[0] * (prior > 0), likelihood, np.diff(totals, prepend=0))
    nodes = np.arange(ways[-1][-2])
    steps = np.column_stack([ways[j][totals[nodes, j] + 1] for j in range(results)])
    children = nodes[:, None] + steps[:, ::-1].cumsum(axis=1)[:, ::-1]
    move = Move(index, nodes, children, weights[nodes] @ likelihood.T)
    return Lattice(totals[:, -1], weights, [move])


def _then(first: Lattice, second: Lattice) -> Lattice:
    """All of `first`, and from each of its last nodes, all of `second`."""
    ends = np.flatnonzero(first.depth == first.depth[-1])

    def placed(nodes: Array) -> Array:
        """Shape (n, ...) gives (n x ends, ...). The root of `second` falls on each end."""
        found: Array = nodes[:, None] * len(ends) + ends.reshape(-1, *[1] * (nodes.ndim - 1))
        return found.reshape(-1, *nodes.shape[1:])

    moves = [
        Move(test, placed(nodes), placed(children), np.repeat(scale, len(ends), axis=0))
        for test, nodes, children, scale in second.moves
    ]
    # Dividing undoes the scale of the second's root, which stands for no results at all.
    added = second.weights[1:, None] * first.weights[ends] / second.weights[0].max()
    weights = np.vstack([first.weights, added.reshape(-1, first.weights.shape[1])])
    depth = np.repeat(first.depth[-1] + second.depth[1:], len(ends))
    return Lattice(np.append(first.depth, depth), weights, first.moves + moves)


def _product(first: Lattice, second: Lattice) -> Lattice:
    """Both, in any order."""
    depth = first.depth[:, None] + second.depth
    order = np.argsort(depth, axis=None, kind="stable")
    rank = np.argsort(order).reshape(depth.shape)
    weights = (first.weights[:, None] * second.weights).reshape(len(order), -1)
    moves = [*_lifted(first.moves, rank), *_lifted(second.moves, rank.T)]
    return Lattice(depth.ravel()[order], weights[order], moves)


def _lifted(moves: Sequence[Move], rank: Array) -> list[Move]:
    """The moves of one factor, at every node of the other, which is the second axis of `rank`."""
    found = []
    for test, nodes, children, scale in moves:
        order = np.argsort(rank[nodes], axis=None)
        own, other = np.divmod(order, rank.shape[1])
        after = rank[children[own], other[:, None]]
        found.append(Move(test, rank[nodes[own], other], after, scale[own]))
    return found
