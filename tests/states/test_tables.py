"""Likelihood tables. Expected values are worked by hand, or by trying every rule."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from conftest import random_table_problem, solved
from pytest import approx

import bayesdec_cli as bayesdec


def test_vaccine(shell):
    shell.example("vaccine")
    answer = shell.json("solve vaccine.yaml")
    assert answer["without_data"]["expected_loss"] == approx({"a1": 4.8, "a2": 8})
    assert answer["policy"] == {"x1": "a2", "x2": "a2", "x3": "a1", "x4": "a1"}
    # 0.4 * 20 * (0.09 + 0.17) + 0.6 * 8 * (0.21 + 0.14)
    assert answer["bayes_risk"] == approx(3.76)
    assert (answer["evsi"], answer["evpi"]) == approx((1.04, 4.8))
    assert answer["observations"][0]["posterior"]["s1"] == approx(0.21 / 0.246)


def test_exact_gives_fractions(shell):
    shell.example("vaccine")
    answer = shell.json("solve vaccine.yaml --exact")
    assert answer["bayes_risk"] == "94/25"
    assert answer["observations"][0]["posterior"]["s1"] == "35/41"
    coin = shell.json("risk vaccine.yaml --policy random --exact")["policies"][0]
    assert coin["bayes_risk"] == "32/5"


@pytest.mark.parametrize(
    ("policy", "risk"),
    [
        ("always-a1", 4.8),
        ("always-Vaccinate", 4.8),
        ("random", 6.4),
        ("x4=a1,*=a2", 0.6 * 8 * 0.14 + 0.4 * 20 * 0.51),
        ("coin", 6.4),
        ("cautious", 0.6 * 8 * 0.65 + 0.4 * 20 * 0.09),
    ],
)
def test_policies(shell, policy, risk):
    policies = 'policies: {coin: {"*": {a1: .5, a2: rest}}, cautious: {x1: a2, "*": a1}}'
    shell.write("p.yaml", bayesdec.example("vaccine") + policies)
    (score,) = shell.json(f"risk p.yaml --policy '{policy}'")["policies"]
    assert (score["bayes_risk"], score["regret"]) == approx((risk, risk - 3.76))


def test_rare_disease(shell):
    shell.example("rare-disease")
    answer = shell.json("posterior rare-disease.yaml --observed positive")
    assert answer["posterior"]["ill"] == approx(99 / (99 + 199_999), rel=1e-12)


def test_utility_keeps_its_sign():
    """The oil wildcatter of Raiffa's Decision Analysis, with the test free."""
    answer = solved(
        {
            "prior": [0.5, 0.3, 0.2],
            "likelihood": [[0.1, 0.3, 0.5], [0.3, 0.4, 0.4], [0.6, 0.3, 0.1]],
            "utility": {"drill": [-70, 50, 200], "leave": 0},
        }
    )
    assert (answer["bayes_utility"], answer["evsi"], answer["evpi"]) == approx((32.5, 12.5, 35))
    assert answer["without_data"]["expected_utility"] == approx({"drill": 20, "leave": 0})


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_ties_are_relative(scale):
    loss = scale * np.array([[3, 3, 0], [0.9, 0.9, 0.9], [0.9 + 1e-11] * 3])
    verdict = solved({"prior": [0.1, 0.2, 0.7], "loss": loss})["without_data"]
    assert (verdict["action"], verdict["ties"]) == ("a1", ["a2"])


def test_a_tie_survives_cancellation():
    verdict = solved({"prior": [0.1, 0.2, 0.7], "loss": [[7, 7, -3], [0, 0, 0]]})["without_data"]
    assert verdict["ties"] == ["a2"]


def test_an_impossible_observation_leaves_the_rest_solved():
    problem = {"prior": [0.25, 0.75], "likelihood": {"seen": 1, "never": 0}, "loss": "zero-one"}
    answer = solved(problem)
    assert answer["policy"] == {"seen": "s2", "never": None}
    assert answer["observations"][1]["posterior"] is None
    with pytest.raises(bayesdec.BayesdecError, match="never is impossible"):
        solved(problem, observed="never")


