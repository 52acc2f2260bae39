"""Named actions, each with a formula for its loss, and what is found by comparing them.

`from_unknowns` and `from_draws` do the comparing, and `solve` picks between the two.
"""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import Detail, by_name, computed
from bayesdec_cli.core.result import Diagnostics, Solution, Verdict
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.definitions import Definitions
from bayesdec_cli.sample.draws import Draws, DrawSource
from bayesdec_cli.sample.unknowns import as_typed

# The posterior of each independent unknown, or draws of them all together.
JointBelief = Mapping[str, Distribution | Points] | DrawSource

_CLOSE = 2  # standard errors


class LossFormulas(NamedTuple):
    """The loss of each action, in terms of `variables` alone. Errors point into `problem`."""

    problem: Problem
    actions: Names
    formulas: Sequence[Formula]
    variables: Sequence[str]
    definitions: Definitions  # which say what values of the variables mean in the file's names

    def at(self, draws: Draws) -> Array:
        """Shape (actions, points)."""
        losses = np.empty((len(self.formulas), draws.size))
        for row, formula in zip(losses, self.formulas, strict=True):
            row[:] = formula.array(draws.columns)
        return losses

    def undefined(self, action: int, reason: str) -> BayesdecError:
        name, key = self.actions[action], self.problem.measure.word
        what = "certain equivalent" if self.problem.measure.attitude else f"expected {key}"
        return self.problem.error(
            f"the {what} of {name} does not exist: {as_typed(reason)}", key, name
        )


class Choice(Solution, Verdict, Diagnostics):
    """The best action, and how firm its lead is."""

    standard_error: dict[str, float]
    difference_error: dict[str, float]
    loss: Detail[LossFormulas]
    belief: Detail[JointBelief]

    headlines: ClassVar[tuple[str, ...]] = ("action", "expected_loss")

    @computed
    def too_close_to_call(self) -> bool:
        return bool(self.close_rivals) or (not self.sound and len(self.actions) > 1)

    @property
    def close_rivals(self) -> list[str]:
        """The actions whose gap from the best is within simulation error, or has no known error."""
        gaps = zip(self.difference_error.items(), self.gaps, strict=True)
        close = (name for (name, error), gap in gaps if not gap >= _CLOSE * error)
        return [name for name in close if name != self.action]

    @property
    def is_slow(self) -> bool:
        curved = (each.degree({name: 1}) > 1 for each in self.loss.formulas for name in each.names)
        return isinstance(self.belief, Mapping) and any(curved)


class ActionsSolution(Choice):
    """The best action, and what it would be worth to know every unknown before choosing."""

    probability_best: dict[str, float]
    probability_best_error: float | None = None  # for quasi-random points alone
    evpi: float
    evpi_error: float
    points: Detail[int | None] = None  # how many quasi-random points these were found from

    headlines: ClassVar = (*Choice.headlines, "evpi", "probability_best")

    @computed
    def regret(self) -> dict[str, float]:
        return by_name(self.actions, self.evpi + self.gaps)


def choice_of(
    loss: LossFormulas, belief: JointBelief, verdict: Verdict, error: Array, gap_error: Array
) -> Choice:
    """Given the standard errors of the expected losses, and of their gaps from the best."""
    difference_error = by_name(loss.actions, gap_error)
    return Choice(
        **fields_of(verdict),
        problem=loss.problem,
        loss=loss,
        belief=belief,
        decision=verdict.action,
        bayes_risk=float(verdict.optimum),
        alternatives=verdict.expected_loss,
        standard_error=by_name(loss.actions, error),
        difference_error=difference_error,
        difference_errors=difference_error if error.any() else None,
    )


def fields_of(verdict: Verdict) -> dict[str, Any]:
    """As keywords for a record that extends it."""
    return {field.name: getattr(verdict, field.name) for field in fields(verdict)}


def wins(losses: Array) -> Array:
    """Each action's share of being best at each point: actions that tie share it evenly."""
    best = best_actions(losses.T).T
    return np.asarray(best / best.sum(axis=0, dtype=np.int32))
