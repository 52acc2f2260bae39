"""What policies and information are worth in a states problem that has a risk attitude."""

from collections.abc import Callable

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.attitude import Attitude
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.states.problem import Outcomes, StatesProblem

# The certain equivalent of acting for the best on some information, given a table of losses.
Informed = Callable[[Array], float]


def gambles(problem: StatesProblem, outcomes: Outcomes) -> tuple[Array, Array]:
    """The chance of each total loss in each state, and the totals: both (states, totals)."""
    spends, chances = outcomes.by_spend or (np.zeros(1), outcomes.confusion[None])
    totals = problem.loss + spends[:, None, None]
    return chances.reshape(-1, len(problem.states)).T, totals.reshape(-1, len(problem.states)).T


def knowing_the_state(problem: StatesProblem, attitude: Attitude) -> Informed:
    return lambda loss: float(attitude.certain_equivalent(problem.prior, loss.min(axis=0)))


def observing(problem: StatesProblem, attitude: Attitude, likelihood: Array) -> Informed:
    """`likelihood` has shape (observations, states)."""
    joint = problem.prior * likelihood

    def informed(loss: Array) -> float:
        after = attitude.of_actions(joint, loss).min(axis=1)
        return float(attitude.certain_equivalent(joint.sum(axis=1), after))

    return informed


def following(
    problem: StatesProblem, attitude: Attitude, best_confusion: Callable[[Array], Array]
) -> Informed:
    """`best_confusion(loss)` is p(action | state) under the Bayes rule for a table of losses."""

    def informed(loss: Array) -> float:
        loss = np.where(problem.prior > 0, loss, problem.loss)
        if not len(loss := loss[np.isfinite(loss).all(axis=1)]):
            return np.inf
        joint = best_confusion(loss) * problem.prior
        return float(attitude.certain_equivalent(joint.ravel(), loss.ravel()))

    return informed


def price(problem: StatesProblem, attitude: Attitude, now: Verdict, informed: Informed) -> float:
    """The highest price at which information would still be bought."""
    return attitude.highest_price(
        lambda paid: informed(attitude.after_paying(problem.loss, paid)),
        float(now.optimum),
        float(np.ptp(problem.loss)),
    )
