"""Problems whose belief is over named states."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from bayesdec_cli.core.arrays import Array, Number, is_exact
from bayesdec_cli.core.bayes import dominators, weigh
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.core.problem import Problem

if TYPE_CHECKING:
    from bayesdec_cli.distributions.multinormal import Gaussians
    from bayesdec_cli.states.densities.likelihood import Densities


class NoDataRule(NamedTuple):
    """Look at nothing, and take each action with a fixed probability: shape (actions,)."""

    probabilities: Array


class Rule(NamedTuple):
    """p(action | observation), of shape (observations, actions)."""

    probabilities: Array


class CutPoints(NamedTuple):
    """Take `actions[i]` between `cuts[i - 1]` and `cuts[i]`."""

    cuts: Array
    actions: Array


class Plan(NamedTuple):
    """Steps that each run a test or take an action, starting from step 0.

    `test` and `action` have shape (steps,), and one of the two is -1 at each step. `then` has
    shape (steps, results) and holds the next step, always a later one, or -1 where there is none.
    """

    test: Array
    action: Array
    then: Array


Policy: TypeAlias = NoDataRule | Rule | CutPoints | Plan


class Outcomes(NamedTuple):
    """What comes of following a policy. The last axis of each array is the state."""

    confusion: Array  # p(action | state)
    spend: Array | int = 0  # on tests, on average
    # For a risk attitude, averages will not do: each amount, and p(amount, action | state).
    by_spend: tuple[Array, Array] | None = None


class Evidence(NamedTuple):
    """Independent observations. Each distinct one has a label, a count, and a row of `values`.

    A row is p(observation | state) for a table or a test, and the point itself for a density.
    """

    labels: list[str]
    counts: Array
    values: Array
    runs: tuple[int, ...] = ()  # how often each test has been run

    def __str__(self) -> str:
        pairs = zip(self.labels, self.counts, strict=True)
        return listing(label if n == 1 else f"{label} ({n:,} times)" for label, n in pairs)


class LikelihoodTable(NamedTuple):
    """p(observation | state), of shape (observations, states). Each column sums to 1."""

    observations: Names
    probabilities: Array


Likelihood: TypeAlias = "LikelihoodTable | Densities | Gaussians"


class Test(NamedTuple):
    """An observation that can be bought, up to `repeat` times."""

    name: str
    likelihood: LikelihoodTable
    cost: Number
    repeat: int


class LossTable(NamedTuple):
    """The loss of each action in each state, of shape (actions, states)."""

    actions: Names
    values: Array
    formulas: Mapping[tuple[int, int], Formula]  # the cells that use a parameter, as typed


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StatesProblem(Problem):
    """A prior over states, with one free observation, or tests to choose from, or neither."""

    kind = "states"
    states: Names
    prior: Array
    likelihood: "Likelihood | None"
    tests: tuple[Test, ...]
    loss_table: LossTable | None
    policies: Mapping[str, Policy]

    @property
    def exact(self) -> bool:
        return is_exact(self.prior)

    @property
    def actions(self) -> Names:
        return self.require_loss().actions

    @property
    def loss(self) -> Array:
        return self.require_loss().values

    @property
    def loss_as_typed(self) -> Array:
        """With the sign of the user's file, for working that shows the table."""
        return self.measure.sign * self.loss

    @property
    def table(self) -> LikelihoodTable | None:
        return self.likelihood if isinstance(self.likelihood, LikelihoodTable) else None

    @property
    def densities(self) -> "Densities | Gaussians | None":
        return None if isinstance(self.likelihood, LikelihoodTable) else self.likelihood

    @cached_property
    def test_names(self) -> Names:
        return Names("test", (test.name for test in self.tests))

    def weigh(self, belief: Array, loss: Array | None = None) -> tuple[Array, Array]:
        """Each action's expected loss, or its certain equivalent, and which actions are best."""
        attitude = self.measure.attitude
        return (attitude.weigh if attitude else weigh)(belief, self.loss if loss is None else loss)

    def check_attitude(self) -> None:
        """The utility must serve from running no test to running them all."""
        if self.measure.attitude and self.loss_table:
            most = sum(test.cost * test.repeat for test in self.tests)
            self.measure.attitude.check(np.append(self.loss, self.loss + most))

    def require_loss(self) -> LossTable:
        if self.loss_table is None:
            raise self.missing_loss()
        return self.loss_table

    def dominated_actions(self) -> dict[str, str]:
        """Each with an action that is never worse, and sometimes better."""
        beaten_by = dominators(self.loss) if self.loss_table else []
        return {self.actions[a]: self.actions[b] for a, b in enumerate(beaten_by) if b >= 0}

    def impossible_observations(self) -> list[str]:
        tables = [(f"{test.name}=", test.likelihood) for test in self.tests]
        if self.table:
            tables.append(("", self.table))
        return [
            prefix + names[row]
            for prefix, (names, likelihood) in tables
            for row in np.flatnonzero(likelihood @ self.prior == 0)
        ]

    @cached_property
    def mistakes(self) -> Array | None:
        """(actions, states): true where an action names another state than the true one.

        None unless every state has an action of its name. A reject action is never a mistake.
        """
        if len(self.actions) < len(self.states):
            return None
        naming = [self.actions.find(state) for state in self.states]
        if None in naming:
            return None
        wrong = np.zeros(self.loss.shape, dtype=bool)
        wrong[np.array(naming)] = ~np.eye(len(self.states), dtype=bool)
        return wrong


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NoPriorProblem(StatesProblem):
    """Its `prior` is the uniform one of the equally likely criterion, and is nobody's belief."""

    kind = "no-prior"

    def missing_prior(self, what: str) -> BayesdecError:
        example = ", ".join(f"{state}: ..." for state in self.states.names[:2])
        example += ", ..." * (len(self.states) > 2)
        return self.error(
            f"{what} needs a 'prior', and there is none; add 'prior: {{{example}}}', or "
            "'prior: uniform' if the states are equally likely"
        )
