"""An unknown's `data`: as sums, as values, or from a file with a row for each case."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.distributions.families import Beta, Gamma, Normal, StudentT
from bayesdec_cli.distributions.read import read_keys, read_parameter, read_spread
from bayesdec_cli.files.matrix_files import resolve
from bayesdec_cli.files.nodes import POISSON_SUMS, Mapping, Matrix, Node, Scalar, Sequence
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.totals import is_statistic
from bayesdec_cli.quantity.data import Flat, Moments, Query
from bayesdec_cli.quantity.problem import Data

if TYPE_CHECKING:
    from bayesdec_cli.quantity.read_cases import Tally

DATA_KEYS: dict[str, tuple[str | tuple[str, ...], ...]] = {
    "binomial": ("successes", ("trials", "failures")),
    "poisson": ("events", "exposure"),
    "normal": (("values", "mean"), ("sd", "variance", "sample_sd")),
}
_KNOWN_SPREADS = ("sd", "variance")
_BESIDE_A_FILE = {"binomial": (), "poisson": ("exposure",), "normal": _KNOWN_SPREADS}


def read_data(node: Node, scope: Scope, unknowns: Node) -> Data:
    """`unknowns` is the whole section, so that a file that several name is read once."""
    fields = node.fields("'data'", (), DATA_KEYS)
    kind = node.one_of("'data'", fields, *DATA_KEYS)
    node = fields[kind]
    if kind == "normal":
        return _read_normal(node, scope, unknowns)
    if names_a_file(node):
        cases = _read_cases(kind, node, scope, unknowns)
        count, size = int(cases.total), cases.size
        if count > limits.COUNT or size < 1 / limits.MAGNITUDE:
            raise node.error(f"no rate follows from {count:,} events in an exposure of {size:g}")
    else:
        count, size = _read_sums(kind, node, scope)
    if kind == "poisson":
        return Data(kind, count, size, Gamma(count + 1, size))
    return Data(kind, count, int(size), Beta(count + 1, int(size) - count + 1))


def flat_prior(node: Node, data: Data | None) -> Flat:
    """`node` is the word `flat`. Such a prior leaves everything to the data."""
    if data is None or not data.size:
        lacking = "there are no trials" if data else "there are none"
        raise node.error(
            f"a flat prior needs data, and {lacking}; add some, or give a distribution"
        )
    return Flat(data.likelihood)


def names_a_file(node: Node) -> bool:
    """Whether one kind of data is given as `{file, column, where}`."""
    return any(map(node.get, ("file", "column", "where")))


def count_categories(node: Node, categories: Names, scope: Scope, unknowns: Node) -> list[int]:
    """How many rows of `{file, column, where}` are of each category. No other may be there."""
    counts = [0] * len(categories)
    for label, count in sorted(_read_cases("multinomial", node, scope, unknowns).counts.items()):
        if (index := categories.find(label)) is None:
            raise node.error(f"the file has '{label}', but {categories.unknown(label)}")
        counts[index] += count
    return counts


def _read_sums(kind: str, node: Node, scope: Scope) -> tuple[int, float]:
    if kind == "poisson" and isinstance(counts := node.get("events") or node, Sequence):
        raise counts.error(f"in place of a list, {POISSON_SUMS}")
    given = read_keys(node, f"{kind} data", DATA_KEYS[kind])
    first, second = given
    count = scope.whole(given[first], f"'{first}'", most=limits.COUNT)
    if kind == "poisson":
        return count, read_spread(second, given[second], scope)
    trials = scope.whole(given[second], f"'{second}'", most=limits.COUNT)
    trials += count * (second == "failures")
    if count > trials:
        raise given[first].error(
            f"there are {count:,} successes, which is more than the {trials:,} trials"
        )
    return count, trials


def _read_normal(node: Node, scope: Scope, unknowns: Node) -> Data:
    """Where the spread is not known it has Jeffreys' prior, and the likelihood is a Student t."""
    what = "normal data"
    if names_a_file(node):
        given = _file_fields("normal", node)
        moments = _read_cases("normal", node, scope, unknowns).moments
    elif node.get("mean") and not node.get("values"):
        given = read_keys(node, what, (*DATA_KEYS["normal"], "n"))
        size = scope.whole(given["n"], "'n'", least=1)
        sd = read_spread("sample_sd", given["sample_sd"], scope) if "sample_sd" in given else 0
        mean = read_parameter("normal", "mean", given["mean"], scope)
        moments = Moments(size, mean, sd * sd)
    else:
        given = node.fields(what, (), ("values", "mean", "n", "file", *_KNOWN_SPREADS))
        if "n" in given:
            raise given["n"].error(f"{what} with 'n' needs their 'mean' too, and no 'values'")
        node.one_of(what, given, "values", "mean", "file")
        moments = Moments.of(_read_values(given["values"], scope))
    size, mean, variance = moments
    if any(key in given for key in _KNOWN_SPREADS):
        key = node.one_of(what, given, *_KNOWN_SPREADS)
        sd = read_parameter("normal", key, given[key], scope)
        return Data("normal", mean, size, Normal(mean, sd / math.sqrt(size)))
    mend = "add more values, or give the known 'sd' of one value"
    if size < 2:
        raise node.error(f"an unknown spread needs at least 2 values, but there is 1; {mend}")
    if (sd := math.sqrt(variance)) < 1 / limits.MAGNITUDE:
        raise node.error(f"all {size:,} values are {mean:.12g}, so they show no spread; {mend}")
    return Data("normal", mean, size, StudentT(size - 1, mean, sd / math.sqrt(size)))


