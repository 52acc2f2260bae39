"""The attributes of quantity results, against sums that can be done on paper."""

import json
import math
import pickle

import numpy as np
import pytest
from pytest import approx

import bayesdec_cli as bayesdec
from bayesdec_cli.core.names import Names
from bayesdec_cli.distributions.families import Normal
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.quantity import from_unknowns
from bayesdec_cli.quantity.actions import LossFormulas
from bayesdec_cli.quantity.definitions import Definitions
from bayesdec_cli.quantity.kind import Quantity
from bayesdec_cli.quantity.solve import choose_action

BET = {"draws": {"x": np.array([-2.0, 1, 3, 6])}, "utility": {"pass": 0, "bet": "x"}}
UNKNOWNS = {
    "x": {"prior": {"normal": {"mean": 1, "sd": 2}}},
    "y": {"prior": {"normal": {"mean": 4, "sd": 3}}},
}


def test_a_utility_keeps_its_sign_and_regrets_stay_positive():
    solution = bayesdec.solve(BET)
    assert solution.action == solution.decision == "bet"
    assert solution.bayes_utility == 2
    assert solution.expected_utility == solution.alternatives == {"pass": 0, "bet": 2}
    assert solution.evpi == 0.5
    assert solution.regret == {"pass": 2.5, "bet": 0.5}
    assert solution.probability_best == {"pass": 0.25, "bet": 0.75}


def test_choosing_simulates_nothing_for_linear_losses(monkeypatch):
    monkeypatch.delattr(from_unknowns, "average")
    choice = Quantity().choose(bayesdec.load({"unknowns": UNKNOWNS, "loss": {"a": "y", "b": "x"}}))
    assert (choice.decision, choice.bayes_risk) == ("b", 1)
    assert choice.alternatives == {"a": 4, "b": 1}
    assert choice.difference_errors is None


def test_a_choice_from_draws_has_the_error_of_each_difference():
    errors = Quantity().choose(bayesdec.load(BET)).difference_errors
    assert errors == {"pass": approx(BET["draws"]["x"].std(ddof=1) / 2), "bet": 0}


def test_formulas_need_not_come_from_the_problem():
    formulas = [parse_formula("z^2"), parse_formula("3 * z")]
    loss = LossFormulas(
        bayesdec.load(BET), Names("strategy", ["a", "b"]), formulas, ["z"], Definitions()
    )
    assert choose_action(loss, {"z": Normal(1, 2)}).alternatives == approx({"a": 5, "b": 3})


def test_the_bayes_risk_of_estimates_is_the_sum_of_their_losses():
    assert bayesdec.solve({"unknowns": UNKNOWNS, "loss": "squared"}).bayes_risk == approx(4 + 9)


def test_the_mode_of_a_density_has_no_bayes_risk():
    problem = {"unknowns": UNKNOWNS, "loss": "zero-one"}
    assert math.isnan(bayesdec.solve(problem).bayes_risk)
    with pytest.raises(bayesdec.BayesdecError, match="none can be scored"):
        bayesdec.risk(problem)


@pytest.mark.parametrize("problem", [BET, {"unknowns": UNKNOWNS, "loss": "absolute"}])
@pytest.mark.parametrize("command", [bayesdec.solve, bayesdec.posterior, bayesdec.risk])
def test_results_pickle(command, problem):
    result = command(problem)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.to_dict(), str(copy)) == (result.to_dict(), str(result))


def test_the_error_of_the_evpi_allows_for_an_event_that_no_draw_reached():
    x = np.random.default_rng(0).normal(size=1000)
    solution = bayesdec.solve({"draws": {"x": x}, "loss": {"a": "1e6 * (x > 4)", "b": 1}})
    assert solution.evpi == 0
    assert solution.evpi_error == approx(1e6 / 1000, rel=0.01)


def test_the_error_of_the_evpi_is_at_least_one_draws_worth_of_the_spread_of_the_gaps():
    x = np.array([1.5, 1.7])
    solution = bayesdec.solve({"draws": {"x": x}, "loss": {"a": "x", "b": 0}})
    assert solution.evpi == 0
    assert solution.evpi_error == approx(x.std(ddof=1) / 2)


@pytest.mark.parametrize("loss", [{"a": "x > 9"}, {"a": "x > 9", "b": "x > 9"}, {"a": 1, "b": 2}])
def test_an_exact_evpi_from_draws_has_no_error(loss):
    assert bayesdec.solve({"draws": BET["draws"], "loss": loss}).evpi_error == 0


def test_the_posterior_opens_with_a_derived_figure(shell):
    shell.write("gap.json", json.dumps({"unknowns": UNKNOWNS, "derived": {"gap": "y - x"}}))
    assert shell.out("posterior gap.json").startswith("The median of gap is 3")
