"""Data frames, ArviZ fits and named arrays, as the table that a file of them would be.

Each library's objects are told by their attributes, so that none but polars need be installed.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import listing
from bayesdec_cli.files.tables.frames import FrameTable

_MISSING = ("None", "nan", "<NA>", "NaT")
# What may number the draws of a Dataset. ArviZ stacks chain and draw into sample.
_DRAW_DIMENSIONS = (("chain", "draw"), ("draw",), ("sample",))


def columns_of(frame: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect().to_dict().items()
    if hasattr(type(frame), "column_names"):  # Arrow
        return zip(frame.column_names, frame.columns, strict=True)
    if hasattr(type(frame), "groups"):  # an InferenceData or a DataTree
        return _dataset_columns(_posterior(frame))
    if hasattr(type(frame), "data_vars"):
        return _dataset_columns(frame)
    # pandas keeps the chain and the draw in its index, as often as not.
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    index = [(level, frame.index.get_level_values(level)) for level in levels]
    return [*index, *frame.items()]


def _posterior(fit: Any) -> Any:
    """A fit's posterior group as a Dataset, with the divergences beside the draws."""
    if "posterior" not in fit:
        if getattr(fit, "data_vars", None):  # It is one group of a DataTree.
            return fit.to_dataset()
        raise BayesdecError("this fit has no posterior group; give the group that holds the draws")
    draws = fit["posterior"]
    draws = draws.to_dataset() if hasattr(type(draws), "groups") else draws
    if "sample_stats" in fit and "diverging" in fit["sample_stats"]:
        return draws.assign(diverging=fit["sample_stats"]["diverging"])
    return draws


def _dataset_columns(dataset: Any) -> Iterator[tuple[str, Any]]:
    """A row for each chain and draw. A vector is spread by its coordinates, as `theta[A]`."""
    rows = next((each for each in _DRAW_DIMENSIONS if set(each) <= set(dataset.sizes)), None)
    if rows is None:
        raise BayesdecError(
            f"a Dataset of draws needs the dimensions chain and draw, but this has "
            f"{listing(map(str, dataset.sizes)) or 'none'}; rename them"
        )
    sizes = {name: dataset.sizes[name] for name in rows}
    if "chain" in sizes:
        yield "chain", dataset["chain"].variable.set_dims(sizes).values.ravel()
    for name, variable in dataset.variables.items():
        if name in sizes or not sizes.keys() <= set(variable.dims):  # It does not hold draws.
            continue
        others = [each for each in variable.dims if each not in sizes]
        values = variable.transpose(*others, *sizes).values
        elements = product(*(map(str, dataset[each].values) for each in others))
        for labels, index in zip(elements, np.ndindex(values.shape[: len(others)]), strict=True):
            yield f"{name}[{','.join(labels)}]" if labels else name, values[index].ravel()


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
    return pl.Series([_text(cell) for cell in values.tolist()], dtype=pl.String)


def _text(cell: object) -> str | None:
    """The word None may be a label, such as that of a strategy."""
    text = str(int(cell) if isinstance(cell, bool) else cell)
    return None if text in _MISSING and not isinstance(cell, str) else text
