"""Reports and plots of decision regions: on a line, or among multivariate normals."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.bayes import first_of, posterior_from_logs
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.distributions.multinormal import Gaussians
from bayesdec_cli.distributions.plot import abscissas, bulk
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Lines,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.output.numbers import distinct, number, probability
from bayesdec_cli.output.panels import Band, Chart, Curve, Map, Mark, Outline, Panel
from bayesdec_cli.output.phrases import averaged, figure, if_some, weighted
from bayesdec_cli.output.view import View
from bayesdec_cli.states.densities.gaussians import GaussianSolution, Polynomial
from bayesdec_cli.states.densities.likelihood import Densities
from bayesdec_cli.states.densities.regions import RegionSolution, solve_regions
from bayesdec_cli.states.explain import solution_working
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.report import closing, gain_from_observing
from bayesdec_cli.states.report_observed import ObservedView

_MOST_STATES = 10
_MOST_SEEN = 5
_MOST_DIMENSIONS = 6


class RegionView(View[RegionSolution]):
    def report(self) -> Iterator[Block]:
        solution, actions = self.result, self.result.problem.actions
        yield Answer(f"{_rule(solution)} {gain_from_observing(solution)}")
        regions = zip(_spans(solution), solution.intervals, solution.regions, strict=True)
        rows = [
            [span, actions.label(interval.action), probability(region.probability)]
            for span, interval, region in regions
        ]
        yield Table("Regions", ["observation", "choose", "probability"], rows[:MOST_ROWS], (0, 1))
        yield from left_out(len(rows), "regions")
        yield from closing(solution)

    def sheet(self) -> Sheet:
        regions = [region.to_dict() for region in self.result.regions]
        return Sheet(list(regions[0]), (list(region.values()) for region in regions))

    def working(self) -> Iterable[Block]:
        return solution_working(self.result, _region_working(self.result))

    def panels(self) -> Iterable[Panel]:
        return _line(self.result, np.empty(0))


class GaussianView(View[GaussianSolution]):
    def report(self) -> Iterator[Block]:
        solution = self.result
        actions, few = solution.problem.actions, solution.gaussians.dimension <= _MOST_DIMENSIONS
        expected = phrases.expected(solution.measure)
        rule = f"At each point, choose the action with the best {expected}."
        if len(used := np.flatnonzero(solution.chances)) == 1:
            rule = f"Choose {actions.label(used[0])}, almost whatever is observed."
        elif (boundary := solution.boundary) and few:
            sides = map(actions.index, (boundary.positive, boundary.negative))
            above, below = map(actions.label, sides)
            rule = f"Choose {above} where {_polynomial(boundary)} > 0, and {below} elsewhere."
        yield Answer(f"{rule} {gain_from_observing(solution)}")
        if solution.discriminants and few:
            lines = [f"  {state}: {_polynomial(d)}" for state, d in solution.discriminants.items()]
            yield Lines("Discriminants: log prior + log density", lines[:MOST_ROWS])
            yield from left_out(len(lines), "states")
        elif solution.discriminants:
            yield Aside("The discriminants are too long to show; --json has them.")
        yield from closing(solution)
        if solution.standard_error is not None:
            risk, error = phrases.bayes_risk(solution.measure), number(solution.standard_error, 2)
            yield Aside(f"The {risk} is simulated; its standard error is {error}.")
        yield Aside(
            "--observed takes a point, with commas between its numbers, and gives its action."
        )

    def sheet(self) -> Sheet:
        solution, key = self.result, self.result.measure.key("expected_loss")
        columns = solution.problem.actions, solution.chances, solution.without_data.losses
        return Sheet(["action", "probability", f"{key}_without_data"], zip(*columns, strict=True))

    def working(self) -> Iterable[Block]:
        return solution_working(self.result)

    def panels(self) -> Iterator[Panel]:
        yield _plane(self.result.problem, self.result.gaussians, np.empty((0, 2)))


class ObservedPointView(ObservedView):
    """Its plot marks what was seen among the regions."""

    def panels(self) -> Iterator[Panel]:
        problem, seen = self.result.problem, self.result.evidence.values
        if isinstance(densities := problem.densities, Densities):
            yield from _line(solve_regions(problem, densities), seen[:, 0])
        elif densities:
            yield _plane(problem, densities, seen)


def _end_labels(solution: RegionSolution) -> dict[float, str]:
    ends = sorted({end for each in solution.intervals for end in each[:2] if math.isfinite(end)})
    parts = [part for each in solution.densities.distributions for _, part in each.components]
    # Far from 0, enough digits to resolve a hundredth of the narrowest density.
    with np.errstate(all="ignore"):
        landmarks = (part.landmarks() for part in parts)
        centres = [abs(np.median(x)) / (np.median(np.diff(x)) or 1) for x in landmarks]
    digits = int(np.clip(np.log10(np.nanmax([1, *centres])) + 3, 6, 16))
    return dict(zip(ends, distinct(ends, digits), strict=True))


def _spans(solution: RegionSolution) -> list[str]:
    """Each region in words: `below 2.4`, `2.4 to 17.6`, `5 or more`."""
    text = _end_labels(solution)

    def span(low: float, high: float) -> str:
        if low == -math.inf:
            return "anything" if high == math.inf else f"below {text[high]}"
        if high == math.inf:
            return f"{text[low]} or more" if solution.densities.discrete else f"above {text[low]}"
        return text[low] if low == high else f"{text[low]} to {text[high]}"

    return [span(low, high) for low, high, _ in solution.intervals]


def _rule(solution: RegionSolution) -> str:
    actions = solution.problem.actions
    where: dict[int, list[str]] = {}
    for region, span in zip(solution.intervals, _spans(solution), strict=True):
        opening = "from " if " to " in span else "" if span[0].isalpha() else "at "
        where.setdefault(region.action, []).append(opening + span)
    if len(where) == 1:
        return f"Choose {actions.label(next(iter(where)))}, whatever is observed."
    if len(solution.intervals) > 6:
        return f"Choose among {len(where):,} actions, in {len(solution.intervals):,} regions."
    clauses = [f"{actions.label(a)} {listing(where[a], 'or')}" for a in sorted(where)]
    return f"Choose {'; '.join(clauses)}."


def _region_working(solution: RegionSolution) -> Iterator[Block]:
    problem, densities = solution.problem, solution.densities
    for left, right in list(pairwise(solution.intervals))[:MOST_ROWS]:
        lines = []
        for x in dict.fromkeys([left.high, right.low]):
            joint = problem.prior * densities.density(np.array([[x]]))[0]
            heights = ", ".join(map(figure, joint[:MOST_ROWS]))
            lines.append(f"  at x = {x:.10g}, prior × likelihood is {heights}")
            for action in (left.action, right.action):
                name, losses = problem.actions[action], problem.loss_as_typed[action]
                terms, value = weighted(joint, losses), joint @ losses
                if attitude := problem.measure.attitude:
                    terms = averaged(problem.measure, normalised(joint), losses)
                    value = problem.measure.sign * attitude.certain_equivalent(
                        joint, problem.loss[action]
                    )
                lines.append(f"    {name}: {terms} = {figure(value)}")
        names = f"{problem.actions[left.action]} gives way to {problem.actions[right.action]}"
        scale = "" if problem.measure.attitude else "p(x) × "
        yield Lines(f"Where {names}: {scale}{phrases.expected(solution.measure)}", lines)
    lines = [
        f"  p({span} | {state}) = {figure(p)}"
        for span, row in zip(_spans(solution)[:MOST_ROWS], solution.region_by_state, strict=False)
        for state, p in zip(problem.states.names[:MOST_ROWS], row, strict=False)
    ]
    yield Lines("The chance of each region, from the distribution functions", lines)
    yield from left_out(len(solution.intervals), "regions")


def _polynomial(terms: Polynomial) -> str:
    quadratic, linear, constant = terms.quadratic, terms.linear, terms.constant
    found = []
    for i, j in zip(*np.triu_indices(len(linear)), strict=True):
        name = f" x{i + 1}^2" if i == j else f" x{i + 1} x{j + 1}"
        found.append((quadratic[i][j] * (1 if i == j else 2), name))
    found += [(value, f" x{i}") for i, value in enumerate(linear, 1)]
    found.append((constant, ""))
    shown = [f"{'-' if v < 0 else '+'} {number(abs(v), 6)}{name}" for v, name in found if v]
    text = " ".join(shown).replace(" 1 x", " x") or "+ 0"
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def _line(solution: RegionSolution, seen: Array) -> Iterator[Chart]:
    problem, densities, labels = solution.problem, solution.densities, _end_labels(solution)
    states = phrases.leading(-problem.prior, _MOST_STATES)
    shown = [densities.distributions[state] for state in states]
    low, high = bulk(shown)
    width = high - low
    near = [end for end in labels if low - width < end < high + width]
    pad = 0 if densities.discrete else width / 25
    x = abscissas(shown, min([low, *near, *seen]) - pad, max([high, *near, *seen]) + pad)

    half = densities.discrete * min(np.diff(densities.listed), default=1) / 2
    half = min(half, 0.5) if densities.counted else half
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


def _plane(problem: StatesProblem, gaussians: Gaussians, seen: Array) -> Map:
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
    choice = first_of(problem.weigh(posterior_from_logs(problem.prior, logs))[1])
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
