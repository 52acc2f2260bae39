"""A decision curve over a million rows, against the dcurves package."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Row, bayesdec, faster, race, rival

ROWS = 1_000_000
PROBLEM = """
parameters: {threshold: 0.2}
prior: {1: 0.2, 0: rest}
utility: {treat: [1, -threshold / (1 - threshold)], wait: 0}
"""


def run() -> Iterator[Row]:
    Path("treat.yaml").write_text(PROBLEM)
    rng = np.random.default_rng(16)
    risk = rng.beta(1, 4, ROWS).round(6)
    cancer = rng.binomial(1, risk)
    pl.DataFrame({"risk": risk, "cancer": cancer}).write_csv("patients.csv")
    command = bayesdec(
        "decide treat.yaml patients.csv --probability 1=risk --truth cancer --summary "
        "--vary threshold=0.005:0.5:0.005 --json"
    )
    ours, theirs = race(command, rival("curve_dcurves"), repeats=3)
    found = [[p["realised"], p["baselines"]["always-treat"]] for p in ours.json()["curve"]]
    expected = np.transpose([theirs.json()["risk"], theirs.json()["all"]])
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
    yield faster("100 thresholds, 1M rows", ours, "dcurves", theirs, 2)
