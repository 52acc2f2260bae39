"""Steps, a file's ranges, default ranges, and the best and held values over a range."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import bayesdec_cli as bayesdec

SHOP = """\
parameters: {price: 6, units: 100}
ranges:
  units: [0, 200, 50]
  price: [4, 2 * price]
tree: {decide: {open: units * (price - 5), rent out: 40}}
"""
TREAT = {"wait": [10, 0], "treat": [0, 1]}


def sweep(mapping, name, span=None):
    return bayesdec.sensitivity(mapping, {name: span}).inputs[0]


def values(found):
    return [point.value for point in found.curve]


def test_the_files_ranges_are_the_default_and_keep_their_order(shell):
    units, price = shell.json("sensitivity -", SHOP)["inputs"]
    assert [point["value"] for point in units["curve"]] == [0, 50, 100, 150, 200]
    assert units["switches"] == approx([40])
    assert (price["swing"], price["held"]) == (660, {"low": -100, "high": 700, "swing": 800})
    (alone,) = shell.json("sensitivity - --vary parameters.price", SHOP)["inputs"]
    assert (alone["curve"][0]["value"], alone["curve"][-1]["value"]) == (4, 12)
    report = shell.out("sensitivity -", SHOP)
    assert "swing if re-decided" in report
    assert "swing if held" in report
    assert "-100" in report


def test_steps_are_round_and_end_at_the_high_end(shell):
    (found,) = shell.json("sensitivity - --vary price=0.1:0.8:0.2", SHOP)["inputs"]
    assert [point["value"] for point in found["curve"]] == [0.1, 0.3, 0.5, 0.7, 0.8]


@pytest.mark.parametrize(
    ("span", "words"),
    [
        ("5:5", "is empty"),
        ("7:5", "is backwards"),
        ("5:7:0", "must be above 0"),
        ("5:7:-1", "must be above 0"),
        ("5:7:3", "shorter than its step"),
        ("5:7:1e-6", "2,000,001 points; the limit is 10,001"),
        ("5:lots", "'lots' is not a number"),
    ],
)
def test_a_bad_range_is_refused_and_in_a_file_is_located(shell, span, words):
    assert words in shell.error(f"sensitivity - --vary price={span}", SHOP)
    shell.write("shop.yaml", SHOP.replace("4, 2 * price", span.replace(":", ", ")))
    for command in ("sensitivity", "check"):
        error = shell.error(f"{command} shop.yaml")
        assert "shop.yaml:4:" in error
        assert words in error


def test_a_misspelt_name_under_ranges_is_located(shell):
    shell.write("shop.yaml", SHOP.replace("  price:", "  prise:"))
    assert "shop.yaml:4:3: there is no parameter or key 'prise'" in shell.error("check shop.yaml")


def test_a_range_may_be_as_narrow_as_floats_allow(shell):
    shell.example("plane")
    vary = "likelihood.w2.normal.variance=1:1.0000000000000002"
    assert "lies between" in " ".join(
        shell.out(f"sensitivity plane.yaml --vary {vary} --plot").split()
    )


def test_the_best_value_is_found_between_the_points(rng):
    """A monopolist's price is midway between the unit cost and that at which nothing sells."""
    cost, choke = rng.uniform(1, 4), rng.uniform(6, 9)
    tree = {"decide": {"sell": f"(price - {cost}) * ({choke} - price)", "stop": 0}}
    found = sweep({"parameters": {"price": 5}, "tree": tree}, "price", (0, 100, 50))
    assert found.best.value == approx((cost + choke) / 2, abs=1e-4)
    assert found.best.bayes_utility == found.swing == approx((choke - cost) ** 2 / 4)


def test_every_whole_number_is_tried_for_a_count():
    def risk(n):
        good, bad = (stats.binom.pmf(np.arange(n + 1), n, p) / 2 for p in (0.1, 0.3))
        return np.minimum(10 * good, 10 * bad).sum() + 0.04 * n

    likelihood = {s: {"binomial": {"trials": "n", "p": p}} for s, p in (("a", 0.1), ("b", 0.3))}
    loss = {"accept": ["0.04*n", "10 + 0.04*n"], "reject": ["10 + 0.04*n", "0.04*n"]}
    lot = {"parameters": {"n": 5}, "prior": {"a": 0.5, "b": 0.5}, "likelihood": likelihood}
    result = bayesdec.sensitivity(lot | {"loss": loss}, {"n": (1, 61, 30)})
    best = min(range(1, 62), key=risk)
    assert result.inputs[0].best.value == best
    assert result.inputs[0].best.bayes_risk == approx(risk(best))
    assert f"where n is {best}." in " ".join(str(result).split())


