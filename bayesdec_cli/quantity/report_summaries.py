"""The posterior of each number."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from bayesdec_cli.core.names import listing
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.distribution import Distribution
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
from bayesdec_cli.output.numbers import number, percent, position
from bayesdec_cli.quantity.estimates import mode_fields
from bayesdec_cli.quantity.problem import Data
from bayesdec_cli.quantity.summaries import Summaries, Summary


def report(result: Summaries) -> Iterator[Block]:
    shown = dict(list(result.beliefs.items())[:MOST_ROWS])
    level = percent(result.level)
    answer = f"There are {len(result.beliefs):,} unknowns, each with its {level} interval below."
    if len(shown) <= 2:
        answer = " ".join(_sentence(result, name) for name in shown)
    yield Answer(phrases.caution(result.diagnostics) + answer)
    for name in shown if result.unknowns else ():
        yield _update(name, *result.unknowns[name], shown[name])
    yield _table(result, list(shown))
    yield from left_out(len(result.beliefs), "unknowns")
    yield from mode_remarks(shown)
    if result.diagnostics:
        yield Aside(f"From {phrases.draws(result.diagnostics)}.")


def _sentence(result: Summaries, name: str) -> str:
    summary, width = result.summaries[name], spread(result.beliefs[name])
    median, low, high = (position(x, width) for x in (summary.median, *summary.interval))
    level = percent(result.level)
    return f"The median of {name} is {median}, and its {level} interval is {low} to {high}."


def _table(result: Summaries, names: list[str]) -> Table:
    """Where there are data, the prior has a row of its own, and the MLE a column."""
    data = {name: unknown.data for name, unknown in result.unknowns.items() if unknown.data}

    def row(label: str, summary: Summary, belief: Belief, mle: float | None) -> list[str]:
        place = partial(position, spread=spread(belief))
        first = ["-" if mle is None else place(mle)] if data else []
        centres = map(place, (summary.mode.value, summary.median, summary.mean))
        return [label, *first, *centres, number(summary.sd), *map(place, summary.interval)]

    rows = []
    for name in names:
        if name in data:
            rows.append(
                row(f"{name}, prior", result.prior_summary(name), result.unknowns[name].prior, None)
            )
        mle = data[name].mle if name in data else None
        rows.append(row(name, result.summaries[name], result.beliefs[name], mle))
    ends = [percent((1 + side * result.level) / 2) for side in (-1, 1)]
    header = ["unknown", *(["MLE"] if data else []), "MAP", "median", "mean", "sd", *ends]
    return Table("The posterior", header, rows)


def _update(name: str, prior: Distribution, data: Data | None, posterior: Belief) -> Lines:
    lines = [f"  prior      {notation(prior.notation)}"]
    if data:
        closed = posterior.notation if isinstance(posterior, Distribution) else None
        lines.append(f"  data       {data_words(data)}")
        lines.append(f"  posterior  {notation(closed) if closed else 'found numerically'}")
    return Lines(name, lines)


def spread(belief: Belief) -> float:
    """A width that exists even where the sd does not."""
    return belief.sd if np.isfinite(belief.sd) else float(np.ptp(belief.interval(0.5)))


def notation(written: Any) -> str:
    """`beta(alpha 9, beta 5)`."""
    if "mixture" in written:
        return " + ".join(
            f"{number(part['weight'])} × {notation(part)}" for part in written["mixture"]
        )
    kind = next(key for key in written if key != "weight")
    return f"{kind}({', '.join(f'{key} {number(x, 6)}' for key, x in written[kind].items())})"


def data_words(data: Data) -> str:
    total, size = number(data.total, 6), number(data.size, 6)
    if data.kind == "normal":
        return (
            f"a mean of {total} from n = {size}, with standard error {number(data.likelihood.sd)}"
        )
    return (
        f"{total} successes in {size} trials"
        if data.kind == "binomial"
        else f"{total} events in an exposure of {size}"
    )


def mode_remarks(beliefs: Mapping[str, Belief]) -> Iterator[Block]:
    fields = {name: mode_fields(belief) for name, belief in beliefs.items()}
    yield from (
        f"The mode of {name} is {each['mode_note']}."
        for name, each in fields.items()
        if "mode_note" in each
    )
    if widths := [
        f"{number(each['bandwidth'], 3)} for {name}"
        for name, each in fields.items()
        if "bandwidth" in each
    ]:
        yield Aside(
            f"The mode is that of a Gaussian kernel density, with bandwidth {listing(widths)}."
        )


def sheet(result: Summaries) -> Sheet:
    keys = ["mean", "sd", "median", "mode"]
    entries = result.fields(brief=True)["unknowns"].items()
    rows = (
        [name, *(each[key] for key in keys), *each["interval"], each.get("mle")]
        for name, each in entries
    )
    return Sheet(["unknown", *keys, "low", "high", "mle"], rows)
