"""The results of states problems as Python objects, and the common face that sensitivity uses."""

import pickle

import numpy as np
import pytest
from conftest import random_plan_problem, random_table_problem
from pytest import approx

import bayesdec_cli as bayesdec
from bayesdec_cli.core.bayes import bayes_risk, bayes_rule, expected_loss, posterior
from bayesdec_cli.states.kind import States

WILDCATTER = {"prior": [0.5, 0.3, 0.2], "utility": {"drill": [-70, 50, 200], "leave": 0}}
SEISMIC = [[0.1, 0.3, 0.5], [0.3, 0.4, 0.4], [0.6, 0.3, 0.1]]


def test_the_bayes_rule_is_the_least_posterior_expected_loss(rng):
    prior, loss = rng.dirichlet(np.ones(3)), rng.normal(size=(4, 3))
    likelihood = rng.dirichlet(np.ones(5), 3).T
    after = expected_loss(posterior(prior, likelihood), loss)
    joint_loss, best = bayes_rule(prior, likelihood, loss)
    rule = best.argmax(axis=1)
    assert rule.tolist() == after.argmin(axis=1).tolist()
    assert bayes_risk(joint_loss, rule) == approx(likelihood @ prior @ after.min(axis=1))


def test_attributes_have_the_sign_of_a_utility():
    """Raiffa's figures."""
    alone = bayesdec.solve(WILDCATTER)
    assert (alone.action, alone.bayes_utility, alone.evpi) == ("drill", approx(20), approx(35))
    free = bayesdec.solve(WILDCATTER | {"likelihood": SEISMIC})
    assert free.observations[2].expected_utility["drill"] == approx(-12.5 / 0.41)
    bought = bayesdec.solve(WILDCATTER | {"tests": {"look": {"cost": 10, "likelihood": SEISMIC}}})
    assert bought.alternatives == approx({"drill": 20, "leave": 0, "run look": 22.5})
    assert (bought.decision, bought.tests["look"].net) == ({"test": "look"}, approx(2.5))


@pytest.mark.parametrize("make", [random_table_problem, random_plan_problem])
def test_a_held_policy_is_linear_in_the_prior_and_never_beats_the_optimum(rng, make):
    mapping, kind = make(rng), States()
    other = rng.dirichlet(np.ones(len(mapping["prior"])))
    own = bayesdec.load(mapping).prior
    priors = own, (own + other) / 2, other
    problems = [bayesdec.load(mapping | {"prior": prior}) for prior in priors]
    solution = kind.choose(problems[0])
    here, between, there = (kind.held(solution, problem) for problem in problems)
    assert here == approx(solution.bayes_risk)
    assert between == approx((here + there) / 2)
    assert there >= kind.choose(problems[2]).bayes_risk - 1e-12


@pytest.mark.parametrize(
    ("name", "observed"),
    [
        *((name, ()) for name in ("umbrella", "vaccine", "wildcatter", "fish")),
        ("work-up", "blood=positive"),
        ("plane", "1,2"),
    ],
)
def test_results_pickle(tmp_path, name, observed):
    (path := tmp_path / "problem.yaml").write_text(bayesdec.example(name), encoding="utf-8")
    result = bayesdec.solve(path, observed=observed)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.to_dict(), str(copy)) == (result.to_dict(), str(result))
