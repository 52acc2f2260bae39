"""Two states and two actions: the probability at which the choice changes."""

import math
from fractions import Fraction

import pytest
from conftest import solved
from pytest import approx

import bayesdec_cli as bayesdec

TREAT = {"prior": {"ill": 0.1, "well": 0.9}, "loss": {"wait": [20, 0], "treat": [4, 4]}}
SEEN = {"likelihood": {"positive": [0.9, 0.2], "negative": "rest"}}
EXPECTED = {"state": "ill", "probability": approx(0.2), "above": "treat", "below": "wait"}


def test_it_is_harm_over_harm_plus_benefit():
    assert solved(TREAT)["threshold_probability"] == EXPECTED
    assert solved(TREAT | SEEN)["threshold_probability"] == EXPECTED
    assert solved(TREAT | SEEN, observed="positive")["threshold_probability"] == EXPECTED
    exact = bayesdec.solve(bayesdec.load(TREAT, exact=True))
    assert exact.threshold_probability.probability == Fraction(1, 5)
    assert "threshold probability is 0.2: choose treat" in str(bayesdec.solve(TREAT))


@pytest.mark.parametrize(
    ("attitude", "expected"),
    [
        ({"risk_tolerance": 10}, math.expm1(0.4) / math.expm1(2)),
        ({"risk_tolerance": -10}, math.expm1(-0.4) / math.expm1(-2)),
        ({"utility_function": "sqrt(x + 20)"}, 1 - 4 / math.sqrt(20)),
    ],
)
def test_under_a_risk_attitude_it_goes_by_utilities(attitude, expected):
    found = solved(TREAT | attitude)["threshold_probability"]
    assert found == EXPECTED | {"probability": approx(expected)}


@pytest.mark.parametrize("treat", [[4, 0], [20, 0], [30, 1]])
def test_there_is_none_where_an_action_dominates(treat):
    assert "threshold_probability" not in solved(
        TREAT | {"loss": {"wait": [20, 0], "treat": treat}}
    )
