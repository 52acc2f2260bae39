"""What the commands do with a states problem."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.core.problem import Common, Problem
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.core.result import Check, Result, Risks, Solution
from bayesdec_cli.files.nodes import Mapping, Node
from bayesdec_cli.files.template import COMMON_KEYS, Binding
from bayesdec_cli.kind import NO_LEVEL, NO_STEPS, Kind, Options
from bayesdec_cli.states.problem import NoPriorProblem, StatesProblem
from bayesdec_cli.states.read import find_states, read_states_problem, results_in
from bayesdec_cli.states.read_likelihoods import is_densities
from bayesdec_cli.states.read_yes_or_no import YES_OR_NO_KEYS, is_yes_or_no
from bayesdec_cli.states.report import PriorView, TableView, policy_in_words
from bayesdec_cli.states.solve import StatesSolution, risk_of, solve_prior, solve_table

if TYPE_CHECKING:
    from bayesdec_cli.core.learnable import Learnable
    from bayesdec_cli.files.grid_numbers import Decisions, GridNumbers
    from bayesdec_cli.files.inputs import Inputs


S = TypeVar("S", bound=StatesProblem)


class _OverStates(Kind[S]):
    """How a problem over named states is read, with a prior or without."""

    keys = (
        "prior",
        "states",
        "actions",
        "observations",
        "likelihood",
        "results",
        "tests",
        "rows",
        "policies",
    )
    has_fractions = True
    refusals: ClassVar = NO_STEPS | NO_LEVEL

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> StatesProblem:
        problem = read_states_problem(fields, binding.scope, _states(binding), common)
        problem.check_attitude()
        return problem

    def inputs(self, binding: Binding, problem: Problem) -> "Inputs":
        from bayesdec_cli.states.read_inputs import StatesInputs

        return StatesInputs(binding.root, binding.scope, problem)

    def table_at(self, keys: tuple[str, ...], node: Node, rest: str) -> str | None:

        if len(keys) == 1 and keys[0] in ("prior", *SIGNS):
            return keys[0]
        test = keys[:2] if keys[0] == "tests" else ()
        match [fold(key) for key in keys[len(test) :]]:
            case ["likelihood"]:
                by_key = is_yes_or_no(node) and fold(rest.partition(".")[0]) in YES_OR_NO_KEYS
                return None if by_key or is_densities(node) else ".".join((*test, "likelihood"))
            case ["results"] if fold(rest).endswith(".p"):
                return ".".join((*test, "results"))
            case ["results", _, "posterior"]:
                return ".".join((*test, "results", keys[-2], "posterior"))
        return None

    def survey(self, problem: S) -> Check:
        """What `check` reports."""
        sizes = {
            "state": len(problem.states),
            "test": len(problem.tests),
            "observation": len(problem.table.observations) if problem.table else 0,
            "action": len(problem.actions) if problem.has_loss else 0,
        }
        return replace(
            self.blank_check(problem),
            dominated=problem.dominated_actions(),
            impossible=problem.impossible_observations(),
            sizes=sizes,
        )


class States(_OverStates[StatesProblem]):
    name = "states"
    marks = ("prior",)

    def recognises(self, root: Node) -> bool:
        return super().recognises(root) or bool(results_in(root))

    def solve(self, problem: StatesProblem, options: Options) -> Solution:
        if not options.observed:
            return self._solve(problem)
        from bayesdec_cli.states.observed import solve_observed
        from bayesdec_cli.states.read_evidence import read_evidence
        from bayesdec_cli.states.report_observed import ObservedView

        now = solve_observed(problem, read_evidence(problem, options.observed))
        if problem.tests:
            from bayesdec_cli.states.plans.report import ObservedPlanView
            from bayesdec_cli.states.plans.solve import continue_plan

            return ObservedPlanView.of(continue_plan(now))
        if problem.densities:
            from bayesdec_cli.states.densities.report import ObservedPointView

            return ObservedPointView.of(now)
        return ObservedView.of(now)

    def choose(self, problem: StatesProblem) -> Solution:
        from bayesdec_cli.states.choose import choose_rule

        if problem.tests:
            from bayesdec_cli.states.plans.solve import choose_first_step

            return choose_first_step(problem)
        return self._solve(problem) if problem.densities else choose_rule(problem)

    def _solve(self, problem: StatesProblem) -> StatesSolution:
        """What is costly to write out, such as each posterior or step, waits until it is read."""
        if problem.tests:
            from bayesdec_cli.states.plans.report import PlanView
            from bayesdec_cli.states.plans.solve import solve_plan

            return PlanView.of(solve_plan(problem))
        if densities := problem.densities:
            from bayesdec_cli.states.densities.gaussians import solve_gaussians
            from bayesdec_cli.states.densities.likelihood import Densities
            from bayesdec_cli.states.densities.regions import solve_regions
            from bayesdec_cli.states.densities.report import GaussianView, RegionView

            if isinstance(densities, Densities):
                return RegionView.of(solve_regions(problem, densities))
            return GaussianView.of(solve_gaussians(problem, densities))

        if problem.table:
            return TableView.of(solve_table(problem, problem.table))
        return PriorView.of(solve_prior(problem))

    def posterior(self, problem: StatesProblem, options: Options) -> Result:
        from bayesdec_cli.states.observed import observed_posterior, table_posterior
        from bayesdec_cli.states.read_evidence import read_evidence
        from bayesdec_cli.states.report_observed import ObservedPosteriorView, TablePosteriorView

        if options.observed:
            evidence = read_evidence(problem, options.observed)
            return ObservedPosteriorView.of(observed_posterior(problem, evidence))
        if table := problem.tests[0].likelihood if len(problem.tests) == 1 else problem.table:
            return TablePosteriorView.of(table_posterior(problem, table))
        if problem.tests or problem.likelihood:
            form = "TEST=RESULT" if problem.tests else "VALUE"
            raise problem.error(f"say what was seen, with --observed {form}")
        raise problem.error("there is no 'likelihood' to learn from, so the posterior is the prior")

    def risk(self, problem: StatesProblem, policies: Sequence[str]) -> Risks:
        from bayesdec_cli.states.explain import StatesRisksView
        from bayesdec_cli.states.policies import score_policies
        from bayesdec_cli.states.read_policies import parse_policy

        return StatesRisksView.of(score_policies(self._solve(problem), policies, parse_policy))

    def learnable(self, problem: StatesProblem) -> "Learnable":
        from bayesdec_cli.states.learnable import learnable_states

        return learnable_states(problem, self._solve(problem) if problem.likelihood else None)

    def check(self, problem: StatesProblem) -> Check:
        """Nothing need be solved."""
        if problem.tests:
            from bayesdec_cli.states.plans.lattice import check_plan_size

            check_plan_size(problem)
        return self.survey(problem)

    def held(self, solution: Solution, problem: StatesProblem) -> Number:
        from bayesdec_cli.states.choose import Choice

        assert isinstance(solution, Choice | StatesSolution)
        return risk_of(problem, solution.outcomes(problem))

    def choose_over(self, problem: StatesProblem, numbers: "GridNumbers") -> "Decisions | None":
        from bayesdec_cli.states.read_grid import rules_over

        return None if problem.tests or problem.densities else rules_over(problem, numbers)

    def describe(self, problem: StatesProblem, decision: Any) -> str:
        """An action, a first step, or a policy with its commonest action last."""
        if problem.tests:
            return f"run {decision['test']}" if "test" in decision else str(decision["action"])
        return policy_in_words(decision) if problem.table else str(decision)


class NoPrior(_OverStates[NoPriorProblem]):
    """A states problem whose file has no prior, and nothing that implies one."""

    name = "no-prior"
    marks = ()

    def recognises(self, root: Node) -> bool:
        """A file with a key of another kind, or a misspelt one, is better told of that."""
        keys = set(map(fold, root.keys)) if isinstance(root, Mapping) else set()
        return bool(keys & {*self.keys, *SIGNS}) and keys <= {*self.keys, *COMMON_KEYS}

    def solve(self, problem: NoPriorProblem, options: Options) -> Solution:
        from bayesdec_cli.states.criteria import solve_criteria
        from bayesdec_cli.states.report_criteria import CriteriaView

        if options.observed:
            raise problem.missing_prior("--observed")
        _require_bare_table(problem)
        return CriteriaView.of(solve_criteria(problem))

    def for_sensitivity(self, problem: NoPriorProblem) -> Problem:
        """Of the criteria, only the equally likely one has a prior that can be moved."""
        _require_bare_table(problem)
        uniform = problem.origin.with_setting("prior", "uniform")
        note = (
            "there is no 'prior', so this starts from equally likely states (Laplace); "
            f"--vary prior.{problem.states[0]} shows the best action under other priors"
        )
        return replace(uniform, notes=[*uniform.notes, note])

    def posterior(self, problem: NoPriorProblem, options: Options) -> Result:
        raise problem.missing_prior("a posterior")

    def risk(self, problem: NoPriorProblem, policies: Sequence[str]) -> Risks:
        from bayesdec_cli.states.criteria import worst_cases
        from bayesdec_cli.states.read_policies import parse_policy
        from bayesdec_cli.states.report_criteria import WorstCasesView

        # Policies that are named may use a likelihood table, as a frequentist's do.
        _require_bare_table(replace(problem, likelihood=problem.densities) if policies else problem)
        if "optimal" in map(fold, policies):
            raise problem.missing_prior("the optimal policy")
        return WorstCasesView.of(worst_cases(problem, policies, parse_policy))

    def learnable(self, problem: NoPriorProblem) -> "Learnable":
        raise problem.missing_prior("the value of information")

    def check(self, problem: NoPriorProblem) -> Check:
        _require_bare_table(problem)
        problem.require_loss()
        return self.survey(problem)


def _require_bare_table(problem: NoPriorProblem) -> None:
    """The criteria would ignore these, and a file that has them has likely forgotten its prior."""
    if problem.likelihood:
        raise problem.missing_prior("learning from a 'likelihood'")
    if problem.tests:
        raise problem.missing_prior("choosing among 'tests'")
    if problem.measure.attitude:
        raise problem.missing_prior("a risk attitude")


def _states(binding: Binding) -> Names:
    """A new prior does not reorder the states, on which every list in the file depends."""
    binding.scope.section = "states"
    before, prior = binding.template.root, binding.root.get("prior")
    if prior is not before.get("prior") and not binding.root.get("states"):
        with suppress(BayesdecError):
            states = find_states(before, binding.scope)
            if not isinstance(prior, Mapping) or states.are(prior.keys):
                return states
    return find_states(binding.root, binding.scope)
