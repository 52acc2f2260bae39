"""The probability at which a choice between two actions, in two states, changes."""

import numpy as np

from bayesdec_cli.core.arrays import Number, from_logs
from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.record import Record
from bayesdec_cli.states.problem import StatesProblem


class ThresholdProbability(Record):
    """The best actions `above` and `below` some `probability` of the first `state`."""

    state: str
    probability: Number
    above: str
    below: str


def threshold_probability(problem: StatesProblem) -> ThresholdProbability | None:
    """Harm / (harm + benefit). None if an action dominates, or a test could be bought instead."""
    loss = problem.loss
    if loss.shape != (2, 2) or problem.tests:
        return None
    best = best_actions(loss.T)
    if best.all(axis=0).any():
        return None
    if attitude := problem.measure.attitude:
        regrets, log_factors = attitude.regrets(loss, np.ones(2, dtype=bool))
        benefit, harm = from_logs(np.log(regrets.max(axis=0)) + log_factors)
    else:
        benefit, harm = abs(loss[0] - loss[1])
    above, below = (problem.actions[action] for action in best.argmax(axis=1))
    return ThresholdProbability(
        state=problem.states[0], probability=harm / (harm + benefit), above=above, below=below
    )
