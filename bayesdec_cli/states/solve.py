"""What is said of every states problem, and the answer from the prior alone or from a table."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from bayesdec_cli.core.arrays import Array, Number, as_numbers
from bayesdec_cli.core.bayes import (
    average_risk,
    bayes_risk,
    bayes_rule,
    first_of,
    posterior,
    regret,
    risk_by_state,
)
from bayesdec_cli.core.record import Detail, Loss, Record, by_name, computed
from bayesdec_cli.core.result import Solution, Verdict
from bayesdec_cli.states.problem import LikelihoodTable, Outcomes, StatesProblem
from bayesdec_cli.states.threshold import ThresholdProbability, threshold_probability


class StatesSolution(Solution):
    """The best that can be done. Each kind of evidence has a subclass."""

    problem: Detail[StatesProblem]
    without_data: Verdict
    evpi: Number  # the expected value of perfect information: of learning the state before acting
    evsi: Number | None = None  # that of sample information: what a free observation saves
    error_probability: Number | None = None
    action_probability: dict[str, Number] | None = None
    threshold_probability: ThresholdProbability | None = None

    headlines: ClassVar[tuple[str, ...]] = ("bayes_risk", "evsi", "evpi", "error_probability")

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        """Of following this solution's policy, in a problem that may have other numbers."""
        raise problem.error("this rule cannot be scored under other numbers")

    def held(self, today: Self) -> Number:
        return risk_of(self.problem, today.outcomes(self.problem))

    @property
    def loss_spread(self) -> float:
        return float(np.ptp(self.problem.loss))

    @property
    def risk_error(self) -> float:
        """The standard error of the Bayes risk, which is 0 unless it is simulated."""
        return 0.0

    @property
    def chances(self) -> Array:
        """`action_probability`, of shape (actions,)."""
        return np.array(list((self.action_probability or {}).values()))


class PriorSolution(StatesSolution, Verdict):
    """With nothing to observe, the action of least prior expected loss."""

    headlines = ("action", "bayes_risk", "expected_loss", "evpi", "error_probability")

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        return _always(problem, self.choice)


class Observation(Record):
    """What to believe and do after one observation. One that cannot happen has None for each."""

    observation: str
    probability: Number
    posterior: dict[str, Number] | None
    action: str | None
    ties: list[str]
    expected_loss: Loss[dict[str, Number] | None]

    if TYPE_CHECKING:

        @property
        def expected_utility(self) -> dict[str, Number] | None: ...


class TableSolution(StatesSolution):
    """The Bayes rule: after each observation, the action of least posterior expected loss.

    Its arrays have a row for each observation.
    """

    decision: Detail[dict[str, str | None]]
    table: Detail[LikelihoodTable]
    probability: Detail[Array]
    joint_loss: Detail[Loss[Array]]  # p(x) times each action's posterior expected loss
    best: Detail[Array]
    rule: Detail[Array]  # the action taken

    long_fields = ("observations",)

    @computed
    def policy(self) -> dict[str, str | None]:
        """The action for each observation, or None for one that cannot happen."""
        return self.decision

    @computed
    def observations(self) -> list[Observation]:
        beliefs = posterior(self.problem.prior, self.table.probabilities)
        rows = zip(self.table.observations, self.probability.tolist(), beliefs, strict=True)
        return [
            Observation(
                measure=self.measure,
                observation=name,
                probability=chance,
                posterior=by_name(self.problem.states, belief) if chance else None,
                action=after.action if (after := self.verdict(row)) else None,
                ties=after.ties if after else [],
                expected_loss=after.expected_loss if after else None,
            )
            for row, (name, chance, belief) in enumerate(rows)
        ]

    @property
    def lines(self) -> Array:
        return self.joint_loss

    def verdict(self, row: int) -> Verdict | None:
        if not (chance := self.probability[row]):
            return None
        losses, best = self.joint_loss[row] / chance, self.best[row]
        return Verdict(measure=self.measure, actions=self.problem.actions, losses=losses, best=best)

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        table = problem.table or self.table
        return Outcomes(by_action(problem, self.rule, table.probabilities))

    def held(self, today: Self) -> Number:
        rule = np.where(today.probability > 0, today.rule, self.rule)
        confusion = by_action(self.problem, rule, self.table.probabilities)
        return risk_of(self.problem, Outcomes(confusion))


def solve_prior(problem: StatesProblem) -> PriorSolution:
    found = verdict(problem, problem.prior)
    shared = from_outcomes(problem, _always(problem, found.choice))
    del shared["action_probability"]  # The action is certain.
    return PriorSolution(**shared, **verdict_fields(found))


def solve_table(problem: StatesProblem, table: LikelihoodTable) -> TableSolution:
    likelihood = table.probabilities
    probability = likelihood @ problem.prior
    joint_loss, best, risk = best_rule(problem, likelihood)
    rule = first_of(best)

    # A pass over the whole table, so it is made only where there is an error to count.
    confusion = None if problem.mistakes is None else by_action(problem, rule, likelihood)
    return TableSolution(
        **_shared_fields(problem, risk, by_action(problem, rule, probability), confusion),
        evsi=evsi(problem, likelihood, risk),
        decision=policy_of(problem, table, rule),
        table=table,
        probability=probability,
        joint_loss=joint_loss,
        best=best,
        rule=rule,
    )


