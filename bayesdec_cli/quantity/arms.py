"""Actions that each have an unknown of their own, as the arms of a trial do, or a constant loss.

Their losses are independent. If F_i is the cdf of loss i, S_i is 1 - F_i, and c is the choice:

    P(i is best) = integral of (product of the other S_j) dF_i
    EVPI = integral of S_c (1 - product of the other S_j) dt
"""

import math
from collections.abc import Sequence

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.distributions.distribution import TINY
from bayesdec_cli.quantity.actions import wins
from bayesdec_cli.sample.monotone import Monotone, monotone, slope
from bayesdec_cli.sample.unknowns import Beliefs

RESOLUTION = 1e-13  # values nearer than this, relatively, cannot be ordered
_TOLERANCE = 1e-7  # relative, on the error of the coarser of two rules
_NEGLIGIBLE = 1e-200  # an error that is small enough in any figure
_FAR = 1e10  # times the bulk of the losses: further out, floats may cut a tail short
_ROUNDS = 20
_MOST_VALUES = 4_000_000  # arms x nodes
_NODES = (1 - np.cos(np.linspace(0, np.pi, 17))) / 2  # Chebyshev's, from 0 to 1


def regret_and_chances(formulas: Sequence[Formula], beliefs: Beliefs, choice: int) -> Array | None:
    """The expected regret of the choice, and then each action's chance of being best.

    None if the actions are not of this form, or if the integrals do not settle.
    """
    formulas = _without_shared_terms(formulas)
    names = [name for formula in formulas for name in formula.names]
    if not names or len(names) > len({*names}):
        return None
    uncertain = np.array([bool(formula.names) for formula in formulas])
    arms = []
    for formula in (each for each in formulas if each.names):
        if not (arm := monotone(formula, beliefs)):
            return None
        arms.append(arm)
    constants = np.array([each.array({}) for each in formulas if not each.names], dtype=float)
    sure = constants.min(initial=math.inf)
    chosen = int(uncertain[:choice].sum()) if uncertain[choice] else None
    if (found := _integrate(arms, sure, chosen)) is None:
        return None
    chances = np.zeros(len(formulas))
    chances[uncertain] = found[1:].clip(min=0)
    if len(constants):
        all_worse = math.prod(arm.tails(np.array([sure]))[1, 0] for arm in arms)
        chances[~uncertain] = all_worse * wins(constants[:, None])[:, 0]
    if not abs(chances.sum() - 1) <= _TOLERANCE:
        return None
    return np.append(found[0], chances / chances.sum())


def _without_shared_terms(formulas: Sequence[Formula]) -> Sequence[Formula]:
    """Linear losses, less what leaves each with at most one unknown of its own, if anything does.

    Taking the same from every loss changes no regret: 0 and `new - old` become `old` and `new`.
    """
    names = dict.fromkeys((name for formula in formulas for name in formula.names), 1)
    if len(names) > 2 * len(formulas) or any(each.degree(names) > 1 for each in formulas):
        return formulas
    zeros = dict.fromkeys(names, 0.0)
    found = [each.substitute(zeros) for each in formulas]
    for name in names:
        slopes = np.array([slope(each, name) if name in each.names else 0.0 for each in formulas])
        if (slopes == slopes[0]).all():
            continue
        for action, formula in enumerate(found):
            others = np.delete(slopes, action)
            if not formula.names and (others == others[0]).all():
                term = Formula.of("*", float(slopes[action] - others[0]), Formula.name(name))
                found[action] = Formula.of("+", formula, term)
                break
        else:
            return formulas
    return found


def _integrate(arms: Sequence[Monotone], sure: float, chosen: int | None) -> Array | None:
    """Over panels that are split until two rules agree. `sure` is the least constant loss."""
    knots = np.unique(np.concatenate([[sure], *(arm.knots for arm in arms)]))
    knots = knots[np.isfinite(knots)]
    far = _FAR * max(arm.size for arm in arms)
    for _ in range(_ROUNDS):
        low, high, width = knots[:-1], knots[1:], np.diff(knots)
        if not 0 < len(arms) * len(low) * len(_NODES) <= _MOST_VALUES:
            break
        nodes = low[:, None] + width[:, None] * _NODES
        nodes[:, -1] = high
        below, above = np.stack([arm.tails(nodes) for arm in arms], axis=1)
        regret, others_worse = _integrands(below, above, high <= sure, chosen)
        rising = np.where(below[..., :1] < 0.5, below, -above)  # whichever keeps its digits
        rising = rising - rising[..., :1]
        fine, coarse = (_rule(regret * width[:, None], others_worse, rising, k) for k in (1, 2))
        errors, totals = abs(fine - coarse), fine.sum(axis=1)
        # No rule can tell which of two losses is the less within a panel that floats cannot split.
        narrow = width <= RESOLUTION * abs(low) + 10 * TINY
        errors[1:, narrow] = abs(rising[..., -1] * np.ptp(others_worse, axis=-1))[:, narrow]
        allowed = _TOLERANCE * abs(totals) + _NEGLIGIBLE
        if (errors.sum(axis=1) <= allowed).all():
            beyond = fine[0, np.maximum(-high, low) > far].sum()
            return np.asarray(totals) if beyond <= allowed[0] else None
        rough = (errors > allowed[:, None] / len(low)).any(axis=0) & ~narrow
        if not rough.any():
            break
        knots = np.union1d(knots, nodes[rough, ::4])
    return None


def _integrands(
    below: Array, above: Array, contested: Array, chosen: int | None
) -> tuple[Array, Array]:
    """At each loss, the chance that it lies between the least and the chosen arm's, and each arm's
    chance that all other losses are above it.

    The tails have shape (arms, panels, nodes). In a `contested` panel, no constant is less.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.where(below < 0.5, np.log1p(-below), np.log(above))
    # Sums from each side leave an arm out with no subtraction, which would lose a tiny chance.
    others = np.zeros_like(logs)
    others[1:] += logs[:-1].cumsum(axis=0)
    others[:-1] += logs[:0:-1].cumsum(axis=0)[::-1]
    others[:, ~contested] = -np.inf
    if chosen is None:
        return -np.expm1(logs.sum(axis=0)) * contested[:, None], np.exp(others)
    return -np.expm1(others[chosen]) * above[chosen], np.exp(others)


def _rule(regret: Array, others_worse: Array, rising: Array, step: int) -> Array:
    """Clenshaw-Curtis on every `step`th node. Shape (1 + arms, panels)."""
    chebyshev, x = np.polynomial.chebyshev, 2 * _NODES[::step] - 1
    series = np.linalg.inv(chebyshev.chebvander(x, len(x) - 1))  # of each node's polynomial
    weights = chebyshev.chebval(1, chebyshev.chebint(series, lbnd=-1))
    density = rising[..., ::step] @ chebyshev.chebval(x, chebyshev.chebder(series))
    return np.vstack(
        [regret[:, ::step] / 2 @ weights, others_worse[..., ::step] * density @ weights]
    )
