"""`draws`: files stacked as chains, or joined row by row."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.quantities import Draws
from bayesdec_cli.names import Names, listing
from bayesdec_cli.reading.cmdstan import is_bookkeeping
from bayesdec_cli.reading.matrix_files import resolve_array
from bayesdec_cli.reading.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.reading.scope import Scope

if TYPE_CHECKING:
    from bayesdec_cli.reading.chains import Chains


_LOG_WEIGHTS = ".log_weight"  # where R's posterior package keeps weights


class Column:
    """Draws that came as an array, from Python or a .npy file."""

    def __init__(self, matrix: Matrix) -> None:
        if matrix.values.size not in matrix.values.shape or not matrix.values.size:
            raise matrix.error("an array of draws must have one dimension, and not be empty")
        if not np.isfinite(matrix.values).all():
            raise matrix.error(f"draw {np.argmin(np.isfinite(matrix.values)) + 1} is not finite")
        self.values = matrix.values.ravel()
        self.columns, self.chain = [""], None

    def variables(self) -> list[str]:
        return self.columns

    def fetch(self, names: Sequence[str], weights: str | None = None) -> Draws:
        return Draws({"": self.values}, None)


class JoinedDraws:
    """Sources under their prefixes, so that `cost.A` is column A of the source `cost`."""

    def __init__(
        self, node: Node, weights: Node | None, scope: Scope, wanted: Sequence[str] = ()
    ) -> None:
        self.node, self.weights_node = node, weights or node
        if isinstance(node, Mapping):
            self.sources = {k.text: _open(v, scope, wanted) for k, v in node.as_entries("'draws'")}
        else:
            self.sources = {"": _open(node, scope, wanted)}
        self.columns = {
            _joined(prefix, column): (prefix, column)
            for prefix, source in self.sources.items()
            for column in source.columns
        }
        if "" in self.columns:
            raise node.error("an array of draws needs a name, as in draws: {x: x.npy}")
        self.logs = [name for name, (_, column) in self.columns.items() if column == _LOG_WEIGHTS]
        if len(self.logs) > 1 and not weights:
            raise node.error(f"say which of {listing(self.logs)} holds the 'weights'")
        self.weights = self.column(weights) if weights else next(iter(self.logs), None)

    def column(self, node: Node) -> str:
        names = Names("column", self.columns)
        return names[names.index(node.as_text("the name of a column"), node.location)]

    def variables(self) -> list[str]:
        names = (
            _joined(p, name) for p, source in self.sources.items() for name in source.variables()
        )
        if found := [
            name
            for name in names
            if name not in (self.weights, *self.logs) and not is_bookkeeping(name)
        ]:
            return found
        raise self.node.error("no column here holds draws")

    def fetch(self, names: Sequence[str]) -> Draws:
        needed = [self.columns[name] for name in (*names, *filter(None, [self.weights]))]
        unsigned = None if self.weights in (None, *self.logs) else needed[-1]
        parts = {}
        for prefix, source in self.sources.items():
            # Even a source that is not used must have the same length.
            columns = [name for owner, name in needed if owner == prefix] or source.variables()[:1]
            weights = next((name for name in columns if (prefix, name) == unsigned), None)
            if columns:
                parts[prefix] = source.fetch(columns, weights)
        self._require_paired({prefix: part.size for prefix, part in parts.items()})
        found = {
            _joined(prefix, name): values
            for prefix, part in parts.items()
            for name, values in part.columns.items()
        }
        chain = next((part.chain for part in parts.values() if part.chain is not None), None)
        if chain is not None and (np.diff(chain) < 0).any():  # the chains are interleaved
            order = np.argsort(chain, kind="stable")
            found, chain = {name: values[order] for name, values in found.items()}, chain[order]
        counts = [part.divergent for part in parts.values() if part.divergent is not None]
        scaled = self._scaled(found[self.weights]) if self.weights else None
        return Draws(found, scaled, chain, max(counts, default=None))

    def _require_paired(self, lengths: dict[str, int]) -> None:
        if not lengths:
            raise self.node.error("no column here holds draws")
        if len(set(lengths.values())) > 1:
            sizes = listing(f"{prefix} has {length:,}" for prefix, length in lengths.items())
            raise self.node.error(f"joined draws must have the same length, but {sizes} rows")
        files = [source for source in self.sources.values() if not isinstance(source, Column)]
        gaps = {
            tuple((b.count, b.fingerprint) for b in each.blanks.values() if b.count)
            for each in files
        }
        if len(gaps - {()}) > 1:
            raise self.node.error(
                "these files have blank rows in different places, so their rows cannot be paired; "
                "fill or remove them"
            )

    def _scaled(self, weights: Array) -> Array:
        if self.weights in self.logs:
            return np.asarray(np.exp(weights - weights.max()))
        if weights.min() < 0 or not weights.any():
            raise self.weights_node.error("weights cannot be negative, or all 0")
        return np.asarray(weights / weights.max())

    def blocks(self, names: Sequence[str]) -> Iterator[Draws]:
        source = self.sources.get("")
        if (
            source is None
            or isinstance(source, Column)
            or source.holds(names)
            or source.chain
            or self.weights
        ):
            yield self.fetch(names)
            return
        yield from source.stream(names)


def _joined(prefix: str, column: str) -> str:
    return ".".join(filter(None, (prefix, column)))


def _open(node: Node, scope: Scope, wanted: Sequence[str]) -> "Chains | Column":
    if isinstance(array := resolve_array(node, scope), Matrix):
        return Column(array)
    from bayesdec_cli.reading.chains import Chains

    items = [node] if isinstance(node, Scalar) else node.as_list("'draws'")
    paths = tuple(dict.fromkeys(path for item in items for path in _matches(item, scope)))
    with node.blamed():
        return scope.files.once(("draws", paths), lambda: Chains(paths, wanted))


def _matches(node: Node, scope: Scope) -> list[Path]:
    """In natural order, so that chain 10 comes after chain 9."""
    pattern, folder = node.as_text("a file name").strip(), scope.files.folder
    if (folder / pattern).exists() or not re.search(r"[*?\[]", pattern):
        return [folder / pattern]
    if not (found := glob.glob(pattern, root_dir=folder, recursive=True)):
        raise node.error(f"no file matches {pattern}, in the folder of the problem file")
    return [
        folder / name
        for name in sorted(found, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))
    ]
