"""pandas, polars and Arrow tables, and named arrays, as the table that a file of them would be."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import listing
from bayesdec_cli.files.tables.frames import FrameTable

_MISSING = ("None", "nan", "<NA>", "NaT")


def table_of_frame(frame: Any, name: str) -> FrameTable:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if hasattr(frame, "column_names"):  # Arrow
        return table_of_columns(zip(frame.column_names, frame.columns, strict=True), name)
    if isinstance(frame, pl.DataFrame):
        return table_of_columns(frame.to_dict().items(), name)
    # pandas keeps the chain and the draw in its index, as often as not.
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    index = [(level, frame.index.get_level_values(level)) for level in levels]
    return table_of_columns([*index, *frame.items()], name)


def table_of_columns(columns: Iterable[tuple[Any, Any]], name: str) -> FrameTable:
    found: dict[str, pl.Series] = {}
    for key, column in columns:
        if str(key) in found:
            raise BayesdecError(f"more than one column is called '{key}'; rename all but one")
        found[str(key)] = _series(column)
    if len({len(each) for each in found.values()}) > 1:
        sizes = listing(f"{key} has {len(each):,}" for key, each in found.items())
        raise BayesdecError(f"joined draws must have the same length, but {sizes} rows")
    frame = pl.DataFrame(found).cast({pl.Boolean: pl.UInt8})
    plain = pl.selectors.numeric() | pl.selectors.by_dtype(pl.String, pl.Categorical, pl.Enum)
    return FrameTable(frame.select(plain).lazy(), name)


def _series(column: Any) -> pl.Series:
    """Whatever is missing becomes null."""
    if isinstance(column, pl.Series) or hasattr(column, "null_count"):  # the latter is Arrow's
        return pl.Series(column)
    values = np.asarray(column)
    if sum(size > 1 for size in values.shape) > 1 or not values.size:
        raise BayesdecError("an array of draws must have one dimension, and not be empty")
    values = values.ravel()
    if values.dtype.kind in "biuf":
        return pl.Series(values.astype(float, copy=False), nan_to_null=True)
    if values.dtype.kind in "mM":  # times are neither draws nor labels
        return pl.Series([None] * len(values))
    texts = (str(int(x) if isinstance(x, bool) else x) for x in values.tolist())
    return pl.Series([None if text in _MISSING else text for text in texts], dtype=pl.String)
