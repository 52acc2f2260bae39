"""The risk of policies in a states problem: those named, every rule, and the minimax rule."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, Number, as_numbers, normalised
from bayesdec_cli.core.bayes import average_risk, dominators, regret, risk_by_state
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.core.record import by_name
from bayesdec_cli.core.result import Risks, Score
from bayesdec_cli.states.attitude import gambles
from bayesdec_cli.states.problem import (
    CutPoints,
    LikelihoodTable,
    NoDataRule,
    Outcomes,
    Policy,
    Rule,
    StatesProblem,
)
from bayesdec_cli.states.solve import StatesSolution, risk_function, risk_of

Found = tuple[str, Policy, dict[str, Any]]  # a name, a policy, and more fields for its score

_NO_GAP = 1e-12  # of the range of the losses
_FEASIBILITY = 1e-10
_LARGEST_DENOMINATOR = 10**6


def score_policies(
    optimum: StatesSolution, policies: Sequence[str], parse: Callable[[str, StatesProblem], Policy]
) -> Risks:
    """`parse` reads a policy that needs no solving for."""
    problem, least = optimum.problem, optimum.bayes_risk
    always = (f"always-{action}" for action in problem.actions)
    asked = policies or ["optimal", *always, *problem.policies]
    best = optimum.outcomes(problem)

    def score(name: str, found: Outcomes, known: Number | None = None, **extras: Any) -> Score:
        confusion, spend = found.confusion, found.spend
        risks = risk_function(problem, found)
        risk = risk_of(problem, found) if known is None else known
        magnitude = risk_by_state(confusion + best.confusion, abs(problem.loss), spend) / 2
        return Score(
            policy=name,
            bayes_risk=risk,
            regret=regret(risk, least, average_risk(problem.prior, magnitude)),
            risk_by_state=by_name(problem.states, risks),
            confusion=confusion,
            gambles=gambles(problem, found) if problem.measure.attitude else None,
            **extras,
        )

    def scores(text: str) -> Iterator[Score]:
        if fold(text) == "optimal":
            yield score(text, best, least)
        elif fold(text) in ("all", "minimax"):
            for name, policy, extras in (all_rules if fold(text) == "all" else minimax)(problem):
                yield score(name, outcomes(problem, policy), **extras)
        else:
            yield score(text, outcomes(problem, parse(text, problem)))

    found = [each for text in asked for each in scores(text)]
    return Risks(problem=problem, notes=optimum.notes, policies=found, optimum=least)


def outcomes(problem: StatesProblem, policy: Policy) -> Outcomes:
    if isinstance(policy, NoDataRule):
        return Outcomes(np.broadcast_to(policy.probabilities[:, None], problem.loss.shape))
    if isinstance(policy, Rule):
        assert problem.table
        return Outcomes(policy.probabilities.T @ problem.table.probabilities)
    if isinstance(policy, CutPoints):
        from bayesdec_cli.states.densities.regions import cut_outcomes

        return cut_outcomes(problem, policy)
    from bayesdec_cli.states.plans.rollback import follow

    return follow(problem, policy)[0]


def all_rules(problem: StatesProblem) -> Iterator[Found]:
    """A rule is admissible unless another is never worse, and sometimes better."""
    observations, likelihood = _table(problem, "all")
    actions = problem.actions
    count = len(actions) ** min(len(observations), 1000)
    where = problem.origin.locate("likelihood")
    limits.refuse_above(limits.RULES, count, "--policy all would list {} rules", where)
    choices = np.array(list(product(range(len(actions)), repeat=len(observations))))
    terms = problem.loss[choices] * likelihood
    risks = terms.sum(axis=1)
    if attitude := problem.measure.attitude:
        risks = attitude.certain_equivalent(likelihood.T, problem.loss[choices].swapaxes(1, 2))
    beaten_by = dominators(risks, np.maximum(abs(terms).sum(axis=1), abs(risks)))
    certain = as_numbers(np.eye(len(actions), dtype=int), exact=problem.exact)
    for choice, better in zip(choices, beaten_by, strict=True):
        rule = {seen: actions[action] for seen, action in zip(observations, choice, strict=True)}
        name = ",".join(f"{seen}={action}" for seen, action in rule.items())
        yield name, _policy(problem, certain[choice]), {"rule": rule, "admissible": better < 0}


def minimax(problem: StatesProblem) -> Iterator[Found]:
    """Minimise v, where no state's risk is above v. The dual is the least favourable prior."""
    problem.refuse_attitude("the minimax rule is found for average losses, or a table of utilities")
    from scipy import optimize, sparse

    observations, likelihood = _table(problem, "minimax")
    rows, actions, states = len(observations), len(problem.actions), len(problem.states)
    cells, where = rows * actions * states, problem.origin.locate("likelihood")
    message = "the linear program for minimax has {} cells"
    limits.refuse_above(limits.PROGRAM_CELLS, cells, message, where)
    # The solver's tolerances are absolute, so the losses are put on the scale of the answer.
    loss = problem.loss.astype(float)
    floor = loss.min(axis=0).max()
    gap = loss.max(axis=1).min() - floor
    loss = (loss - floor) / (gap if gap > _NO_GAP * np.ptp(loss) else np.ptp(loss) or 1)
    risks = np.einsum("xs,as->sxa", likelihood.astype(float), loss).reshape(states, -1)
    unknowns = rows * actions  # p(action | observation); v comes after them
    ones_at = np.arange(rows).repeat(actions), np.arange(unknowns)
    each_row_sums: Any = sparse.csr_array((np.ones(unknowns), ones_at), (rows, unknowns + 1))
    found = optimize.linprog(
        np.append(np.zeros(unknowns), 1),
        A_ub=np.hstack([risks, -np.ones((states, 1))]),
        b_ub=np.zeros(states),
        A_eq=each_row_sums,
        b_eq=np.ones(rows),
        bounds=[(0, None)] * unknowns + [(None, None)],
        options={
            "primal_feasibility_tolerance": _FEASIBILITY,
            "dual_feasibility_tolerance": _FEASIBILITY,
        },
    )
    if found.x is None:
        raise problem.error(f"the linear program for minimax failed: {found.message}")
    chances = normalised(np.maximum(found.x[:-1], 0).reshape(rows, actions))
    prior = normalised(np.maximum(-found.ineqlin.marginals, 0))
    if problem.exact:
        chances, prior = _as_fractions(problem, likelihood, chances, prior)
    mixes = (by_name(problem.actions, mix) for mix in chances)
    extras = {
        "rule": dict(zip(observations, mixes, strict=True)),
        "least_favourable_prior": by_name(problem.states, prior),
    }
    yield "minimax", _policy(problem, chances), extras


