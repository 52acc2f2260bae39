"""Named actions compared over a sampler's draws, in one pass, since they may not fit in memory."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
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


def choose(loss: LossFormulas, source: DrawSource) -> Choice:
    return _choice(loss, source, *_add_up(loss, source, lambda losses: losses))


def solve(loss: LossFormulas, source: DrawSource) -> ActionsSolution:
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


def _choice(loss: LossFormulas, source: DrawSource, found: Batches, unseen_error: Array) -> Choice:
    count = len(loss.actions)
    spread = np.sqrt(found.squares.sum(axis=1) / found.weights.sum())
    verdict = Verdict.of(loss.actions, found.mean[:count], abs(found.origin[:count]) + spread)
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
