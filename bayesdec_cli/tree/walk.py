"""`--observed`: the way down a tree, by the names of branches and by `EVENT=RESULT`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.core.record import Measure
from bayesdec_cli.tree.events import Evidence
from bayesdec_cli.tree.problem import TreeNode, TreeProblem
from bayesdec_cli.tree.solve import TreeSolution, solve_tree


class Walk(NamedTuple):
    """Where the observations lead, and what is known there."""

    node: TreeNode
    observed: tuple[str, ...] = ()  # as the file spells them
    steps: tuple[tuple[TreeNode, int], ...] = ()  # each node passed, and the branch taken from it
    evidence: Evidence = ()

    def down(self, branch: int) -> "Walk":
        steps = (*self.steps, (self.node, branch))
        return self._replace(node=self.node.branches[branch].node, steps=steps)

    @property
    def place(self) -> str:
        return f"after {', '.join(self.observed)}" if self.observed else "at the start"


def walk_down(problem: TreeProblem, observed: Sequence[str], *, to_solve: bool = True) -> Walk:
    """An event that the tree does not observe just there is taken as learnt from outside it."""
    walk = Walk(problem.root.node)
    for text in observed:
        if result := _result_named(problem, walk, text):
            walk = _see(problem, _towards(problem, walk, result[0], to_solve), *result)
        else:
            walk = _take(problem, _towards_chance(problem, walk, text), text)
        walk = _past_known_events(walk)
    return walk


def _result_named(problem: TreeProblem, walk: Walk, text: str) -> tuple[int, int] | None:
    """The event and the result that a text names, unless it is the name of a branch."""
    events, node = problem.events, walk.node
    branch = _branches(node).find(text)
    if node.event is not None and branch is not None:
        return node.event, branch
    name, equals, result = text.partition("=")
    if branch is not None or not equals or not events:
        return None
    event = events.names.index(name)
    return event, Names(f"result of {events[event].name}", events[event].results).index(result)


def _towards(problem: TreeProblem, walk: Walk, event: int, to_solve: bool) -> Walk:
    """The branch of a decision that runs a test need not be named, if it is the only one."""
    if walk.node.kind != "decide" or event in dict(walk.evidence):
        return walk
    ways = [branch.name for branch in walk.node.branches if branch.node.event == event]
    if len(ways) > 1 and to_solve:
        raise BayesdecError(
            f"{walk.place}, {listing(ways)} each observe {problem.events[event].name}; say first "
            f"which was chosen, as in --observed '{ways[0]}'"
        )
    return _take(problem, walk, ways[0]) if len(ways) == 1 else walk


def _towards_chance(problem: TreeProblem, walk: Walk, text: str) -> Walk:
    """Nor need the one branch of a decision after which chance can take the branch `text`."""
    if walk.node.kind != "decide" or _branches(walk.node).find(text) is not None:
        return walk
    gambles = (branch for branch in walk.node.branches if branch.node.kind == "chance")
    ways = [branch.name for branch in gambles if _branches(branch.node).find(text) is not None]
    return _take(problem, walk, ways[0]) if len(ways) == 1 else walk


def _see(problem: TreeProblem, walk: Walk, event: int, result: int) -> Walk:
    name, results, *_ = problem.events[event]
    label = f"{name}={results[result]}"
    if not problem.allows(event, result, walk.evidence):
        raise problem.error(f"{label} cannot happen {walk.place}", "events", name)
    if event in dict(walk.evidence):
        return walk
    evidence = (*walk.evidence, (event, result))
    return walk._replace(observed=(*walk.observed, label), evidence=evidence)


def _take(problem: TreeProblem, walk: Walk, text: str) -> Walk:
    node, branches = walk.node, _branches(walk.node)
    if (index := branches.find(text)) is None:
        found = branches.unknown(text) if branches else f"the tree ends, so '{text}' cannot follow"
        owners = [each for each in problem.events if each.results.find(text) is not None]
        if owners:
            found += f"; for a result of an event, write {owners[0].name}={text}"
        raise BayesdecError(f"{walk.place}, {found}")
    if node.kind == "chance" and not node.probabilities[index]:
        cell = node.branches[index].p
        assert cell
        raise cell.error(f"{branches[index]} was observed, but its probability is 0")
    return walk.down(index)._replace(observed=(*walk.observed, branches[index]))


def _past_known_events(walk: Walk) -> Walk:
    known = dict(walk.evidence)
    while walk.node.event in known:
        walk = walk.down(known[walk.node.event])
    return walk


def _branches(node: TreeNode) -> Names:
    return Names("branch", (branch.name for branch in node.branches))


def after_sinking(measure: Measure, paid: Number) -> Measure:
    """What was paid is left out of every total, but still moves a utility function along."""
    attitude = measure.attitude
    return measure._replace(attitude=attitude and attitude.having_spent(float(paid)))


def solve_from(problem: TreeProblem, walk: Walk) -> TreeSolution:
    """The rest of the tree. What was paid or received on the way is sunk, and is left out."""
    if not walk.observed:
        return solve_tree(problem)
    root = problem.root
    paid = sum((node.branches[index].loss for node, index in walk.steps), root.loss)
    rest = replace(problem, measure=after_sinking(problem.measure, paid))
    found = solve_tree(rest, root._replace(node=walk.node, loss=0 * paid), walk.evidence)
    return replace(found, observed=list(walk.observed), sunk=paid)
