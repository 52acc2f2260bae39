"""An unknown number: its prior, and any data on it."""

import math

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.distribution import Distribution
from bayesdec_cli.model.families import Beta, Gamma, Normal
from bayesdec_cli.model.quantities import Data, Unknown
from bayesdec_cli.reading.distributions import read_distribution, read_keys, read_parameter
from bayesdec_cli.reading.matrix_files import resolve
from bayesdec_cli.reading.nodes import Matrix, Node, Scalar
from bayesdec_cli.reading.scope import Scope
from bayesdec_cli.reading.totals import is_statistic

DATA_KEYS: dict[str, tuple[str | tuple[str, ...], ...]] = {
    "binomial": ("successes", ("trials", "failures")),
    "poisson": ("events", "exposure"),
    "normal": (("values", "mean"), ("sd", "variance")),
}


def read_unknown(name: str, node: Node, scope: Scope) -> Unknown:
    fields = node.fields(f"unknown {name}", ["prior"], ["data"])
    prior = read_distribution(fields["prior"], scope)
    if not isinstance(prior, Distribution):
        raise fields["prior"].error("an unknown is one number, so its 'mean' cannot be a list")
    data = _read_data(fields["data"], scope) if "data" in fields else None
    # One object for as long as its numbers stay the same, so that work done on it can be reused.
    numbers = prior.notation, data and (data[:3], data.likelihood.notation)
    return scope.files.once(("unknown", name), lambda: Unknown(prior, data), numbers)


def _read_data(node: Node, scope: Scope) -> Data:
    fields = node.fields("'data'", (), DATA_KEYS)
    kind = node.one_of("'data'", fields, *DATA_KEYS)
    keys = DATA_KEYS[kind]
    if kind == "normal" and not fields[kind].get("values"):
        keys += ("n",) if fields[kind].get("mean") else ()
    given = read_keys(fields[kind], f"{kind} data", keys)
    if kind == "normal":
        return _read_normal(given, scope)
    first, second = given
    count = scope.whole(given[first], f"'{first}'", most=limits.COUNT)
    if kind == "poisson":
        exposure = read_parameter("gamma", second, given[second], scope)
        return Data(kind, count, exposure, Gamma(count + 1, exposure))
    trials = scope.whole(given[second], f"'{second}'", most=limits.COUNT)
    trials += count * (second == "failures")
    if count > trials:
        raise given[first].error(
            f"there are {count:,} successes, which is more than the {trials:,} trials"
        )
    return Data(kind, count, trials, Beta(count + 1, trials - count + 1))


def _read_normal(given: dict[str, Node], scope: Scope) -> Data:
    spread = "sd" if "sd" in given else "variance"
    sd = read_parameter("normal", spread, given[spread], scope)
    if "mean" in given:
        mean, size = (
            read_parameter("normal", "mean", given["mean"], scope),
            scope.whole(given["n"], "'n'", least=1),
        )
    else:
        node = resolve(given["values"], scope)
        if isinstance(node, Matrix):
            values = _row_or_column(node)
        else:
            items = [node] if isinstance(node, Scalar) else node.as_list("'values'")
            values = np.array([scope.real(item, "a value") for item in items])
        if not abs(values).max() <= limits.MAGNITUDE:
            raise node.error(f"every value must be a number within {limits.MAGNITUDE:g} of 0")
        mean, size = float(values.mean()), values.size
    return Data("normal", mean, size, Normal(mean, sd / math.sqrt(size)))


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
