"""What the commands do with a tree."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.problem import Common, Problem
from bayesdec_cli.core.result import Check, Result, Solution
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.settings import Setting
from bayesdec_cli.files.template import Binding
from bayesdec_cli.kind import NO_LEVEL, NO_STEPS, Kind, Options

if TYPE_CHECKING:
    from bayesdec_cli.core.learnable import Learnable
    from bayesdec_cli.files.grid_numbers import Decisions, GridNumbers
    from bayesdec_cli.files.inputs import Inputs
    from bayesdec_cli.tree.problem import TreeProblem


class Tree(Kind["TreeProblem"]):
    name = "tree"
    marks: ClassVar[tuple[str, ...]] = ("tree",)
    keys = ("tree", "events", "unknowns", "draws", "weights", "derived", "studies")
    has_fractions = True
    refusals: ClassVar = NO_STEPS | NO_LEVEL

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> Problem:
        from bayesdec_cli.tree.read import read_tree_problem

        if fields.keys() & {"unknowns", "draws", "weights", "derived"}:
            from bayesdec_cli.tree.read_uncertain import read_uncertain_tree

            return read_uncertain_tree(binding.root, fields, binding.scope, common)
        if studies := fields.get("studies"):
            raise studies.error("a study observes 'unknowns' or 'draws', and this tree has neither")
        return read_tree_problem(fields, binding.scope, common)

    def solve(self, problem: "TreeProblem", options: Options) -> Solution:
        from bayesdec_cli.tree.report import TreeView
        from bayesdec_cli.tree.walk import solve_from, walk_down

        return TreeView.of(solve_from(problem, walk_down(problem, options.observed)))

    def posterior(self, problem: "TreeProblem", options: Options) -> Result:
        from bayesdec_cli.tree.posterior import tree_posterior
        from bayesdec_cli.tree.report_posterior import TreePosteriorView
        from bayesdec_cli.tree.walk import walk_down

        walk = walk_down(problem, options.observed, to_solve=False)
        return TreePosteriorView.of(tree_posterior(problem, walk))

    def held(self, solution: Solution, problem: "TreeProblem") -> Number:
        from bayesdec_cli.tree.solve import TreeSolution, risk_of

        assert isinstance(solution, TreeSolution)
        return risk_of(problem, solution)

    def choose_over(self, problem: "TreeProblem", numbers: "GridNumbers") -> "Decisions | None":
        from bayesdec_cli.tree.read_grid import first_choices

        return first_choices(problem, numbers) if problem.kind == Tree.name else None

    def learnable(self, problem: "TreeProblem") -> "Learnable":
        from bayesdec_cli.tree.learnable import learnable_events

        return learnable_events(problem)

    def check(self, problem: "TreeProblem") -> Check:
        from bayesdec_cli.tree import check

        forks = [node.kind == "decide" for _, node in problem.nodes()]
        decisions, events = sum(forks), len(problem.events)
        return replace(
            super().check(problem),
            dominated=check.dominated_branches(problem),
            impossible=check.impossible_results(problem),
            unused_events=check.unused_events(problem),
            sizes={"decision": decisions, "chance node": len(forks) - decisions, "event": events},
        )

    def apply(self, binding: Binding, setting: Setting, held: dict[str, list[Setting]]) -> Node:
        from bayesdec_cli.tree.read_paths import set_in_tree

        return set_in_tree(binding.root, binding.template.files, setting, held)

    def inputs(self, binding: Binding, problem: Problem) -> "Inputs":
        from bayesdec_cli.tree.read_inputs import TreeInputs

        return TreeInputs(binding.root, binding.scope, problem)


class UncertainTreeKind(Tree):
    """A tree with `unknowns` or `draws`. It has no mark of its own, since `Tree` reads it."""

    name = "uncertain tree"
    marks = ()
    refusals: ClassVar = NO_STEPS

    def solve(self, problem: Any, options: Options) -> Solution:
        from bayesdec_cli.tree.report_uncertain import UncertainView
        from bayesdec_cli.tree.uncertain import solve_uncertain
        from bayesdec_cli.tree.walk import walk_down

        return UncertainView.of(solve_uncertain(problem, walk_down(problem, options.observed)))

    def choose(self, problem: Any) -> Solution:
        from bayesdec_cli.tree.uncertain import solve_uncertain
        from bayesdec_cli.tree.walk import Walk

        return solve_uncertain(problem, Walk(problem.root.node), in_full=False)

    def posterior(self, problem: Any, options: Options) -> Result:
        from bayesdec_cli.tree.posterior import uncertain_posterior
        from bayesdec_cli.tree.report_posterior import TreePosteriorView
        from bayesdec_cli.tree.walk import walk_down

        walk = walk_down(problem, options.observed, to_solve=False)
        return TreePosteriorView.of(uncertain_posterior(problem, walk, options.level))

    def learnable(self, problem: Any) -> "Learnable":
        from bayesdec_cli.quantity.learnable import model_of
        from bayesdec_cli.tree.uncertain import solve_uncertain
        from bayesdec_cli.tree.walk import Walk

        now = solve_uncertain(problem, Walk(problem.root.node), in_full=False)
        return replace(
            model_of(problem.quantity, now.loss, now.belief),
            whole="every uncertain number",
            remark="With unknowns or draws, a tree's events and chance nodes are left to chance.",
        )

    def has_studies(self, problem: Any) -> bool:
        return bool(problem.quantity.studies)

    def held(self, solution: Solution, problem: Any) -> Number:
        from bayesdec_cli.tree.uncertain import averaged_tree

        return super().held(solution, averaged_tree(problem))
