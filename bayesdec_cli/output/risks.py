"""Policies compared."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from bayesdec_cli.core.names import listing
from bayesdec_cli.core.result import Risks, Score
from bayesdec_cli.output import blocks, phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.view import View

_MOST_POLICIES = 81


class RisksView(View[Risks]):
    def report(self) -> Iterator[Block]:
        risks, states, flags = self.result, self._states(), self._flags()
        money = partial(phrases.money, risks.measure)
        yield Answer(self._answer())
        regrets = np.array([score.regret for score in risks.policies])
        scores = [risks.policies[index] for index in phrases.leading(regrets, _MOST_POLICIES)]
        optimal = np.array([not score.regret and score.allowed is not False for score in scores])
        figures = phrases.loss_cells(
            risks.measure, np.array([score.bayes_risk for score in scores]), optimal
        )
        shown = states if len(states) <= blocks.MOST_COLUMNS else []
        header = ["policy", phrases.bayes_risk(risks.measure), "regret"]
        rows = [
            [
                *(score.policy, figure, money(score.regret)),
                *(money((score.risk_by_state or {})[state]) for state in shown),
                *({True: "yes", False: "no", None: "-"}[getattr(score, flag)] for flag in flags),
            ]
            for score, figure in zip(scores, figures, strict=True)
        ]
        title = "Each policy" + " (* marks the optimum)" * bool(optimal.any())
        yield Table(title, [*header, *(f"if {state}" for state in shown), *flags], rows)
        yield from left_out(len(risks.policies), "policies", _MOST_POLICIES)
        if shown != states:
            yield Aside(
                f"The {phrases.risk(risks.measure)} in each of {len(states):,} states is left out; "
                "--json has it."
            )
        for score in scores:
            yield from minimax_rule(score)

    def working(self) -> Iterable[Block]:
        risks, money = self.result, partial(phrases.money, self.result.measure)
        lines = [
            f"  {score.policy}: from {money(score.bayes_risk)} to {money(risks.optimum)} "
            f"is {money(score.regret)}"
            for score in risks.policies[:_MOST_POLICIES]
        ]
        yield blocks.Lines("A policy's regret is its distance from the optimum", lines)

    def sheet(self) -> Sheet:
        flags = self._flags()
        header = ["policy", self.result.measure.key("bayes_risk"), "regret"]
        rows = (
            [
                *(score.policy, score.bayes_risk, score.regret),
                *(score.risk_by_state or {}).values(),
                *(getattr(score, flag) for flag in flags),
            ]
            for score in self.result.policies
        )
        return Sheet([*header, *(f"risk_{state}" for state in self._states()), *flags], rows)

    def _states(self) -> list[str]:
        return list(self.result.policies[0].risk_by_state or ())

    def _flags(self) -> list[str]:
        flags, scores = ("admissible", "allowed"), self.result.policies
        return [flag for flag in flags if any(getattr(each, flag) is not None for each in scores)]

    def _answer(self) -> str:
        risks, measure = self.result, self.result.measure
        rivals = [score for score in risks.policies if score.policy != "optimal"] or risks.policies
        best = min(rivals, key=lambda score: score.regret)
        risk = f"{phrases.bayes_risk(measure)} {phrases.amount(measure, best.bayes_risk)}"
        if best.policy == "optimal":
            return f"The optimal policy has {risk}."
        regret, optimum = (phrases.money(measure, x) for x in (best.regret, risks.optimum))
        gap = f"which is {regret} worse than the optimal {optimum}"
        if not best.regret:
            gap = "which is optimal"
        if best.allowed is False:
            gap = "but it is over the budget"
        if len(rivals) == 1:
            return f"The policy {best.policy} has {risk}, {gap}."
        group = "the other policies" if len(rivals) < len(risks.policies) else "these policies"
        return f"The best of {group} is {best.policy}, with {risk}, {gap}."


def minimax_rule(score: Score) -> Iterator[Block]:
    if not (score.least_favourable_prior and score.rule):
        return
    rows = [
        [seen, listing(f"{action} ({probability(p)})" for action, p in mix.items() if p)]
        for seen, mix in list(score.rule.items())[:MOST_ROWS]
    ]
    yield Table("The minimax rule", ["observation", "action (probability)"], rows, (0, 1))
    yield from left_out(len(score.rule), "observations")
    prior = score.least_favourable_prior.items()
    weights = listing(f"{probability(p)} on {state}" for state, p in prior if p)
    yield f"The least favourable prior puts {weights}."
