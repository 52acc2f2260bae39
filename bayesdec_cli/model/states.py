"""Problems whose belief is over named states."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from bayesdec_cli.model.arrays import Array, Number, is_exact
from bayesdec_cli.model.formula import Formula
from bayesdec_cli.model.policies import Policy
from bayesdec_cli.model.problem import Problem
from bayesdec_cli.names import Names

if TYPE_CHECKING:
    from bayesdec_cli.model.densities import Densities
    from bayesdec_cli.model.gaussians import Gaussians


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

    @cached_property
    def test_names(self) -> Names:
        return Names("test", (test.name for test in self.tests))

    def require_loss(self) -> LossTable:
        if self.loss_table is None:
            raise self.missing_loss()
        return self.loss_table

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
