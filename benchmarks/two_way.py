"""A two-way grid of 101 by 101 points, against one `solve` of the same file."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, bayesdec, race, within

TABLE = """
parameters: {rate: 0.05, years: 10}
prior: {good: 0.3, fair: 0.45, poor: rest}
likelihood: {up: [0.7, 0.4, 0.1], flat: [0.2, 0.4, 0.3], down: rest}
utility:
  build: [90 * (1 - (1 + rate)^-years) / rate - 400, 50 * years^0.8 - 300, -250]
  lease: [120 * exp(-rate * years), 40, -30]
  pass: 0
"""
TREE = """
parameters: {win: 0.55, award: 400}
tree:
  decide:
    settle: 120
    trial:
      cost: 40
      chance:
        won: {p: win, payoff: award}
        lost:
          p: rest
          decide:
            drop: 0
            appeal: {cost: 25, chance: {won: {p: win^2, payoff: award / 2}, lost: {p: rest}}}
"""
CASES = (
    ("table, two parameters", TABLE, "--vary rate=0.01:0.2 --against years=1:30"),
    ("table, a probability and a cell", TABLE, "--vary prior.good --against utility.lease.fair"),
    ("tree, two parameters", TREE, "--vary win --against award"),
)


def run() -> Iterator[Row]:
    for name, text, inputs in CASES:
        Path("grid.yaml").write_text(text)
        ours, solve = race(
            bayesdec(f"sensitivity grid.yaml {inputs} --json"), bayesdec("solve grid.yaml --json")
        )
        assert [len(row) for row in ours.json()["grid"]["decision"]] == [101] * 101
        yield within(f"101 x 101 grid: {name}", ours, "solve", solve, 5)
