"""Likelihood tables: start-up, one large product, and an influence-diagram solver."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bayesdec_cli import example
from benchmarks.harness import Row, bayesdec, faster, race, rival, within


def run() -> Iterator[Row]:
    Path("vaccine.yaml").write_text(example("vaccine"))
    imports = [sys.executable, "-c", "import numpy, click, yaml, rich.console, rich.table"]
    ours, floor = race(bayesdec("solve vaccine.yaml"), imports, repeats=20)
    yield within("Vaccine problem", ours, "importing the libraries", floor, 1.1)

    solve = bayesdec("solve large.yaml --brief --json")
    write_problem(states=1000, observations=10_000, actions=100)
    ours, bare = race(solve, rival("table_numpy"), repeats=10)
    np.testing.assert_allclose(ours.json()["bayes_risk"], bare.json())
    yield within("1,000 states x 10,000 observations x 100 actions", ours, "numpy", bare, 2)

    write_problem(states=1000, observations=1000, actions=100)
    (ours,), (diagram,) = race(solve), race(rival("table_pyagrum"), repeats=1)
    np.testing.assert_allclose(ours.json()["bayes_risk"], diagram.json())
    yield faster("1,000 x 1,000 x 100", ours, "pyAgrum", diagram, 100)


def write_problem(states: int, observations: int, actions: int) -> None:
    rng = np.random.default_rng(1)
    np.save("prior.npy", rng.dirichlet(np.ones(states)))
    likelihood = rng.random((observations, states))
    np.save("likelihood.npy", likelihood / likelihood.sum(axis=0))
    np.save("loss.npy", rng.random((actions, states)))
    Path("large.yaml").write_text("{prior: prior.npy, likelihood: likelihood.npy, loss: loss.npy}")
