"""The Bayes rule of a table at every point of a grid at once."""

import numpy as np

from bayesdec_cli.files.grid_numbers import Decisions, GridNumbers
from bayesdec_cli.states.problem import StatesProblem


def rules_over(problem: StatesProblem, numbers: GridNumbers) -> Decisions:
    """Each decision is a rule or, with nothing to observe, an action."""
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

    actions = np.array([*problem.actions, None])  # None after what cannot be seen
    shape = numbers.invalid.shape
    rules = np.empty((*shape, len(likelihood)), dtype=np.min_scalar_type(len(actions)))
    for seen in range(len(likelihood)):
        joint = prior * np.array(np.broadcast_arrays(*(column[seen] for column in by_state)))
        losses, sizes = (list(np.tensordot(each, joint, 1)) for each in (fixed, abs(fixed)))
        for (action, state), values in moving.items():
            term = joint[state] * values
            losses[action], sizes[action] = losses[action] + term, sizes[action] + abs(term)
        if problem.measure.attitude:
            losses = [
                numbers.average(list(joint), [moving.get((a, s), x) for s, x in enumerate(row)])
                for a, row in enumerate(fixed)
            ]
            sizes = [np.maximum(size, abs(x)) for size, x in zip(sizes, losses, strict=True)]
        choice = numbers.first_best(*(np.array(np.broadcast_arrays(*x)) for x in (losses, sizes)))
        rules[..., seen] = np.where(joint.any(axis=0), choice, len(fixed))
    if not problem.table:
        return Decisions(rules[..., 0], actions.tolist())
    # As bytes, rows are sorted far faster than as numbers.
    rules = rules.reshape(-1, len(likelihood))
    packed = rules.view(f"V{rules[0].nbytes}")
    _, firsts, labels = np.unique(packed, return_index=True, return_inverse=True)
    observations = problem.table.observations
    found = [dict(zip(observations, rule, strict=True)) for rule in actions[rules[firsts]].tolist()]
    return Decisions(labels.reshape(shape), found)
