"""The report on a tree."""

from collections.abc import Iterator

from bayesdec_cli.core.result import Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Block, Sheet
from bayesdec_cli.output.view import View
from bayesdec_cli.tree.solve import TreeSolution


class TreeView(View[TreeSolution]):
    def report(self) -> Iterator[Block]:
        result, measure = self.result, self.result.measure
        if isinstance(result, Verdict):
            yield Answer(phrases.sentence(phrases.choose(result)))
        else:
            worth = phrases.amount(measure, result.bayes_risk)
            yield Answer(f"The {phrases.expected(measure)} is {worth}.")

    def sheet(self) -> Sheet:
        rules = self.result.policy
        return Sheet(["at", "action"], [[" > ".join(rule.at), rule.action] for rule in rules])
