"""Scans take short cuts. Their switches must still be those of the closed forms."""

import math

import pytest
from scipy import optimize, stats

import bayesdec_cli as bayesdec
from bayesdec_cli.core.effort import Effort, working_at
from bayesdec_cli.core.roots import root
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.sensitivity_analysis.switches import switch_error
from bayesdec_cli.sensitivity_analysis.thresholds import nearest_switches
from bayesdec_cli.sensitivity_analysis.variation import Variation

NORMAL = {"prior": {"normal": {"mean": 0, "sd": 1}}}


def inputs(mapping, **options):
    found = bayesdec.sensitivity(bayesdec.load(mapping), **options).to_dict()
    return {each["name"]: each for each in found["inputs"]}


def assert_only_switch(mapping, name, truth):
    problem = bayesdec.load(mapping)
    variation = Variation(kind_of(problem).choose(problem), problem.origin.input(problem, name))
    with working_at(Effort.ROUGH):
        (switch,) = (side.value for side in nearest_switches(variation) if side)
        assert abs(switch - truth) < 4 * switch_error(variation, switch) < 4e-3 * truth


def test_a_root_is_found_in_few_steps(rng):
    truth, steepness, tried = rng.uniform(0.1, 0.9), rng.uniform(1, 20), []

    def function(x):
        tried.append(x)
        return math.expm1(steepness * (x - truth))

    assert root(function, 0, 1, 1e-13) == pytest.approx(truth, abs=1e-12)
    assert len(tried) < 16


def test_a_switch_that_rests_on_a_rare_event():
    problem = {
        "parameters": {"k": 7.5},
        "unknowns": {"a": NORMAL, "b": NORMAL},
        "loss": {"run": "1e9 * (a + b > k)", "guard": 100},
    }
    truth = math.sqrt(2) * stats.norm.isf(1e-7)
    assert_only_switch(problem, "k", truth)


def test_a_window_in_which_another_action_wins_is_not_stepped_over():
    problem = {
        "parameters": {"k": 10},
        "unknowns": {"a": NORMAL, "b": NORMAL},
        "utility": {"aim": "abs(a + b + 20 - k) < 1", "rest": 0.2},
    }
    spread = stats.norm(0, math.sqrt(2))
    reach = optimize.brentq(lambda d: spread.cdf(d + 1) - spread.cdf(d - 1) - 0.2, 0, 9)
    assert_only_switch(problem, "k", 20 - reach)


def test_a_switch_that_rests_on_a_heavy_tail():
    """The product is lognormal, and the excess over 1 has Black and Scholes's formula."""
    heavy = {"prior": {"lognormal": {"meanlog": 0, "sdlog": "s"}}}
    problem = {
        "parameters": {"s": 1},
        "unknowns": {"a": heavy, "b": heavy},
        "loss": {"bear": "max(a * b - 1, 0)", "insure": 1000},
    }
    truth = optimize.brentq(lambda s: math.exp(s * s) * stats.norm.cdf(s * 2**0.5) - 1000.5, 1, 4)
    assert_only_switch(problem, "s", truth)


def test_a_switch_just_before_the_answer_stops_existing():
    """E[exp(x)] is rate / (rate - 1), and the scan steps from a rate of 2 to one below 1."""
    problem = {
        "unknowns": {"x": {"prior": {"exponential": {"rate": 2}}}},
        "loss": {"bear": "exp(x)", "insure": 6},
    }
    assert inputs(problem)["unknowns.x.prior.exponential.rate"]["switches"] == pytest.approx([1.2])


@pytest.mark.parametrize("k", [0, 2, 4, 6, 9])
@pytest.mark.parametrize("count", [2, 12])
def test_the_error_of_a_survey_covers_the_truth(k, count):
    names = [f"x{index}" for index in range(count)]
    total = f"({' + '.join(names)}) / sqrt({count})"
    problem = {"unknowns": dict.fromkeys(names, NORMAL), "loss": {"run": f"{total} > {k}"}}
    with working_at(Effort.SURVEY):
        found = bayesdec.solve(bayesdec.load(problem)).to_dict()
    assert (
        abs(found["expected_loss"]["run"] - stats.norm.sf(k)) < 4 * found["standard_error"]["run"]
    )


