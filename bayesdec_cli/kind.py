"""What a kind of problem offers. Every command works through this alone."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.result import Check, Result, Risks, Solution
from bayesdec_cli.files.template import Reader

if TYPE_CHECKING:
    from bayesdec_cli.core.learnable import Learnable
    from bayesdec_cli.files.grid_numbers import Decisions, GridNumbers

P = TypeVar("P", bound=Problem)

# Reasons for `Kind.refusals` that several kinds share.
NO_STEPS = {"steps": "--steps is for a search whose loss is 'miss', such as {miss: {radius: 5}}"}
NO_LEVEL = {"level": "--level is for the interval of an unknown number, and this problem has none"}


class Options(NamedTuple):
    """Those of `solve` and `posterior`."""

    observed: Sequence[str] = ()
    steps: int | None = None
    level: float = 0.95


class Kind(Reader, Generic[P]):
    """Results are in losses, and have their views. Methods import what they need as they run."""

    # Why an option does not apply, for each one that does not.
    refusals: ClassVar[dict[str, str]] = {}

    @abstractmethod
    def solve(self, problem: P, options: Options) -> Solution: ...

    @abstractmethod
    def posterior(self, problem: P, options: Options) -> Result: ...

    def choose(self, problem: P) -> Solution:
        """The common face of the solution alone, where that is quicker than all of it."""
        return self.solve(problem, Options())

    def risk(self, problem: P, policies: Sequence[str]) -> Risks:
        """By default, a policy is one of the solution's alternatives."""
        from bayesdec_cli.core.policies import score_alternatives
        from bayesdec_cli.output.risks import RisksView

        return RisksView.of(score_alternatives(self.choose(problem), policies))

    def learnable(self, problem: P) -> "Learnable":
        """What could be found out before deciding, for `value`."""
        raise problem.error(
            f"'value' compares named actions, and a {self.name} problem has none; it is for "
            "states, trees, and actions that each have a formula"
        )

    def check(self, problem: P) -> Check:
        """Some faults, such as a budget that allows no point, show only in the solving."""
        run = self.choose(problem) if problem.has_loss else self.posterior(problem, Options())
        return replace(self.blank_check(problem), notes=run.notes)

    def has_studies(self, problem: P) -> bool:
        return False

    def blank_check(self, problem: P) -> Check:
        unused = [
            name for name in problem.parameters.values if not problem.origin.sections_using(name)
        ]
        return Check(
            problem=problem, dominated={}, impossible=[], unused_parameters=unused, sizes={}
        )

    def held(self, solution: Solution, problem: P) -> Number:
        """The expected loss of a solution's whole policy, in a problem with other numbers."""
        return self.choose(problem).alternatives[solution.decision]

    def for_sensitivity(self, problem: P) -> Problem:
        """The problem whose numbers are varied, which must have one best answer to follow."""
        return problem

    def choose_over(self, problem: P, numbers: "GridNumbers") -> "Decisions | None":
        """The decision at every point of a grid, or None if they must be solved one by one."""
        return None

    def describe(self, problem: P, decision: Any) -> str:
        """A solution's `decision` in words."""
        return str(decision)