def _as_fractions(
    problem: StatesProblem, likelihood: Array, chances: Array, prior: Array
) -> tuple[Array, Array]:
    """The nearest simple fractions, proved right: the worst risk equals the prior's Bayes risk."""
    simple = np.frompyfunc(lambda x: Fraction(x).limit_denominator(_LARGEST_DENOMINATOR), 1, 1)
    chances, prior = normalised(simple(chances)), normalised(simple(prior))
    worst = risk_by_state(chances.T @ likelihood, problem.loss).max()
    if worst != (likelihood @ (problem.loss * prior).T).min(axis=1).sum():
        raise problem.error("this minimax rule is not made of simple fractions; leave out --exact")
    return chances, prior


def _table(problem: StatesProblem, policy: str) -> LikelihoodTable:
    """With nothing to observe, there is one observation, which is certain."""
    if problem.table:
        return problem.table
    if problem.likelihood or problem.tests:
        raise problem.error(
            f"--policy {policy} needs a likelihood table or none; to see the risk under every "
            f"prior, run: bayesdec sensitivity --vary prior.{problem.states[0]}"
        )
    return LikelihoodTable(Names("observation", "*"), problem.prior[None] * 0 + 1)


def _policy(problem: StatesProblem, chances: Array) -> Policy:
    return Rule(chances) if problem.likelihood else NoDataRule(chances[0])
