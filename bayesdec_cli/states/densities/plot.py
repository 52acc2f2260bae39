"""Decision regions on a line or in a plane."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import first_of, posterior_from_logs, weigh
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import counted
from bayesdec_cli.distributions.multinormal import Gaussians
from bayesdec_cli.distributions.plot import abscissas, bulk
from bayesdec_cli.output import phrases
from bayesdec_cli.output.panels import Band, Chart, Curve, Map, Mark, Outline
from bayesdec_cli.output.phrases import if_some
from bayesdec_cli.states.densities.regions import RegionSolution
from bayesdec_cli.states.problem import StatesProblem

_MOST_STATES = 10
_MOST_SEEN = 5


def line(solution: RegionSolution, labels: dict[float, str], seen: Array) -> Iterator[Chart]:
    """`labels` has the text for each end of a region."""
    problem, densities = solution.problem, solution.densities
    states = phrases.leading(-problem.prior, _MOST_STATES)
    shown = [densities.distributions[state] for state in states]
    low, high = bulk(shown)
    width = high - low
    near = [end for end in labels if low - width < end < high + width]
    pad = 0 if densities.discrete else width / 25
    x = abscissas(shown, min([low, *near, *seen]) - pad, max([high, *near, *seen]) + pad)

    half = densities.discrete / 2
    bands = [
        Band(f"choose {problem.actions[action]}", start - half, stop + half)
        for start, stop, action in solution.intervals
        if start <= x[-1] and x[0] <= stop
    ]
    boundaries = solution.boundaries or []
    marks = [Mark(labels[each], each) for each in boundaries if each in near]
    beyond = len(boundaries) - len(marks)
    marks += [Mark(f"seen {each:g}", each) for each in seen[:_MOST_SEEN]]

    def curves(heights: Array) -> list[Curve]:
        return [
            Curve(problem.states[s], x, heights[:, s], "points" if half else "line") for s in states
        ]

    which = if_some(states, len(problem.states), "state")
    title = f"Prior × likelihood{which}, and the best action"
    title += if_some(seen[:_MOST_SEEN], len(seen), "seen value")
    title += f" ({counted(beyond, 'more cut')} further out)" if beyond else ""
    weighted = densities.density(x[:, None]) * problem.prior
    yield Chart(title, "observation x", "p(state) p(x | state)", curves(weighted), bands, marks)
    log_likelihood = densities.log_likelihood(x[:, None], problem.prior > 0)
    posterior = posterior_from_logs(problem.prior, log_likelihood)
    posterior[~posterior.any(axis=1)] = np.nan
    yield Chart(f"Posterior{which}", "observation x", "p(state | x)", curves(posterior), bands)


def plane(problem: StatesProblem, gaussians: Gaussians, seen: Array) -> Map:
    if (dimension := gaussians.dimension) != 2:
        raise BayesdecError(f"a plot shows one or two dimensions, and this has {dimension}")
    corners = [
        normal.mean + side * 3.6 * np.sqrt(normal.covariance.diagonal())
        for normal in gaussians.normals
        for side in (-1, 1)
    ]
    low, high = np.min([*corners, *seen], axis=0), np.max([*corners, *seen], axis=0)
    # A picture that would be tall and thin is widened, to show how the boundary bends.
    spare = max(0, (high - low)[1] - (high - low)[0]) / 2 * ((high - low)[1] < 4 * (high - low)[0])
    x, y = np.linspace(low[0] - spare, high[0] + spare, 700), np.linspace(low[1], high[1], 700)
    logs = gaussians.log_density(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    choice = first_of(weigh(posterior_from_logs(problem.prior, logs), problem.loss)[1])
    states = phrases.leading(-problem.prior, _MOST_STATES)
    chosen, regions = np.unique(choice, return_inverse=True)
    return Map(
        "The best action at each point" + if_some(states, len(problem.states), "state"),
        *(x, y, regions.reshape(len(y), len(x))),
        categories=[f"choose {problem.actions[action]}" for action in chosen],
        contours=[(problem.states[s], np.exp(logs[:, s]).reshape(len(y), len(x))) for s in states],
        outlines=[Outline("seen", (point[0], point[1])) for point in seen],
        axes=("x1", "x2"),
    )
