"""The report on a tree with uncertain numbers."""

from collections.abc import Iterator

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Aside, Block, Lines, Sheet, Table, left_out
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.phrases import figure
from bayesdec_cli.quantity import explain
from bayesdec_cli.tree.report import TreeView
from bayesdec_cli.tree.rollback import Position
from bayesdec_cli.tree.strategies import UncertainTree
from bayesdec_cli.tree.uncertain import UncertainSolution, UncertainVerdict


class UncertainView(TreeView):
    result: UncertainSolution

    def report(self) -> Iterator[Block]:
        solution = self.result
        yield from super().report()
        yield Aside("Each number in the tree is its average, given the path that leads to it.")
        if len(solution.strategies) > 1:
            yield from self._strategies()
        if solution.draws:
            yield Aside(f"From {phrases.draws(solution)}.")
        elif solution.points:
            yield Aside(f"From {counted(solution.points, 'quasi-random point')}.")

    def answer(self) -> str:
        solution = self.result
        answer = super().answer()
        if isinstance(solution, UncertainVerdict) and (rivals := listing(solution.close_rivals)):
            answer += (
                f" Its lead over {rivals} is within simulation error, so it could be reversed."
            )
        return f"{answer} {phrases.caution(solution)}".strip()

    def _strategies(self) -> Iterator[Block]:
        solution, compared = self.result, self.result.compared
        chances, shown = solution.probability_best or {}, phrases.leading(compared.gaps)
        cells = phrases.loss_cells(solution.measure, compared.losses[shown], compared.best[shown])
        names = [compared.actions[index] for index in shown]
        header = ["strategy", phrases.expected(solution.measure), "chance of being best"]
        rows = [[n, cell, probability(chances[n])] for n, cell in zip(names, cells, strict=True)]
        if any(compared.difference_error.values()):
            header.append("error of the gap")
            for row, name in zip(rows, names, strict=True):
                row.append(f"{compared.difference_error[name]:.2g}")
        yield Table("Each strategy (* marks the best)", header, rows)
        yield from left_out(len(compared.actions), "strategies")
        evpi = phrases.amount(solution.measure, solution.evpi)
        yield f"Knowing every unknown before choosing would be worth {evpi} (the EVPI)."

    def _risk_profile(self) -> Iterator[Block]:
        if self.result.has_sure_totals:
            yield from super()._risk_profile()

    def sheet(self) -> Sheet:
        solution, compared = self.result, self.result.compared
        columns = {
            "strategy": compared.actions,
            solution.measure.key("expected_loss"): compared.losses,
            "best": compared.best,
            "probability_best": (solution.probability_best or {}).values(),
            "standard_error": compared.standard_error.values(),
            "difference_error": compared.difference_error.values(),
        }
        return Sheet(list(columns), zip(*columns.values(), strict=True))

    def working(self) -> Iterator[Block]:
        solution = self.result
        assert isinstance(solution.problem, UncertainTree)
        yield from explain.beliefs(
            solution.problem.quantity.unknowns, solution.problem.quantity.definitions
        )
        lines = list(self._shares(solution.start, (), 1))[:MOST_ROWS]
        title = "Each probability: the mean chance of the whole path, over that of the path so far"
        yield from [Lines(title, lines)] if lines else []
        yield from super().working()

    def _shares(self, position: Position, route: tuple[str, ...], reach: Number) -> Iterator[str]:
        for index, branch in enumerate(position.branches):
            further, after = reach, (*route, branch.name)
            if position.probabilities:
                further = reach * (share := position.probabilities[index])
                terms = f"{figure(further)} / {figure(reach)} = " * (reach != 1)
                yield f"  {' > '.join(after)}: {terms}{figure(share)}"
            yield from self._shares(position.after[index], after, further)
