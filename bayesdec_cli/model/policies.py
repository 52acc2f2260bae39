"""Ways of choosing an action in a states problem."""

from typing import NamedTuple, TypeAlias

from bayesdec_cli.model.arrays import Array


class Blind(NamedTuple):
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


Policy: TypeAlias = Blind | Rule | CutPoints | Plan
