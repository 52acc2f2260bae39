"""The working for trees: Bayes' rule among the events, with its numbers."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, product

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.output.blocks import MOST_ROWS, Aside, Block, Lines
from bayesdec_cli.output.phrases import figure, weighted
from bayesdec_cli.tree.events import Events, Evidence
from bayesdec_cli.tree.rollback import Position

Question = tuple[int, Evidence]  # an event, and what is known when it is asked about

_MOST_CAUSES = 1_000  # combinations of them, in one sum


def questions_from(start: Position) -> Iterator[Question]:
    """Of each node that observes an event, the nearest to the start first."""
    pending, seen = deque([start]), {start}
    while pending:
        position = pending.popleft()
        if position.node.event is not None:
            yield position.node.event, position.evidence
        for after in position.after:
            if after not in seen and after.node.events_ahead:
                seen.add(after)
                pending.append(after)


def probabilities_working(events: Events, questions: Iterable[Question]) -> Iterator[Block]:
    """Each probability that the file does not give, after those that it is worked out from."""
    working = _Working(events)
    steps = (step for question in questions for step in working.steps(*question))
    yield from islice(steps, MOST_ROWS)
    if next(steps, None):
        yield Aside("The other probabilities are found in the same way; --observed leads to them.")


class _Working:
    def __init__(self, events: Events) -> None:
        self.events = events
        self.done: set[tuple[int, frozenset[tuple[int, int]]]] = set()

    def steps(self, event: int, evidence: Evidence) -> Iterator[Lines]:
        evidence = self.events.relevant(frozenset([event]), evidence)
        known, key = dict(evidence), (event, frozenset(evidence))
        if event in known or key in self.done:
            return
        self.done.add(key)
        if effects := [each for each in evidence if event in self.events.with_causes([each[0]])]:
            yield from self._flip(event, effects[-1], evidence)
        elif hidden := [cause for cause in self.events[event].given if cause not in known]:
            yield from self._average(event, hidden, evidence)

    def _flip(self, event: int, news: tuple[int, int], evidence: Evidence) -> Iterator[Lines]:
        """p(cause | effect) = p(cause) p(effect | cause) / p(effect)."""
        earlier = tuple(each for each in evidence if each != news)
        yield from self.steps(event, earlier)
        yield from self.steps(news[0], earlier)
        total = figure(self._chance([news], earlier))
        divisor = f"({total})" if "/" in total else total
        lines = []
        for result, after in enumerate(self.events.posterior(event, evidence)[:MOST_ROWS]):
            prior = self._chance([(event, result)], earlier)
            likelihood = self._chance([news], (*earlier, (event, result)))
            terms = f"{figure(prior)} × {figure(likelihood)} / {divisor} = " if prior else ""
            lines.append(f"  {self._symbol(event, result, evidence)} = {terms}{figure(after)}")
        yield Lines(f"{self._title(event, evidence)}, by Bayes' rule", lines)

    def _average(self, event: int, hidden: list[int], evidence: Evidence) -> Iterator[Lines]:
        """p(effect) = the sum of p(cause) p(effect | cause)."""
        for cause in hidden:
            yield from self.steps(cause, evidence)
        choices = [[(each, r) for r in range(len(self.events[each].results))] for each in hidden]
        cases = list(product(*choices)) if math.prod(map(len, choices)) <= _MOST_CAUSES else []
        chances = {case: p for case in cases if (p := self._chance(case, evidence))}
        lines = []
        for result, total in enumerate(self.events.posterior(event, evidence)[:MOST_ROWS]):
            each = [self._chance([(event, result)], (*evidence, *case)) for case in chances]
            terms = f"{weighted(chances.values(), each)} = " if chances else ""
            lines.append(f"  {self._symbol(event, result, evidence)} = {terms}{figure(total)}")
        causes = " and ".join(self.events.names[cause] for cause in hidden)
        yield Lines(f"{self._title(event, evidence)}, averaged over {causes}", lines)

    def _chance(self, results: Iterable[tuple[int, int]], evidence: Evidence) -> Number:
        """Of all these results, by the chain rule."""
        chance: Number = 1
        for event, result in results:
            chance *= self.events.posterior(event, evidence)[result]
            evidence = (*evidence, (event, result))
        return chance

    def _symbol(self, event: int, result: int, evidence: Evidence) -> str:
        given = ", ".join(self.events[each].results[seen] for each, seen in evidence)
        return f"p({self.events[event].results[result]}{' | ' * bool(given)}{given})"

    def _title(self, event: int, evidence: Evidence) -> str:
        given = ", ".join(
            f"{self.events.names[e]}={self.events[e].results[r]}" for e, r in evidence
        )
        return f"The probabilities of {self.events.names[event]}{' after ' * bool(given)}{given}"
