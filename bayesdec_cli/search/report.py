"""Where to search, and how firm that is."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Aside, Block, Chosen, Sheet, Table
from bayesdec_cli.output.numbers import distinct, number, percent
from bayesdec_cli.search.solve import Candidate, SearchSolution


def place(candidate: Candidate) -> str:
    return "({:.12g}, {:.12g})".format(*candidate.point)


def report(solution: SearchSolution) -> Iterator[Block]:
    answer = f"Search at {place(solution.best)}. {_outcome(solution)}{_firmness(solution)}"
    yield Answer(phrases.caution(solution.diagnostics) + answer)
    ranked = [solution.best, *(candidate for candidate, _ in solution.runners_up)]
    figures = distinct(
        c.density if solution.surface.by_density else c.expected_loss for c in ranked
    )
    figures[0] = Chosen(figures[0])
    columns = {
        "point": list(map(place, ranked)),
        "density" if solution.surface.by_density else "expected loss": figures,
    }
    if solution.problem.budget:
        columns["cost"] = [number(candidate.cost) for candidate in ranked]
    if solution.surface.is_sampled:
        columns["within sampling error"] = [
            "-",
            *("yes" if close else "no" for _, close in solution.runners_up),
        ]
    yield Table(
        "The best point (*), and the runners-up",
        list(columns),
        list(zip(*columns.values(), strict=True)),
    )
    yield Aside(method(solution))


def _outcome(solution: SearchSolution) -> str:
    loss, budget = solution.expected_loss, solution.problem.budget
    if loss is None:
        text = "The density is highest there"
    elif solution.loss.name in ("miss", "zero-one"):
        text = f"The chance of finding it is {percent(1 - loss)}"
    else:
        distance = "Manhattan" if solution.loss.name == "absolute" else "squared"
        text = f"The mean {distance} distance from there is {phrases.amount(solution, loss)}"
    return text + (
        f", for a cost of {number(solution.best.cost)} out of {number(budget.limit)}."
        if budget
        else "."
    )


def _firmness(solution: SearchSolution) -> str:
    if solution.tie_count > 1:
        return f" It ties with {counted(solution.tie_count - 1, 'other point')}."
    if close := [place(candidate) for candidate, doubtful in solution.runners_up if doubtful]:
        return f" Another sample could as well favour {listing(close, 'or', 3)}."
    return ""


def method(solution: SearchSolution) -> str:
    belief = solution.belief
    noun = "raster cell" if belief.source == "raster" else "quasi-random point"
    text = f"From {counted(len(belief.x), noun)}"
    if solution.diagnostics:
        text = f"From {phrases.draws(solution.diagnostics)}"
    if solution.problem.searched:
        text += f", reweighted by {counted(len(solution.problem.searched), 'failed sweep')}"
    if solution.surface.bandwidth:
        text += f", with a kernel of bandwidth {number(solution.surface.bandwidth)}"
    elif belief.source == "simulation" and not solution.surface.is_sampled:
        text = "From the distribution itself, in closed form"
    if solution.standard_error:
        text += f"; the expected loss has a standard error of {number(solution.standard_error, 2)}"
    return f"{text}."


def sheet(solution: SearchSolution) -> Sheet:
    x, y = np.meshgrid(solution.problem.x.points, solution.problem.y.points)
    densities = solution.densities
    losses = solution.values if densities is None else np.full(x.shape, np.nan)
    columns = {
        "x": x,
        "y": y,
        "expected_loss": losses,
        "cost": solution.costs,
        "allowed": solution.allowed,
    }
    if densities is not None:
        columns["density"] = densities
    return Sheet(list(columns), columns=[_whole_if_so(each.ravel()) for each in columns.values()])


def _whole_if_so(values: Array) -> Array:
    is_whole = values.dtype == float and ((values == values.round()) & (abs(values) < 1e15)).all()
    return values.astype(int) if is_whole else values
