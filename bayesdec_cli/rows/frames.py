"""`decide` for arrays and data frames."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import fold, listing
from bayesdec_cli.files.tables.frames import FrameTable
from bayesdec_cli.rows.added import AddedColumns
from bayesdec_cli.rows.decisions import Decided, Decider
from bayesdec_cli.rows.types import Decisions


class RowDecisions(NamedTuple):
    """An entry for each row; `posterior` has shape (rows, states). A utility keeps its sign."""

    action: Array
    expected_loss: Array
    posterior: Array


def decide_batches(decider: Decider, rows: Any) -> Iterator[Decided]:
    return decider.decide(FrameTable(_as_frame(decider, rows).lazy(), "<rows>"))


def decide_rows(decider: Decider, rows: Any, *, posterior: bool, prefix: str) -> Any:
    problem = decider.problem
    if isinstance(rows, pl.LazyFrame) or hasattr(rows, "column_names"):  # the latter is Arrow's
        rows = rows.collect() if isinstance(rows, pl.LazyFrame) else pl.DataFrame(rows)
    parts = [Decisions.none(len(problem.states))]
    for decided in decide_batches(decider, rows):
        decided.require_no_faults()
        parts.append(decided.decisions)
    choice = np.concatenate([part.choice for part in parts])
    least = np.concatenate([part.expected_loss for part in parts])
    belief = np.concatenate([part.belief.T for part in parts], axis=1).T
    if not hasattr(rows, "columns"):
        actions = np.array(problem.actions.names, dtype=object)[choice]
        return RowDecisions(actions, 0.0 - least if problem.measure.sign < 0 else least, belief)
    added = AddedColumns(problem, prefix=prefix, posterior=posterior)
    if clash := added.clash(map(str, rows.columns)):
        raise BayesdecError(clash)
    frame = added.frame(Decisions(choice, least, belief, {}))
    if isinstance(rows, pl.DataFrame):
        return rows.hstack(frame)
    return rows.assign(**{column.name: column.to_numpy() for column in frame})


def _as_frame(decider: Decider, rows: Any) -> pl.DataFrame:
    if isinstance(rows, pl.DataFrame):
        return rows
    if isinstance(rows, Mapping) or hasattr(rows, "columns"):
        wanted = set(map(fold, decider.columns.wanted))
        # A column that is not needed is there for its name alone, should an error list them.
        columns = {
            str(name): _series(rows[name]) if fold(str(name)) in wanted else None for name in rows
        }
        if len({len(each) for each in columns.values() if each is not None}) > 1:
            raise BayesdecError("the columns must all have the same length")
        return pl.DataFrame(columns)
    states, values = decider.problem.states, np.asarray(rows)
    if values.shape[1:] != (len(states),):
        raise BayesdecError(
            f"an array needs a column for each of {listing(states)}, in that order, but has shape "
            f"{values.shape}; for anything else, give a mapping of named columns"
        )
    return pl.DataFrame(dict(zip(states, values.T, strict=True)))


def _series(column: Any) -> pl.Series:
    values = np.asarray(column)
    if values.dtype.kind in "biuf":
        return pl.Series(values, nan_to_null=True)
    # pandas marks a missing text with NaN or its own NA.
    missing = ("None", "nan", "<NA>")
    texts = [
        x if isinstance(x, str) else None if str(x) in missing else str(x) for x in values.tolist()
    ]
    return pl.Series(texts, dtype=pl.String)
