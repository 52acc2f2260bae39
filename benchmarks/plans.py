"""Plans of many yes-or-no tests."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, bayesdec, faster, fits, race, rival


def run() -> Iterator[Row]:
    solve = bayesdec("solve tests.json --json")
    write_problem(12, price=0.3)
    ours, recursion = race(solve, rival("plan_recursion"), repeats=3)
    np.testing.assert_allclose(ours.json()["bayes_risk"], recursion.json())
    yield faster("12 priced tests, with the plan", ours, "memoised recursion", recursion, 5)
    for count, price in ((14, 0.3), (20, 0)):
        write_problem(count, price)
        yield fits(
            f"{count} {'priced' if price else 'free'} tests", race(solve, repeats=1)[0], 2000
        )


def write_problem(count: int, price: float) -> None:
    rng = np.random.default_rng(5)
    tests = {}
    for index in range(count):
        positive = np.array([rng.uniform(0.6, 0.85), rng.uniform(0.15, 0.4)])
        likelihood = [positive.tolist(), (1 - positive).tolist()]
        tests[f"t{index}"] = {"cost": price * rng.uniform(0.5, 1.5), "likelihood": likelihood}
    problem = {"prior": [0.3, 0.7], "tests": tests, "loss": [[100, 0], [0, 60]]}
    Path("tests.json").write_text(json.dumps(problem))
