"""`decide` on millions of rows, in each format."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Row, bayesdec, faster, fits, race, rival, within

ROWS = 5_000_000
PROBLEM = """
prior: {cat: 0.3, dog: 0.3, fox: 0.4}
likelihood: {x1: [0.7, 0.2, 0.1], x2: [0.2, 0.6, 0.2], x3: rest}
loss: {feed: [0, 1, 9], walk: [2, 0, 7], flee: [5, 6, 0], wait: 2.5}
"""


def run() -> Iterator[Row]:
    write_rows()
    ours, query, pandas = race(
        decide("rows.csv"), rival("rows_polars"), rival("rows_pandas"), repeats=3
    )
    for theirs in (query, pandas):
        assert pl.read_csv(ours.output)["action"].equals(pl.read_csv(theirs.output)["action"])
    yield within("5M rows, 3 states, 4 actions, CSV to CSV", ours, "streaming polars", query, 1.2)
    yield faster("The same", ours, "pandas", pandas, 4)
    yield fits("The same", ours, 250)
    for case, arguments in {
        "Quoted fields": "quoted.csv",
        "`--observed`": "seen.csv --observed seen",
        "JSON Lines": "rows.jsonl",
        "Parquet": "rows.parquet",
        "CSV to JSON Lines": "rows.csv --format jsonl",
        "JSON Lines to CSV": "rows.jsonl --format csv",
    }.items():
        yield within(case, race(decide(arguments), repeats=2)[0], "CSV to CSV", ours)
    header, _, body = Path("rows.csv").read_bytes().partition(b"\n")
    with Path("long.csv").open("wb") as stream:
        stream.writelines([header, b"\n", *[body] * 10])
    yield fits("50M rows", race(decide("long.csv --output /dev/null"), repeats=1)[0], 250)


def decide(arguments: str) -> list[str]:
    return bayesdec(f"decide problem.yaml {arguments}")


def write_rows() -> None:
    Path("problem.yaml").write_text(PROBLEM)
    rng = np.random.default_rng(6)
    scores = pl.DataFrame(rng.dirichlet([1, 1, 1], ROWS).round(6), schema=["cat", "dog", "fox"])
    rows = scores.with_row_index("id")
    rows.write_csv("rows.csv")
    rows.write_ndjson("rows.jsonl")
    rows.write_parquet("rows.parquet")
    rows.with_columns(note=pl.lit('a, "b"')).write_csv("quoted.csv")
    rows.with_columns(
        seen=pl.Series(["x1", "x2", "x3"]).gather(rng.integers(3, size=ROWS))
    ).write_csv("seen.csv")
