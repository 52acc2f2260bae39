"""A tree rolled back at every point of a grid at once."""

from collections import Counter
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.names import Names
from bayesdec_cli.files.grid_numbers import Decisions, GridNumbers
from bayesdec_cli.files.probabilities import complete, one_column
from bayesdec_cli.files.settings import Revised
from bayesdec_cli.files.state_table import is_rest
from bayesdec_cli.tree.events import Event, Events, Evidence
from bayesdec_cli.tree.problem import Branch, TreeNode, TreeProblem

# A loss, and the size of its terms. Each is a float, or an array of shape (y, x).
Value: TypeAlias = tuple[Any, Any]


def first_choices(problem: TreeProblem, numbers: GridNumbers) -> Decisions:
    """The branch that the first decision takes at each point."""
    rollback = _Rollback(problem, numbers)
    rollback.amount(problem.root)  # It is paid whatever is chosen, but may have no value.
    values = [rollback.along(branch, ()) for branch in problem.root.node.branches]
    losses, sizes = (
        np.array([np.broadcast_to(each, numbers.invalid.shape) for each in part])
        for part in zip(*values, strict=True)
    )
    names = [branch.name for branch in problem.root.node.branches]
    return Decisions(numbers.first_best(losses, sizes), names)


class _Rollback:
    def __init__(self, problem: TreeProblem, numbers: GridNumbers) -> None:
        self.numbers, self.events = numbers, problem.events
        self.over_grid, self.shape = _events_over_grid(problem.events, numbers)
        self.ways_in = Counter(b.node for _, node in problem.nodes() for b in node.branches)
        self.kept: dict[object, Value] = {}

    def amount(self, branch: Branch) -> Any:
        cells: tuple[Any, Any] = branch.cost, branch.payoff
        if not any(map(self.numbers.moves, cells)):
            return branch.loss
        cost, payoff = (self.numbers.value(cell) if cell else 0.0 for cell in cells)
        return cost - payoff

    def along(self, branch: Branch, evidence: Evidence) -> Value:
        amount, node = self.amount(branch), branch.node
        if not node.branches:
            return amount, abs(amount)
        relevant = self.events.relevant(node.events_ahead, evidence) if evidence else ()
        key = node, tuple(sorted(relevant))
        loss, size = self.kept.get(key) or self.at(node, relevant)
        # Arrays are large, so only those that another path may reach are kept.
        if self.ways_in[node] > 1 or relevant != evidence:
            self.kept[key] = loss, size
        return amount + loss, abs(amount) + size

    def at(self, node: TreeNode, evidence: Evidence) -> Value:
        if node.kind == "decide":
            least, size = self.along(node.branches[0], evidence)
            for branch in node.branches[1:]:
                loss, its_size = self.along(branch, evidence)
                least, size = np.minimum(least, loss), np.where(loss < least, its_size, size)
            return least, size
        event = node.event
        if event in (known := dict(evidence)):
            return self.along(node.branches[known[event]], evidence)
        chances, losses, size = [], [], 0.0
        for result, p in enumerate(self.chances(node, evidence)):
            seen = evidence if event is None else (*evidence, (event, result))
            is_possible = event is None or np.any(p)
            loss, its_size = self.along(node.branches[result], seen) if is_possible else (0.0, 0.0)
            chances.append(p)
            losses.append(loss)
            size = size + p * its_size
        mean = self.numbers.average(chances, losses)
        return mean, np.maximum(size, abs(mean))

    def chances(self, node: TreeNode, evidence: Evidence) -> Any:
        if node.event is not None:
            return self.posterior(node.event, evidence)
        cells: list[Any] = [branch.p for branch in node.branches]
        if not any(self.numbers.moves(each) for cell in cells for each in _versions(cell)):
            return node.probabilities
        names, values = Names.numbered("branch", len(cells)), np.zeros(len(cells))
        table = one_column(cells[0], names, values, np.array(cells))
        if Revised in map(type, cells) and not any(map(is_rest, cells)):  # The others make room.
            values[:] = [self.numbers.scope.probability_cell(cell) for cell in cells]
            complete(table, self.numbers.scope, "the probabilities")
        else:
            table.keep_as_typed()
        return self.numbers.probabilities(table)

    def posterior(self, event: int, evidence: Evidence) -> Any:
        if self.shape == (1, 1):
            return self.events.posterior(event, evidence)
        shifted = tuple((seen + 1, result) for seen, result in evidence)
        chances = normalised(self.over_grid.joint(shifted, (0, event + 1)))
        return chances.T.reshape(-1, *self.shape)


def _versions(cell: Any) -> list[Any]:
    """A cell, and those that settings put it in place of."""
    return [cell, *_versions(cell.before)] if isinstance(cell, Revised) else [cell]


def _events_over_grid(events: Events, numbers: GridNumbers) -> tuple[Events, tuple[int, ...]]:
    """The same network after a first event, the point of the grid; and the shape of that."""
    columns = [_distributions(event, events, numbers) for event in events]
    shape = np.broadcast_shapes((1, 1), *(each.shape[1:] for found in columns for each in found))
    points = shape[0] * shape[1]
    network = [Event("point", Names.numbered("point", points), (), np.ones(points))]
    for event, found in zip(events, columns, strict=True):
        given, table = tuple(cause + 1 for cause in event.given), event.table
        if any(each[0].size > 1 for each in found):
            spread = np.array([np.broadcast_to(each, (len(each), *shape)) for each in found])
            given, table = (0, *given), np.moveaxis(spread.reshape(*table.shape, points), -1, 0)
        network.append(event._replace(given=given, table=table))
    return Events(network), shape


def _distributions(event: Event, events: Events, numbers: GridNumbers) -> list[Array]:
    """One for each combination of the causes' results, of shape (results, y, x)."""
    tables = numbers.scope.tables
    path = f"events.{event.name}.{'likelihood' if event.given else 'prior'}"
    if table := tables.get(path):
        return [numbers.probabilities(table, column) for column in range(len(table.columns))]
    causes = product(*(events[cause].results for cause in event.given))
    return [numbers.probabilities(tables[".".join((path, *results))]) for results in causes]
