"""Averages over a sampler's draws, and what their chains and weights say about trusting them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.result import Diagnostics
from bayesdec_cli.sample.standard_error import standard_error

_BLOCK = 1 << 14  # rows at a time: few enough to stay in the processor's cache
_BATCHES = 1 << 14
_R_HAT = 1.01  # Stan's threshold
_STUCK = 1e-12  # the variance that is given to chains that never move, beside that between them
_FEW_DRAWS = 100


class Draws(NamedTuple):
    """Columns of one length, chain after chain, each in the order in which it was drawn."""

    columns: dict[str, Array]
    weights: Array | None  # None if all rows count alike
    chain: Array | None = None  # a whole number for each row; None if there is one chain
    divergent: int | None = None  # how many of the rows diverged, if the sampler says

    @property
    def size(self) -> int:
        return len(next(iter(self.columns.values()), [0]))

    def rows(self, rows: slice | Array) -> "Draws":
        weights, chain = (None if x is None else x[rows] for x in (self.weights, self.chain))
        return Draws({name: x[rows] for name, x in self.columns.items()}, weights, chain)


class DrawSource(Protocol):
    """Draws whose columns are fetched only when they are asked for."""

    def variables(self) -> list[str]:
        """The columns that hold draws, as against labels and a sampler's own records."""

    def fetch(self, names: Sequence[str]) -> Draws:
        """Whole columns, which are kept for the next time."""

    def blocks(self, names: Sequence[str]) -> Iterator[Draws]:
        """The same rows in order, without holding them all if that can be helped."""


class Batches(NamedTuple):
    """Weighted sums over runs of draws, each within one chain. The last axis is the batch."""

    sums: Array  # (figures, batches), measured from `origin`
    squares: Array  # of the first few figures
    weights: Array
    weight_squares: Array
    chains: Array
    origin: Array  # the figures at the first draw, taken off so that squares keep their digits
    size: int
    divergences: int | None

    @property
    def mean(self) -> Array:
        return np.asarray(self.origin + self.sums.sum(axis=1) / self.weights.sum())

    @property
    def effective_size(self) -> float:
        """Kish's number of draws, which allows for the weights alone."""
        return float(self.weights.sum() ** 2 / self.weight_squares.sum())

    def error(self, sums: Array) -> float:
        """The standard error of a row of `sums`, or of a difference of rows."""
        return standard_error(sums, self.weights, self.chains)

    def diagnostics(self) -> Diagnostics:
        total, effective = self.weights.sum(), self.effective_size
        collapsed = effective < min(_FEW_DRAWS, self.size / 10)
        for sums, squares in zip(self.sums, self.squares, strict=False):
            variance = squares.sum() / total - (sums.sum() / total) ** 2
            if (error := self.error(sums)) > 0:
                effective = min(effective, max(variance / error**2, 0) + 1)
        r_hat, length = self._r_hat()
        # Short chains differ by chance alone, so they are given more room.
        disagree = r_hat is not None and r_hat > max(_R_HAT, 1 + 2.5 / length)
        return Diagnostics(
            draws=self.size,
            effective_draws=effective,
            r_hat=r_hat,
            divergences=self.divergences,
            chains_disagree=disagree,
            weights_collapsed=collapsed,
        )

    def _r_hat(self) -> tuple[float | None, float]:
        """Gelman and Rubin's statistic over the halves of the chains, and the draws in a half."""
        starts = np.flatnonzero(np.diff(self.chains, prepend=np.nan))
        halves = np.union1d(starts, (starts + np.append(starts[1:], len(self.chains))) // 2)
        length = self.effective_size / len(halves)
        weights = np.add.reduceat(self.weights, halves)
        if len(starts) < 2 or length < 2 or not weights.all():
            return None, length
        means = np.add.reduceat(self.sums[: len(self.squares)], halves, axis=1) / weights
        within = (np.add.reduceat(self.squares, halves, axis=1) / weights - means**2).mean(axis=1)
        between = means.var(axis=1, ddof=1)
        if not (varying := within + between > 0).any():
            return None, length
        within = np.maximum(within, _STUCK * between)[varying]
        ratio = (1 + between[varying] / within).max() * (length - 1) / length
        return math.sqrt(ratio), length


def batches(
    blocks: Iterable[Draws], figures: Callable[[Draws, int], Array], diagnosed: int
) -> Batches:
    """In one pass. `figures(draws, first_row)` has shape (figures, draws).

    Only the first `diagnosed` of the figures bear on the diagnostics.
    """
    parts, firsts, chains = list[list[Array]](), list[Array](), list[Array]()
    size, divergences, origin = 0, None, np.zeros(0)
    for draws in blocks:
        length = max(1, (size + draws.size) // _BATCHES)
        step = length * max(1, _BLOCK // length)
        for start in range(0, draws.size, step):
            block = draws.rows(slice(start, start + step))
            values = figures(block, size + start)
            origin = origin if len(origin) else values[:, 0].copy()
            starts = np.arange(0, block.size, length)
            if block.chain is not None:
                starts = np.union1d(starts, 1 + np.flatnonzero(np.diff(block.chain)))
            parts.append(_sums(values - origin[:, None], block.weights, diagnosed, starts))
            firsts.append(size + start + starts)
            chains.append(np.zeros(len(starts)) if block.chain is None else block.chain[starts])
        size += draws.size
        if draws.divergent is not None:
            divergences = (divergences or 0) + draws.divergent
    # The number of draws was not known at first, so the early batches are joined up to size.
    chain = np.concatenate(chains)
    changes = np.diff([np.concatenate(firsts) // length, chain], prepend=np.nan).any(axis=0)
    starts = np.flatnonzero(changes)
    sums, squares, weights, weight_squares = (
        np.add.reduceat(np.concatenate(each, axis=-1), starts, axis=-1)
        for each in zip(*parts, strict=True)
    )
    return Batches(sums, squares, weights, weight_squares, chain[starts], origin, size, divergences)


def diagnose(draws: Draws, names: Sequence[str]) -> Diagnostics:
    """For some columns of the draws."""

    def columns(block: Draws, first_row: int) -> Array:
        return np.array([block.columns[name] for name in names], dtype=float)

    return batches([draws], columns, len(names)).diagnostics()


def _sums(values: Array, weights: Array | None, diagnosed: int, starts: Array) -> list[Array]:
    weighted = values if weights is None else values * weights
    weights = np.ones(values.shape[1]) if weights is None else weights
    parts = weighted, weighted[:diagnosed] * values[:diagnosed], weights, weights**2
    return [np.add.reduceat(each, starts, axis=-1) for each in parts]
