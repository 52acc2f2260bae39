"""The EVPPI where the model is known: from each action's conditional mean, as far as it has one.

An action's advantage is the loss of today's choice less its own. Someone who learns a part takes
the action with the greatest expected advantage, so the EVPPI is E[max(0, E[advantage | part])].
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.learnable import Valuation
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.information.simulation import Advantages, by_nesting, by_regression
from bayesdec_cli.quantity.learnable import Model
from bayesdec_cli.sample.expectations import conditional_mean, expect
from bayesdec_cli.sample.quasirandom import replicate_error


def evppi(model: Model, groups: Sequence[Sequence[str]]) -> list[Valuation]:
    """For each group of `model.names`."""
    return [_worth(model, group) for group in tracked(groups, "parts", len(groups))]


def _worth(model: Model, group: Sequence[str]) -> Valuation:
    now, beliefs = model.now, model.now.belief
    assert isinstance(beliefs, Mapping)
    if len(now.actions) == 1:
        return Valuation(0.0)
    losses, part = _as_formulas(model, group)
    known = {name for formula in part for name in formula.names}
    revealed = _reveals(part, losses)
    if revealed and known >= {name for loss in losses for name in loss.names}:
        return model.evpi
    means = [conditional_mean(loss, beliefs, known) for loss in losses]
    rivals = [action for action in range(len(means)) if action != now.choice]
    formulas = [_difference(means[now.choice], means[action]) for action in rivals]
    names = {name for formula in formulas for name in formula.names}
    if not names & known:
        return Valuation(0.0)
    errors = np.array(list(now.difference_error.values()))
    advantages = Advantages(formulas, beliefs, -now.gaps[rivals], errors[rivals], model.evpi.value)
    if not revealed:
        value, error = by_regression(advantages, part)
    elif names <= known:
        found = expect(Formula.of("max", 0.0, *formulas), beliefs)
        scatter = float(replicate_error(found.replicates)) if found.least_error else 0.0
        value, error = found.mean, math.hypot(scatter, found.least_error)
    else:
        value, error = by_nesting(advantages, known)
    # Today's choice may itself be wrong by as much as this.
    doubt = max((now.difference_error[rival] for rival in now.close_rivals), default=0.0)
    if value > model.evpi.value:
        value, error = model.evpi.value, max(error, model.evpi.standard_error)
    return Valuation(max(value, 0.0), math.hypot(error, doubt))


def _as_formulas(model: Model, group: Sequence[str]) -> tuple[list[Formula], list[Formula]]:
    """The losses, and each name of the group, as formulas of the same independent unknowns."""
    loss, definitions = model.now.loss, model.quantity.definitions
    # A dependent name goes on standing for itself only if no other name bears on it.
    formulas = definitions.jointly([*loss.variables, *group], in_full={*group} - {*loss.variables})
    return [each.expand(formulas) for each in loss.formulas], [formulas[name] for name in group]


def _reveals(part: Sequence[Formula], losses: Sequence[Formula]) -> bool:
    """Whether to learn the part is as good as to learn every unknown that it is made of."""
    compound = sorted((each for each in part if each.symbol), key=lambda each: -len(each.steps))
    hidden = {name for each in compound for name in each.names}
    hidden -= {name for each in part if not each.symbol for name in each.names}
    for each in compound:
        losses = [loss.replace(each, Formula.number(0.0)) for loss in losses]
    return not any(hidden.intersection(loss.names) for loss in losses)


def _difference(left: Formula, right: Formula) -> Formula:
    """Without the terms that they share, which would only add noise."""
    signs = Counter[Formula]()
    for term, sign in _signed_terms(Formula.of("-", left, right), 1):
        signs[term] += sign
    terms = (Formula.of("*", float(sign), term) for term, sign in signs.items() if sign)
    return reduce(lambda total, term: Formula.of("+", total, term), terms, Formula.number(0.0))


def _signed_terms(formula: Formula, sign: int) -> Iterator[tuple[Formula, int]]:
    for term in formula.terms():
        if term.symbol == "negate":
            yield from _signed_terms(term.operands[0], -sign)
        else:
            yield term, sign
