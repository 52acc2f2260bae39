"""Named actions compared over independent unknowns: exactly if possible, or else by simulation."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.attitude import Attitude
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import by_name
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.quantity.actions import (
    ActionsSolution,
    Choice,
    LossFormulas,
    choice_of,
    fields_of,
    wins,
)
from bayesdec_cli.quantity.arms import RESOLUTION, regret_and_chances
from bayesdec_cli.sample.corners import corners
from bayesdec_cli.sample.draws import Draws
from bayesdec_cli.sample.equivalents import certain_equivalent
from bayesdec_cli.sample.existence import UndefinedError
from bayesdec_cli.sample.expectations import expect
from bayesdec_cli.sample.importance import BLOCK, adapt
from bayesdec_cli.sample.quasirandom import TARGET_ERROR, normal_points, replicate_error
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns, as_typed, average

_NEAR_ZERO = 1e-300  # values as near to 0 as this cannot be ordered
_MOST_UNRESOLVED = 1e-3


def choose(loss: LossFormulas, beliefs: Beliefs) -> Choice:
    attitude = loss.problem.measure.attitude
    found, worth = [], partial(certain_equivalent, attitude) if attitude else expect
    for action, formula in enumerate(loss.formulas):
        try:
            found.append(worth(formula, beliefs))
        except UndefinedError as error:
            raise loss.undefined(
                action, error.message + loss.definitions.where(error.point)
            ) from None
    replicates, least_error, magnitude = map(np.array, zip(*found, strict=True))
    expected = np.array([each.mean for each in found])
    verdict = Verdict.of(loss.actions, expected, magnitude)
    best = verdict.choice
    noise = np.where(least_error[:, None] > 0, replicates - expected[:, None], 0)
    gap_error = np.hypot(replicate_error(noise - noise[best]), least_error)
    gap_error = np.hypot(gap_error, least_error[best])
    gap_error[(replicates == replicates[best]).all(axis=1)] = 0
    standard_error = np.hypot(replicate_error(noise), least_error)
    return choice_of(loss, beliefs, verdict, standard_error, gap_error)


def solve(loss: LossFormulas, beliefs: Beliefs) -> ActionsSolution:
    solution, attitude = _compare(loss, beliefs), loss.problem.measure.attitude
    if not attitude:
        return solution
    try:
        evpi, error = _price_of_knowing(attitude, solution, beliefs)
    except UndefinedError:
        note = "the EVPI is left out: with this attitude, it rests on outcomes too rare to simulate"
        return replace(solution, evpi=math.nan, evpi_error=math.nan, notes=(*solution.notes, note))
    return replace(solution, evpi=evpi, evpi_error=error)


def _price_of_knowing(
    attitude: Attitude, now: ActionsSolution, beliefs: Beliefs
) -> tuple[float, float]:
    """The EVPI under a risk attitude, and its standard error."""
    if not now.evpi:  # The choice is always the best.
        return 0.0, 0.0
    least = Formula.of("min", *now.loss.formulas)
    free = certain_equivalent(attitude, least, beliefs)

    def informed(price: float) -> float:
        if not price:
            return free.mean
        try:
            return certain_equivalent(attitude, Formula.of("+", least, price), beliefs).mean
        except BayesdecError:  # The price is more than can be paid.
            return math.inf

    gain = float(now.optimum) - free.mean
    error = math.hypot(
        now.standard_error[now.action],
        free.least_error,
        replicate_error(free.replicates) if free.least_error else 0,
    )
    price = attitude.highest_price(informed, float(now.optimum), math.inf, error / 10)
    return price, error * (price / gain if price else 1)


def _compare(loss: LossFormulas, beliefs: Beliefs) -> ActionsSolution:
    """The EVPI is the expected regret, as it is for someone neutral to risk."""
    chosen, unknowns = choose(loss, beliefs), _unknowns(loss, beliefs)
    choice = chosen.choice

    def solution(means: Array, **rest: Any) -> ActionsSolution:
        chances, evpi = by_name(loss.actions, means[1:]), float(means[0])
        return ActionsSolution(**fields_of(chosen) | rest, probability_best=chances, evpi=evpi)

    def figures(draws: Draws) -> Array:
        """The regret of the choice, and then each action's wins."""
        losses = loss.at(draws)
        losses[:, ~(abs(losses) < limits.LOSS).all(axis=0)] = 0  # too rare to count
        return np.vstack([losses[choice] - losses.min(axis=0), wins(losses)])

    def at(z: Array, weights: Array | None = None) -> Array:
        return figures(Draws(unknowns.values(z), None))

    if every := unknowns.every_combination():
        return solution(figures(every) @ every.weights, evpi_error=0.0)
    if (exact := regret_and_chances(loss.formulas, beliefs, choice)) is not None:
        return solution(exact, evpi_error=0.0)
    best = loss.formulas[choice]
    margins = [Formula.of("-", best, rival) for rival in loss.formulas if rival != best]
    margins += [side.margin for formula in loss.formulas for side in corners(formula)]
    events = [unknowns.event(each) for each in dict.fromkeys(margins) if each.names]
    sampler = adapt(lambda z: at(z)[0], events, unknowns.dimension)
    found = average(at, sampler, 0.0, Formula.of("min", *loss.formulas).procedures)
    error = math.hypot(found.error[1:].max(), _unresolved(loss.problem, unknowns.beliefs))
    note = f"the chance of being best is simulated, to within about {2 * error:.1g}"
    return solution(
        found.mean,
        evpi_error=max(float(found.error[0]), math.ulp(0)),
        probability_best_error=error,
        points=found.size,
        notes=(note,) if error > 2 * TARGET_ERROR else (),
    )


def sample(loss: LossFormulas, beliefs: Beliefs) -> Draws:
    """Points that stand for the belief, enough for a plot."""
    unknowns = _unknowns(loss, beliefs)
    return Draws(unknowns.values(normal_points(0, BLOCK, unknowns.dimension, 0)), None)


def _unknowns(loss: LossFormulas, beliefs: Beliefs) -> Unknowns:
    return Unknowns({name: beliefs[name] for name in loss.variables})


def _unresolved(problem: Problem, beliefs: Beliefs) -> float:
    """The chance that two unknowns are both so near an end that floats cannot order them."""
    chances = sorted(
        (_chance_at_ends(belief), as_typed(name))
        for name, belief in beliefs.items()
        if isinstance(belief, Distribution) and not belief.discrete
    )
    chance = chances[-1][0] * sum(p for p, _ in chances[:-1]) if chances else 0.0
    if chance > _MOST_UNRESOLVED:
        (_, first), (_, second) = chances[-2:]
        which = f"two parts of {first}" if first == second else f"{first} and {second}"
        raise problem.error(
            f"{which} are often both too near the end of their range to be told "
            "apart; give them less extreme priors, such as a beta with alpha and beta of 0.5",
            *("unknowns", second, "prior"),
        )
    return chance


def _chance_at_ends(belief: Distribution) -> float:
    low, high = belief.low, belief.high
    below = belief.cdf(low + max(RESOLUTION * abs(low), _NEAR_ZERO)) if math.isfinite(low) else 0
    above = belief.sf(high - RESOLUTION * abs(high)) if math.isfinite(high) else 0
    return float(below + above)
