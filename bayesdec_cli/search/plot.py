"""Maps of the belief, the expected loss and the terrain."""

from collections.abc import Iterator, Sequence

import numpy as np

from bayesdec_cli.output.panels import Map, Outline
from bayesdec_cli.search.problem import Axis, SearchProblem, Sweep, place
from bayesdec_cli.search.solve import SearchSolution


def belief_map(problem: SearchProblem, planned: Sequence[Outline] = ()) -> Map:
    failed = [_outline("searched before", (x, y), sweep) for x, y, sweep in problem.searched]
    outlines = [*(each._replace(chosen=False) for each in failed), *planned]
    # Small cells would hold too few draws each to show the shape of the belief.
    most = int(np.clip(len(problem.belief.x) ** 0.4, 70, 300))
    x, y = _coarser(problem.x, most), _coarser(problem.y, most)
    title, shares = "The chance that it is in each cell", problem.belief.by_cell(x, y)
    return Map(title, x.points, y.points, shares, outlines=outlines, gamma=0.5)


def solution_maps(solution: SearchSolution) -> Iterator[Map]:
    problem, grid = solution.problem, solution.grid
    planned = [
        _outline("planned", step.at, problem.sweep)._replace(tag=str(number))
        for number, step in enumerate(solution.steps or (), 1)
    ] or [_outline(f"search at {place(*solution.at)}", solution.at, problem.sweep)]
    yield (belief := belief_map(problem, planned))
    axes, outlines = (problem.x.points, problem.y.points), belief.outlines
    title, values = "Expected loss of searching at each point", grid.values
    if (densities := grid.densities) is not None:
        title, values = "Density at each point", densities
    barred = "over budget", ~grid.allowed
    yield Map(title, *axes, values, outlines=outlines, barred=barred, dark_is_low=densities is None)
    if np.ptp(problem.terrain):
        yield Map("Terrain: the cost of each cell", *axes, problem.terrain, outlines=outlines)


def _coarser(axis: Axis, most: int) -> Axis:
    stride = -(-len(axis.points) // most)
    return Axis(axis.points[::stride] + axis.step * (stride - 1) / 2, axis.step * stride)


def _outline(label: str, at: tuple[float, float], sweep: Sweep | None) -> Outline:
    return Outline(label, at, sweep.area.outline(*at) if sweep else None, chosen=True)
