"""The working for search problems."""

from collections.abc import Iterator

from bayesdec_cli.core.result import Result
from bayesdec_cli.output.blocks import MOST_ROWS, Block, Lines, left_out
from bayesdec_cli.output.phrases import figure
from bayesdec_cli.search.problem import SearchProblem
from bayesdec_cli.search.report import place
from bayesdec_cli.search.solve import SearchSolution

_LOSSES = {
    "absolute": "the mean of |dx| + |dy|",
    "squared": "the mean of dx^2 + dy^2",
    "zero-one": "1 - p(this cell)",
}


def working(result: Result) -> Iterator[Block]:
    problem = result.problem
    assert isinstance(problem, SearchProblem)
    lines = [f"  The belief is {len(problem.location.x):,} weighted points."]
    lines += [
        f"  Within the {area.shape} at ({x:g}, {y:g}), weights are multiplied by 1 - "
        f"{figure(detection)}."
        for x, y, (area, detection) in problem.searched[:MOST_ROWS]
    ]
    if isinstance(result, SearchSolution):
        lines.append(
            f"  Of {result.allowed.size:,} grid points, {result.allowed.sum():,} are allowed."
        )
        at, loss = f"  At {place(result.best)}", result.expected_loss
        if loss is None:
            lines.append(f"{at} the density is greatest: {figure(result.best.density)}.")
        elif sweep := result.loss.sweep:
            inside = figure((1 - loss) / (sweep.detection or 1))
            terms = f"1 - detection × p(inside) = 1 - {figure(sweep.detection)} × {inside}"
            lines.append(f"{at} the loss is least: {terms} = {figure(loss)}.")
        else:
            lines.append(f"{at} the loss is least: {_LOSSES[result.loss.name]} = {figure(loss)}.")
    yield Lines("The working", lines)
    yield from left_out(len(problem.searched), "failed searches")
