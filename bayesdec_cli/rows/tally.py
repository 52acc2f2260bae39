"""Running totals of the decisions on many rows, and the means that they come to."""

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.record import Detail, Loss, Record, by_name
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.rows.beliefs import Rows
from bayesdec_cli.rows.decisions import Decider, Decisions


class Means(Record):
    """Mean losses over the rows that have no fault. The optional fields need the true states."""

    expected_loss: Loss[float]
    realised: Loss[float | None] = None
    baselines: Loss[dict[str, float] | None] = None
    policies: Detail[Verdict | None] = None  # these decisions, and then the baselines


class Performance(Means):
    """`at_prior` has the same means, reweighted from the rows' mix of states to the prior."""

    actions: dict[str, int]
    at_prior: Means | None = None

    @property
    def reported(self) -> Means:
        """The means that a report goes by."""
        return self.at_prior or self


class Tally:
    """The last axis of each total is the true state, or state 0 if that is not known."""

    def __init__(self, decider: Decider) -> None:
        self.decider, self.problem = decider, decider.problem
        actions, states = self.problem.loss.shape
        self.confusion = np.zeros((actions, states), dtype=int)
        self.expected = np.zeros(states)
        # Of the decisions, of each action, and of trusting the likeliest state.
        self.realised = np.zeros((actions + 2, states))

    def add(self, rows: Rows, decisions: Decisions, counts: Array | int = 1) -> None:
        """`counts` is how many rows each one stands for."""
        counts, choice = counts * rows.good, decisions.choice
        truth = np.zeros(len(choice), int) if rows.truth is None else np.maximum(rows.truth, 0)
        shape = self.confusion.shape
        self.confusion += crosstab(choice, truth, shape, counts).astype(int)
        self.expected += np.bincount(truth, counts * decisions.expected_loss, shape[1])
        if rows.truth is None:
            return
        likeliest = rows.likeliest
        for part, loss in self.decider.losses(rows):
            state, trusted = truth[part], likeliest[part]
            # `met` is the loss of each action in the true state, of shape (actions, rows).
            if loss.ndim == 2:
                met, if_certain = loss[:, state], first_of(best_actions(loss.T))[trusted]
            else:
                at = np.arange(len(state))
                met, if_certain = loss[at, :, state].T, first_of(best_actions(loss[at, :, trusted]))
            taken = np.take_along_axis(met, np.array([choice[part], if_certain]), axis=0)
            in_state = counts[part] * (state == np.arange(shape[1])[:, None]).astype(float)
            self.realised += np.vstack([taken[0], met, taken[1]]) @ in_state.T

    @property
    def missing_states(self) -> list[str]:
        """Those that the prior allows, but that no row is truly in."""
        missing = (self.problem.prior > 0) & ~self.confusion.any(axis=0)
        return [self.problem.states[state] for state in np.flatnonzero(missing)]

    @property
    def prior_weights(self) -> Array | None:
        """What a row in each true state counts for, if the rows are to stand for the prior."""
        options = self.decider.columns.options
        if not (options.truth and options.trained_prior) or self.missing_states:
            return None
        return np.asarray(self.problem.prior / np.maximum(self.confusion.sum(axis=0), 1))

    def performance(self) -> Performance:
        weights = self.prior_weights
        return Performance(
            **vars(self._means(np.ones(len(self.expected)), self.confusion.sum() or np.nan)),
            actions=by_name(self.problem.actions, self.confusion.sum(axis=1)),
            at_prior=None if weights is None else self._means(weights, 1),
        )

    def _means(self, weights: Array, total: float) -> Means:
        expected = float(self.expected @ weights / total)
        if self.decider.columns.options.truth is None:
            return Means(expected_loss=expected)
        baselines = [*(f"always-{action}" for action in self.problem.actions), "likeliest"]
        means, magnitude = self.realised @ weights / total, abs(self.realised) @ weights / total
        return Means(
            expected_loss=expected,
            realised=float(means[0]),
            baselines=by_name(baselines, means[1:]),
            policies=Verdict.of(Names("policy", ["these decisions", *baselines]), means, magnitude),
        )


def crosstab(row: Array, column: Array, shape: tuple[int, ...], weights: Array) -> Array:
    """The total of the weights in each cell of a table."""
    cells = row.astype(np.intp) * shape[1] + column
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
