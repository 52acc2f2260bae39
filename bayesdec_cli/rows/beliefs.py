"""From the cells of each row to the belief that it holds, or that its evidence leads to."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.bayes import best_actions, first_of, posterior_from_logs
from bayesdec_cli.core.names import Names, fold, suggestion
from bayesdec_cli.files.tables import Batch, DataTable
from bayesdec_cli.rows.columns import SLACK, Observation, RowColumns
from bayesdec_cli.states.problem import LikelihoodTable

EMPTY = -1
_UNKNOWN = -2


class Cells:
    """Columns of a batch as numbers or as names. `faults` has the first fault of each row."""

    def __init__(self, batch: Batch, numeric: Sequence[int]) -> None:
        self.batch = batch
        self.faults: dict[int, str] = {}
        self._texts: dict[int, pl.Series] = {}
        # All at once, since each reading parses the batch again.
        self.values = batch.numbers(numeric) if numeric else np.empty((0, batch.height))
        self._numeric = numeric
        if not (finite := np.isfinite(self.values)).all():
            for column, good in zip(numeric, finite, strict=True):
                self.fault(~good, partial(self._why_not_a_number, column))
            self.values = np.where(finite, self.values, 0)

    @cached_property
    def numbers(self) -> dict[int, Array]:
        """The rows of `values`, by the position of their column."""
        return dict(zip(self._numeric, self.values, strict=True))

    def text(self, column: int) -> pl.Series:
        if column not in self._texts:
            (self._texts[column],) = self.batch.text([column])
        return self._texts[column]

    def has(self, column: int, row: int) -> str:
        return (
            f"column {self.batch.table.names[column]} has '{(self.text(column)[row] or '')[:60]}'"
        )

    def fault(self, rows: Array, why: Callable[[int], str]) -> None:
        for row in np.flatnonzero(rows).tolist():
            if row not in self.faults:
                self.faults[row] = why(row)

    def _why_not_a_number(self, column: int, row: int) -> str:
        return self.batch.why_not_a_number(self.text(column)[row], column)

    def positions(
        self,
        column: int,
        names: Names,
        labels: Mapping[str, int],
        *,
        optional: bool = False,
        mend: str = "",
    ) -> Array:
        """Where each cell is among `names`, or EMPTY. `labels` are other ways to write them."""
        cells = self.text(column)
        found = {cell: position_of(cell, names, labels) for cell in cells.drop_nulls().unique()}
        codes = cells.cast(pl.Enum(list(found))).to_physical().cast(pl.Int64).fill_null(len(found))
        positions = np.array([*found.values(), EMPTY])[codes.to_numpy()]
        if _UNKNOWN in found.values():
            hint = suggestion("", names) + mend
            self.fault(
                positions == _UNKNOWN,
                lambda row: f"{self.has(column, row)}, which is no {names.noun}{hint}",
            )
        if not optional:
            self.fault(positions == EMPTY, lambda row: self.batch.why_not_a_number(None, column))
        return np.asarray(np.maximum(positions, EMPTY))


def position_of(cell: str, names: Names, labels: Mapping[str, int]) -> int:
    """Negative for a cell that is empty, or that is none of the names."""
    if not cell.strip():
        return EMPTY
    spellings = [cell]
    with suppress(ValueError):  # A column of whole numbers with gaps in it is often saved as 1.0.
        if "." in cell and float(cell).is_integer():
            spellings.append(f"{float(cell):.0f}")
    for each in spellings:
        if (found := labels.get(fold(each), names.lookup(each))) is not None:
            return found
    return _UNKNOWN


class Rows(NamedTuple):
    """A batch of rows as numbers. A row that has a fault holds harmless values."""

    belief: Array  # (rows, states)
    parameters: dict[str, Array]
    truth: Array | None  # the position of each row's true state
    faults: dict[int, str]

    @property
    def good(self) -> Array:
        """True for each row that has no fault."""
        good = np.ones(len(self.belief), dtype=bool)
        good[list(self.faults)] = False
        return good

    @property
    def likeliest(self) -> Array:
        return first_of(best_actions(-self.belief))


class RowBeliefs:
    """Arrays are laid out a state at a time, since there are far more rows than states."""

    def __init__(self, columns: RowColumns, table: DataTable) -> None:
        self.columns, self.problem = columns, columns.problem
        self.at = columns.locate(table)
        self._given = {state: self.at[name] for state, name in sorted(columns.probability.items())}
        self._left_out = set(range(len(self.problem.states))) - self._given.keys()
        # The probabilities come first, in the order of the states, to be taken as one block.
        others = {self.at[name] for name in columns.numeric} - {*self._given.values()}
        self._numeric = [*self._given.values(), *sorted(others)]

    def read(self, batch: Batch) -> Rows:
        columns, problem = self.columns, self.problem
        cells = Cells(batch, self._numeric)
        belief = self._probabilities(cells) if columns.probability else problem.prior
        if columns.correction is not None:
            belief = normalised(belief * columns.correction)
        if columns.observations:
            log_likelihood = sum(self._log_likelihood(cells, each) for each in columns.observations)
            belief = posterior_from_logs(belief, np.asarray(log_likelihood))
        if columns.observations or columns.correction is not None:
            cells.fault(belief.sum(axis=1) == 0, lambda row: self._impossible(cells, row))
        truth = None
        if name := columns.options.truth:
            mend = ", or say what it stands for with --label VALUE=STATE"
            truth = cells.positions(self.at[name], problem.states, columns.labels, mend=mend)
        parameters = {
            name: cells.numbers[self.at[column]] for name, column in columns.parameters.items()
        }
        return Rows(belief, parameters, truth, cells.faults | batch.faults)

    def _probabilities(self, cells: Cells) -> Array:
        given = self._given
        belief = cells.values[: len(given)]
        for left_out in self._left_out:
            belief = np.insert(belief, left_out, 0, axis=0)
        if belief.min() < 0 or belief.max() > 1 + SLACK:
            outside = (belief < 0) | (belief > 1 + SLACK)
            first = outside.argmax(axis=0)
            cells.fault(
                np.asarray(outside.any(axis=0)),
                lambda row: (
                    f"{cells.has(given[first[row]], row)}, but a probability is from 0 to 1"
                ),
            )
            belief = np.where(outside, 0, belief)
        total = belief.sum(axis=0)
        for left_out in self._left_out:
            belief[left_out] = np.maximum(1 - total, 0)
            total = np.maximum(total, 1)
        if total.min() < 1 - SLACK or total.max() > 1 + SLACK:
            cells.fault(
                abs(total - 1) > SLACK,
                lambda row: f"the probabilities sum to {total[row]:.6g}, not 1",
            )
            total = np.maximum(total, 0.5)
        return np.asarray(belief / total).T

    def _log_likelihood(self, cells: Cells, observation: Observation) -> Array:
        at = [self.at[name] for name in observation.columns]
        if observation.table:
            results, likelihood = observation.table
            seen = cells.positions(at[0], results, {}, optional=bool(self.problem.tests))
            # The last column, which an empty cell picks, says nothing.
            with np.errstate(divide="ignore"):
                logs = np.log(np.vstack([likelihood, np.ones(likelihood.shape[1])])).T
            return np.asarray(logs.take(seen, axis=1).T)
        densities = self.problem.likelihood
        assert densities
        assert not isinstance(densities, LikelihoodTable)
        points = np.array([cells.numbers[column] for column in at]).T
        return densities.log_likelihood(
            points, (self.problem.prior > 0) | bool(self.columns.probability)
        )

    def _impossible(self, cells: Cells, row: int) -> str:
        names = [
            name for each in self.columns.observations for name in each.columns
        ] or self.columns.numeric
        seen = ", ".join(cells.has(self.at[name], row) for name in names)
        return f"{seen}, which is impossible in every state that the prior allows"
