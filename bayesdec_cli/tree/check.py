"""What is worth a second look in a valid tree."""

import math
from functools import cache

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.tree.problem import Branch, TreeNode, TreeProblem


def unused_events(problem: TreeProblem) -> list[str]:
    """Those that the tree never observes, and on which nothing that it observes depends."""
    events, used = problem.events, set(problem.root.node.events_ahead)
    for event in reversed(range(len(events))):
        if event in used:
            used.update(events[event].given)
    return [name for event, name in enumerate(events.names) if event not in used]


def impossible_results(problem: TreeProblem) -> list[str]:
    """Those that cannot happen whatever has been seen, as `event=result`."""
    events = problem.events
    return [
        f"{events[event].name}={result}"
        for event in sorted(problem.root.node.events_ahead)
        for index, result in enumerate(events[event].results)
        if not problem.allows(event, index, ())
    ]


def dominated_branches(problem: TreeProblem) -> dict[str, str]:
    """Each branch whose luckiest total is worse than what a rival makes sure of, and that rival."""

    def bounds(branch: Branch) -> tuple[Number, Number]:
        if math.isnan(branch.loss):  # It is uncertain, and could be anything.
            return -math.inf, math.inf
        least, most = ahead(branch.node)
        return branch.loss + least, branch.loss + most

    @cache
    def ahead(node: TreeNode) -> tuple[Number, Number]:
        """The least loss that luck allows, and the most that it can force."""
        if not node.branches:
            return 0, 0
        least, most = zip(*map(bounds, node.branches), strict=True)
        return min(least), min(most) if node.kind == "decide" else max(most)

    found = {}
    for path, node in problem.nodes():
        if node.kind == "decide":
            safest = min(node.branches, key=lambda branch: bounds(branch)[1])
            for branch in node.branches:
                least, sure = bounds(branch)[0], bounds(safest)[1]
                if least > sure and not math.isclose(least, sure):
                    found[".".join((*path, branch.name))] = safest.name
    return found
