"""Whether the rows' probabilities came true as often as they said, and what that cost."""

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.record import Loss, Record
from bayesdec_cli.rows.decisions import Decided, Decider
from bayesdec_cli.rows.tally import crosstab

_BINS = 10
# Scores are optimistic if the loss passes their promise by more than both of these.
_STANDARD_ERRORS = 2
_SHARE_OF_REGRET = 0.2  # that they expected: unlike the loss, it does not depend on where 0 is
_FEWEST_ROWS = 10  # for a standard error to be trusted


class Bin(Record):
    """The rows that gave a probability from `low` up to `high`, and how often it came true."""

    low: float
    high: float
    rows: int
    predicted: float
    observed: float


class Calibration(Record):
    """The mean loss that the scores promised, against the one that came.

    `bins` are of the probability of `state` or, with more than two, of each row's likeliest.
    """

    promised: Loss[float]
    realised: Loss[float]
    standard_error: float  # of their difference
    optimistic: bool
    state: str | None
    bins: list[Bin]


class CalibrationTally:
    """The last axis of each total is the true state."""

    def __init__(self, decider: Decider) -> None:
        self.decider, self.states = decider, decider.problem.states
        self.losses = np.zeros((4, len(self.states)))  # promised, realised, regret, squared gap
        self.bins = np.zeros((3, _BINS, len(self.states)))  # rows, predicted, observed

    def add(self, decided: Decided) -> None:
        rows, states = decided.rows, len(self.states)
        assert rows.truth is not None
        truth, good = np.maximum(rows.truth, 0), rows.good
        for part, loss in self.decider.losses(rows):
            belief, choice = rows.belief[part], decided.decisions.choice[part]
            at = np.arange(len(choice))
            taken = loss.take(choice, axis=0) if loss.ndim == 2 else loss[at, choice]
            # Worked out afresh, since a certain equivalent is no promise of a mean.
            promised, realised = np.einsum("rs,rs->r", belief, taken), taken[at, truth[part]]
            regret = promised - (belief * loss.min(axis=-2)).sum(axis=1)
            figures = promised, realised, regret, (realised - promised) ** 2
            self.losses += [np.bincount(truth[part], x * good[part], states) for x in figures]
        state = 0 if states == 2 else rows.likeliest
        predicted = rows.belief[:, 0] if states == 2 else rows.belief.max(axis=1)
        place = np.minimum(predicted * _BINS, _BINS - 1).astype(int)
        counted = good, good * predicted, good & (truth == state)
        self.bins += [crosstab(place, truth, (_BINS, states), x) for x in counted]

    def calibration(self, prior_weights: Array | None) -> Calibration | None:
        counts = self.bins[0].sum(axis=0)
        if not (rows := counts.sum()):
            return None
        weights = np.full(len(counts), 1 / rows) if prior_weights is None else prior_weights
        promised, realised, regret, _ = self.losses @ weights
        # Reweighting fixes the share of each state, so only the spread within states is left.
        gaps = self.losses[1] - self.losses[0]
        centre = realised - promised if prior_weights is None else gaps / np.maximum(counts, 1)
        squares = self.losses[3] - 2 * centre * gaps + counts * centre**2
        error = float(np.sqrt(np.maximum(squares, 0) @ weights**2))
        allowed = max(_STANDARD_ERRORS * error, _SHARE_OF_REGRET * regret)
        share, predicted, observed = self.bins @ weights
        return Calibration(
            promised=promised,
            realised=realised,
            standard_error=error,
            optimistic=bool(
                rows >= _FEWEST_ROWS
                and realised - promised > allowed
                and not np.isclose(realised, promised, atol=0)
            ),
            state=self.states[0] if len(self.states) == 2 else None,
            bins=[
                Bin(
                    low=place / _BINS,
                    high=(place + 1) / _BINS,
                    rows=int(self.bins[0, place].sum()),
                    predicted=predicted[place] / share[place],
                    observed=observed[place] / share[place],
                )
                for place in np.flatnonzero(share).tolist()
            ],
        )
