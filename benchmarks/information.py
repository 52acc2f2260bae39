"""The EVPPI of each input from draws."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Row, bayesdec, faster, race, within

PROBLEM = "draws: {benefit: benefit.csv, input: inputs.csv}\nutility: benefit\n"


def run() -> Iterator[Row]:
    case, value = "EVPPI of 14 inputs, 10,000 draws", bayesdec("value model.yaml --json")
    Path("model.yaml").write_text(PROBLEM)
    if has_mgcv():
        simulate(10_000)
        script = Path(__file__).parent / "rivals" / "evppi_mgcv.R"
        ours, mgcv = race(value, ["Rscript", str(script)])
        for part in ours.json()["parts"]:
            theirs = mgcv.json()[part["of"][0]]
            np.testing.assert_allclose(part["evppi"], theirs, atol=2 * part["standard_error"])
        yield faster(case, ours, "R's mgcv", mgcv, 3)
    else:
        yield case, "", "skipped: it needs Rscript and mgcv", "", ""
    simulate(100_000)
    (tenth,) = race(value, repeats=1)
    simulate(1_000_000)
    (whole,) = race(value, repeats=1)
    yield within("The same, 1M draws", whole, "a tenth of the draws", tenth, 10)


def has_mgcv() -> bool:
    probe = ["Rscript", "-e", "library(mgcv)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def simulate(size: int) -> None:
    """Two treatments, each with chances of response and of harm, and their effects and costs."""
    random = np.random.default_rng(14)
    inputs, benefit = {}, {}
    for arm, responders, price in (("old", 20, 1000), ("new", 23, 2500)):
        drawn = {
            "response": random.beta(responders, 30 - responders, size),
            "gain": random.normal(0.3, 0.06, size),
            "years": random.lognormal(1, 0.25, size),
            "harm": random.beta(5, 15, size),
            "decrement": random.gamma(4, 0.025, size),
            "care": random.gamma(4, 500, size),
            "price": random.normal(price, 100, size),
        }
        response, gain, years, harm, decrement, care, cost = drawn.values()
        benefit[arm] = 20_000 * (response * gain * years - harm * decrement) - harm * care - cost
        inputs |= {f"{name}_{arm}": values for name, values in drawn.items()}
    pl.DataFrame(inputs).write_csv("inputs.csv")
    pl.DataFrame(benefit).write_csv("benefit.csv")