@pytest.mark.parametrize("exact", [False, True])
def test_thousands_of_observations(exact):
    problem = bayesdec.load({"prior": [0.5, 0.5], "likelihood": [[0.1, 0.9], "rest"]}, exact=exact)
    result = bayesdec.posterior(problem, observed=["x1"] * 5000 + ["x2"] * 5001)
    assert float(Fraction(result.to_dict()["posterior"]["s1"])) == approx(0.9)


def test_a_reject_is_not_an_error(shell):
    shell.example("sorter")
    answer = shell.json("solve sorter.yaml")
    assert answer["policy"] == {"red": "apple", "yellow": "reject", "green": "pear"}
    assert answer["error_probability"] == approx(0.4 * 0.05 + 0.6 * 0.1)


def test_the_optimum_is_the_best_of_all_rules(rng):
    mapping = random_table_problem(rng)
    prior, loss = list(map(Fraction, mapping["prior"])), mapping["loss"].tolist()
    table = [list(map(Fraction, row)) for row in mapping["likelihood"]]
    best = min(
        sum(p * table[x][s] * loss[a][s] for x, a in enumerate(rule) for s, p in enumerate(prior))
        for rule in product(range(len(loss)), repeat=len(table))
    )
    answer = solved(mapping)
    exact = bayesdec.solve(bayesdec.load(mapping, exact=True))
    assert exact.bayes_risk == best
    assert answer["bayes_risk"] == approx(float(best))
    assert answer["policy"] == exact.policy
    assert 0 <= answer["evsi"] <= answer["evpi"]


def test_order_changes_nothing(rng):
    problem = bayesdec.load(random_table_problem(rng))
    states, actions = rng.permutation(len(problem.states)), rng.permutation(len(problem.actions))
    shuffled = solved(
        {
            "actions": [problem.actions[a] for a in actions],
            "prior": problem.prior[states],
            "likelihood": problem.likelihood.probabilities[:, states],
            "loss": problem.loss[actions][:, states],
        }
    )
    answer = bayesdec.solve(problem).to_dict()
    for key in ("bayes_risk", "evsi", "evpi"):
        assert shuffled[key] == approx(answer[key], abs=1e-12)
    for one, other in zip(answer["observations"], shuffled["observations"], strict=True):
        assert {one["action"], *one["ties"]} == {other["action"], *other["ties"]}


def test_the_exact_minimax_rule_is_reported(shell):
    """Vaccinate after x4, x3 and a share q of x2, where 8 (0.35 + 0.3 q) = 20 (0.26 - 0.17 q)."""
    shell.example("vaccine")
    line = "risk vaccine.yaml --policy minimax --exact"
    (score,) = shell.json(line)["policies"]
    assert score["rule"]["x2"] == {"a1": "12/29", "a2": "17/29"}
    assert set(score["risk_by_state"].values()) == {"110/29"}
    assert "a1 (12/29) and a2 (17/29)" in shell.out(line)
    assert "(0)" not in shell.out(line)


@pytest.mark.parametrize("exact", [False, True])
def test_admissible_rules_where_risks_cancel(rng, exact):
    tenths = np.array([rng.permutation([1, 2, 7]), rng.permutation([1, 3, 6])]).T
    loss = np.array([rng.permutation([7, -3, 0]), rng.permutation([3, -2, 0])]).T
    risks = np.array([(loss[[*rule]] * tenths).sum(0) for rule in product(range(3), repeat=3)])
    beaten = [((risks <= own).all(1) & (risks < own).any(1)).any() for own in risks]
    problem = {"prior": [0.5, 0.5], "likelihood": tenths / 10, "loss": loss}
    scores = bayesdec.risk(bayesdec.load(problem, exact=exact), ["all"]).policies
    assert [not score.admissible for score in scores] == beaten
    zeros = [[risk == 0 for risk in score.risk_by_state.values()] for score in scores]
    assert zeros == (risks == 0).tolist()
