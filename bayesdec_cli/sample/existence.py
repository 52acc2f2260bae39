"""Whether a formula has an expectation. A simulation would give a number even where it has none."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import listing
from bayesdec_cli.distributions.distribution import TINY, Distribution
from bayesdec_cli.distributions.normal_scores import FURTHEST
from bayesdec_cli.sample.corners import divisors
from bayesdec_cli.sample.subsets import levels
from bayesdec_cli.sample.unknowns import Unknowns, as_typed

# A normal belief about a price can go below 0. So little probability is the model's fault, and
# a pole or a missing value there is passed over.
NEGLIGIBLE = 1e-9

_PARTICLES = 4096
_PEAK_SHARE = 1e-4  # of the largest part of the expectation
_LEVEL_NOISE = 0.2  # in the log of a level's probability
_NEAREST = 1e-13  # relative: how near to an end of the support floats can be trusted
_DIRECTIONS = 8192


class UndefinedError(BayesdecError):
    """The message says why an expectation does not exist, and `point` where, if that is known."""

    def __init__(self, message: str, point: Mapping[str, float] = {}) -> None:
        super().__init__(message)
        self.point = point


def require_expectation(formula: Formula, unknowns: Unknowns) -> list[Formula]:
    """Returns margins for the rare events, if any, in which a small divisor adds much to it."""
    scores = np.random.default_rng(0).standard_normal((unknowns.dimension, 5, 1))
    held = unknowns.values(scores) if unknowns.dimension > 1 else {}
    for name, belief in unknowns.beliefs.items():
        if not isinstance(belief, Distribution) or belief.discrete:
            continue
        if _diverges(formula, name, belief, held):
            raise UndefinedError(f"it grows faster than the density of {name} falls away")
    return [
        Formula.of("-", reach, Formula.of("abs", divisor))
        for divisor in divisors(formula)
        if not all(unknowns.beliefs[name].discrete for name in divisor.names)
        for reach in _peak_widths(formula, divisor, unknowns)
    ]


def require_light_tails(formula: Formula, unknowns: Unknowns, scale: float) -> None:
    """Refuse what still counts, beside `scale`, as far out as a simulation can reach."""
    rng, shape = np.random.default_rng(0), (unknowns.dimension, _DIRECTIONS)
    # Some directions take in a few of the unknowns, and some all.
    directions = rng.standard_normal(shape)
    directions *= np.maximum(rng.random(shape) < rng.random(shape[1]), NEGLIGIBLE)
    radius = FURTHEST - 1
    far = unknowns.function(formula)(directions * radius / np.linalg.norm(directions, axis=0))
    if (abs(far) * math.exp(-(radius**2) / 2) > NEGLIGIBLE * scale).any():
        names = listing(dict.fromkeys(map(as_typed, unknowns.beliefs)))
        raise UndefinedError(
            f"it grows about as fast as the density of {names} falls away, "
            "or faster; bound the formula with min or max"
        )


def defined(values: Array, probabilities: Array, columns: Mapping[str, Array]) -> Array:
    """The values, with 0 for the few that are not numbers. More than a few are an error."""
    if -limits.LOSS < values.min() <= values.max() < limits.LOSS:
        return values
    missing = ~(abs(values) < limits.LOSS)
    if probabilities[missing].sum() > NEGLIGIBLE:
        point = np.argmax(np.where(missing, probabilities, 0))
        at = {name: float(column[point]) for name, column in columns.items()}
        raise UndefinedError("it has no finite value", at)
    return np.where(missing, 0, values)


def _peak_widths(formula: Formula, divisor: Formula, unknowns: Unknowns) -> list[float]:
    """How small the divisor is, in each of the ever smaller regions that add to the expectation.

    Near a pole, each adds as much as the one before.
    """
    whole, near = unknowns.function(formula), unknowns.function(divisor)
    logs, widths = list[float](), list[float]()
    for level in levels(lambda z: -abs(near(z)), unknowns.dimension, _PARTICLES, 0):
        sizes = np.nan_to_num(abs(whole(level.points)), nan=0, posinf=np.inf)
        # The first levels may all lie where the formula is 0, so the largest tenth speaks for each.
        added = level.probability * np.partition(sizes, -_PARTICLES // 10)[-_PARTICLES // 10]
        if added == np.inf:
            break
        logs.append(math.log(added) if added else -math.inf)
        widths.append(float(-level.margins.min()))
        died_away = len(logs) > 3 and logs[-1] <= max(logs) + math.log(NEGLIGIBLE)
        if died_away or len(np.unique(level.margins)) < _PARTICLES // 50:  # Floats go no nearer.
            break
    half = len(logs) // 2
    level_off = half > 3 and logs[-1] > logs[half] - 4 * _LEVEL_NOISE * math.sqrt(half)
    if level_off and not died_away and widths[-1] < widths[-3] / 2:
        raise UndefinedError("it divides by something that can be as near to 0 as you like")
    # A part that shrinks nearly as fast as its probability is one that plain points will find.
    rarities = np.arange(len(logs)) * math.log(8) / 2
    counts = np.add(logs, rarities) > max(logs[:2], default=0)
    counts &= np.array(logs) > max(logs, default=0) + math.log(_PEAK_SHARE)
    return [width for width, kept in zip(widths[2:], counts[2:], strict=True) if kept]


def _diverges(formula: Formula, name: str, belief: Distribution, held: dict[str, Any]) -> bool:
    """Whether each tenfold step towards an end of the support adds as much as the one before."""
    lower, middle, upper = belief.quantile([0.25, 0.5, 0.75])
    steps = 10 ** np.arange(0, 300, 0.125)
    for end, side in ((belief.low, -1), (belief.high, 1)):
        with np.errstate(all="ignore"):
            if np.isfinite(end):
                x = end + (middle - end) / steps
                x = x[abs(x - end) > _NEAREST * abs(end) + 1e10 * TINY]
                width = abs(x - end)
            else:
                width = steps * (upper - lower)
                x = middle + side * width
            share = np.log(abs(formula.array(held | {name: x})) * np.ones((1, len(x))))
            share += np.log(width) + belief.log_density(x)
        for row in share:
            reached = np.flatnonzero(np.isfinite(row))
            # A formula that stays at 0 from some point on has died away, however it ended.
            if len(reached) > 8 and (
                reached[-1] + 1 == len(row) or row[reached[-1] + 1] != -np.inf
            ):
                last, earlier = row[reached[-1]], row[reached[-1] - 2]
                if last > earlier - 2e-3 and last > row[reached].max() - 30:
                    return True
    return False
