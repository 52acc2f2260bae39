"""Named actions compared over a sampler's draws, in one pass, since they may not fit in memory."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.quantity.actions import Comparison, LossFormulas, PerfectInformation, wins
from bayesdec_cli.sample.corners import corners
from bayesdec_cli.sample.draws import Batches, Draws, DrawSource, batches


def compare(loss: LossFormulas, source: DrawSource) -> Comparison:
    return _comparison(loss, *_add_up(loss, source, lambda losses: losses))


def compare_with_perfect_information(
    loss: LossFormulas, source: DrawSource
) -> tuple[Comparison, PerfectInformation]:
    found, unseen_error = _add_up(
        loss, source, lambda losses: np.vstack([losses, wins(losses), losses.min(axis=0)])
    )
    comparison = _comparison(loss, found, unseen_error)
    verdict, chances = comparison.verdict, found.mean[len(loss.actions) : -1]
    regret = found.sums[verdict.choice] - found.sums[-1]
    always_best = not regret.any() and chances[verdict.choice]
    evpi = 0.0 if always_best else max(float(verdict.optimum - found.mean[-1]), 0.0)
    return comparison, PerfectInformation(chances, evpi, found.error(regret))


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


def _comparison(loss: LossFormulas, found: Batches, unseen_error: Array) -> Comparison:
    count = len(loss.actions)
    spread = np.sqrt(found.squares.sum(axis=1) / found.weights.sum())
    verdict = Verdict.of(loss.actions, found.mean[:count], abs(found.origin[:count]) + spread)
    best, sums = verdict.choice, found.sums[:count]

    def errors(rows: Array, formulas: Sequence[Formula]) -> Array:
        pairs = zip(rows, formulas, strict=True)
        return np.array([found.error(row) if formula.names else 0.0 for row, formula in pairs])

    gaps = [Formula.of("-", each, loss.formulas[best]) for each in loss.formulas]
    gap_error = np.hypot(
        errors(sums - sums[best], gaps), np.hypot(unseen_error, unseen_error[best])
    )
    gap_error[[each == loss.formulas[best] for each in loss.formulas]] = 0
    standard_error = np.hypot(errors(sums, loss.formulas), unseen_error)
    return Comparison(verdict, standard_error, gap_error, found.diagnostics())
