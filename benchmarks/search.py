"""A million draws on a large map, against a k-d tree."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Row, bayesdec, faster, fits, race, rival, within

AREAS = {
    "circle": ("{radius: 80}", 2, 20),
    "diamond": ("{radius: 80, distance: manhattan}", 1, 20),
    "square": ("{square: 160}", "inf", 20),
}
DRAWS = 1_000_000


def run() -> Iterator[Row]:
    write_problem()
    runs = {}
    for shape, (area, norm, target) in AREAS.items():
        solve = f"solve map.yaml --set 'loss={{miss: {area}}}'"
        (runs[shape],) = race(bayesdec(f"{solve} --json"), repeats=3)
        grid, tree = race(
            bayesdec(f"{solve} --format csv"), rival("search_kdtree", norm), repeats=1
        )
        counts = np.rint((1 - pl.read_csv(grid.output)["expected_loss"].to_numpy()) * DRAWS)
        np.testing.assert_array_equal(counts, np.load("counts.npy"))
        yield faster(f"1M draws, 1000 x 500 grid, {shape}", runs[shape], "cKDTree", tree, target)
    yield fits("The most memory of the three", max(runs.values(), key=lambda r: r.megabytes), 500)
    for loss in ("zero-one", "absolute", "squared"):
        (ours,) = race(bayesdec(f"solve map.yaml --set loss={loss} --json"), repeats=3)
        yield within(f"The same, {loss} loss", ours, "the circle", runs["circle"], 1)


def write_problem() -> None:
    rng = np.random.default_rng(4)
    peak = rng.choice(3, DRAWS, p=[0.32, 0.18, 0.5])
    centres, sds = np.array([[667, 250], [250, 417], [417, 167]]), np.array([[24], [33], [65]])
    draws = rng.normal(centres[peak], sds[peak])
    pl.DataFrame(draws, schema=["x", "y"]).write_parquet("draws.parquet")
    Path("map.yaml").write_text(
        "map: {x: {from: 1, to: 1000}, y: {from: 1, to: 500}}\nlocation: {draws: draws.parquet}"
    )
