"""A tree with uncertain numbers is solved as named actions, one for each complete strategy."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.record import Detail, Loss, by_name, computed
from bayesdec_cli.core.result import Diagnostics, Verdict
from bayesdec_cli.quantity.actions import Choice, JointBelief, LossFormulas
from bayesdec_cli.quantity.beliefs import independent_beliefs
from bayesdec_cli.quantity.solve import choose_action, expected_losses, sample, solve_actions
from bayesdec_cli.tree import uncertain_attitude
from bayesdec_cli.tree.problem import END, Branch, TreeNode, TreeProblem
from bayesdec_cli.tree.rollback import Position
from bayesdec_cli.tree.solve import Outcome, TreeSolution, risk_of, solve_tree
from bayesdec_cli.tree.strategies import (
    Path,
    Strategy,
    UncertainTree,
    names_of,
    paths_from,
    strategies_of,
)
from bayesdec_cli.tree.terms import Term, Uncertain, formula_of
from bayesdec_cli.tree.walk import Walk, after_sinking

_COMPARED = ("probability_best", "probability_best_error", "regret", "evpi", "evpi_error", "points")


class Outlook(NamedTuple):
    """A tree, and what is believed about its unknowns at some place in it."""

    problem: UncertainTree
    belief: JointBelief

    @classmethod
    def after(cls, problem: UncertainTree, walk: Walk) -> "Outlook":
        quantity = problem.quantity
        belief: JointBelief = quantity.draws or independent_beliefs(quantity, problem.variables)
        chances: list[Any] = [problem.chance_of(*step) for step in walk.steps]
        likelihood = math.prod(chances, start=problem.uncertain_events.probability(walk.evidence))
        if isinstance(likelihood, Uncertain):
            from bayesdec_cli.tree.conditioning import conditioned

            belief = conditioned(belief, likelihood.formula)
        elif not likelihood:
            raise BayesdecError(f"the tree cannot get to where it would be {walk.place}")
        return cls(problem, belief)

    def as_actions(self, names: Names, losses: Sequence[Term]) -> LossFormulas:
        """They are to be averaged as they stand, whatever the attitude to risk."""
        neutral = replace(self.problem, measure=self.problem.measure._replace(attitude=None))
        formulas, definitions = list(map(formula_of, losses)), self.problem.quantity.definitions
        return LossFormulas(neutral, names, formulas, self.problem.variables, definitions)

    def means(self, terms: Sequence[Term]) -> list[float]:
        uncertain = list(dict.fromkeys(each for each in terms if isinstance(each, Uncertain)))
        found: list[float] = []
        if uncertain:
            loss = self.as_actions(Names("path", ["a path"] * len(uncertain)), uncertain)
            found = expected_losses(loss, self.belief).tolist()
        means = dict(zip(uncertain, found, strict=True))
        return [means[each] if isinstance(each, Uncertain) else each for each in terms]


class UncertainSolution(TreeSolution, Diagnostics):
    """The tree that is rolled back has each number averaged, given the path to it.

    `loss` has each strategy's expected loss were the unknowns known, and `belief` is about them.
    """

    strategy: str
    strategies: Loss[dict[str, float]]
    probability_best: dict[str, float] | None = None  # of each strategy
    probability_best_error: float | None = None
    regret: dict[str, float] | None = None
    evpi: float | None = None
    evpi_error: float | None = None
    points: Detail[int | None] = None
    loss: Detail[LossFormulas]
    belief: Detail[JointBelief]
    compared: Detail[Choice]  # the strategies, as named actions
    has_sure_totals: Detail[bool]  # whether only the probabilities of the best are uncertain

    headlines: ClassVar[tuple[str, ...]] = ("bayes_risk", "evpi")

    @cached_property
    def profile(self) -> Any:
        return super().profile if self.has_sure_totals else []

    @computed
    def risk_profile(self) -> list[Outcome] | None:  # type: ignore[override]
        return super().risk_profile if self.has_sure_totals else None

    def held(self, today: Self) -> Number:
        if today.strategy in self.strategies:
            return self.strategies[today.strategy]
        return risk_of(averaged_tree(cast(UncertainTree, self.problem)), today)

    @property
    def as_actions(self) -> Choice:
        return self.compared

    @property
    def lines(self) -> Array | None:
        return self.compared.lines

    @property
    def is_slow(self) -> bool:
        return self.compared.is_slow


class UncertainVerdict(UncertainSolution, Verdict):
    """Each branch of the first decision stands for the best strategy that starts with it."""

    standard_error: dict[str, float]
    difference_error: dict[str, float]
    close_rivals: Detail[list[str]]  # whose gap from the best is within simulation error

    headlines = ("action", "bayes_risk", "expected_loss", "evpi")

    @computed
    def too_close_to_call(self) -> bool:
        return bool(self.close_rivals) or (not self.sound and len(self.actions) > 1)


def solve_uncertain(
    problem: UncertainTree, walk: Walk, *, in_full: bool = True
) -> UncertainSolution:
    """`in_full` adds what perfect information would be worth, and how often each is best."""
    outlook, start, sunk = _start(problem, walk)
    strategies = strategies_of(problem, start)
    names, attitude = names_of(strategies), outlook.problem.measure.attitude
    losses = [sum(end.probability * end.total for end in each.ends) for each in strategies]
    loss, belief = outlook.as_actions(names, losses), outlook.belief
    figures: dict[str, Any] = {}
    if attitude is None:
        chosen = (solve_actions if in_full else choose_action)(loss, belief)
        figures = {name: getattr(chosen, name) for name in _COMPARED if in_full}
        reach, totals = _averages(outlook, start)
    else:
        reach, totals = _averages(outlook, start)
        worth = uncertain_attitude.in_money(attitude, strategies, reach, totals)
        chosen = choose_action(outlook.as_actions(names, worth), belief)
        if in_full:
            points = sample(loss, belief)
            figures = uncertain_attitude.if_informed(attitude, strategies, points, chosen)
    best = strategies[chosen.choice]
    rolled = solve_tree(_averaged(outlook.problem, start, reach, totals))
    _impose(best, start, rolled.start)
    figures |= {field.name: getattr(chosen, field.name) for field in fields(Diagnostics)}
    figures |= {
        "problem": outlook.problem,
        "notes": chosen.notes,
        "start": rolled.start,
        "paid": rolled.paid,
        "observed": list(walk.observed) or None,
        "sunk": sunk,
        "bayes_risk": chosen.bayes_risk,
        "strategy": chosen.action,
        "strategies": chosen.expected_loss,
        "loss": loss,
        "belief": belief,
        "compared": chosen,
        "has_sure_totals": not any(isinstance(end.total, Uncertain) for end in best.ends),
    }
    if not start.is_decision:
        return UncertainSolution(**figures, alternatives={})
    return UncertainVerdict(**figures, **_first_decision(start, strategies, chosen))


def averaged_tree(problem: UncertainTree) -> TreeProblem:
    """A tree of plain numbers in which every policy is worth just what it is in this one."""
    outlook, start, _ = _start(problem, Walk(problem.root.node))
    return _averaged(problem, start, *_averages(outlook, start))


def _start(problem: UncertainTree, walk: Walk) -> tuple[Outlook, Path, Number | None]:
    """The outlook and the paths from where a walk ends, and what is sunk by then."""
    outlook, paid, sunk = Outlook.after(problem, walk), problem.loss_on(problem.root), None
    if walk.observed:
        paid = sum((problem.loss_on(node.branches[index]) for node, index in walk.steps), paid)
        (sunk,) = outlook.means([paid])
        # How far the sunk amount is from its mean is a risk that is still being run.
        paid = paid - sunk if problem.measure.attitude else 0.0
        problem = replace(problem, measure=after_sinking(problem.measure, sunk))
    start = paths_from(problem, problem.root._replace(node=walk.node), paid, walk.evidence)
    return outlook._replace(problem=problem), start, sunk


def _averages(outlook: Outlook, start: Path) -> tuple[dict[Path, float], dict[Path, float]]:
    """The probability of each path, and its total given that it is taken."""
    paths = list(start.and_beyond())
    reach = dict(zip(paths, outlook.means([path.probability for path in paths]), strict=True))

    def given(some: Sequence[Path], terms: Sequence[Term]) -> dict[Path, float]:
        means = outlook.means([p.probability * term for p, term in zip(some, terms, strict=True)])
        return {path: mean / reach[path] for path, mean in zip(some, means, strict=True)}

    totals = {path: 0.0 if isinstance(path.total, Uncertain) else path.total for path in paths}
    unsure = [path for path in paths if isinstance(path.total, Uncertain) and reach[path] > 0]
    totals |= given(unsure, [path.total for path in unsure])
    ends = [path for path in unsure if not path.onward]
    if ends and (attitude := outlook.problem.measure.attitude):
        points = sample(outlook.as_actions(Names("path", ()), ()), outlook.belief)
        terms = [uncertain_attitude.disutility(attitude, end.total, totals[end]) for end in ends]
        for end, mean in given(ends, terms).items():
            losses = formula_of(end.total).array(points.columns)
            totals[end] = uncertain_attitude.inverse(attitude, mean, totals[end], losses)
    return reach, totals


def _averaged(
    problem: TreeProblem, start: Path, reach: dict[Path, float], totals: dict[Path, float]
) -> TreeProblem:
    def branch(path: Path, before: float) -> Branch:
        onward = [each for each in path.onward if path.is_decision or reach[each] > 0]
        branches = tuple(branch(each, totals[path]) for each in onward)
        node = TreeNode("decide", branches) if branches else END
        if branches and not path.is_decision:
            whole = sum(reach[each] for each in onward)
            node = TreeNode("chance", branches, tuple(reach[each] / whole for each in onward))
        return Branch(path.branch.name, node, totals[path] - before)

    return replace(problem, root=branch(start, 0.0))


def _impose(strategy: Strategy, start: Path, position: Position) -> None:
    """Where two choices are within simulation error, rollback might otherwise take the other."""
    position.choice = dict(strategy.choices).get(start, position.choice)
    onward = {path.branch.name: path for path in start.onward}
    for branch, _, after in position.taken():
        _impose(strategy, onward[branch.name], after)


def _first_decision(start: Path, strategies: Sequence[Strategy], chosen: Choice) -> dict[str, Any]:
    actions = Names("action", (path.branch.name for path in start.onward))
    firsts = np.array([strategy.choices[0][1] for strategy in strategies])
    leaders = [
        int(np.where(firsts == a, chosen.gaps, np.inf).argmin()) for a in range(len(actions))
    ]
    losses = chosen.losses[leaders]
    errors = {
        key: by_name(actions, np.array(list(each.values()))[leaders])
        for key, each in (
            ("standard_error", chosen.standard_error),
            ("difference_error", chosen.difference_error),
        )
    }
    close = chosen.close_rivals
    return errors | {
        "close_rivals": [
            a for a, s in zip(actions, leaders, strict=True) if chosen.actions[s] in close
        ],
        "actions": actions,
        "losses": losses,
        "best": chosen.best[leaders],
        "decision": actions[firsts[chosen.choice]],
        "alternatives": by_name(actions, losses),
        "difference_errors": errors["difference_error"] if chosen.difference_errors else None,
    }
