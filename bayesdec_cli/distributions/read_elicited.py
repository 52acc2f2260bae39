"""The distributions whose keys are numbers."""

import math
from collections.abc import Callable

from bayesdec_cli.core import limits
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.distributions.distribution import ROUNDING, Distribution
from bayesdec_cli.distributions.elicited import Discrete, Percentiles
from bayesdec_cli.distributions.families import Normal
from bayesdec_cli.distributions.family import special
from bayesdec_cli.files.nodes import Mapping, Node, Scalar
from bayesdec_cli.files.probabilities import complete, read_probabilities
from bayesdec_cli.files.scope import Scope

_SYMMETRIC = 1e-9  # relative: distances from the median that differ by less are equal


def read_discrete(node: Node, scope: Scope) -> Distribution:
    if not (isinstance(node, Mapping) and node.entries):
        raise node.error(f"'discrete' gives each value its probability, as in {Discrete.example}")
    values = _by_number(node, lambda key: _read_value(key, scope))
    table = read_probabilities(node, scope, Names("value", node.keys), "a discrete distribution")
    masses = complete(table, scope, "the probabilities of these values")[:, 0].astype(float)
    if scope.layout_only:  # The probabilities are not completed then, and may all be 0.
        masses = masses + 1
    return Discrete(dict(zip(values, masses.tolist(), strict=True)))


def read_percentiles(node: Node, scope: Scope) -> Distribution:
    wanted = f"'percentiles' takes the median and a symmetric pair, as in {Percentiles.example}"
    if not (isinstance(node, Mapping) and node.entries):
        raise node.error(wanted)
    cells = dict(sorted(_by_number(node, _read_level).items()))
    levels = list(cells)
    if len(levels) != 3 or levels[1] != 50 or not math.isclose(levels[0] + levels[2], 100):
        raise node.error(f"{wanted}, but has {listing(node.keys)}")
    values = {level: _read_value(cell, scope) for level, cell in cells.items()}
    for before, level in (levels[:2], levels[1:]):
        if values[level] - values[before] < 1 / limits.MAGNITUDE:
            raise cells[level].error(
                f"these percentiles are out of order: the value at {level:g} must be above the "
                f"value at {before:g}, which is {values[before]:.12g}, but is {values[level]:.12g}"
            )
    lower, median, upper = values.values()
    rounding = ROUNDING / 10 * abs(median)
    if math.isclose(median - lower, upper - median, rel_tol=_SYMMETRIC, abs_tol=rounding):
        return Normal(median, (lower - upper) / 2 / float(special().ndtri(levels[0] / 100)))
    return Percentiles(values)


def _by_number(node: Mapping, read_key: Callable[[Scalar], float]) -> dict[float, Node]:
    found: dict[float, Node] = {}
    for key, cell in node.entries:
        if (number := read_key(key)) in found:
            raise key.error(f"{number:.12g} is given twice")
        found[number] = cell
    return found


def _read_value(node: Node, scope: Scope) -> float:
    return scope.real(node, "a value", least=-limits.MAGNITUDE, most=limits.MAGNITUDE) + 0.0


def _read_level(key: Scalar) -> float:
    """`10`, `10%` or `P10`."""
    try:
        level = float(key.text.lower().removeprefix("p").removesuffix("%"))
    except ValueError:
        level = math.nan
    if not 0 < level < 100:
        raise key.error(
            f"a percentile is a number above 0 and below 100, not '{key.text}'; "
            "for a least and a greatest value, use 'pert' or 'triangular'"
        )
    return level


READERS = {Discrete.name: read_discrete, Percentiles.name: read_percentiles}
