"""Which solver a problem calls for. Each is imported only when it is needed."""

from bayesdec_cli.model.problem import Problem
from bayesdec_cli.model.states import LikelihoodTable, StatesProblem
from bayesdec_cli.solver.result import Result
from bayesdec_cli.solver.states import StatesSolution
from bayesdec_cli.solver.table import TableSolution


def solve_states(problem: StatesProblem) -> StatesSolution:
    if problem.tests:
        from bayesdec_cli.solver.plan import PlanSolution

        return PlanSolution(problem)
    if problem.likelihood is None:
        return StatesSolution(problem)
    if isinstance(problem.likelihood, LikelihoodTable):
        return TableSolution(problem, problem.likelihood)
    from bayesdec_cli.model.densities import Densities

    if isinstance(problem.likelihood, Densities):
        from bayesdec_cli.solver.regions import RegionSolution

        return RegionSolution(problem, problem.likelihood)
    from bayesdec_cli.solver.gaussians import GaussianSolution

    return GaussianSolution(problem, problem.likelihood)


def solve_problem(problem: Problem) -> Result:
    if isinstance(problem, StatesProblem):
        return solve_states(problem)
    from bayesdec_cli.model.quantities import NamedActions, QuantityProblem

    if isinstance(problem, QuantityProblem):
        if isinstance(problem.loss, NamedActions):
            from bayesdec_cli.solver.actions import ActionsSolution

            return ActionsSolution(problem, problem.loss)
        from bayesdec_cli.solver.estimates import Estimates

        assert problem.loss is not None
        return Estimates(problem, problem.loss)
    from bayesdec_cli.model.search import SearchProblem
    from bayesdec_cli.solver.search import SearchSolution

    assert isinstance(problem, SearchProblem)
    return SearchSolution(problem)
