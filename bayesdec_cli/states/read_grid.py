"""The Bayes rule of a table at every point of a grid at once."""

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.files.grid_numbers import GridNumbers
from bayesdec_cli.states.problem import StatesProblem


def rules_over(problem: StatesProblem, numbers: GridNumbers) -> Array:
    """A number for the rule at each point, of shape (y, x)."""
    tables = numbers.scope.tables
    prior = problem.prior[:, None, None]
    if "prior" in tables:
        prior = numbers.probabilities(tables["prior"])
    likelihood = problem.table.probabilities if problem.table else np.ones((1, len(prior)))
    by_state = list(likelihood.T[:, :, None, None])
    if table := tables.get("likelihood"):
        by_state = [numbers.probabilities(table, state) for state in range(len(prior))]

    fixed, moving = problem.loss.copy(), {}
    cells = tables[problem.measure.word].cells
    for index, cell in np.ndenumerate(cells) if cells is not None else ():
        if (values := numbers.number(cell)) is not None:
            fixed[index], moving[index] = 0, problem.measure.sign * values

    rules = np.zeros(numbers.invalid.shape, dtype=np.intp)
    for seen in range(len(likelihood)):
        joint = prior * np.array(np.broadcast_arrays(*(column[seen] for column in by_state)))
        losses, sizes = (list(np.tensordot(each, joint, 1)) for each in (fixed, abs(fixed)))
        for (action, state), values in moving.items():
            term = joint[state] * values
            losses[action], sizes[action] = losses[action] + term, sizes[action] + abs(term)
        choice = numbers.first_best(*(np.array(np.broadcast_arrays(*x)) for x in (losses, sizes)))
        choice = np.where(joint.any(axis=0), choice + 1, 0)  # 0 if it cannot be seen
        if np.ptp(choice):
            pairs = rules * (len(fixed) + 1) + choice
            rules = np.unique(pairs, return_inverse=True)[1].reshape(rules.shape)
    return rules
