"""The mode of draws, against the known modes of the distributions that they came from."""

import numpy as np
import pytest
from conftest import solved
from pytest import approx

N = 4000
MAP = {"x": {"from": 0, "to": 40}, "y": {"from": 0, "to": 40}}


def mixed(rng, share, narrow, wide):
    return np.where(rng.random(N) < share, narrow, wide)


def mode_of(**draws):
    weights = {"weights": "w"} if "w" in draws else {}
    return solved({"draws": draws, "loss": "zero-one", **weights})["estimates"]["x"]


def point_of(x, y):
    found = solved({"map": MAP, "location": {"draws": {"x": x, "y": y}}, "loss": "zero-one"})
    return found["point"]["x"], found["point"]["y"]


ON_A_LINE = {
    "normal": (lambda rng: rng.normal(3, 1, N), 3, 0.35),
    "lognormal": (lambda rng: rng.lognormal(0, 1.5, N), np.exp(-(1.5**2)), 0.1),
    "cauchy": (lambda rng: rng.standard_cauchy(N), 0, 0.3),
    "strays": (lambda rng: np.append(rng.normal(5, 1, N), [-1e18, 1e30]), 5, 0.35),
    "narrow": (lambda rng: mixed(rng, 0.3, rng.normal(0, 0.1, N), rng.normal(50, 3, N)), 0, 0.05),
    "small": (lambda rng: mixed(rng, 0.03, rng.normal(0, 0.01, N), rng.normal(20, 9, N)), 0, 0.02),
    "lower": (lambda rng: mixed(rng, 0.1, rng.normal(0, 1, N), rng.normal(20, 4, N)), 20, 1.5),
    "boundary": (lambda rng: rng.beta(20, 1, N), 1, 0.008),
    "pole": (lambda rng: rng.gamma(0.002, size=N), 0, 1e-9),
    "atom": (lambda rng: mixed(rng, 0.2, 7.5, rng.normal(0, 1, N)), 7.5, 0),
    "counts": (lambda rng: mixed(rng, 0.2, 0, rng.poisson(40, N)), 0, 0),
    "dollars": (lambda rng: rng.normal(5e4, 1e4, N).round(), 5e4, 3500),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", ON_A_LINE)
def test_the_mode_on_a_line(case, seed):
    draw, mode, tolerance = ON_A_LINE[case]
    found = mode_of(x=draw(np.random.default_rng(seed)))
    assert found["estimate"] == approx(mode, abs=tolerance)


def test_weights_move_the_mode(rng):
    x = rng.uniform(-10, 10, N)
    assert mode_of(x=x, w=np.exp(-abs(x - 4)))["estimate"] == approx(4, abs=0.4)
    assert mode_of(x=[0, 1, 2], w=[0.4, 0.3, 0.3]) == {"estimate": 0, "expected_loss": None}


def test_a_chain_that_stuck_makes_no_peak():
    x = np.append(np.random.default_rng(0).normal(size=N), [3.0] * 100)
    assert mode_of(x=x)["estimate"] == approx(0, abs=0.35)


def test_tied_counts_are_owned_up_to():
    assert mode_of(x=[1, 1, 2, 5, 5])["mode_note"] == "not unique"


@pytest.mark.parametrize("seed", range(3))
def test_the_mode_on_a_map(seed):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(2, N))
    peaks = mixed(rng, 0.6, 10 + z, 30 + z)
    assert point_of(*np.hstack([peaks, [[1e5, -1e6, 3e9]] * 2])) == (10, 10)
    assert point_of(*(20 + z / abs(rng.normal(size=N)))) == (20, 20)
    assert point_of(*mixed(rng, 0.05, 5.2 + z / 10, 25 + 5 * z)) == (5, 5)
    assert point_of(rng.exponential(3, N), 20 + z[0]) == (0, 20)
    assert point_of(*(40 - rng.exponential(3, (2, N)))) == (40, 40)
    # A tight clump in a corner is no boundary, and gains nothing by being there.
    assert point_of(*mixed(rng, 0.4, z / 100, mixed(rng, 0.8, 20 + z / 100, 40))) == (20, 20)
    assert point_of(*mixed(rng, 0.03, 3, (25 + 3 * z).round())) == (3, 3)
