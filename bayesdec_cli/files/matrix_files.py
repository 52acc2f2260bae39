"""A matrix kept apart: in a .npy file, or in a table or data frame that may have names."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names
from bayesdec_cli.files.nodes import Frame, Matrix, Node, Scalar, Source
from bayesdec_cli.files.scope import Scope

_FILE_NAME = r"(?i).+\.(csv|tsv|tab|txt|jsonl|ndjson|parquet|pq|npy|(xls[xmb]?|ods)(#.*)?)\s*"


def resolve(node: Node, scope: Scope, states: Names | None = None) -> Node:
    """The matrix in a data frame or in the file that `node` names, or else `node` itself."""
    is_file = isinstance(node, Scalar) and re.fullmatch(_FILE_NAME, node.text)
    if not is_file and not isinstance(node, Frame):
        return node
    origin = node if isinstance(node, Frame) else scope.files.path(node)
    with node.blamed():
        if isinstance(origin, Path) and origin.suffix.lower() == ".npy":
            return scope.files.once(origin, partial(_read_npy, origin))
        from bayesdec_cli.files.sheets import read_sheet

        key = origin, states and states.names, scope.encoding
        matrix, totals = scope.files.once(key, partial(read_sheet, origin, states, scope.encoding))
    for name in totals:
        note = f"{name.location}: {name.kind} only sums up the others, so it is left out"
        if note not in scope.notes:  # a file may be looked at for its names before it is read
            scope.notes.append(note)
    return matrix


def resolve_array(node: Node, scope: Scope) -> Node:
    """As `resolve`, but only for a .npy file."""
    is_npy = isinstance(node, Scalar) and node.text.strip().lower().endswith(".npy")
    return resolve(node, scope) if is_npy else node


def _read_npy(path: Path) -> Matrix:
    where = Location(str(path))
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise BayesdecError(f"cannot read {path}: {error.strerror}") from None
    except Exception:  # numpy lets its header parser's own errors through
        raise BayesdecError("this is not a whole .npy file of numbers", where) from None
    limits.refuse_above(limits.TABLE_CELLS, values.size, "this table has {} cells", where)
    if values.dtype.kind not in "biuf" or values.ndim not in (1, 2):
        message = f"this holds {values.dtype} in shape {values.shape}, not a matrix of numbers"
        raise BayesdecError(message, where)
    return Matrix(np.asarray(values, dtype=float), (Source(str(path)), None, None))
