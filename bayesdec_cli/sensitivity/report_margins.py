"""The nearest switch of every input."""

from collections.abc import Iterator

from bayesdec_cli.core.names import listing
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import distinct, percent
from bayesdec_cli.sensitivity.margins import Fragility, Margin
from bayesdec_cli.sensitivity.report import switch_errors, words


def report(result: Fragility) -> Iterator[Block]:
    first, now = result.inputs[0], words(result, result.decision)
    if sides := [side for side in (first.below, first.above) if side]:
        near = min(sides, key=lambda side: abs(side.start - first.input.value))
        value, switch = distinct([first.input.value, near.start])
        way = "below" if near is first.below else "at" if first.whole else "above"
        yield Answer(
            f"The decision ({now}) is most sensitive to {first.input.name}, now {value}: "
            f"{way} {switch} it changes ({words(result, near.decision)})."
        )
    else:
        yield Answer(f"No input, changed alone, changes the decision ({now}).")
    rows = []
    for margin in result.inputs[:MOST_ROWS]:
        change = percent(margin.change) if margin.switches else "-"
        rows.append([margin.input.name, *distinct(_values(margin)), change])
    header = ["input", "now", "switch below", "switch above", "least change"]
    yield Table("How far each input can move alone, the most fragile first", header, rows)
    yield from left_out(len(result.inputs), "inputs")
    yield from switch_errors(first.input.name, first.switches, first.switch_errors)
    for tried in sorted({margin.tried for margin in result.inputs if margin.tried}):
        scanned = [margin.input.name for margin in result.inputs if margin.tried == tried]
        yield Aside(
            f"For {listing(scanned, most=4)}, up to {tried} values were tried each way, so a "
            "narrow or distant interval could be missed."
        )


def _values(margin: Margin) -> list[float | None]:
    return [
        margin.input.value,
        *(side.start if side else None for side in (margin.below, margin.above)),
    ]


def sheet(result: Fragility) -> Sheet:
    rows = ([margin.input.name, *_values(margin), margin.change] for margin in result.inputs)
    return Sheet(["input", "value", "below", "above", "relative_change"], rows)
