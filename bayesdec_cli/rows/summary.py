"""What the decisions on many rows come to, and how they did against the truth."""

from collections.abc import Iterable

import numpy as np

from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.core.record import Json, by_name
from bayesdec_cli.core.result import Result
from bayesdec_cli.rows.decisions import Decided, Decider
from bayesdec_cli.states.problem import StatesProblem


class RowSummary(Result):
    """Means are over the rows that have no fault. `confusion` has shape (actions, states)."""

    kind = "rows"
    problem: StatesProblem

    def __init__(
        self, decider: Decider, batches: Iterable[Decided], *, keep_errors: bool = False
    ) -> None:
        self.decider, self.problem = decider, decider.problem
        self.has_truth = decider.columns.options.truth is not None
        self.rows = self.errors = 0
        self.counts = np.zeros(len(self.problem.actions), dtype=int)
        self.confusion = np.zeros(self.problem.loss.shape, dtype=int)
        self._expected = self._realised = self._likeliest = 0.0
        self._always = np.zeros(len(self.counts))
        for decided in batches:
            if not keep_errors:
                decided.require_no_faults()
            self._add(decided)

    def _add(self, decided: Decided) -> None:
        rows, (choice, expected, belief, faults) = decided.rows, decided.decisions
        good = np.ones(len(choice), dtype=bool)
        good[list(faults)] = False
        self.rows, self.errors = self.rows + len(choice), self.errors + len(faults)
        self.counts += np.bincount(choice[good], minlength=len(self.counts))
        self._expected += expected[good].sum()
        if rows.truth is None:
            return
        np.add.at(self.confusion, (choice[good], rows.truth[good]), 1)
        likeliest = first_of(best_actions(-belief))
        for part, loss in self.decider.losses(rows):
            kept = np.flatnonzero(good[part])
            each = np.broadcast_to(loss, (len(good[part]), *self.confusion.shape))
            truth, guess = rows.truth[part][kept], likeliest[part][kept]
            naive = first_of(best_actions(each[kept, :, guess]))
            self._realised += each[kept, choice[part][kept], truth].sum()
            self._likeliest += each[kept, naive, truth].sum()
            self._always += each[kept, :, truth].sum(axis=0)

    def _mean(self, total: float) -> float:
        return float(total / ((self.rows - self.errors) or np.nan))

    @property
    def expected_loss(self) -> float:
        return self._mean(self._expected)

    @property
    def realised(self) -> float:
        return self._mean(self._realised)

    @property
    def baselines(self) -> dict[str, float]:
        always = zip(self.problem.actions, self._always, strict=True)
        totals = {f"always-{action}": total for action, total in always} | {
            "likeliest": self._likeliest
        }
        return {name: self._mean(total) for name, total in totals.items()}

    def fields(self, brief: bool) -> Json:
        actions, states = self.problem.actions, self.problem.states
        fields = {
            "rows": self.rows,
            "errors": self.errors,
            "actions": by_name(actions, self.counts),
        }
        fields |= self.loss_field("expected_loss", self.expected_loss)
        if not self.has_truth:
            return fields
        return fields | {
            **self.loss_field("realised", self.realised),
            "confusion": {
                action: by_name(states, row)
                for action, row in zip(actions, self.confusion, strict=True)
            },
            **self.loss_field("baselines", np.array([*self.baselines.values()]), self.baselines),
        }
