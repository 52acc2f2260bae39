"""The estimate of each number that has the least expected loss."""

import math
from typing import NamedTuple

from bayesdec_cli.core.record import Json, plain
from bayesdec_cli.core.result import Result
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.point_losses import PointLoss, ZeroOne
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.updating import beliefs_of, diagnostics_of


class Estimate(NamedTuple):
    estimate: float
    expected_loss: float | None


class Estimates(Result):
    kind = "estimates"
    problem: QuantityProblem

    def __init__(self, problem: QuantityProblem, loss: PointLoss) -> None:
        self.problem, self.loss = problem, loss
        self.beliefs = beliefs_of(problem)
        self.diagnostics = diagnostics_of(problem)
        guesses = {name: loss.estimate(belief) for name, belief in self.beliefs.items()}
        self.estimates = {
            name: Estimate(x, self.expected_loss(name, x)) for name, x in guesses.items()
        }

    def expected_loss(self, name: str, guess: float) -> float | None:
        expected = self.loss.expected(self.beliefs[name], guess) if math.isfinite(guess) else guess
        if expected is not None and not math.isfinite(expected):
            raise self.problem.error(
                f"the expected {self.loss.name} loss for {name} does not exist, or is too large to "
                "be a number: its tails are too heavy; a bounded loss, such as miss, "
                "always has one",
                "loss",
            )
        return expected

    def fields(self, brief: bool) -> Json:
        by_mode = isinstance(self.loss, ZeroOne)
        estimates = {
            name: {"estimate": plain(estimate), "expected_loss": plain(expected)}
            | (mode_fields(self.beliefs[name]) if by_mode else {})
            for name, (estimate, expected) in self.estimates.items()
        }
        return {"estimates": estimates} | diagnostic_fields(self.diagnostics)


def mode_fields(belief: Belief) -> Json:
    """What must be said with a mode."""
    fields: Json = {}
    if isinstance(belief, Points) and belief.bandwidth and not belief.discrete:
        fields["bandwidth"] = belief.bandwidth
    if remark := belief.mode.remark:
        fields["mode_note"] = remark
    return fields
