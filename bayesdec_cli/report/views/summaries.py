"""The posterior of each number."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bayesdec_cli.model.belief import Belief
from bayesdec_cli.model.distribution import Distribution
from bayesdec_cli.model.quantities import Data
from bayesdec_cli.names import listing
from bayesdec_cli.report.blocks import (
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Lines,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.report.numbers import number, percent, position
from bayesdec_cli.solver.estimates import mode_fields
from bayesdec_cli.solver.summaries import Summaries, Summary


def report(result: Summaries) -> Iterator[Block]:
    shown = dict(list(result.beliefs.items())[:MOST_ROWS])
    with_data = {
        name: data
        for name in shown
        if name in result.unknowns and (data := result.unknowns[name].data)
    }

    def row(label: str, summary: Summary, belief: Belief, mle: float | None) -> list[str]:
        places = [mle] * bool(with_data) + [
            summary.mode.value,
            summary.median,
            summary.mean,
            *summary.interval,
        ]
        cells = ["-" if x is None else position(x, spread(belief)) for x in places]
        return [label, *cells[:-2], number(summary.sd), *cells[-2:]]

    rows = []
    for name, belief in shown.items():
        if data := with_data.get(name):
            prior = result.unknowns[name].prior
            rows.append(row(f"{name}, prior", Summary.of(prior, result.level), prior, None))
        rows.append(row(name, result.summaries[name], belief, data.mle if data else None))

    level = percent(result.level)
    if len(shown) > 2:
        yield Answer(
            f"There are {len(result.beliefs):,} unknowns, each with its {level} interval below."
        )
    else:
        last = [each for each in rows if each[0] in shown]
        yield Answer(
            " ".join(
                f"The median of {r[0]} is {r[-5]}, and its {level} interval is {r[-2]} to {r[-1]}."
                for r in last
            )
        )
    for name in shown if result.unknowns else ():
        yield _update(name, result.unknowns[name].prior, with_data.get(name), shown[name])
    ends = [percent((1 + side * result.level) / 2) for side in (-1, 1)]
    header = ["unknown", *["MLE"] * bool(with_data), "MAP", "median", "mean", "sd", *ends]
    yield Table(
        f"The posterior, from {result.draws:,} draws" if result.draws else "The posterior",
        header,
        rows,
    )
    yield from left_out(len(result.beliefs), "unknowns")
    yield from mode_remarks(shown)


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
