"""The report on a tree."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.output import phrases, trees
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Sheet, Table
from bayesdec_cli.output.numbers import distinct, probability, with_currency
from bayesdec_cli.output.panels import Panel
from bayesdec_cli.output.view import View
from bayesdec_cli.tree.explain import probabilities_working, questions_from
from bayesdec_cli.tree.rollback import Position, add
from bayesdec_cli.tree.solve import TreeSolution

Place = tuple[Position, Number]  # with the loss paid on the way to it


class TreeView(View[TreeSolution]):
    def report(self) -> Iterator[Block]:
        solution = self.result
        after = f"after {listing(solution.observed)}, " if solution.observed else ""
        yield Answer(phrases.sentence(after + self.answer()))
        if solution.sunk:
            sunk = phrases.amount(solution.measure, solution.sunk)
            yield f"The {solution.measure.word} so far, {sunk}, is sunk, and is left out."
        yield from self._policy()
        yield from trees.outline(self._tree())
        yield from self._risk_profile()

    def answer(self) -> str:
        solution, measure = self.result, self.result.measure
        if isinstance(solution, Verdict):
            return phrases.choose(solution)
        worth = f"the {phrases.expected(measure)} is {phrases.amount(measure, solution.bayes_risk)}"
        if solution.decision_count:
            return f"chance moves first. With the best policy after that, {worth}."
        return f"there is nothing to decide, and {worth}."

    def sheet(self) -> Sheet:
        """The policy or, where there is nothing to decide, the risk profile."""
        solution = self.result
        if not solution.decision_count:
            outcomes = ([each.value, each.probability] for each in solution.risk_profile)
            return Sheet(["value", "probability"], outcomes)
        rows = (
            [_route(rule.at), rule.action, reach]
            for rule, (_, reach, _) in zip(solution.policy, solution.decisions(), strict=True)
        )
        return Sheet(["at", "action", "probability"], rows)

    def working(self) -> Iterator[Block]:
        yield from probabilities_working(
            self.result.problem.events, questions_from(self.result.start)
        )
        if self.result.measure.attitude:
            yield f"The utility is {phrases.utility(self.result.measure)}."
        yield from trees.rollback_working(self._tree(trees.MOST_NODES_WORKED))

    def panels(self) -> Iterator[Panel]:
        yield self._tree()

    def _tree(self, most: int = trees.MOST_NODES) -> trees.Tree:
        solution = self.result
        root = trees.unfold((solution.start, solution.paid), self._describe, most)
        after = f" after {listing(solution.observed)}" if solution.observed else ""
        return trees.Tree(root, solution.measure, solution.profile, f"The tree{after}, rolled back")

    def _describe(self, place: Place) -> trees.Node[Place]:
        position, paid = place
        node, sign = position.node, self.result.measure.sign
        value = 0 + sign * add(paid, position.loss)
        if not node.branches:
            return trees.Node("end", value)
        is_decision = node.kind == "decide"
        branches = [
            trees.Branch(
                branch.name,
                (after, add(paid, branch.loss)),
                probability=None if is_decision else position.probabilities[index],
                amount=0 + sign * branch.loss,
                chosen=is_decision and index == position.choice,
            )
            for index, (branch, after) in enumerate(
                zip(position.branches, position.after, strict=True)
            )
        ]
        label = "" if node.event is None else self.result.problem.events.names[node.event]
        return trees.Node("decision" if is_decision else "chance", value, branches, label)

    def _policy(self) -> Iterator[Block]:
        solution = self.result
        if solution.decision_count == isinstance(solution, Verdict):
            return  # The answer has said it all.
        if (count := solution.decision_count) > MOST_ROWS:
            if count <= limits.TREE_ROWS:
                yield Aside(f"The best policy has {count:,} decisions; --format csv lists them.")
            return
        rows = [
            [_route(path) or "the start", _action(position), probability(reach)]
            for path, reach, position in solution.decisions()
        ]
        yield Table("The best policy", ["at", "choose", "probability"], rows, (0, 1))

    def _risk_profile(self) -> Iterator[Block]:
        measure, profile = self.result.measure, self.result.profile
        if not profile:
            yield Aside("The policy can end in too many different totals for a risk profile.")
            return
        totals, chances = zip(*profile, strict=True)
        at_most = list(accumulate(chances))
        title, shown = "Risk profile", list(range(len(totals)))
        if len(totals) > MOST_ROWS:
            title = f"Risk profile (the least, each decile and the most of {len(totals):,} totals)"
            deciles = np.searchsorted(np.array(at_most, float), np.arange(1, 10) / 10).tolist()
            shown = sorted({0, *deciles, len(totals) - 1})
        sign = phrases.currency(measure)
        rows = [
            [with_currency(figure, sign), probability(chances[row]), probability(at_most[row])]
            for row, figure in zip(shown, distinct(totals[row] for row in shown), strict=True)
        ]
        yield Table(title, [f"total {measure.word}", "probability", "this or less"], rows, ())


def _route(path: Sequence[str]) -> str:
    return " > ".join(path)


def _action(position: Position) -> str:
    """The branch that is taken, and any that tie with it."""
    first, *ties = (
        b.name for b, best in zip(position.branches, position.best, strict=True) if best
    )
    return f"{first} (or {listing(ties, 'or')})" if ties else first
