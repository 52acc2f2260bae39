"""`draws`: tables stacked as chains, or joined row by row."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.draws.chains import Chains, Part
from bayesdec_cli.draws.columns import LOG_WEIGHTS
from bayesdec_cli.draws.data_frames import columns_of, table_of_columns
from bayesdec_cli.draws.netcdf import read_fit
from bayesdec_cli.draws.spread import in_wide_form
from bayesdec_cli.files.matrix_files import resolve_array
from bayesdec_cli.files.nodes import Column, Frame, Mapping, Matrix, Node, Scalar
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.sample.draws import Draws


class JoinedDraws:
    """Sources under their prefixes, so that `cost.A` is column A of the source `cost`.

    `wanted` are the names that the problem uses, which help to tell a header from a row.
    """

    def __init__(
        self, node: Node, weights: Node | None, scope: Scope, wanted: Sequence[str] = ()
    ) -> None:
        self.node, self.weights_node, self.notes = node, weights or node, scope.notes
        self.sources = _open_sources(node, scope, wanted)
        self.columns: dict[str, tuple[str, str]] = {}
        for prefix, source in self.sources.items():
            self.columns |= {_joined(prefix, name): (prefix, name) for name in source.columns.names}
        self.logs = [name for name, (_, column) in self.columns.items() if column == LOG_WEIGHTS]
        if len(self.logs) > 1 and not weights:
            raise node.error(f"say which of {listing(self.logs)} holds the 'weights'")
        self.weights = self.column(weights) if weights else next(iter(self.logs), None)

    def column(self, node: Node) -> str:
        names = Names("column", self.columns)
        return names[names.index(node.as_text("the name of a column"), node.location)]

    def variables(self) -> list[str]:
        names = (
            _joined(prefix, name)
            for prefix, source in self.sources.items()
            for name in source.columns.variables
        )
        if found := [name for name in names if name != self.weights]:
            return found
        raise self.node.error("no column here holds draws")

    def fetch(self, names: Sequence[str]) -> Draws:
        needed = [self.columns[name] for name in (*names, *filter(None, [self.weights]))]
        parts: dict[str, Draws] = {}
        found: dict[str, Array] = {}
        for prefix, source in self.sources.items():
            used = [name for owner, name in needed if owner == prefix]
            weights = next((name for name in used if _joined(prefix, name) == self.weights), None)
            # Even a source that is not used must have the same length.
            if columns := used or source.columns.variables[:1]:
                parts[prefix] = source.fetch(columns, weights)
                found |= {_joined(prefix, name): parts[prefix].columns[name] for name in columns}
        self._require_paired({prefix or "the arrays": part.size for prefix, part in parts.items()})
        self._pass_on_notes()
        chain = next((part.chain for part in parts.values() if part.chain is not None), None)
        if chain is not None and (np.diff(chain) < 0).any():  # the chains are interleaved
            order = np.argsort(chain, kind="stable")
            found, chain = {name: values[order] for name, values in found.items()}, chain[order]
        counts = [part.divergent for part in parts.values() if part.divergent is not None]
        scaled = self._scaled(found[self.weights]) if self.weights else None
        return Draws(found, scaled, chain, max(counts, default=None))

    def blocks(self, names: Sequence[str]) -> Iterator[Draws]:
        source = self.sources.get("") if len(self.sources) == 1 else None
        if source is None or source.holds(names) or source.columns.chain or self.weights:
            yield self.fetch(names)
        else:
            yield from source.stream(names)
            self._pass_on_notes()

    def _pass_on_notes(self) -> None:
        for source in self.sources.values():
            self.notes += [note for note in source.notes.values() if note not in self.notes]

    def _require_paired(self, lengths: dict[str, int]) -> None:
        if not lengths:
            raise self.node.error("no column here holds draws")
        if len(set(lengths.values())) > 1:
            sizes = listing(f"{prefix} has {length:,}" for prefix, length in lengths.items())
            raise self.node.error(f"joined draws must have the same length, but {sizes} rows")
        gaps = {
            tuple((b.count, b.fingerprint) for b in each.blanks.values() if b.count)
            for each in self.sources.values()
        }
        if len(gaps - {()}) > 1:
            raise self.node.error(
                "these files have blank rows in different places, so their rows cannot be paired; "
                "fill or remove them"
            )

    def _scaled(self, weights: Array) -> Array:
        if self.weights in self.logs:
            top = weights.max()
            weights = np.exp(weights - top if np.isfinite(top) else weights)
        if weights.min() < 0 or not weights.any():
            raise self.weights_node.error("weights cannot be negative, or all 0")
        return np.asarray(weights / weights.max())


def _joined(prefix: str, column: str) -> str:
    return f"{prefix}.{column}" if prefix else column


def _open_sources(node: Node, scope: Scope, wanted: Sequence[str]) -> dict[str, Chains]:
    """Arrays are the columns of one table, which has no prefix."""
    entries = [("", node)]
    if isinstance(node, Mapping):
        entries = [(key.text, value) for key, value in node.as_entries("'draws'")]
    sources, arrays = {}, {}
    for prefix, value in entries:
        if isinstance(array := resolve_array(value, scope), Matrix | Column):
            if not prefix:
                raise node.error("an array of draws needs a name, as in draws: {x: x.npy}")
            arrays[prefix] = array
        else:
            start = _joined(prefix, "")
            own = [name.removeprefix(start) for name in wanted if name.startswith(start)]
            sources[prefix] = _open(value, scope, tuple(own))
    if not arrays:
        return sources

    def gather() -> Chains:
        columns = ((name, array.values) for name, array in arrays.items())
        return in_wide_form(Chains([table_of_columns(columns, node.location.file)], wanted))

    with node.blamed():
        version = (*arrays.items(), *wanted)
        return {"": scope.files.once("arrays of draws", gather, version)} | sources


def _open(node: Node, scope: Scope, wanted: tuple[str, ...]) -> Chains:
    items = [node] if isinstance(node, Scalar | Frame) else node.as_list("'draws'")
    found: list[Frame | Path] = []
    for item in items:
        found += [item] if isinstance(item, Frame) else _matches(item, scope)

    def stack() -> Chains:
        parts = [_part(each) for each in dict.fromkeys(found)]
        return in_wide_form(Chains(parts, wanted, scope.encoding))

    with node.blamed():
        return scope.files.once(("draws", *found, wanted), stack, scope.encoding)


def _part(source: Frame | Path) -> Part:
    if isinstance(source, Frame):
        return table_of_columns(columns_of(source.frame), source.location.file)
    return read_fit(source) if source.suffix.lower() == ".nc" else source


def _matches(node: Node, scope: Scope) -> list[Path]:
    """In natural order, so that chain 10 comes after chain 9."""
    pattern, folder = node.as_text("a file name").strip(), scope.files.folder
    if (folder / pattern).exists() or not re.search(r"[*?\[]", pattern):
        return [folder / pattern]
    if not (found := glob.glob(pattern, root_dir=folder, recursive=True)):
        raise node.error(f"no file matches {pattern}, in the folder of the problem file")
    found.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    return [folder / name for name in found]
