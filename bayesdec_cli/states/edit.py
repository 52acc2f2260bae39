"""One cell of a table changed in a problem that has been read, which is quicker than a setting."""

from dataclasses import replace
from typing import NamedTuple

from bayesdec_cli.core import limits
from bayesdec_cli.files.probabilities import making_room
from bayesdec_cli.files.state_table import StateTable
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem


class CellEdit(NamedTuple):
    """A cell of the prior, the loss or a likelihood. `keys` lead to its table."""

    problem: StatesProblem
    keys: list[str]
    table: StateTable
    row: int
    column: int

    def set_to(self, value: float) -> StatesProblem | None:
        problem, keys, table, row, column = self
        if not table.probabilities:
            return self._with_loss(problem.measure.sign * value)
        values = table.values.copy()
        cells = [None] * len(values) if table.cells is None else table.cells[:, column]
        if (changed := making_room(values[:, column], cells, {row: value})) is None:
            return None
        values[:, column] = changed
        if keys == ["prior"]:
            return replace(problem, prior=values[:, 0])
        likelihood = LikelihoodTable(table.rows, values)
        if keys == ["likelihood"]:
            return replace(problem, likelihood=likelihood)
        tests = (
            t._replace(likelihood=likelihood) if t.name == keys[1] else t for t in problem.tests
        )
        return replace(problem, tests=tuple(tests))

    def _with_loss(self, loss: float) -> StatesProblem | None:
        if not abs(loss) <= limits.LOSS:
            return None
        values = self.problem.loss.copy()
        values[self.row, self.column] = loss
        table = self.problem.require_loss()._replace(values=values)
        problem = replace(self.problem, loss_table=table)
        problem.check_attitude()
        return problem
