"""A table with no prior: the classical criteria, and policies by their worst states."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.record import Measure
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_COLUMNS,
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Lines,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.output.phrases import added, factor, figure, loss_cells, money, weighted
from bayesdec_cli.output.risks import minimax_rule
from bayesdec_cli.output.view import View
from bayesdec_cli.states.criteria import CriteriaSolution, Criterion, WorstCases

if TYPE_CHECKING:
    from bayesdec_cli.output.panels import Panel

_MOST_BARS = 8


class _Words(NamedTuple):
    name: str  # with the textbook's other name for it
    score: str  # what it looks at in each action


def _words(measure: Measure) -> list[_Words]:
    """For each criterion, in the order of the solution."""
    bold, wary = ("maximax", "maximin") if measure.sign < 0 else ("minimin", "minimax")
    return [
        _Words(f"optimistic ({bold})", f"best {measure.word}"),
        _Words(f"pessimistic ({wary})", f"worst {measure.word}"),
        _Words("minimax regret (Savage)", "greatest regret"),
        _Words("equally likely (Laplace)", f"mean {measure.word}"),
    ]


class CriteriaView(View[CriteriaSolution]):
    def report(self) -> Iterator[Block]:
        measure, problem, shown = self.result.measure, self.result.problem, self._shown(MOST_ROWS)
        yield Answer(self._answer())
        rows = [
            [words.name, _chosen(each), words.score, phrases.amount(measure, each.value)]
            for words, each in self._criteria()
        ]
        yield Table("Each criterion", ["criterion", "choose", "for its", "value"], rows, (0, 1, 2))
        labels = list(map(problem.actions.label, shown))
        scores = [
            loss_cells(measure, each.scores[shown], each.best[shown])
            for _, each in self._criteria()
        ]
        header = ["action", *(words.score for words in _words(measure))]
        yield Table(
            "Each action (* marks the best)", header, list(zip(labels, *scores, strict=True))
        )
        if len(problem.states) <= MOST_COLUMNS:
            rows = [
                [label, *(money(measure, regret) for regret in regrets)]
                for label, regrets in zip(labels, self.result.regrets[shown], strict=True)
            ]
            title = "Regret (opportunity loss): the gap from the best action in each state"
            yield Table(
                title, ["action", *map(problem.states.label, range(len(problem.states)))], rows
            )
        else:
            yield Aside(f"The regret in {len(problem.states):,} states is left out; --json has it.")
        yield from left_out(len(problem.actions), "actions")
        yield Aside(f"Add a 'prior' to choose by {phrases.expected(measure)}.")

    def sheet(self) -> Sheet:
        problem, criteria = self.result.problem, self.result.criteria
        rows = (
            [
                action,
                *(each.scores[row] for each in criteria.values()),
                " ".join(name for name, each in criteria.items() if each.best[row]),
                *self.result.regrets[row],
            ]
            for row, action in enumerate(problem.actions)
        )
        regrets = (f"regret_{state}" for state in problem.states)
        return Sheet(["action", *criteria, "chosen_by", *regrets], rows)

    def working(self) -> Iterator[Block]:
        problem, regrets, shown = self.result.problem, self.result.regrets, self._shown(MOST_ROWS)
        table, gains = problem.loss_as_typed, problem.measure.sign < 0
        best, worst = ("max", "min") if gains else ("min", "max")
        ideal = table.max(axis=0) if gains else table.min(axis=0)
        lines = []
        for state, name in enumerate(problem.states.names[:MOST_COLUMNS]):
            lines.append(
                f"  best if {name} = {_call(best, table[:, state])} = {figure(ideal[state])}"
            )
            for row in shown:
                low, high = sorted([table[row, state], ideal[state]])
                gap = f"{figure(high)} - {factor(low)} = {figure(regrets[row, state])}"
                lines.append(f"    regret of {problem.actions[row]} = {gap}")
        yield Lines("The regret in each state", lines)
        yield from left_out(len(problem.states), "states", MOST_COLUMNS)
        sums = (
            [_call(best, row) for row in table[shown]],
            [_call(worst, row) for row in table[shown]],
            [_call("max", row) for row in regrets[shown]],
            [f"({added(map(factor, row))}) / {len(row)}" for row in table[shown]],
        )
        for (words, each), texts in zip(self._criteria(), sums, strict=True):
            lines = [
                f"  {words.score} of {problem.actions[row]} = {text} = {figure(each.scores[row])}"
                for row, text in zip(shown, texts, strict=True)
            ]
            yield Lines(phrases.sentence(words.name), [*lines, f"  Choose {_chosen(each)}."])
        yield from left_out(len(problem.actions), "actions")

    def panels(self) -> "Iterator[Panel]":
        from bayesdec_cli.output.panels import Bars

        measure, actions = self.result.measure, self.result.problem.actions
        shown, criteria = self._shown(_MOST_BARS), self.result.criteria.values()
        which = phrases.some(shown, len(actions), "action")
        yield Bars(
            f"The score of {which} by each criterion (* marks its choice)",
            phrases.axis(measure, f"{measure.word} or regret"),
            [words.name for words in _words(measure)],
            list(map(actions.label, shown)),
            np.array([each.scores[shown] for each in criteria], dtype=float),
            np.array([each.best[shown] for each in criteria]),
        )

    def _criteria(self) -> Iterator[tuple[_Words, Criterion]]:
        return zip(_words(self.result.measure), self.result.criteria.values(), strict=True)

    def _shown(self, most: int) -> Array:
        """Of many actions, those that are chosen and then those of least regret."""
        actions, criteria = self.result.problem.actions, self.result.criteria
        keys = criteria["minimax_regret"].scores.astype(float)
        keys[[actions.index(each.action) for each in criteria.values()]] = -1
        return phrases.leading(keys, most)

    def _answer(self) -> str:
        choosers: dict[str, list[str]] = {}
        for key, each in self.result.criteria.items():
            choosers.setdefault(_chosen(each), []).append(key.replace("_", " "))
        if len(choosers) == 1:
            return f"There is no prior, but all four criteria choose {next(iter(choosers))}."
        clauses = "; ".join(f"{action} ({', '.join(names)})" for action, names in choosers.items())
        return f"There is no prior, so the choice depends on the criterion: {clauses}."


class WorstCasesView(View[WorstCases]):
    def report(self) -> Iterator[Block]:
        measure, scores = self.result.measure, self.result.policies
        worst = np.array([score.worst for score in scores])
        best = best_actions(measure.sign * worst)
        first, expected = scores[int(best.argmax())], phrases.expected(measure)
        which = f"The policy {first.policy}" if len(scores) == 1 else f"The best, {first.policy},"
        yield Answer(
            f"There is no prior, so a policy is judged by its worst state. {which} has an "
            f"{expected} of {phrases.amount(measure, first.worst)} there."
        )
        shown, states = phrases.leading(measure.sign * worst), self._states()
        states = states if len(states) <= MOST_COLUMNS else []
        flags = ["admissible"] * any(score.admissible is not None for score in scores)
        rows = [
            [
                *(scores[row].policy, cell),
                *(money(measure, (scores[row].risk_by_state or {})[state]) for state in states),
                *({True: "yes", False: "no", None: "-"}[scores[row].admissible] for _ in flags),
            ]
            for row, cell in zip(shown, loss_cells(measure, worst[shown], best[shown]), strict=True)
        ]
        header = ["policy", "at worst", *(f"if {state}" for state in states), *flags]
        yield Table(f"The {expected} of each policy (* marks the best)", header, rows)
        yield from left_out(len(scores), "policies")
        for score in scores:
            yield from minimax_rule(score)

    def sheet(self) -> Sheet:
        rows = (
            [score.policy, score.worst, *(score.risk_by_state or {}).values()]
            for score in self.result.policies
        )
        return Sheet(["policy", "worst", *(f"risk_{state}" for state in self._states())], rows)

    def working(self) -> Iterator[Block]:
        problem, scores = self.result.problem, self.result.policies
        for score in scores[:MOST_ROWS]:
            assert score.risk_by_state
            assert score.confusion is not None
            columns = score.confusion.T, problem.loss_as_typed.T, score.risk_by_state.items()
            lines = [
                f"  if {state}: {weighted(chances, losses)} = {figure(risk)}"
                for chances, losses, (state, risk) in zip(*columns, strict=True)
            ]
            title = f"{score.policy}: p(action | state) × {problem.measure.word}"
            yield Lines(title, [*lines[:MOST_ROWS], f"  The worst is {figure(score.worst)}."])
        yield from left_out(len(scores), "policies")

    def _states(self) -> list[str]:
        return list(self.result.problem.states)


def _chosen(criterion: Criterion) -> str:
    return listing([criterion.action, *criterion.ties], "or", 4)


def _call(function: str, values: Array) -> str:
    more = ", …" * (len(values) > MOST_COLUMNS)
    return f"{function}({', '.join(map(figure, values[:MOST_COLUMNS]))}{more})"
