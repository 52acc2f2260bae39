"""Telling whether draws are in long form, with a row for each draw and label.

To pool such rows would mix quantities. To take a discrete quantity for a label would be as wrong.
"""

import re
from itertools import product
from typing import NamedTuple

import polars as pl

from bayesdec_cli.draws.chains import CHAIN, Chains
from bayesdec_cli.draws.columns import DrawColumns, are_tags

# What melt, pivot_longer, gather_draws and ggmcmc call their columns.
_VARIABLE = r"(?i)\.?(variable|parameter|param)"
_VALUE = r"(?i)\.?value"
_INDEX = r"[ijk]"
_LABEL = rf"(?i)(arm|strategy|treatment|trt|variant|option|scenario|group)([_ .]?(id|no))?|{_INDEX}"
_ROW_NUMBER = r"(?i)id|index|trial"  # These number the draws only if nothing else does.
# Others, such as run and sample, could as well stand for chains or groups.
_SURELY_A_DRAW = r"(?i)\.?(draw|iter|sim).*"
_PAST_CHANCE = 20  # rows: so many whole numbers are not drawn in a strict order by chance
_MOSTLY = 0.8  # of the rows must be told apart by numbers, for those to be taken as labels


class LongForm(NamedTuple):
    """What the columns are for. `variable` is the label that names the quantity in `value`."""

    numbering: list[str]
    labels: list[str]
    variable: str | None
    value: str | None


def long_form_of(source: Chains) -> LongForm | None:
    """None if each row is a draw."""
    form = _labelled(source)
    if form is None and _repeats_a_draw(source.columns):
        return LongForm(source.columns.numbering, [], None, None)  # to be refused at that row
    return form


def _repeats_a_draw(columns: DrawColumns) -> bool:
    """With other values, and not because the numbers start again in a chain that has no name."""
    if not any(re.fullmatch(_SURELY_A_DRAW, name) for name in columns.numbering):
        return False
    draw = [*filter(None, [columns.chain, columns.warmup]), *columns.numbering]
    names = {*draw, *columns.variables} & columns.first_cells.keys()
    rows = pl.DataFrame({name: columns.first_cells[name] for name in names}).drop_nulls(draw)
    rows = rows if columns.chain else rows.head(2)
    return rows.n_unique(draw) < rows.n_unique()


def _labelled(source: Chains) -> LongForm | None:
    """Only columns that could be labels or draw numbers are read."""
    columns = source.columns
    value = next((name for name in columns.first_cells if re.fullmatch(_VALUE, name)), None)
    others = [
        name
        for name, cells in columns.first_cells.items()
        if not (name == value or name in columns.numbering or columns.is_bookkeeping(name))
        and (name in columns.texts or are_tags(cells) or cells.n_unique() <= len(cells) / 2)
    ]
    if not others:
        return None
    words = [name for name in others if name in columns.texts]
    variables = [name for name in words if re.fullmatch(_VARIABLE, name)]
    variables += [name for name in others if value and name in ("variable", "name")]
    row_numbers = [name for name in columns.first_cells if re.fullmatch(_ROW_NUMBER, name)]
    numbering = columns.numbering or row_numbers[:1]
    others = [name for name in others if name not in numbering]

    if numbering and source.tags(numbering).is_duplicated().any():
        labels = _labels_within_draws(source.tags(numbering + others), numbering, words)
    elif columns.numbering:  # Rows that have numbers of their own are separate draws.
        labels = []
    else:
        numbering, labels = _labels_by_order(source, others, melted=value is not None)
    if variables and variables[0] not in labels:
        cells = source.tags(variables[:1])[variables[0]]
        if cells.is_duplicated().any() and (cells.n_unique() > 1 or (value and labels)):
            labels.append(variables[0])
    if not {*columns.variables} - {*labels, *numbering}:  # One of them must hold the draws.
        labels = labels[:-1]
    if not labels:
        return None
    variable = next((name for name in variables if value and name in labels), None)
    if variable:  # A vector's index is a label even if it has only one element.
        labels += [name for name in others if re.fullmatch(_INDEX, name) and name not in labels]
    return LongForm(numbering, sorted(labels, key=columns.names.index), variable, value)


def _labels_within_draws(tags: pl.DataFrame, numbering: list[str], words: list[str]) -> list[str]:
    """The columns that tell a draw's rows apart. With none, the rows are of unnamed chains."""
    draw = [CHAIN, *numbering]
    draws = told_apart = tags.n_unique(draw)

    def filled(labels: list[str]) -> float:
        """The share that is there of all the combinations of a draw and these labels."""
        return tags.n_unique(draw + labels) / (draws * tags.n_unique(labels))

    def is_sure(name: str) -> bool:
        return name in words or bool(re.fullmatch(_LABEL, name))

    labels: list[str] = []
    others = [name for name in tags.columns if name not in draw]
    for name in sorted(others, key=lambda name: (name not in words, -filled([name]))):
        if told_apart == tags.height:
            break
        count = tags.n_unique([*draw, *labels, name])
        if count > told_apart and (is_sure(name) or filled([*labels, name]) > 1 / 2):
            labels, told_apart = [*labels, name], count
    is_even = tags.group_by(draw + labels).len(" rows")[" rows"].n_unique() == 1
    return labels if is_even or told_apart >= _MOSTLY * tags.height else [*filter(is_sure, labels)]


def _labels_by_order(
    source: Chains, names: list[str], *, melted: bool
) -> tuple[list[str], list[str]]:
    """The numbering, if any, and the labels, where no column is called a draw's number."""
    first, words = source.columns.first_cells, source.columns.texts
    named = [name for name in names if name in words or re.fullmatch(_LABEL, name)]
    ordered = [
        name
        for name in names
        if name not in source.wanted and are_tags(first[name]) and _is_in_order(first[name])
    ]
    whole = [name for name in names if named and name not in named and are_tags(first[name])]
    if not (names := [name for name in names if name in (*named, *ordered, *whole)]):
        return [], []
    tags = source.tags(names)
    is_large, chains = tags.height >= _PAST_CHANCE, tags[CHAIN].n_unique()

    def is_label(name: str) -> bool:
        counts = tags[name].unique_counts().to_numpy()
        if counts.max() == 1 or tags.n_unique([CHAIN, name]) == chains:
            return False
        if melted and name in named:
            return True
        is_even = counts.max() - counts.min() <= (1 if is_large and counts.min() > 1 else 0)
        return is_even and (is_large or melted or name in named) and _is_in_order(tags[name])

    labels = [name for name in names if name in (*named, *ordered) and is_label(name)]
    # In any order, numbers that each come once with every label are those of the draws.
    for number, label in product(whole, named) if is_large and not labels else ():
        draws, count = tags.n_unique([CHAIN, number]), tags[label].n_unique()
        if 1 < count < draws and draws * count == tags.height == tags.n_unique(
            [CHAIN, number, label]
        ):
            return [number], [label]
    numbers = [name for name in labels if name not in named]
    if numbers and labels[1:] and not tags.select(CHAIN, *labels).is_duplicated().any():
        number = max(numbers, key=lambda name: tags[name].n_unique())  # or there is just one draw
        return [number], [name for name in labels if name != number]
    return [], labels


def _is_in_order(cells: pl.Series) -> bool:
    """In strict turns or equal runs, as labels that were drawn at random are not."""
    lengths, values = cells.rle().struct.unnest()
    period = values.n_unique()
    return lengths[:-1].n_unique() <= 1 and values[period:].equals(values[:-period])
