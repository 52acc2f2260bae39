"""Named actions compared over a sampler's draws, in one pass, since they may not fit in memory."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.attitude import Attitude
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.record import by_name
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.quantity.actions import (
    ActionsSolution,
    Choice,
    LossFormulas,
    choice_of,
    fields_of,
    wins,
)
from bayesdec_cli.sample.corners import corners
from bayesdec_cli.sample.draws import Batches, Draws, DrawSource, batches

# A draw stands alone if it has this share of the spread, and as much as this many usual draws.
_LONE_SHARE, _LONE_DRAWS = 0.1, 10


def choose(loss: LossFormulas, source: DrawSource) -> Choice:
    if attitude := loss.problem.measure.attitude:
        return _with_attitude(loss, source, attitude)[0]
    return _choice(loss, source, *_add_up(loss, source, lambda losses: losses))


def expected_losses(loss: LossFormulas, source: DrawSource) -> Array:
    return _add_up(loss, source, lambda losses: losses)[0].mean


def solve(loss: LossFormulas, source: DrawSource) -> ActionsSolution:
    if attitude := loss.problem.measure.attitude:
        return _solve_with_attitude(loss, source, attitude)
    found, unseen_error = _add_up(
        loss, source, lambda losses: np.vstack([losses, wins(losses), losses.min(axis=0)])
    )
    chosen = _choice(loss, source, found, unseen_error)
    chances = found.mean[len(loss.actions) : -1]
    regret = found.sums[chosen.choice] - found.sums[-1]
    always_best = not regret.any() and chances[chosen.choice]
    evpi_error = found.error(regret)
    if gap_error := max(chosen.difference_error.values()):
        # A rival may win where no draw fell, so add one draw's worth of the spread of the gaps.
        one_draw = gap_error / math.sqrt(found.effective_size)
        evpi_error = math.hypot(evpi_error, one_draw, *unseen_error)
    return ActionsSolution(
        **fields_of(chosen),
        probability_best=by_name(loss.actions, chances),
        evpi=0.0 if always_best else max(float(chosen.optimum - found.mean[-1]), 0.0),
        evpi_error=evpi_error,
    )


def _with_attitude(
    loss: LossFormulas, source: DrawSource, attitude: Attitude
) -> tuple[Choice, Draws, Array]:
    """The choice, the draws, and their losses. They are held, since they are gone over again."""
    draws = source.fetch(loss.variables)
    _require_finite(loss, losses := loss.at(draws), draws, 0)
    weights = normalised(np.ones(draws.size) if draws.weights is None else draws.weights)
    losses = np.where(weights > 0, losses, losses[:, [weights.argmax()]])
    equivalents, best = attitude.weigh(weights, losses)
    linear = np.array(list(map(attitude.linearised, losses, equivalents)))
    # Where one draw holds much of the utility, the tangent hides how much hangs on that draw.
    leverage = weights * abs(linear - equivalents[:, None])
    lone_error = np.zeros(len(losses))
    for action, row in enumerate(leverage.argmax(axis=1)):
        if (
            leverage[action, row]
            > max(_LONE_SHARE, _LONE_DRAWS / draws.size) * leverage[action].sum()
        ):
            without = attitude.certain_equivalent(
                np.delete(weights, row), np.delete(losses[action], row)
            )
            lone_error[action] = abs(equivalents[action] - without)
    unseen_error = np.hypot(_add_up(loss, source, lambda each: each)[1], lone_error)
    verdict = Verdict(actions=loss.actions, losses=equivalents, best=best)
    chosen = _choice(loss, source, _in_batches(draws, linear), unseen_error, verdict)
    notes = tuple(
        f"the certain equivalent of {loss.actions[action]} rests on a few extreme draws, and more "
        "draws may move it by more than its error"
        for action in np.flatnonzero(lone_error)
    )
    return replace(chosen, notes=notes), draws._replace(weights=weights), losses


def _solve_with_attitude(
    loss: LossFormulas, source: DrawSource, attitude: Attitude
) -> ActionsSolution:
    chosen, draws, losses = _with_attitude(loss, source, attitude)
    assert draws.weights is not None
    weights, least, now = draws.weights, losses.min(axis=0), float(chosen.optimum)

    def informed(price: float) -> float:
        return float(attitude.certain_equivalent(weights, attitude.after_paying(least, price)))

    free = informed(0)
    evpi = attitude.highest_price(informed, now, float(np.ptp(losses)))
    gains = attitude.linearised(losses[chosen.choice], now) - attitude.linearised(least, free)
    found = _in_batches(draws, gains[None])
    one_draw = max(chosen.difference_error.values()) / math.sqrt(found.effective_size)
    error = math.hypot(found.error(found.sums[0]) if gains.any() else 0, one_draw)
    return ActionsSolution(
        **fields_of(chosen),
        probability_best=by_name(loss.actions, wins(losses) @ weights),
        evpi=evpi,
        evpi_error=error * (evpi / (now - free) if evpi else 1),
    )


def _in_batches(draws: Draws, figures: Array) -> Batches:
    """For figures, of shape (figures, draws), that are already worked out."""
    return batches([draws], lambda block, row: figures[:, row : row + block.size], len(figures))


def _add_up(
    loss: LossFormulas, source: DrawSource, figures: Callable[[Array], Array]
) -> tuple[Batches, Array]:
    """The sums of `figures(losses)`, which start with the losses, and each action's unseen error.

    That allows for an event that no draw reached, which may yet have about one draw's chance.
    """
    unseen = [(a, side) for a, formula in enumerate(loss.formulas) for side in corners(formula)]
    first_block: Mapping[str, Array] | None = None

    def at(draws: Draws, first_row: int) -> Array:
        nonlocal unseen, first_block
        losses = loss.at(draws)
        _require_finite(loss, losses, draws, first_row)
        first_block = first_block or draws.columns
        unseen = [
            (a, side) for a, side in unseen if not (side.margin.array(draws.columns) > 0).any()
        ]
        return figures(losses)

    found = batches(source.blocks(loss.variables), at, len(loss.actions))
    errors = np.zeros(len(loss.actions))
    for action, side in unseen:
        jump = side.jump(loss.formulas[action], first_block or {})
        errors[action] = math.hypot(errors[action], jump / found.effective_size)
    return found, errors


def _require_finite(loss: LossFormulas, losses: Array, draws: Draws, first_row: int) -> None:
    if -limits.LOSS < losses.min() <= losses.max() < limits.LOSS:
        return
    action, row = np.argwhere(~(abs(losses) < limits.LOSS))[0]
    names = loss.formulas[action].names
    values = ", ".join(f"{name} is {draws.columns[name][row]:.6g}" for name in names)
    where = f", where {values}" if values else ""
    raise loss.undefined(action, f"it has no finite value at draw {first_row + row + 1:,}{where}")


def _choice(
    loss: LossFormulas,
    source: DrawSource,
    found: Batches,
    unseen_error: Array,
    verdict: Verdict | None = None,
) -> Choice:
    count = len(loss.actions)
    spread = np.sqrt(found.squares.sum(axis=1) / found.weights.sum())
    magnitude = abs(found.origin[:count]) + spread
    verdict = verdict or Verdict.of(loss.actions, found.mean[:count], magnitude)
    best, sums = verdict.choice, found.sums[:count]

    def errors(rows: Array, formulas: Sequence[Formula]) -> Array:
        pairs = zip(rows, formulas, strict=True)
        return np.array([found.error(row) if formula.names else 0.0 for row, formula in pairs])

    gaps = [Formula.of("-", each, loss.formulas[best]) for each in loss.formulas]
    unseen_gap_error = np.hypot(unseen_error, unseen_error[best])
    gap_error = np.hypot(errors(sums - sums[best], gaps), unseen_gap_error)
    gap_error[[each == loss.formulas[best] for each in loss.formulas]] = 0
    standard_error = np.hypot(errors(sums, loss.formulas), unseen_error)
    chosen = choice_of(loss, source, verdict, standard_error, gap_error)
    return replace(chosen, **found.diagnostics().to_dict())