def test_a_curve_of_evpi_and_chances():
    """One lognormal against another: Margrabe's formula."""
    problem = {
        "parameters": {"s": 0.5},
        "unknowns": {
            "a": {"prior": {"lognormal": {"meanlog": 0.2, "sdlog": "s"}}},
            "b": {"prior": {"lognormal": {"meanlog": 0, "sdlog": 0.3}}},
        },
        "utility": {"first": "a", "second": "b"},
    }
    for point in inputs(problem, vary={"s": (0.2, 1.4)})["s"]["curve"]:
        s = point["value"]
        first, second, sd = math.exp(0.2 + s * s / 2), math.exp(0.045), math.hypot(s, 0.3)
        d = math.log(second / first) / sd + sd / 2
        evpi = second * stats.norm.cdf(d) - first * stats.norm.cdf(d - sd)
        assert point["evpi"] == pytest.approx(evpi, rel=2e-3)
        assert point["probability_best"]["first"] == pytest.approx(
            stats.norm.cdf(0.2 / sd), abs=1e-3
        )


def test_the_amounts_of_a_tree_with_unknowns_have_exact_switches():
    """By hand: after a pilot that works, p has a mean of 2/3, so the pilot is worth 20, not 10."""
    launch = {"chance": {"hit": {"p": "p", "payoff": 100}, "flop": {"p": "rest", "payoff": -80}}}
    choice = {"decide": {"launch": launch, "drop": 0}}
    pilot = {"works": {"p": "p", **choice}, "fails": {"p": "rest", **choice}}
    problem = {
        "parameters": {"fee": 5, "alpha": 1},
        "unknowns": {"p": {"prior": {"beta": {"alpha": "alpha", "beta": 1}}}},
        "tree": {"decide": {"pilot": {"cost": "fee", "chance": pilot}, "no pilot": choice}},
    }
    found = inputs(problem)
    assert found["fee"]["switches"] == pytest.approx([10])
    assert found["fee"]["exhaustive"]
    assert not found["alpha"]["exhaustive"]


def test_a_test_that_ties_with_stopping_is_still_an_alternative():
    # Waiting loses 4 / 4; a perfect test loses only its cost, which is also 1.
    problem = {
        "prior": {"ill": 0.25, "well": 0.75},
        "tests": {"scan": {"cost": 1, "likelihood": {"dark": [1, 0], "clear": [0, 1]}}},
        "loss": {"wait": [4, 0], "treat": [0, 4]},
    }
    assert bayesdec.solve(problem).alternatives == {"wait": 1, "treat": 3, "run scan": 1}


def test_a_zero_is_as_fragile_in_a_tree_as_in_its_table():
    table = {"prior": {"win": 0.5, "lose": 0.5}, "payoff": {"bet": [100, 0], "keep": 45}}
    bet = {"chance": {"win": {"p": 0.5, "payoff": 100}, "lose": {"p": 0.5, "payoff": 0}}}
    tree = {"tree": {"decide": {"bet": bet, "keep": 45}}}
    # It must fall by 10, and the payoffs are 100 apart.
    for mapping in (table, tree):
        (zero,) = (each for each in inputs(mapping).values() if each["value"] == 0)
        assert zero["relative_change"] == pytest.approx(0.1)


def test_a_sweep_says_whether_its_best_is_of_only_a_few_values():
    search = {
        "map": {"x": {"from": 0, "to": 4}, "y": {"from": 0, "to": 4}},
        "location": {"draws": {"x": [1, 2, 4], "y": [1, 1, 3]}},
        "loss": {"miss": {"radius": 1.5}},
    }
    assert inputs(search)["loss.miss.radius"]["coarse"]
    assert not inputs(search, vary={"loss.miss.radius": (1, 3)})["loss.miss.radius"]["coarse"]
