"""Maps of the belief, the expected loss and the terrain."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.result import Result
from bayesdec_cli.output.panels import Map, Outline, Panel
from bayesdec_cli.search.problem import Axis, SearchProblem, Sweep
from bayesdec_cli.search.report import place
from bayesdec_cli.search.solve import SearchSolution, SearchSteps


def panels(result: Result) -> Iterator[Panel]:
    problem = result.problem
    assert isinstance(problem, SearchProblem)
    outlines = [
        _outline("searched before", (x, y), sweep, chosen=False) for x, y, sweep in problem.searched
    ]
    if isinstance(result, SearchSteps):
        outlines += [
            _outline("planned", each.point, result.loss.sweep)._replace(tag=str(step))
            for step, (each, _) in enumerate(result.steps, 1)
        ]
    elif isinstance(result, SearchSolution):
        outlines.append(
            _outline(f"search at {place(result.best)}", result.point, result.loss.sweep)
        )
    # Small cells would hold too few draws each to show the shape of the belief.
    x, y = (
        _coarser(axis, int(np.clip(len(problem.belief.x) ** 0.4, 70, 300)))
        for axis in (problem.x, problem.y)
    )
    shares = problem.belief.by_cell(x, y)
    yield Map(
        "The chance that it is in each cell",
        x.points,
        y.points,
        shares,
        outlines=outlines,
        gamma=0.5,
    )
    if not isinstance(result, SearchSolution):
        return
    grid = problem.x.points, problem.y.points
    title, values = "Expected loss of searching at each point", result.values
    if (densities := result.densities) is not None:
        title, values = "Density at each point", densities
    barred = "over budget", ~result.allowed
    yield Map(title, *grid, values, outlines=outlines, barred=barred, dark_is_low=densities is None)
    if np.ptp(problem.terrain):
        yield Map("Terrain: the cost of each cell", *grid, problem.terrain, outlines=outlines)


def _coarser(axis: Axis, most: int) -> Axis:
    stride = -(-len(axis.points) // most)
    return Axis(axis.points[::stride] + axis.step * (stride - 1) / 2, axis.step * stride)


def _outline(
    label: str, at: tuple[float, float], sweep: Sweep | None, *, chosen: bool = True
) -> Outline:
    return Outline(label, at, sweep.area.outline(*at) if sweep else None, chosen)