def _read_values(node: Node, scope: Scope) -> Array:
    node = resolve(node, scope)
    if isinstance(node, Matrix):
        values = _row_or_column(node)
    else:
        items = [node] if isinstance(node, Scalar) else node.as_list("'values'")
        values = np.array([scope.real(item, "a value") for item in items])
    if not abs(values).max() <= limits.MAGNITUDE:
        raise node.error(f"every value must be a number within {limits.MAGNITUDE:g} of 0")
    return values.ravel()


def _row_or_column(matrix: Matrix) -> Array:
    for cell in matrix.texts.values():
        raise cell.error(f"{cell.kind} is not a number")
    values = matrix.values
    if values.size not in values.shape or not values.size:
        pairs = matrix.lines is not None and not matrix.column_names and values.shape[1] == 2
        hint = "; if its commas are decimal marks, put a name above them" if pairs else ""
        raise matrix.error(f"'values' needs one row or one column of numbers{hint}")
    names = matrix.column_names if values.shape[-1] > 1 else matrix.row_names
    for name in names or ():
        if is_statistic(name.text):
            raise name.error(f"{name.kind} is not one of the values; remove it")
    return values


def _read_cases(kind: str, node: Node, scope: Scope, unknowns: Node) -> "Tally":
    from bayesdec_cli.quantity.read_cases import tally

    query = _read_query(kind, node, scope)
    queries = [query, *(each for each in _queries(unknowns, scope) if each.path == query.path)]
    with (node.get("file") or node).blamed():
        cases = scope.files.once(
            ("cases", query.path),
            lambda: tally(query.path, [*queries[1:], query], scope.encoding),
            version=(set(queries), scope.encoding),
        )[query]
    if fault := cases.fault():
        raise (node.get("where") or node).error(fault)
    scope.notes += [note for note in cases.notes() if note not in scope.notes]
    return cases


def _queries(unknowns: Node, scope: Scope) -> Iterator[Query]:
    """What every unknown asks of a file. Faults are left for its own reader to find."""
    for _, unknown in unknowns.as_entries("'unknowns'"):
        data = unknown.get("data")
        for key, node in data.entries if isinstance(data, Mapping) else ():
            if node.get("file") and (kind := fold(key.text)) in (*DATA_KEYS, "multinomial"):
                with suppress(BayesdecError):
                    yield _read_query(kind, node, scope)


def _file_fields(kind: str, node: Node) -> dict[str, Node]:
    optional = ("where", *_BESIDE_A_FILE.get(kind, ()))
    return node.fields(f"{kind} data from a file", ("file", "column"), optional)


def _read_query(kind: str, node: Node, scope: Scope) -> Query:
    given = _file_fields(kind, node)
    entries = given["where"].as_entries("'where'") if "where" in given else ()
    return Query(
        scope.files.path(given["file"]),
        kind,
        given["column"].as_text("'column'"),
        tuple((key.text, value.as_text(f"'{key.text}'").strip()) for key, value in entries),
        given["exposure"].as_text("'exposure'") if "exposure" in given else None,
    )
