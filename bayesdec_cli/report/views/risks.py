"""Policies compared."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bayesdec_cli.analysis.scores import Risks, Score
from bayesdec_cli.names import listing
from bayesdec_cli.report import phrases
from bayesdec_cli.report.blocks import (
    MOST_COLUMNS,
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.report.numbers import number, probability

_MOST_POLICIES = 81


def report(risks: Risks) -> Iterator[Block]:
    yield Answer(_answer(risks))
    losses = np.array([score.bayes_risk for score in risks.policies])
    scores = [risks.policies[index] for index in phrases.leading(losses, _MOST_POLICIES)]
    optimal = np.array([not score.regret and score.allowed is not False for score in scores])
    figures = phrases.loss_cells(risks, np.array([score.bayes_risk for score in scores]), optimal)
    states = list(risks.states) if len(risks.states) <= MOST_COLUMNS else []
    flags = _flags(risks)
    header = ["policy", phrases.bayes_risk(risks), "regret", *(f"if {s}" for s in states), *flags]
    rows = [
        [
            *(score.policy, figure, number(score.regret)),
            *(map(number, _by_state(risks, score)) if states else ()),
            *({True: "yes", False: "no", None: "-"}[getattr(score, flag)] for flag in flags),
        ]
        for score, figure in zip(scores, figures, strict=True)
    ]
    yield Table("Each policy" + " (* marks the optimum)" * bool(optimal.any()), header, rows)
    yield from left_out(len(risks.policies), "policies", _MOST_POLICIES)
    if len(risks.states) > MOST_COLUMNS:
        yield Aside(f"The risk in each of {len(risks.states):,} states is left out; --json has it.")
    for score in scores:
        yield from _minimax(risks, score)


def _answer(risks: Risks) -> str:
    rivals = [score for score in risks.policies if score.policy != "optimal"] or risks.policies
    best = min(rivals, key=lambda score: score.bayes_risk)
    risk = f"{phrases.bayes_risk(risks)} {phrases.amount(risks, best.bayes_risk)}"
    if best.policy == "optimal":
        return f"The optimal policy has {risk}."
    optimum = number(risks.signed(risks.optimum))
    gap = f"which is {number(best.regret)} worse than the optimal {optimum}"
    if not best.regret:
        gap = "which is optimal"
    if best.allowed is False:
        gap = "but it is over the budget"
    if len(rivals) == 1:
        return f"The policy {best.policy} has {risk}, {gap}."
    group = "the other policies" if len(rivals) < len(risks.policies) else "these policies"
    return f"The best of {group} is {best.policy}, with {risk}, {gap}."


def _minimax(risks: Risks, score: Score) -> Iterator[Block]:
    if score.least_favourable_prior is None or score.mixes is None:
        return
    rows = []
    for observation, mix in list(score.mixes.items())[:MOST_ROWS]:
        chances = zip(risks.actions, mix, strict=True)
        rows.append([observation, listing(f"{a} ({probability(p)})" for a, p in chances if p)])
    yield Table("The minimax rule", ["observation", "action (probability)"], rows, (0, 1))
    yield from left_out(len(score.mixes), "observations")
    prior = zip(risks.states, score.least_favourable_prior, strict=True)
    weights = listing(f"{probability(p)} on {state}" for state, p in prior if p)
    yield f"The least favourable prior puts {weights}."


def _flags(risks: Risks) -> list[str]:
    flags = ("admissible", "allowed")
    return [f for f in flags if any(getattr(score, f) is not None for score in risks.policies)]


def _by_state(risks: Risks, score: Score) -> Any:
    return [] if score.risk_by_state is None else risks.signed(score.risk_by_state)


def sheet(risks: Risks) -> Sheet:
    flags = _flags(risks)
    header = ["policy", risks.key("bayes_risk"), "regret", *(f"risk_{s}" for s in risks.states)]
    rows = (
        [
            *(score.policy, risks.signed(score.bayes_risk), score.regret),
            *_by_state(risks, score),
            *(getattr(score, flag) for flag in flags),
        ]
        for score in risks.policies
    )
    return Sheet([*header, *flags], rows)
