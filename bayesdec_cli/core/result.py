"""What every answer has, and the common face of every solution."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self, TypeAlias

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import Detail, Json, Loss, Record, by_name, computed

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

Status: TypeAlias = Literal["efficient", "dominated", "extendedly dominated"]


class Presenter(Protocol):
    """What a result asks of its view, so that solvers need know nothing of reports."""

    def render(self, form: str, *, brief: bool = False, explain: bool = False) -> str: ...

    def frame(self) -> "pl.DataFrame": ...

    def figure(self) -> "Figure": ...

    def characters(self) -> str: ...


class Result(Record):
    """An answer. Each field of its JSON is an attribute, and printing it gives its report."""

    problem: Detail[Problem]
    notes: tuple[str, ...] = ()
    view: Detail[Callable[[Any], Presenter] | None] = None

    @property
    def file(self) -> str:
        return self.problem.file

    @property
    def presenter(self) -> Presenter:
        if self.view is None:
            raise BayesdecError("this is part of another result, and has no report of its own")
        return self.view(self)

    def to_dict(self, *, brief: bool = False) -> Json:
        fields = {"problem": self.problem.name, "file": self.file} | super().to_dict(brief=brief)
        return fields | {"notes": fields.pop("notes")}

    def to_frame(self) -> "pl.DataFrame":
        """The table of `--format csv`."""
        return self.presenter.frame()

    def plot(self) -> "Figure":
        """The picture of `--plot-file`."""
        return self.presenter.figure()

    def __repr__(self) -> str:
        return self.presenter.render("text").rstrip() if self.view else super().__repr__()

    def _repr_html_(self) -> str:
        return self.presenter.render("html")


class CostAndEffect(Record):
    """`icer` is the extra cost of a unit of effect, over the next cheaper efficient action."""

    action: str
    cost: Number
    effect: Number
    status: Status
    icer: Number | None


class Solution(Result):
    """What to do, what that is worth, and what else could be done, whatever the kind of problem.

    `decision` is an action, a first step or a policy, and None where the answer is a number or a
    point. `alternatives` has the expected loss of each choice that is open now, and
    `difference_errors` the standard error of each one's gap from the best, if they are sampled.
    """

    decision: Detail[Any] = None
    bayes_risk: Loss[Number]  # NaN where no loss can be given, as for the mode of a density
    alternatives: Detail[Loss[dict[str, Number]]]
    difference_errors: Detail[dict[str, float] | None] = None
    frontier: list[CostAndEffect] | None = None  # with `cost_effectiveness`

    headlines: ClassVar[tuple[str, ...]] = ()  # the fields that `sensitivity` follows

    if TYPE_CHECKING:

        @property
        def bayes_utility(self) -> Number: ...

    @property
    def as_actions(self) -> "Solution":
        """The same choice, with whole strategies as its alternatives where they are listed."""
        return self

    @property
    def lines(self) -> Array | None:
        """The expected loss of each action, with a row for each choice that is made separately.

        None where a choice leads to further choices, whose best may change with the inputs.
        """
        return np.array([list(self.alternatives.values())])

    def held(self, today: Self) -> Number:
        """The expected loss of another solution's whole policy, under this one's numbers.

        After a result that the other rules out, its policy is silent, and the best is done.
        """
        return self.alternatives[today.decision]

    @property
    def rivals(self) -> dict[str, Number]:
        """For each other choice, the least loss of the policies by which it could take over."""
        return {name: loss for name, loss in self.alternatives.items() if name != self.decision}

    @property
    def loss_spread(self) -> float:
        """How far apart the losses are, which gives a size to an input that is now 0."""
        losses = self.alternatives.values()
        return float(max(losses, default=0) - min(losses, default=0))

    @property
    def is_slow(self) -> bool:
        """Whether it took an integral, a simulation or a whole map, and so is costly to repeat."""
        return False


class Verdict(Record):
    """The expected loss of each action under one belief, and which are best."""

    actions: Detail[Names]
    losses: Detail[Loss[Array]]
    best: Detail[Array]

    @classmethod
    def of(cls, actions: Names, losses: Array, magnitude: Array | None = None) -> "Verdict":
        return Verdict(actions=actions, losses=losses, best=best_actions(losses, magnitude))

    @computed
    def action(self) -> str:
        return self.actions[self.choice]

    @computed
    def ties(self) -> list[str]:
        return [self.actions[index] for index in np.flatnonzero(self.best)[1:]]

    @computed
    def expected_loss(self) -> dict[str, Number]:
        return by_name(self.actions, self.losses)

    if TYPE_CHECKING:

        @property
        def expected_utility(self) -> dict[str, Number]: ...

    @property
    def choice(self) -> int:
        return int(first_of(self.best))

    @property
    def optimum(self) -> Number:
        """The expected loss of the best action."""
        value: Number = self.losses[self.choice]
        return value

    @property
    def gaps(self) -> Array:
        """How far each action is behind the best: never negative, whatever the sign."""
        return np.where(self.best, 0, abs(self.losses - self.optimum))


class Diagnostics(Record):
    """How far an answer from draws can be trusted. `draws` is None for any other answer."""

    draws: int | None = None
    effective_draws: float | None = None  # the least over the figures
    r_hat: float | None = None  # the greatest; None for one chain
    divergences: int | None = None  # None unless the sampler records them
    chains_disagree: bool | None = None
    weights_collapsed: bool | None = None

    @property
    def sound(self) -> bool:
        return not (self.chains_disagree or self.weights_collapsed)


class Score(Record):
    """The Bayes risk of one policy. A kind of problem may have more to say of it."""

    policy: str
    bayes_risk: Loss[Number]
    regret: Number
    risk_by_state: Loss[dict[str, Number] | None] = None
    rule: Json | None = None  # after each observation: the action, or the chance of each
    admissible: bool | None = None
    least_favourable_prior: dict[str, Number] | None = None
    allowed: bool | None = None  # whether a search point is within the budget
    confusion: Detail[Array | None] = None  # p(action | state)
    gambles: Detail[tuple[Array, Array] | None] = None  # in each state: chances, and total losses


class Risks(Result):
    """What `risk` gives."""

    policies: list[Score]
    optimum: Detail[Loss[Number]]


class Check(Result):
    """What `check` points out in a problem that is valid."""

    valid: bool = True
    dominated: dict[str, str]
    impossible: list[str]
    unused_parameters: list[str]
    unused_events: list[str] | None = None
    sizes: Detail[dict[str, int]]  # of what the problem has: states, actions and so on