def policy_of(problem: StatesProblem, table: LikelihoodTable, rule: Array) -> dict[str, str | None]:
    """A rule by name. An observation that cannot happen has no action."""
    actions, probability = problem.actions.names, table.probabilities @ problem.prior
    rows = zip(table.observations, rule.tolist(), probability.tolist(), strict=True)
    return {name: actions[action] if chance else None for name, action, chance in rows}


def best_rule(problem: StatesProblem, likelihood: Array) -> tuple[Array, Array, Number]:
    """What `bayes_rule` gives, and the Bayes risk."""
    if not (attitude := problem.measure.attitude):
        joint_loss, best = bayes_rule(problem.prior, likelihood, problem.loss)
        return joint_loss, best, bayes_risk(joint_loss, first_of(best))
    probability = likelihood @ problem.prior
    after, best = problem.weigh(problem.prior * likelihood)
    risk = float(attitude.certain_equivalent(probability, after.min(axis=1)))
    return probability[:, None] * after, best, risk


def verdict(problem: StatesProblem, belief: Array) -> Verdict:
    losses, best = problem.weigh(belief)
    return Verdict(actions=problem.actions, losses=losses, best=best)


def verdict_fields(now: Verdict) -> dict[str, Any]:
    """Those of a solution that is itself a verdict."""
    return {"decision": now.action, "actions": now.actions, "losses": now.losses, "best": now.best}


def risk_of(problem: StatesProblem, outcomes: Outcomes) -> Number:
    """The Bayes risk of a policy, with what it spends on tests."""
    risks = risk_function(problem, outcomes)
    if attitude := problem.measure.attitude:
        return float(attitude.certain_equivalent(problem.prior, risks))
    return average_risk(problem.prior, risks)


def risk_function(problem: StatesProblem, outcomes: Outcomes) -> Array:
    """A policy's expected loss, or its certain equivalent, in each state."""
    if attitude := problem.measure.attitude:
        from bayesdec_cli.states.attitude import gambles

        return attitude.certain_equivalent(*gambles(problem, outcomes))
    return risk_by_state(outcomes.confusion, problem.loss, outcomes.spend)


def from_outcomes(problem: StatesProblem, outcomes: Outcomes) -> dict[str, Any]:
    """The fields of `StatesSolution`, from the outcomes of the best policy."""
    confusion = outcomes.confusion
    return _shared_fields(problem, risk_of(problem, outcomes), confusion @ problem.prior, confusion)


def from_confusion(
    problem: StatesProblem, confusion: Array, under: Callable[[Array], Array]
) -> dict[str, Any]:
    """The same for densities. `under(loss)` is the best rule's confusion under other losses."""
    shared = from_outcomes(problem, Outcomes(confusion))
    now, attitude = shared["without_data"], problem.measure.attitude
    if not attitude or attitude.has_delta_property:
        return shared | {"evsi": _saving(problem, now, shared["bayes_risk"])}
    from bayesdec_cli.states.attitude import following, price

    return shared | {"evsi": price(problem, attitude, now, following(problem, attitude, under))}


def evsi(problem: StatesProblem, likelihood: Array, risk: Number) -> Number:
    """The value of an observation from a table, whose best rule has this Bayes risk."""
    now, attitude = verdict(problem, problem.prior), problem.measure.attitude
    if not attitude or attitude.has_delta_property:
        return _saving(problem, now, risk)
    from bayesdec_cli.states.attitude import observing, price

    return price(problem, attitude, now, observing(problem, attitude, likelihood))


def _saving(problem: StatesProblem, now: Verdict, risk: Number) -> Number:
    """What a rule with this Bayes risk saves over acting now: from 0 up to the EVPI."""
    magnitude = problem.prior @ abs(problem.loss[now.choice])
    return min(regret(now.optimum, risk, magnitude), evpi(problem, now))


def evpi(problem: StatesProblem, now: Verdict) -> Number:
    """The expected regret of acting now or, with a risk attitude, the price of having none."""
    if attitude := problem.measure.attitude:
        from bayesdec_cli.states.attitude import knowing_the_state, price

        return price(problem, attitude, now, knowing_the_state(problem, attitude))
    value: Number = problem.prior @ (problem.loss[now.choice] - problem.loss.min(axis=0))
    return value


def _shared_fields(
    problem: StatesProblem, risk: Number, chances: Array, confusion: Array | None
) -> dict[str, Any]:
    now, error = verdict(problem, problem.prior), None
    if confusion is not None and problem.mistakes is not None:
        error = (confusion * problem.mistakes).sum(axis=0) @ problem.prior
    return {
        "problem": problem,
        "bayes_risk": risk,
        "alternatives": now.expected_loss,
        "without_data": now,
        "evpi": evpi(problem, now),
        "error_probability": error,
        "action_probability": by_name(problem.actions, chances),
        "threshold_probability": threshold_probability(problem),
    }


def _always(problem: StatesProblem, action: int) -> Outcomes:
    confusion = as_numbers(problem.loss * 0, exact=problem.exact)
    confusion[action] += 1
    return Outcomes(confusion)


def by_action(problem: StatesProblem, rule: Array, rows: Array) -> Array:
    """The total of the rows after which each action is taken."""
    totals = np.repeat(rows[:1] * 0, len(problem.actions), axis=0)
    for action in np.flatnonzero(np.bincount(rule)):
        totals[action] = rows[rule == action].sum(axis=0)
    return totals
