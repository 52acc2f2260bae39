"""`--observed`, `posterior` and `--explain` on Raiffa's wildcatter."""

import math
from fractions import Fraction

import pytest
from pytest import approx

import bayesdec_cli as bayesdec
from bayesdec_cli import BayesdecError

DRILL = {"observe": "oil", "then": {"dry": -70, "wet": 50, "soaking": 200}}
CHOICE = {"decide": {"drill": DRILL, "leave": 0}}
SOUNDING = {"closed": [0.1, 0.3, 0.5], "open": [0.3, 0.4, 0.4], "diffuse": "rest"}
OIL = {
    "events": {
        "oil": {"prior": {"dry": 0.5, "wet": 0.3, "soaking": 0.2}},
        "sounding": {"given": "oil", "likelihood": SOUNDING},
    },
    "tree": {
        "decide": {"sound": {"cost": 10, "observe": "sounding", "then": CHOICE}, "skip": CHOICE}
    },
}


@pytest.mark.parametrize(
    "observed", [["sound", "closed"], ["Sound", "sounding=closed"], ["sounding=closed"]]
)
def test_a_walk_leaves_out_what_is_sunk(observed):
    found = bayesdec.solve(OIL, observed=observed)
    assert found.expected_utility == approx({"drill": 87.5, "leave": 0})
    assert (found.observed, found.sunk) == (["sound", "sounding=closed"], -10)


def test_an_event_may_be_learnt_outside_the_tree():
    found = bayesdec.solve(OIL, observed="oil=wet")
    assert found.expected_utility == approx({"sound": 40, "skip": 50})


def test_what_is_sunk_stays_inside_a_utility_function():
    found = bayesdec.solve(OIL | {"utility_function": "log(100 + x)"}, observed="sounding=closed")
    wealth = math.exp((5 * math.log(20) + 9 * math.log(140) + 10 * math.log(290)) / 24)
    assert found.certain_equivalent == approx({"drill": wealth - 90, "leave": 0})


def test_the_posterior_is_exact():
    found = bayesdec.posterior(bayesdec.load(OIL, exact=True), observed="sounding=closed")
    assert list(found.posterior["oil"].values()) == [Fraction(n, 24) for n in (5, 9, 10)]


@pytest.mark.parametrize(
    ("observed", "message"),
    [
        (["sond"], "at the start, there is no branch 'sond'; did you mean sound"),
        (["closed"], "write sounding=closed"),
        (["sounding=shut"], "no result of sounding 'shut'"),
        (["skip", "leave", "drill"], "the tree ends"),
        (["oil=wet", "oil=dry"], "oil=dry cannot happen after oil=wet"),
    ],
)
def test_a_wrong_turning_is_explained(observed, message):
    with pytest.raises(BayesdecError, match=message):
        bayesdec.solve(OIL, observed=observed)


def test_the_working_flips_each_probability():
    text = bayesdec.solve(OIL).presenter.render("text", explain=True)
    assert "p(closed) = 0.5 × 0.1 + 0.3 × 0.3 + 0.2 × 0.5 = 0.24" in text
    assert "p(wet | closed) = 0.3 × 0.3 / 0.24 = 0.375" in text
    assert "0.5 × (-70) + 0.3 × 50 + 0.2 × 200 = 20" in text
