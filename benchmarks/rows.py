"""`decide` on millions of rows, in each format, and on an array in Python."""

import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import bayesdec_cli
from benchmarks.harness import Row, Run, bayesdec, faster, fits, race, rival, within

ROWS = 5_000_000
PROBLEM = """
prior: {cat: 0.3, dog: 0.3, fox: 0.4}
likelihood: {x1: [0.7, 0.2, 0.1], x2: [0.2, 0.6, 0.2], x3: rest}
loss: {feed: [0, 1, 9], walk: [2, 0, 7], flee: [5, 6, 0], wait: 2.5}
"""


def run() -> Iterator[Row]:
    write_rows()
    ours, query = race(decide("rows.csv"), rival("rows_polars"), repeats=3)
    (pandas,) = race(rival("rows_pandas"), repeats=1)
    for theirs in (query, pandas):
        assert pl.read_csv(ours.output)["action"].equals(pl.read_csv(theirs.output)["action"])
    yield within("5M rows, 3 states, 4 actions, CSV to CSV", ours, "streaming polars", query, 1.2)
    yield faster("The same", ours, "pandas", pandas, 4)
    yield fits("The same", ours, 250)
    for case, arguments, most in (
        ("Quoted fields", "quoted.csv", None),
        ("`--observed`", "seen.csv --observed seen", None),
        ("JSON Lines", "rows.jsonl", None),
        ("Parquet", "rows.parquet", None),
        ("CSV to JSON Lines", "rows.csv --format jsonl", None),
        ("JSON Lines to CSV", "rows.jsonl --format csv", 3),
    ):
        yield within(case, race(decide(arguments), repeats=2)[0], "CSV to CSV", ours, most)
    header, _, body = Path("rows.csv").read_bytes().partition(b"\n")
    with Path("long.csv").open("wb") as stream:
        stream.writelines([header, b"\n", *[body] * 4])
    yield fits("20M rows", race(decide("long.csv --output /dev/null"), repeats=1)[0], 250)
    yield on_an_array(1_000_000, states=3, actions=4)
    yield on_an_array(100_000, states=100, actions=100)


def on_an_array(rows: int, *, states: int, actions: int) -> Row:
    rng = np.random.default_rng(6)
    scores, loss = rng.dirichlet([1] * states, rows), rng.uniform(0, 9, (actions, states))
    problem = bayesdec_cli.load(
        {
            "prior": {f"s{state}": 1 / states for state in range(states)},
            "loss": {f"a{action}": row for action, row in enumerate(loss.tolist())},
        }
    )

    def in_python() -> Any:
        return bayesdec_cli.decide(problem, scores).action

    def bare() -> Any:
        return (scores @ loss.T).argmin(axis=1)

    assert in_python().tolist() == [f"a{action}" for action in bare()]
    case = f"Python, an array of {rows:,} x {states}, {actions} actions"
    return within(case, timed(in_python), "numpy product and argmin", timed(bare), 2)


def timed(call: Callable[[], Any]) -> Run:
    """The best time of a call in this process, and the most memory that it takes."""
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Run(min(timeit.repeat(call, number=1, repeat=7)), peak / 1e6, Path())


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
