"""Decisions from draws, from beta posteriors, and from a row for each user."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Row, bayesdec, faster, race, rival, within


def run() -> Iterator[Row]:
    utility = {f"a{i}": f"20000 * effect{i} - cost{i}" for i in range(5)}
    Path("draws.yaml").write_text(json.dumps({"draws": "draws.csv", "utility": utility}))
    solve = bayesdec("solve draws.yaml --json")
    write_draws(500_000)
    (tenth,) = race(solve, repeats=3)
    write_draws(5_000_000)
    ours, pandas = race(solve, rival("draws_pandas"), repeats=3)
    np.testing.assert_allclose(ours.json()["evpi"], pandas.json()["evpi"])
    yield faster("5M draws x 10 columns, 5 actions", ours, "pandas", pandas, 1.25)
    yield within("The same", ours, "a tenth of the draws", tenth, 10)

    for count in (2, 4, 10):
        write_arms(count)
        ours, script = race(bayesdec("solve arms.yaml --json"), rival("ab_scipy", count), repeats=3)
        np.testing.assert_allclose(ours.json()["evpi"], script.json()["evpi"], rtol=0.02)
        yield faster(f"A/B test, {count} arms", ours, "scipy.stats, 1M draws", script, 2.5)

    write_users(5_000_000)
    ours, script = race(bayesdec("solve users.yaml --json"), rival("ab_pandas"), repeats=3)
    np.testing.assert_allclose(ours.json()["evpi"], script.json()["evpi"], rtol=0.02)
    yield faster("A/B test from a CSV of 5M users", ours, "pandas and scipy.stats", script, 2)


def write_arms(count: int) -> None:
    data = ({"binomial": {"successes": 120 + 7 * i, "trials": 2400}} for i in range(count))
    unknowns = {f"rate{i}": {"prior": "flat", "data": each} for i, each in enumerate(data)}
    utility = {f"page{i}": f"rate{i} - {0.002 if i else 0}" for i in range(count)}
    Path("arms.yaml").write_text(json.dumps({"unknowns": unknowns, "utility": utility}))


def write_users(count: int) -> None:
    rng = np.random.default_rng(4)
    bought = rng.random(count) < 0.05
    users = {
        "user": np.arange(count),
        "variant": pl.Series(["A", "B"]).gather(rng.integers(2, size=count)),
        "bought": bought.astype(int),
        "revenue": bought * rng.gamma(4, 10, count).round(2),
    }
    pl.DataFrame(users).write_csv("users.csv")
    cases = {"file": "users.csv", "column": "bought"}
    unknowns = {
        name: {"prior": "flat", "data": {"binomial": cases | {"where": {"variant": variant}}}}
        for name, variant in (("old", "A"), ("new", "B"))
    }
    problem = {"unknowns": unknowns, "utility": {"keep": "old", "ship": "new"}}
    Path("users.yaml").write_text(json.dumps(problem))


def write_draws(count: int) -> None:
    rng = np.random.default_rng(3)
    columns = {f"effect{i}": rng.normal(1 + i / 50, 0.2, count) for i in range(5)}
    columns |= {f"cost{i}": rng.gamma(20, 100 + 20 * i, count) for i in range(5)}
    pl.DataFrame(columns).write_csv("draws.csv", float_precision=6)
