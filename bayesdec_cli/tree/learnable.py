"""What can be learnt in a tree: its events, were they known before it starts."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.attitude import Attitude
from bayesdec_cli.core.bayes import regret
from bayesdec_cli.core.learnable import EVERYTHING, Solvable, Valuation
from bayesdec_cli.tree.problem import TreeProblem
from bayesdec_cli.tree.rollback import Position, Rollback, add


def learnable_events(problem: TreeProblem) -> Solvable:
    events, root = problem.events, problem.root
    if not events:
        raise problem.error(
            "'value' needs 'events', since nothing says which chance nodes are about the same "
            "thing; name it under 'events', and 'observe' it where it turns out",
            "tree",
        )
    now = Rollback(problem).position(root.node, (), root.loss)

    def results(known: Sequence[int]) -> int:
        return math.prod(len(events[event].results) for event in known)

    def knowing(known: Sequence[int]) -> Valuation:
        what, where = "these events have {} results together", problem.origin.locate("events")
        limits.refuse_above(limits.JOINT_RESULTS, results(known), what, where)
        start = problem.root_knowing(known)
        informed = Rollback(problem).position(start.node, (), start.loss)
        before, after = root.loss + now.loss, start.loss + informed.loss
        gain = float(regret(before, after, abs(float(root.loss)) + now.magnitude))
        attitude = problem.measure.attitude
        if not gain or not attitude or attitude.has_delta_property:
            return Valuation(gain)
        return Valuation(_highest_price(attitude, informed, start.loss, float(before)))

    def worth(group: Sequence[str]) -> Valuation:
        return knowing([events.names.index(name) for name in group])

    # Once all that the tree observes is known, the other events have nothing to add.
    observed, remarks = sorted(root.node.events_ahead), []
    if too_many := results(observed) > limits.JOINT_RESULTS:
        remarks.append("The events have too many results together for the EVPI to be found.")
    if by_chance := any(node.kind == "chance" for _, node in problem.nodes()):
        remarks.append("Only events can be known beforehand; chance nodes are left to chance.")
    evpi = Valuation(math.nan) if too_many else knowing(observed)
    whole = "every event" if by_chance else EVERYTHING
    return Solvable(
        events.names, events.names.names, evpi, worth, whole=whole, remark=" ".join(remarks)
    )


def _highest_price(attitude: Attitude, start: Position, paid: Number, uninformed: float) -> float:
    """A rollback would refuse any total that the price puts out of reach; here it is shunned."""

    def informed(price: float) -> float:
        @cache
        def equivalent(position: Position, total: Number) -> float:
            if not position.branches:
                return float(attitude.after_paying(np.array([float(total)]), price)[0])
            steps = zip(position.branches, position.after, strict=True)
            losses = np.array([equivalent(after, add(total, b.loss)) for b, after in steps])
            if position.node.kind == "decide":
                return float(losses.min())
            return float(attitude.certain_equivalent(np.array(position.probabilities), losses))

        return equivalent(start, paid)

    return attitude.highest_price(informed, uninformed, math.inf)