def test_a_swing_takes_in_a_peak_between_the_points():
    """The greatest Bayes risk is where 10 p = 1 - p."""
    found = sweep({"prior": {"ill": 0.5, "well": 0.5}, "loss": TREAT}, "prior.ill", (0, 1, 0.5))
    assert found.swing == approx(10 / 11)
    assert not found.is_best_inside


def test_an_estimate_is_held():
    problem = {"unknowns": {"x": {"prior": {"normal": {"mean": 1, "sd": 2}}}}, "loss": "squared"}
    found = sweep(problem, "unknowns.x.prior.normal.mean", (-2, 3))
    assert (found.swing, found.held.low, found.held.high) == approx((0, 4, 4 + 3**2))


def test_a_search_point_is_held():
    axis = {"from": -5, "to": 5, "step": 1}
    location = {"normal": {"mean": ["east", 0], "covariance": [[1, 0], [0, 1]]}}
    problem = {"parameters": {"east": 0}, "map": {"x": axis, "y": axis}, "location": location}
    problem["loss"] = "squared"
    moved = bayesdec.solve(bayesdec.load(problem, settings={"east": 3}))
    assert (moved.bayes_risk, moved.held(bayesdec.solve(problem))) == approx((2, 2 + 3**2))


def test_a_cut_point_is_held():
    likelihood = {"a": {"normal": {"mean": 0, "sd": 1}}, "b": {"normal": {"mean": "m", "sd": 1}}}
    problem = {"parameters": {"m": 2}, "prior": {"a": 0.5, "b": 0.5}, "likelihood": likelihood}
    held = sweep(problem | {"loss": "zero-one"}, "m", (0.5, 3)).held
    errors = [(stats.norm.sf(1) + stats.norm.cdf(1 - m)) / 2 for m in (3, 0.5)]
    assert [held.low, held.high] == approx(errors)


@pytest.mark.parametrize(("variance", "mean"), [(1, 2), (4, 0)])
def test_a_rule_for_multivariate_normals_is_held(variance, mean):
    """The boundary is the plane x = 1, or else a circle."""

    def normal(x, v):
        return {"normal": {"mean": [x, 0], "covariance": [[v, 0], [0, v]]}}

    problem = {"parameters": {"m": mean}, "prior": {"a": 0.5, "b": 0.5}, "loss": "zero-one"}
    problem["likelihood"] = {"a": normal(0, 1), "b": normal("m", variance)}
    today = bayesdec.solve(problem)
    moved = bayesdec.solve(bayesdec.load(problem, settings={"m": 3}))
    squared_radius = 8 / 3 * math.log(4)
    circle = stats.chi2.sf(squared_radius, 2) + stats.ncx2.cdf(squared_radius / 4, 2, 9 / 4)
    plane = stats.norm.sf(1) + stats.norm.cdf(1 - 3)
    assert moved.held(today) == approx((plane if mean else circle) / 2, abs=3e-4)


@pytest.mark.parametrize("section", ["likelihood", "tests", "tree"])
def test_where_todays_policy_is_silent_the_best_is_done(section):
    """A third result, which today cannot happen, comes only from the ill."""
    table = {"plus": ["0.9 - odd", 0.1], "minus": [0.1, 0.9], "odd": ["odd", 0]}
    problem = {"prior": {"ill": 0.1, "well": 0.9}, "loss": TREAT, "likelihood": table}
    if section == "tests":
        problem["tests"] = {"swab": {"likelihood": problem.pop("likelihood")}}
    if section == "tree":
        acts = {
            act: {"observe": "health", "then": {"ill": {"cost": ill}, "well": {"cost": well}}}
            for act, (ill, well) in TREAT.items()
        }
        health = {"prior": problem["prior"]}
        events = {"health": health, "swab": {"given": "health", "likelihood": table}}
        problem = {"events": events, "tree": {"observe": "swab", "then": {"decide": acts}}}
    held = sweep(problem | {"parameters": {"odd": 0}}, "odd", (0, 0.1)).held
    assert (held.low, held.high) == approx((0.19, 0.19))


@pytest.mark.parametrize("name", ["wtp", "fee", "tree.new.cost"])
def test_a_default_range_keeps_prices_and_costs_from_going_negative(name):
    tree = {"decide": {"new": {"cost": 1, "payoff": "2 * wtp - fee"}, "old": "-wtp - 30"}}
    found = sweep({"parameters": {"wtp": 10, "fee": 0}, "tree": tree}, name)
    assert min(values(found)) == 0


def test_a_table_with_no_prior_starts_from_equally_likely_states():
    table = {"states": ["ill", "well"], "loss": TREAT}
    assert sweep(table, "prior.ill").switches == approx([1 / 11])
    result = bayesdec.sensitivity(table)
    assert result.decision == "treat"
    assert "equally likely" in result.notes[0]
