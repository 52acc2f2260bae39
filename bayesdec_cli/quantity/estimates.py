"""The estimate of each number that has the least expected loss."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, Self

from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import Detail, Loss
from bayesdec_cli.core.result import Diagnostics, Solution
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.point_losses import PointLoss, ZeroOne
from bayesdec_cli.quantity.beliefs import beliefs_of, diagnostics_of
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.summaries import ModeRemarks, mode_remarks


class Estimate(ModeRemarks):
    estimate: float
    expected_loss: Loss[float | None]  # None for the mode of a density, which always misses


class Estimates(Solution, Diagnostics):
    """The Bayes risk is the sum of the estimates' expected losses."""

    problem: Detail[QuantityProblem]
    estimates: dict[str, Estimate]
    loss: Detail[PointLoss]
    beliefs: Detail[Mapping[str, Belief]]

    headlines: ClassVar = ("estimates",)

    def held(self, today: Self) -> float:
        return risk_of(self, [each.estimate for each in today.estimates.values()])

    @property
    def is_slow(self) -> bool:
        defined = self.problem.definitions.by_name
        sampled = (name in defined and not defined[name].marginal for name in self.estimates)
        return not self.problem.draws and any(sampled)


def solve_estimates(problem: QuantityProblem) -> Estimates:
    loss = problem.loss
    assert isinstance(loss, PointLoss)
    problem.refuse_attitude("an estimate's loss already says how much a large error matters")
    beliefs, estimates = beliefs_of(problem), {}
    for name, belief in beliefs.items():
        guess = loss.estimate(belief)
        expected = _expected_loss(problem, loss, name, belief, guess)
        remarks = mode_remarks(belief).to_dict() if isinstance(loss, ZeroOne) else {}
        estimates[name] = Estimate(estimate=guess, expected_loss=expected, **remarks)
    return Estimates(
        problem=problem,
        bayes_risk=_total(each.expected_loss for each in estimates.values()),
        alternatives={},
        estimates=estimates,
        loss=loss,
        beliefs=beliefs,
        **diagnostics_of(problem).to_dict(),
    )


def require_risk(solution: Estimates) -> None:
    if math.isnan(solution.bayes_risk):
        raise solution.problem.error(
            "under zero-one loss every estimate of a continuous unknown misses, so none can be "
            "scored; try --set 'loss={miss: {radius: R}}'",
            "loss",
        )


def risk_of(solution: Estimates, guesses: Sequence[float]) -> float:
    """The expected loss of a guess at each unknown, added up."""
    return _total(
        _expected_loss(solution.problem, solution.loss, name, belief, guess)
        for (name, belief), guess in zip(solution.beliefs.items(), guesses, strict=True)
    )


def _total(losses: Iterable[float | None]) -> float:
    return sum(math.nan if loss is None else loss for loss in losses)


def _expected_loss(
    problem: Problem, loss: PointLoss, name: str, belief: Belief, guess: float
) -> float | None:
    expected = loss.expected(belief, guess) if math.isfinite(guess) else guess
    if expected is not None and not math.isfinite(expected):
        raise problem.error(
            f"the expected {loss.name} loss for {name} does not exist, or is too large to be a "
            "number: its tails are too heavy; a bounded loss, such as miss, always has one",
            "loss",
        )
    return expected
