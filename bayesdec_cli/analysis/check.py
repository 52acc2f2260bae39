"""What `check` points out in a problem that is valid."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.model.problem import Problem
from bayesdec_cli.model.states import LikelihoodTable, StatesProblem
from bayesdec_cli.names import counted, listing
from bayesdec_cli.solver.dispatch import solve_problem
from bayesdec_cli.solver.result import Json, Result
from bayesdec_cli.solver.verdict import dominators


class Check(Result):
    kind = "check"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.dominated: dict[str, str] = {}
        self.impossible: list[str] = []
        sections = problem.origin.sections_using
        self.unused = [name for name in problem.parameters.values if not sections(name)]
        if isinstance(problem, StatesProblem):
            self.impossible = list(_impossible(problem))
            if problem.loss_table:
                actions, beaten_by = problem.actions, dominators(problem.loss)
                self.dominated = {actions[a]: actions[b] for a, b in enumerate(beaten_by) if b >= 0}
            if problem.tests:
                from bayesdec_cli.solver.lattice import check_plan_size

                check_plan_size(problem)
        elif problem.has_loss:
            # Some faults, such as a budget that allows no point, show only in the solving.
            solve_problem(problem)
        else:
            from bayesdec_cli.solver.summaries import Summaries

            Summaries(problem, 0.95)

    @property
    def summary(self) -> str:
        problem = self.problem
        if not isinstance(problem, StatesProblem):
            return f"a {problem.kind} problem"
        sizes = {"state": len(problem.states), "test": len(problem.tests)}
        if isinstance(problem.likelihood, LikelihoodTable):
            sizes["observation"] = len(problem.likelihood.observations)
        sizes["action"] = len(problem.actions) if problem.loss_table else 0
        return listing(counted(size, noun) for noun, size in sizes.items() if size)

    def fields(self, brief: bool) -> Json:
        return {
            "valid": True,
            "dominated": self.dominated,
            "impossible": self.impossible,
            "unused_parameters": self.unused,
        }


def _impossible(problem: StatesProblem) -> Iterator[str]:
    tables = [(f"{test.name}=", test.likelihood) for test in problem.tests]
    if isinstance(problem.likelihood, LikelihoodTable):
        tables.append(("", problem.likelihood))
    for prefix, (names, table) in tables:
        yield from (prefix + names[row] for row in np.flatnonzero(table @ problem.prior == 0))
