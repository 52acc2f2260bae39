"""Trees with unknowns or draws, against closed forms."""

import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize

import bayesdec_cli as bayesdec
from bayesdec_cli import BayesdecError

UNIFORM = {"prior": {"beta": {"alpha": 1, "beta": 1}}}


def gamble(p, win, lose):
    return {"chance": {"hit": {"p": p, "payoff": win}, "flop": {"p": "rest", "payoff": lose}}}


CHOICE = {"launch": gamble("p", 100, -80), "drop": 0}
TRIAL = {"works": {"p": "p", "decide": CHOICE}, "fails": {"p": "rest", "decide": CHOICE}}
TREE = {"decide": {"pilot": {"cost": 5, "chance": TRIAL}, "no pilot": {"decide": CHOICE}}}
PILOT = {"unknowns": {"p": UNIFORM}, "tree": TREE}


def test_one_chance_node_teaches_about_the_next():
    """By the rule of succession, a hit has the chance 2/3 after a pilot that works."""
    found = bayesdec.solve(PILOT)
    assert found.expected_utility == approx({"pilot": 15, "no pilot": 10})
    assert found.strategy == "pilot; launch if works; drop if fails"
    assert [rule.action for rule in found.policy] == ["pilot", "launch", "drop"]
    assert [each.value for each in found.risk_profile] == [-85, -5, 95]
    assert [each.probability for each in found.risk_profile] == approx([1 / 6, 1 / 2, 1 / 3])
    # Knowing p, one launches if it is above 4/9, which is worth 250/9.
    assert found.evpi == approx(250 / 9 - 15, rel=1e-4)
    assert found.probability_best["no pilot; launch"] == approx(5 / 9, abs=1e-4)
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()


def test_draws_give_their_own_averages():
    p = np.random.default_rng(1).beta(2, 2, 400)
    found = bayesdec.solve({"draws": {"p": p}, "tree": TREE})
    assert found.expected_utility["pilot"] == approx((p * (180 * p - 80)).mean() - 5)
    assert found.evpi == approx(np.maximum(180 * p - 80, 0).mean() - found.bayes_utility)
    assert found.standard_error["no pilot"] == approx(180 * p.std() / 20, rel=0.3)
    after = bayesdec.solve({"draws": {"p": p}, "tree": TREE}, observed=["pilot", "works"])
    assert after.bayes_utility == approx(np.average(180 * p - 80, weights=p))


def test_a_single_decision_is_its_named_actions():
    unknowns = {"p": UNIFORM, "gain": {"prior": {"normal": {"mean": 100, "sd": 30}}}}
    tree = {"decide": {"go": gamble("p", "gain", -80), "stay": 0}}
    found = bayesdec.solve({"unknowns": unknowns, "tree": tree})
    named = {"go": "p * gain - 80 * (1 - p)", "stay": 0}
    same = bayesdec.solve({"unknowns": unknowns, "payoff": named})
    assert found.bayes_utility == approx(10)
    assert found.evpi == approx(same.evpi, rel=1e-3)
    assert found.probability_best == approx(same.probability_best, abs=1e-3)
    assert found.risk_profile is None


def test_a_walk_updates_the_unknowns():
    """The posterior is beta(2, 1), with the density 2p."""
    seen = ["pilot", "works"]
    found = bayesdec.solve(PILOT, observed=seen)
    assert (found.action, found.bayes_utility, found.sunk) == ("launch", approx(40), -5)
    assert found.probability_best["drop"] == approx((4 / 9) ** 2, abs=1e-4)
    summary = bayesdec.posterior(PILOT, observed=seen).unknowns["p"]
    assert (summary.mean, summary.median) == approx((2 / 3, math.sqrt(0.5)))


@pytest.mark.parametrize(
    "likelihood",
    [
        {"detects": "ill", "sensitivity": "s", "specificity": 0.9},
        {"positive": ["s", 0.1], "negative": "rest"},
    ],
)
def test_the_probabilities_of_events_may_be_uncertain(likelihood):
    """Nothing recurs, so the means will do: a prevalence of 0.2, and a sensitivity of 0.75."""
    treat = {"observe": "health", "then": {"ill": 10, "well": -2}}
    problem = {
        "unknowns": {
            "rate": {"prior": {"beta": {"alpha": 2, "beta": 8}}},
            "s": {"prior": {"beta": {"alpha": 3, "beta": 1}}},
        },
        "events": {
            "health": {"prior": {"ill": "rate", "well": "rest"}},
            "test": {"given": "health", "likelihood": likelihood},
        },
        "tree": {"observe": "test", "then": {"decide": {"treat": treat, "wait": 0}}},
    }
    assert bayesdec.solve(problem).bayes_utility == approx(0.15 * 10 - 0.08 * 2)
    after = bayesdec.posterior(problem, observed="test=positive")
    assert after.posterior["health"]["ill"] == approx(0.15 / 0.23, rel=1e-4)


@pytest.mark.parametrize(
    ("attitude", "u"),
    [
        ({"risk_tolerance": 400}, lambda x: -math.exp(-x / 400)),
        ({"risk_tolerance": -400}, lambda x: math.exp(x / 400)),
        ({"utility_function": "log(400 + x)"}, lambda x: math.log(400 + x)),
    ],
)
def test_an_attitude_applies_to_the_total_on_each_path(attitude, u):
    def informed(price):
        def best(p):
            return max(p * u(100 - price) + (1 - p) * u(-80 - price), u(-price))

        return integrate.quad(best, 0, 1)[0]

    utility = u(95) / 3 + u(-85) / 6 + u(-5) / 2
    found = bayesdec.solve(PILOT | attitude)
    assert u(found.certain_equivalent["pilot"]) == approx(utility, rel=1e-10)
    uninformed = max(utility, u(100) / 2 + u(-80) / 2)
    price = optimize.brentq(lambda price: informed(price) - uninformed, 0, 50)
    assert found.evpi == approx(price, rel=1e-3)


@pytest.mark.parametrize(
    "attitude", [{"risk_tolerance": 200}, {"utility_function": "1 - exp(-x / 200)"}]
)
def test_a_normal_payoff_loses_its_variance_over_twice_the_tolerance(attitude):
    unknowns = {"gain": {"prior": {"normal": {"mean": 100, "sd": 150}}}}
    tree = {"decide": {"venture": "gain", "bond": 50}}
    found = bayesdec.solve({"unknowns": unknowns, "tree": tree} | attitude)
    assert found.certain_equivalent == approx({"venture": 43.75, "bond": 50})


def test_a_small_tolerance_does_not_overflow():
    found = bayesdec.solve(PILOT | {"risk_tolerance": 0.01})
    assert found.strategies["no pilot; launch"] == approx(-80 + 0.01 * math.log(2))
    assert found.strategy == "no pilot; drop"


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (gamble("2 * p", 1, 0), "from 0 to 1, but this is .* where p is"),
        ({"chance": {"a": {"p": "p"}, "b": {"p": 0.5}}}, "must always sum to 1"),
        ({"chance": {"a": {"p": "p"}, "b": {"p": 0.5}, "c": {"p": "rest"}}}, "leave no 'rest'"),
        (gamble("p * q", 1, 0), "'q' is neither"),
        ({"chance": {f"x{n}": {"p": 0.05, "decide": CHOICE} for n in range(20)}}, "1,048,576"),
    ],
)
def test_faults_are_located(tree, message):
    with pytest.raises(BayesdecError, match=message) as caught:
        bayesdec.solve({"unknowns": {"p": UNIFORM}, "tree": tree})
    assert caught.value.location
