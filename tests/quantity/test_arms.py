"""Actions with an unknown each, against closed forms."""

import math

import numpy as np
import pytest
from conftest import solved
from scipy import special, stats


def arms(priors, **loss):
    return solved({"unknowns": {name: {"prior": p} for name, p in priors.items()}, "loss": loss})


def beta(alpha, beta):
    return {"beta": {"alpha": alpha, "beta": beta}}


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("z", [0.1, 2, 9, 25])
@pytest.mark.parametrize("sd", [1e-4, 1, 300])
def test_two_normals_far_into_the_tail(z, sd):
    spread = math.hypot(1, sd)
    priors = {"x": {"normal": {"mean": 0, "sd": 1}}, "y": {"normal": {"mean": 0, "sd": sd}}}
    found = arms(priors, a="x", b=f"{z * spread} - y")
    assert found["probability_best"]["b"] == close(stats.norm.sf(z))
    assert found["evpi"] == close(spread * (stats.norm.pdf(z) - z * stats.norm.sf(z)))


@pytest.mark.parametrize(
    "shapes",
    [(121, 2281, 142, 2240), (0.5, 30, 1, 9), (9, 0.5, 4, 1), (100, 900, 500, 500), (1, 1, 1, 1)],
)
@pytest.mark.parametrize("form", ["{}", "log({})", "-1 / sqrt({} + 1)"])
def test_two_betas_against_the_finite_sum(shapes, form):
    a, b, c, d = shapes
    i = np.arange(c)
    terms = special.betaln(a + i, b + d) - np.log(d + i) - special.betaln(1 + i, d)
    chance = np.exp(terms - special.betaln(a, b)).sum()
    found = arms({"x": beta(a, b), "y": beta(c, d)}, x=form.format("x"), y=form.format("y"))
    assert found["probability_best"]["x"] == close(chance)


@pytest.mark.parametrize("shapes", [(0.5, 3), (40, 400), (2e6, 2.01e6)])
def test_two_gammas_against_the_beta_of_their_ratio(shapes):
    a, b = shapes
    priors = {n: {"gamma": {"shape": s, "rate": 7}} for n, s in zip("xy", shapes, strict=True)}
    found = arms(priors, x="x", y="y")
    assert found["probability_best"]["y"] == close(special.betainc(b, a, 0.5))


def test_the_least_of_ten_exponentials():
    rates = {f"x{i}": i for i in range(1, 11)}
    found = arms(
        {n: {"exponential": {"rate": r}} for n, r in rates.items()}, **{n: n for n in rates}
    )
    assert found["probability_best"] == close({n: r / 55 for n, r in rates.items()})
    assert found["evpi"] == close(1 / 10 - 1 / 55)


@pytest.mark.parametrize(("sure", "evpi"), [(0.2, 0.02), (0.9, 0.005), (-1, 0), (2, 0)])
def test_constants_that_tie_share_their_chance(sure, evpi):
    found = arms({"x": beta(1, 1)}, a=sure, risk="x", b=sure, worse=3)
    below = np.clip(sure, 0, 1)
    expected = {"a": (1 - below) / 2, "risk": below, "b": (1 - below) / 2, "worse": 0}
    assert found["probability_best"] == close(expected)
    assert found["evpi"] == close(evpi)


def test_a_formula_that_turns_is_not_taken_for_monotone():
    found = arms({"x": {"normal": {"mean": 1, "sd": 1}}}, a="x ^ 2", b=1)
    assert found["probability_best"]["a"] == pytest.approx(stats.norm.cdf(2) - 0.5, abs=1e-4)


@pytest.mark.parametrize("df", [2, 3, 30])
def test_a_heavy_tail_against_a_constant(df):
    found = arms({"x": {"student-t": {"df": df, "mean": 0, "scale": 1}}}, a="x", b=1)
    t = stats.t(df)
    assert found["evpi"] == close((df + 1) / (df - 1) * t.pdf(1) - t.sf(1))


@pytest.mark.parametrize(
    "loss",
    [
        {"a": 0, "b": "5 * (y - x)", "c": "5 * (z - x)"},
        {"a": "5 * x + w", "b": "w + 5 * y", "c": "5 * z + w"},
    ],
)
def test_a_term_that_all_share_changes_nothing(loss):
    rates = {"x": 1, "y": 2, "z": 3, "w": 4}
    found = arms({name: {"exponential": {"rate": r}} for name, r in rates.items()}, **loss)
    assert found["probability_best"] == close({"a": 1 / 6, "b": 2 / 6, "c": 3 / 6})
    assert found["evpi"] == close(5 / 3 - 5 / 6)


@pytest.mark.parametrize("loss", [{"a": "x - y", "b": 0}, {"a": "3 * x", "b": "2 * x + y"}])
def test_two_actions_that_differ_by_two_unknowns(loss):
    found = arms({"x": {"exponential": {"rate": 1}}, "y": {"exponential": {"rate": 2}}}, **loss)
    assert found["probability_best"]["a"] == close(1 / 3)
    assert found["evpi"] == close(1 / 2 - 1 / 3)
