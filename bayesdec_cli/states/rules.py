"""Rules judged without a prior: all the deterministic ones, and the minimax one."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, as_numbers, normalised
from bayesdec_cli.core.bayes import dominators, risk_by_state
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.record import by_name
from bayesdec_cli.states.problem import LikelihoodTable, NoDataRule, Policy, Rule, StatesProblem

Found = tuple[str, Policy, dict[str, Any]]  # a name, a policy, and more fields for its score

_NO_GAP = 1e-12  # of the range of the losses
_FEASIBILITY = 1e-10
_LARGEST_DENOMINATOR = 10**6


def all_rules(problem: StatesProblem) -> Iterator[Found]:
    """A rule is admissible unless another is never worse, and sometimes better."""
    observations, likelihood = _table(problem, "all")
    actions = problem.actions
    count = len(actions) ** min(len(observations), 1000)
    limits.refuse_above(
        limits.RULES, count, "--policy all would list {} rules", problem.origin.locate("likelihood")
    )
    choices = np.array(list(product(range(len(actions)), repeat=len(observations))))
    terms = problem.loss[choices] * likelihood
    beaten_by = dominators(terms.sum(axis=1), abs(terms).sum(axis=1))
    certain = as_numbers(np.eye(len(actions), dtype=int), exact=problem.exact)
    for choice, better in zip(choices, beaten_by, strict=True):
        rule = {seen: actions[action] for seen, action in zip(observations, choice, strict=True)}
        name = ",".join(f"{seen}={action}" for seen, action in rule.items())
        yield name, _policy(problem, certain[choice]), {"rule": rule, "admissible": better < 0}


def minimax(problem: StatesProblem) -> Iterator[Found]:
    """Minimise v, where no state's risk is above v. The dual is the least favourable prior."""
    from scipy import optimize, sparse

    observations, likelihood = _table(problem, "minimax")
    rows, actions, states = len(observations), len(problem.actions), len(problem.states)
    limits.refuse_above(
        limits.PROGRAM_CELLS,
        rows * actions * states,
        "the linear program for minimax has {} cells",
        problem.origin.locate("likelihood"),
    )
    # The solver's tolerances are absolute, so the losses are put on the scale of the answer.
    loss = problem.loss.astype(float)
    floor = loss.min(axis=0).max()
    gap = loss.max(axis=1).min() - floor
    loss = (loss - floor) / (gap if gap > _NO_GAP * np.ptp(loss) else np.ptp(loss) or 1)
    risks = np.einsum("xs,as->sxa", likelihood.astype(float), loss).reshape(states, -1)
    each_row_sums: Any = sparse.csr_array(
        (np.ones(rows * actions), (np.arange(rows).repeat(actions), np.arange(rows * actions))),
        (rows, rows * actions + 1),
    )
    found = optimize.linprog(
        np.append(np.zeros(rows * actions), 1),
        A_ub=np.hstack([risks, -np.ones((states, 1))]),
        b_ub=np.zeros(states),
        A_eq=each_row_sums,
        b_eq=np.ones(rows),
        bounds=[(0, None)] * (rows * actions) + [(None, None)],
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
