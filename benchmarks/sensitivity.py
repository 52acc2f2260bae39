"""`sensitivity` with no options, against one `solve` of the same file."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, bayesdec, race, within
from benchmarks.two_way import TREE

FORMULAS = """
parameters: {price: 14, capacity: 900}
unknowns:
  demand: {prior: {gamma: {shape: 9, scale: 100}}}
  unit_cost: {prior: {lognormal: {meanlog: 2, sdlog: 0.2}}}
  yield: {prior: {beta: {alpha: 18, beta: 2}}}
payoff:
  build: (price - unit_cost) * min(demand, capacity * yield) - 4000
  license: 0.6 * demand
"""
DENSITIES = """
prior: {sound: 0.8, worn: 0.15, cracked: rest}
likelihood:
  sound: {normal: {mean: 10, sd: 2}}
  worn: {normal: {mean: 14, sd: 3}}
  cracked: {gamma: {shape: 20, rate: 1}}
loss: {use: [0, 20, 200], service: [8, 5, 60], scrap: [30, 25, 10]}
"""
DRAWS = """
parameters: {wtp: 25000, discount: 0.97}
draws: draws.csv
utility: {old: 0, new: wtp * discount * gain - cost, trial: wtp * gain / 2 - cost / 3 - 900}
"""


def run() -> Iterator[Row]:
    rng = np.random.default_rng(17)
    draws = rng.normal([0.3, 6000], [0.15, 900], (100_000, 2))
    np.savetxt("draws.csv", draws, "%.6g", ",", header="gain,cost", comments="")
    cases = {"formulas": FORMULAS, "densities": DENSITIES, "a tree": TREE, "100,000 draws": DRAWS}
    for name, text in cases.items():
        yield compare(name, text, 10)
    yield compare("a plan of 10 priced tests", plan(rng), 50)


def compare(name: str, text: str, most: float) -> Row:
    Path("problem.yaml").write_text(text)
    commands = (bayesdec(f"{each} problem.yaml --json") for each in ("sensitivity", "solve"))
    ours, solve = race(*commands, repeats=2)
    return within(f"Default `sensitivity`: {name}", ours, "solve", solve, most)


def plan(rng: np.random.Generator) -> str:
    tests = {
        f"t{index}": {
            "cost": round(rng.uniform(0.2, 2), 2),
            "likelihood": {
                "detects": "ill",
                "sensitivity": round(rng.uniform(0.6, 0.95), 2),
                "specificity": round(rng.uniform(0.6, 0.95), 2),
            },
        }
        for index in range(10)
    }
    loss = {"wait": [120, 0], "treat": [15, 30]}
    return json.dumps({"prior": {"ill": 0.25, "well": 0.75}, "tests": tests, "loss": loss})
