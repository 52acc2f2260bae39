"""The regions of one observed number."""

import math
from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.names import listing
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import distinct, probability
from bayesdec_cli.states import report as states
from bayesdec_cli.states.densities.regions import RegionSolution


def report(solution: RegionSolution) -> Iterator[Block]:
    yield Answer(f"{_rule(solution)} {states.worth(solution)}")
    actions, chances = solution.problem.actions, solution.region_probability
    rows = [
        [span, actions.label(region.action), probability(chance)]
        for span, region, chance in zip(spans(solution), solution.regions, chances, strict=True)
    ]
    yield Table("Regions", ["observation", "choose", "probability"], rows[:MOST_ROWS], (0, 1))
    yield from left_out(len(rows), "regions")
    yield from states.closing(solution)


def end_labels(solution: RegionSolution) -> dict[float, str]:
    ends = sorted({end for region in solution.regions for end in region[:2] if math.isfinite(end)})
    parts = [part for each in solution.densities.distributions for _, part in each.components]
    # Far from 0, enough digits to resolve a hundredth of the narrowest density.
    with np.errstate(all="ignore"):
        centres = [
            abs(np.median(x)) / (np.median(np.diff(x)) or 1) for x in (p.landmarks() for p in parts)
        ]
    digits = int(np.clip(np.log10(np.nanmax([1, *centres])) + 3, 6, 16))
    return dict(zip(ends, distinct(ends, digits), strict=True))


def spans(solution: RegionSolution) -> list[str]:
    """Each region in words: `below 2.4`, `2.4 to 17.6`, `5 or more`."""
    text = end_labels(solution)

    def span(low: float, high: float) -> str:
        if low == -math.inf:
            return "anything" if high == math.inf else f"below {text[high]}"
        if high == math.inf:
            return f"{text[low]} or more" if solution.densities.discrete else f"above {text[low]}"
        return text[low] if low == high else f"{text[low]} to {text[high]}"

    return [span(low, high) for low, high, _ in solution.regions]


def _rule(solution: RegionSolution) -> str:
    actions = solution.problem.actions
    where: dict[int, list[str]] = {}
    for region, span in zip(solution.regions, spans(solution), strict=True):
        opening = "from " if " to " in span else "" if span[0].isalpha() else "at "
        where.setdefault(region.action, []).append(opening + span)
    if len(where) == 1:
        return f"Choose {actions.label(next(iter(where)))}, whatever is observed."
    if len(solution.regions) > 6:
        return f"Choose among {len(where):,} actions, in {len(solution.regions):,} regions."
    clauses = [f"{actions.label(a)} {listing(where[a], 'or')}" for a in sorted(where)]
    return f"Choose {'; '.join(clauses)}."


def sheet(solution: RegionSolution) -> Sheet:
    regions = solution.fields(brief=True)["regions"]
    return Sheet(list(regions[0]), (list(region.values()) for region in regions))
