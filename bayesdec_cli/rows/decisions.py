"""A decision for every row of a table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import first_of
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import Loss, Record
from bayesdec_cli.files.tables import Batch, DataTable
from bayesdec_cli.files.tables.arrays import layout
from bayesdec_cli.files.tables.stream import ahead
from bayesdec_cli.rows.beliefs import RowBeliefs, Rows
from bayesdec_cli.rows.columns import RowColumns, RowOptions
from bayesdec_cli.states.problem import StatesProblem

_CELLS = 1 << 17  # weighed at a time: few enough to stay in the processor's cache


class Decisions(Record):
    """For each row: the position of its action, its expected loss, and its belief.

    `losses` has the expected loss of every action if that was asked for, and else no columns.
    """

    choice: Array
    expected_loss: Loss[Array]
    losses: Loss[Array]
    belief: Array
    faults: dict[int, str]

    @classmethod
    def joined(
        cls, parts: Iterable["Decisions"], height: int, actions: int, states: int
    ) -> "Decisions":
        """Of batches that have no faults, and `height` rows in all. None need be kept."""
        choice, least = np.empty(height, np.uint32), np.empty(height)
        losses = np.empty((height, actions), order="F")
        belief, start = np.empty((height, states), order=layout(states)), 0
        for part in parts:
            rows = slice(start, start := start + len(part.choice))
            choice[rows], least[rows] = part.choice, part.expected_loss
            losses[rows], belief[rows] = part.losses, part.belief
        return cls(choice=choice, expected_loss=least, losses=losses, belief=belief, faults={})


class Decided(NamedTuple):
    batch: Batch
    rows: Rows
    decisions: Decisions

    def require_no_faults(self) -> Decisions:
        if self.decisions.faults:
            raise self.batch.error(*min(self.decisions.faults.items()))
        return self.decisions

    def with_broken_rows(self) -> Decisions:
        """A row that has no cells to speak of keeps its text in its error."""
        batch = self.batch
        whole = {row: f"{fault}: {batch.raw[row]}" for row, fault in batch.faults.items()}
        return replace(self.decisions, faults=self.decisions.faults | whole)


class Decider:
    def __init__(self, problem: Problem, options: RowOptions, *, losses: bool = False) -> None:
        if not isinstance(problem, StatesProblem):
            raise problem.error(
                f"decide is for states problems, and this is a {problem.kind} problem; run "
                f"'bayesdec solve'"
            )
        if problem.exact:
            raise problem.error("decide works in floats; load the problem without exact")
        self.problem, self.loss = problem, problem.require_loss()
        self.columns = RowColumns(problem, options)
        self.keeps_losses = losses

    def decide(self, table: DataTable) -> Iterator[Decided]:
        """The columns are checked at once, and the rows as they are asked for."""
        beliefs = RowBeliefs(self.columns, table)
        stage: Callable[[Iterator[Any]], Iterator[Any]] = ahead if table.is_slow_to_read else iter
        read = ((batch, beliefs.read(batch)) for batch in stage(table.batches()))
        return stage(Decided(batch, rows, self.weigh(rows)) for batch, rows in read)

    def losses(self, rows: Rows) -> Iterator[tuple[slice, Array]]:
        """Some rows, and their loss: (actions, states), or (rows, actions, states) if it varies.

        A row whose loss has no value gets a fault.
        """
        loss = self.loss.values
        step = max(64, _CELLS // (loss.size if rows.parameters else sum(loss.shape)))
        for start in range(0, len(rows.belief), step):
            part = slice(start, start + step)
            if not rows.parameters:
                yield part, loss
                continue
            values = self.problem.parameters.as_arrays(
                {name: x[part] for name, x in rows.parameters.items()}
            )
            each = np.repeat(loss[..., None], len(rows.belief[part]), axis=-1)
            for cell, formula in self.loss.formulas.items():
                each[cell] = formula.array(values) * self.problem.measure.sign
            if not (finite := abs(each) < limits.LOSS).all():
                for row in (start + np.flatnonzero(~finite.all(axis=(0, 1)))).tolist():
                    given = ", ".join(
                        f"{name} is {x[row]:g}" for name, x in rows.parameters.items()
                    )
                    rows.faults.setdefault(
                        row, f"the {self.problem.measure.word} has no finite value where {given}"
                    )
                each[~finite] = 0
            yield part, each.transpose(2, 0, 1)

    def weigh(self, rows: Rows) -> Decisions:
        choice, least = np.empty(len(rows.belief), dtype=np.uint32), np.empty(len(rows.belief))
        losses = np.empty((len(self.loss.actions) if self.keeps_losses else 0, len(least))).T
        for part, loss in self.losses(rows):
            expected, best = self.problem.weigh(rows.belief[part], loss)
            choice[part], least[part] = first_of(best), expected.min(axis=1)
            if self.keeps_losses:
                losses[part] = expected + 0.0
        least += 0.0  # which turns -0.0 into 0.0
        return Decisions(
            choice=choice,
            expected_loss=least,
            losses=losses,
            belief=rows.belief,
            faults=rows.faults,
        )
