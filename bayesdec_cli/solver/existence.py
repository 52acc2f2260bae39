"""Whether a formula has an expectation. A simulation would give a number even where it has none."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesdec_cli.model.distribution import Distribution
from bayesdec_cli.model.formula import Formula
from bayesdec_cli.model.points import Points


def why_undefined(
    formula: Formula,
    beliefs: Mapping[str, Distribution | Points],
    sample: Mapping[str, Any],
) -> str | None:
    """`beliefs` and `sample`, which holds the parameters too, go by the formula's own names."""
    for divisor in formula.divisors():
        values = divisor.array(sample)
        if values.min() < 0 < values.max() and not all(
            beliefs[n].discrete for n in divisor.names if n in beliefs
        ):
            return "it divides by something that can be as near to 0 as you like"
    if name := heavy_tail(formula, beliefs, sample, power=1):
        return f"it grows faster than the density of {name} falls away"
    return None


def heavy_tail(
    formula: Formula,
    beliefs: Mapping[str, Distribution | Points],
    sample: Mapping[str, Any],
    power: float,
) -> str | None:
    """An unknown in whose tails E[|formula|^power] is infinite, if there is one."""
    # The other unknowns are held at a few of their sampled values.
    held = {other: np.ravel(each)[:5, None] for other, each in sample.items()}
    for name in formula.names:
        belief = beliefs.get(name)
        if (
            isinstance(belief, Distribution)
            and not belief.discrete
            and _diverges(formula, power, name, belief, held)
        ):
            return name
    return None


def _diverges(
    formula: Formula, power: float, name: str, belief: Distribution, held: dict[str, Any]
) -> bool:
    """Whether each tenfold step towards an end of the support adds as much as the one before."""
    lower, middle, upper = belief.quantile([0.25, 0.5, 0.75])
    steps = 10 ** np.arange(0, 300, 0.125)
    for end, side in ((belief.low, -1), (belief.high, 1)):
        with np.errstate(all="ignore"):
            if np.isfinite(end):
                x = end + (middle - end) / steps
                x = x[abs(x - end) > 1e-13 * abs(end) + 1e-290]
                width = abs(x - end)
            else:
                width = steps * (upper - lower)
                x = middle + side * width
            share = power * np.log(abs(formula.array(held | {name: x})) * np.ones((1, len(x))))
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
