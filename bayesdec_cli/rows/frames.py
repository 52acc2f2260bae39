"""`decide` and its summary for arrays and data frames."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import fold, listing
from bayesdec_cli.core.record import Loss, Record
from bayesdec_cli.files.tables.arrays import ArrayTable
from bayesdec_cli.files.tables.frames import FrameTable
from bayesdec_cli.rows.added import AddedColumns
from bayesdec_cli.rows.beliefs import position_of
from bayesdec_cli.rows.curve import CurveTally
from bayesdec_cli.rows.decisions import Decider, Decisions
from bayesdec_cli.rows.summary import RowSummary, summarise
from bayesdec_cli.states.problem import StatesProblem

TRUTH = "<truth>"  # the column for true states that are given apart from the rows


class RowDecisions(Record):
    """An entry for each row. `posterior` has a column for each state, in the caller's order.

    `losses`, if asked for, has a column for each action, in the problem's order.
    """

    action: Array
    expected_loss: Loss[Array]
    posterior: Array
    losses: Loss[Array | None] = None


def decide_rows(
    decider: Decider, rows: Any, states: Iterable[Any] | None, *, posterior: bool, prefix: str
) -> Any:
    problem, rows, labels = decider.problem, _collected(rows), _labels(decider, states)
    found = _as_columns(decider, rows, labels)
    table = found if isinstance(found, ArrayTable) else _table(found)
    parts = (decided.require_no_faults() for decided in decider.decide(table))
    kept = len(problem.actions) if decider.keeps_losses else 0
    decisions = Decisions.joined(parts, table.height, kept, len(problem.states))
    actions = _labelled_actions(problem, labels)
    if not hasattr(rows, "columns"):
        in_order = list(labels) == sorted(labels)
        return RowDecisions(
            action=actions[decisions.choice],
            expected_loss=decisions.expected_loss,
            posterior=decisions.belief if in_order else decisions.belief[:, list(labels)],
            losses=decisions.losses if decider.keeps_losses else None,
        ).in_terms_of(problem.measure)
    added = AddedColumns(problem, prefix=prefix, posterior=posterior, losses=decider.keeps_losses)
    if clash := added.clash(map(str, rows.columns)):
        raise BayesdecError(clash)
    frame = added.frame(decisions)
    relabelled = actions.tolist() != list(problem.actions)
    action = {added.names[0]: actions[decisions.choice]} if relabelled else {}
    if not isinstance(rows, pl.DataFrame):
        return rows.assign(
            **{name: column.array for name, column in frame.to_pandas().items()} | action
        )
    # A polars column cannot mix numbers with text, so then the actions keep their names.
    return rows.hstack(frame if actions.dtype == object else frame.with_columns(**action))


def summarise_rows(
    decider: Decider,
    rows: Any,
    states: Iterable[Any] | None,
    truth: Iterable[Any] | None,
    curve: CurveTally | None,
) -> RowSummary:
    found = _as_columns(decider, _collected(rows), _labels(decider, states))
    frame = found.frame() if isinstance(found, ArrayTable) else found
    if truth is not None:
        if (shape := np.asarray(truth).shape) != (frame.height,):
            raise BayesdecError(
                f"truth must name a column, or hold a state for each row ({frame.height:,}), "
                f"but has shape {shape}"
            )
        frame = frame.with_columns(_series(truth).alias(TRUTH))
    return summarise(decider, decider.decide(_table(frame)), curve)


def _labels(decider: Decider, given: Iterable[Any] | None) -> dict[int, Any]:
    """The position of each state and the caller's label for it, in the caller's order, if any."""
    states = decider.problem.states
    if given is None:
        return {}
    if isinstance(given, str | set | Mapping) or not isinstance(given, Iterable):
        raise BayesdecError("states must list a label for each column, as model.classes_ does")
    labels: dict[int, Any] = {}
    for label in given:
        if (state := position_of(str(label), states, decider.columns.labels)) < 0:
            raise BayesdecError(f"in states, {states.unknown(str(label))}")
        if state in labels:
            raise BayesdecError(f"states gives {states[state]} twice")
        labels[state] = label.item() if isinstance(label, np.generic) else label
    if missing := [name for state, name in enumerate(states) if state not in labels]:
        raise BayesdecError(f"states leaves out {listing(missing)}; every state needs a column")
    return labels


def _labelled_actions(problem: StatesProblem, labels: Mapping[int, Any]) -> Array:
    """Each action's name, or the caller's label for the state that it is named after."""
    actions = list(problem.actions)
    for action, name in enumerate(problem.actions):
        if labels and (state := problem.states.find(name)) is not None:
            actions[action] = labels[state]
    return np.array(actions, dtype=object if any(isinstance(a, str) for a in actions) else None)


def _collected(rows: Any) -> Any:
    """A query is run once, since it may give its rows in another order each time."""
    if isinstance(rows, pl.LazyFrame):
        return rows.collect()
    return pl.DataFrame(rows) if hasattr(rows, "column_names") else rows  # as Arrow's tables have


def _table(frame: pl.DataFrame) -> FrameTable:
    return FrameTable(frame.lazy(), "<rows>")


def _as_columns(
    decider: Decider, rows: Any, labels: Mapping[int, Any]
) -> pl.DataFrame | ArrayTable:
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
    values, names = np.asarray(rows), decider.problem.states
    states = [names[state] for state in labels] or list(names)
    if values.shape[1:] != (len(states),):
        raise BayesdecError(
            f"an array needs a column for each of {listing(states)}, in that order, but has shape "
            f"{values.shape}; for anything else, give a mapping of named columns"
        )
    table = ArrayTable(values, states, "<rows>")
    return table if values.dtype.kind in "iuf" else table.frame()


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
