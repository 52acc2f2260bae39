"""Continuous observations: the two fish, and many states and actions."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bayesdec_cli import example
from benchmarks.harness import Row, bayesdec, faster, race, rival, within


def run() -> Iterator[Row]:
    Path("fish.yaml").write_text(example("fish"))
    rng = np.random.default_rng(2)
    likelihood = {
        f"s{state}": {"normal": {"mean": rng.normal(0, 10), "sd": rng.uniform(0.2, 5)}}
        for state in range(20)
    }
    loss = (rng.random((20, 20)) * (1 - np.eye(20))).tolist()
    Path("many.yaml").write_text(
        json.dumps({"prior": "uniform", "likelihood": likelihood, "loss": loss})
    )
    fish, script, many = race(
        bayesdec("solve fish.yaml --json"),
        rival("fish_scipy"),
        bayesdec("solve many.yaml --json"),
        repeats=10,
    )
    np.testing.assert_allclose(fish.json()["bayes_risk"], script.json())
    yield faster("Two fish", fish, "scipy.stats", script, 1.5)
    yield within("20 densities x 20 actions", many, "the two fish", fish, 3)
