"""What the decisions on many rows come to, and how they did against the truth."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.record import Detail, Loss, by_name
from bayesdec_cli.core.result import Result, Verdict
from bayesdec_cli.rows.decisions import Decided, Decider
from bayesdec_cli.states.problem import StatesProblem


class RowSummary(Result):
    """Means are over the rows that have no fault. The optional fields need the true states."""

    problem: Detail[StatesProblem]
    rows: int
    errors: int
    actions: dict[str, int]
    expected_loss: Loss[float]
    realised: Loss[float | None] = None
    confusion: dict[str, dict[str, int]] | None = None
    baselines: Loss[dict[str, float] | None] = None
    policies: Detail[Verdict | None] = None  # these decisions, and then the baselines


def summarise(
    decider: Decider, batches: Iterable[Decided], *, keep_errors: bool = False
) -> RowSummary:
    problem, actions = decider.problem, decider.problem.actions
    baselines = [*(f"always-{action}" for action in actions), "likeliest"]
    rows, errors, expected = 0, 0, 0.0
    counts, confusion = np.zeros(len(actions), int), np.zeros(problem.loss.shape, int)
    realised = np.zeros(1 + len(baselines))
    for decided in batches:
        if not keep_errors:
            decided.require_no_faults()
        choice, faults = decided.decisions.choice, decided.decisions.faults
        good = np.ones(len(choice), dtype=bool)
        good[list(faults)] = False
        rows, errors = rows + len(choice), errors + len(faults)
        counts += np.bincount(choice[good], minlength=len(actions))
        expected += decided.decisions.expected_loss[good].sum()
        if (truth := decided.rows.truth) is not None:
            np.add.at(confusion, (choice[good], truth[good]), 1)
            realised += _realised(decider, decided, truth, good)
    count = (rows - errors) or np.nan
    summary = RowSummary(
        problem=problem,
        rows=rows,
        errors=errors,
        actions=by_name(actions, counts),
        expected_loss=float(expected / count),
    )
    if decider.columns.options.truth is None:
        return summary
    means = realised / count
    return replace(
        summary,
        realised=float(means[0]),
        confusion={a: by_name(problem.states, n) for a, n in zip(actions, confusion, strict=True)},
        baselines=by_name(baselines, means[1:]),
        policies=Verdict.of(Names("policy", ["these decisions", *baselines]), means),
    )


def _realised(decider: Decider, decided: Decided, truth: Array, good: Array) -> Array:
    """Total losses: of the decisions, of each action, and of trusting the likeliest state."""
    shape = decider.problem.loss.shape
    totals = np.zeros(shape[0] + 2)
    likeliest = first_of(best_actions(-decided.rows.belief))
    for part, loss in decider.losses(decided.rows):
        kept = np.flatnonzero(good[part])
        each = np.broadcast_to(loss, (len(good[part]), *shape))
        state = truth[part][kept]
        if_certain = first_of(best_actions(each[kept, :, likeliest[part][kept]]))
        totals[0] += each[kept, decided.decisions.choice[part][kept], state].sum()
        totals[1:-1] += each[kept, :, state].sum(axis=0)
        totals[-1] += each[kept, if_certain, state].sum()
    return totals
