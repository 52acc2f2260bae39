"""The decision at each point of a grid, from the solutions at as few points as will do."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.files.grid_numbers import GridNumbers
from bayesdec_cli.kinds import kind_of

INVALID = -1
_UNKNOWN = -2
_BLOCKS = 8  # along each axis, at the start
_FEW_POINTS = 150  # A grid of so few is solved at every point.
_SAFE_LEAD = 0.25  # of how much that lead changes across a block
_ROUNDING = 1e-9  # relative; a lead below this is a tie


class _Block(NamedTuple):
    rows: tuple[int, int]  # the first and the last
    columns: tuple[int, int]

    @property
    def points(self) -> tuple[slice, slice]:
        return slice(self.rows[0], self.rows[1] + 1), slice(self.columns[0], self.columns[1] + 1)


class Regions:
    """`labels` has shape (y, x), and holds positions in `decisions`, or INVALID."""

    def __init__(self, problem: Problem, x: tuple[str, Array], y: tuple[str, Array]) -> None:
        self.problem, self.kind, self.x, self.y = problem, kind_of(problem), x, y
        self.labels: Array = np.full((len(y[1]), len(x[1])), _UNKNOWN)
        self.decisions: list[Any] = []
        self.fault: str | None = None  # why one of the invalid points is so
        self._leads: dict[tuple[int, int], Array] = {}
        self._positions: dict[str, int] = {}

    def find_at_once(self) -> bool:
        """By the kind's own arithmetic on arrays. False if it has none for these inputs."""
        (x, xs), (y, ys) = self.x, self.y
        found, attitude = None, self.problem.measure.attitude
        if attitude and not attitude.has_delta_property:  # Each choice depends on all that is paid.
            return False
        with suppress(BayesdecError):
            numbers = GridNumbers(self.problem, {x: xs[None, :], y: ys[:, None]})
            found = self.kind.choose_over(numbers.problem, numbers)
        if found is None or not numbers.is_complete:
            return False
        labels = np.array([self._position(decision) for decision in found.decisions])
        self.labels = np.where(numbers.invalid, INVALID, labels[found.labels])
        # Near ties are solved as `solve` would, and so is one invalid point, for its message.
        again = np.argwhere(numbers.in_doubt & ~numbers.invalid).tolist()
        for row, column in again + np.argwhere(numbers.invalid)[:1].tolist():
            self.labels[row, column] = self._label(row, column)
        return True

    def find_by_halving(self) -> None:
        """Halve each block of the grid until one decision is safely ahead at all its corners."""
        count = self.labels.size if self.labels.size <= _FEW_POINTS else _BLOCKS
        sides = (_pieces(0, size - 1, count) for size in self.labels.shape)
        blocks, settled = [_Block(*each) for each in product(*sides)], list[_Block]()
        while blocks:
            corners = sorted({corner for block in blocks for corner in product(*block)})
            for corner in tracked(corners, "Finding regions", len(corners)):
                if self.labels[corner] == _UNKNOWN:
                    self.labels[corner] = self._label(*corner)
            # A settled block is looked at again, since a neighbour may have found its edge crossed.
            blocks, settled = _split([*settled, *blocks], self._is_settled)
        for block in settled:
            inside = self.labels[block.points]
            inside[inside == _UNKNOWN] = inside[0, 0]

    def _is_settled(self, block: _Block) -> bool:
        inside = self.labels[block.points]
        if max(inside.shape) <= 2:
            return True
        if np.ptp(inside[inside != _UNKNOWN]):
            return False
        if inside[0, 0] == INVALID:
            return True
        leads = [self._leads[corner] for corner in product(*block)]
        if len({each.shape for each in leads}) > 1:
            return False
        return bool((np.min(leads, axis=0) >= _SAFE_LEAD * np.ptp(leads, axis=0)).all())

    def _label(self, row: int, column: int) -> int:
        values = {self.x[0]: float(self.x[1][column]), self.y[0]: float(self.y[1][row])}
        try:
            solution = self.kind.choose(self.problem.origin.vary_together(values))
        except BayesdecError as error:
            point = " and ".join(f"{name} = {value:.12g}" for name, value in values.items())
            self.fault = self.fault or f"at {point}, {error.message}"
            return INVALID
        lines = solution.lines
        losses = np.array([[*solution.alternatives.values()]] if lines is None else lines, float)
        leads = losses - losses.min(axis=1, keepdims=True)
        self._leads[row, column] = np.where(leads > _ROUNDING * abs(losses), leads, 0)
        return self._position(solution.decision)

    def _position(self, decision: Any) -> int:
        label = self._positions.setdefault(repr(decision), len(self.decisions))
        if label == len(self.decisions):
            self.decisions.append(decision)
        return label


def _pieces(first: int, last: int, count: int) -> list[tuple[int, int]]:
    cuts = np.unique(np.linspace(first, last, count + 1).round().astype(int))
    return list(pairwise(cuts.tolist()))


def _split(
    blocks: list[_Block], is_settled: Callable[[_Block], bool]
) -> tuple[list[_Block], list[_Block]]:
    """The quarters of the blocks that are not settled, and the blocks that are."""
    quarters, settled = [], []
    for block in blocks:
        if is_settled(block):
            settled.append(block)
        else:
            quarters += [_Block(*each) for each in product(*(_pieces(*side, 2) for side in block))]
    return quarters, settled
