"""Switches, against closed forms and against solving on either side."""

import math
import pickle

import numpy as np
import pytest
from conftest import random_plan_problem, random_table_problem
from pytest import approx

import bayesdec_cli as bayesdec


def sweep(mapping, name, span=None):
    return bayesdec.sensitivity(bayesdec.load(mapping), {name: span}).to_dict()["inputs"][0]


def decision(mapping, name, value):
    return bayesdec.solve(bayesdec.load(mapping, settings={name: value})).decision


@pytest.mark.parametrize("make", [random_table_problem, random_plan_problem])
def test_the_decision_changes_at_each_switch_and_nowhere_between(rng, make):
    problem = make(rng)
    cell = "tests.t0." * ("tests" in problem) + "likelihood.x1.s2"
    choices = [("prior.s1", (0, 1)), ("loss.a1.s2", (-40, 90)), (cell, (0, 1))]
    name, span = [*choices, ("tests.t0.cost", (0, 5))][rng.integers(3 + ("tests" in problem))]
    intervals = sweep(problem, name, span)["intervals"]
    for index, interval in enumerate(intervals):
        assert not index or interval["decision"] != intervals[index - 1]["decision"]
        for value in np.linspace(interval["from"] + 1e-9, interval["to"] - 1e-9, 12):
            assert decision(problem, name, value) == interval["decision"]


def test_the_nearest_switches_are_those_of_a_full_sweep(rng):
    problem = random_table_problem(rng)
    found = bayesdec.sensitivity(bayesdec.load(problem)).to_dict()["inputs"]
    changes = [
        math.inf if each["relative_change"] is None else each["relative_change"] for each in found
    ]
    assert changes == approx(sorted(changes))
    name, value, nearest = (found[0][key] for key in ("name", "value", "switches"))
    switches = sweep(problem, name, (-1e6, 1e6) if "loss" in name else None)["switches"]
    assert min(abs(np.array(nearest) - value)) == approx(
        min(abs(np.array(switches) - value)), abs=1e-9
    )


def test_pauker_and_kassirers_thresholds(shell):
    harm, benefit, cost, se, sp = 5, 45, 1, 0.9, 0.8
    test = {"cost": cost, "likelihood": {"detects": "ill", "sensitivity": se, "specificity": sp}}
    problem = {
        "prior": {"ill": 0.1, "well": 0.9},
        "tests": {"scan": test},
        "loss": {"wait": [benefit, 0], "treat": [0, harm]},
    }
    low = ((1 - sp) * harm + cost) / ((1 - sp) * harm + se * benefit)
    high = (sp * harm - cost) / (sp * harm + (1 - se) * benefit)
    assert sweep(problem, "prior.ill")["switches"] == approx([low, high], rel=1e-12)
    words = " ".join(shell.out("sensitivity - --vary prior.ill", str(problem)).split())
    assert "wait below 4.82%, run scan from 4.82% to 35.3%, treat above." in words


def test_a_curved_input_is_scanned():
    problem = {
        "parameters": {"t": 0},
        "prior": [0.5, 0.5],
        "loss": {"u": ["(t - 3)^2", 0], "v": [0, 2]},
    }
    found = sweep(problem, "t", (0, 10))
    assert found["switches"] == approx([3 - 2**0.5, 3 + 2**0.5], abs=1e-10)
    assert found["resolution"] == 0.05


def test_a_range_stops_where_rest_runs_out():
    found = sweep({"prior": {"u": 0.1, "v": 0.3, "w": "rest"}, "loss": "zero-one"}, "prior.u")
    assert [(each["to"], each["decision"]) for each in found["intervals"]] == [
        (approx(0.35), "w"),
        (0.7, "u"),
    ]


def test_a_count_takes_whole_values(shell):
    shell.example("coin")
    shell.write(
        "bet.yaml", bayesdec.example("coin").replace("loss: squared", "loss: {u: theta, v: 0.4}")
    )
    assert shell.json("sensitivity bet.yaml --vary heads=0:10")["inputs"][0]["switches"] == [4]
    (found,) = shell.json("sensitivity coin.yaml --vary heads=0:10")["inputs"]
    assert [p["estimates"]["theta"]["estimate"] for p in found["curve"]] == approx(
        (np.arange(11) + 2) / 14
    )
    assert found["switches"] == []


def test_draws_are_read_once(shell, monkeypatch):
    from bayesdec_cli.draws.chains import Chains

    reads, stream = [], Chains.stream
    monkeypatch.setattr(Chains, "stream", lambda *given: reads.append(1) or stream(*given))
    shell.write("d.csv", "gain,cost\n1,300\n3,500\n")
    problem = "{parameters: {wtp: 1}, draws: d.csv, utility: {old: 0, new: wtp * gain - cost}}"
    (found,) = shell.json("sensitivity - --vary wtp=0:1000", problem)["inputs"]
    assert (found["switches"], len(reads)) == ([approx(200)], 1)
    assert max(point["evpi"] for point in found["curve"]) == approx(50)


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("prior.s1=0:2", "takes in 2"),
        ("prior.s1=0.9:0.1", "the lower first"),
        ("prior.s3", "no state 's3'"),
        ("loss.a1", "a whole row"),
        ("name", "cannot be varied"),
        ("wtp", "no parameter or key"),
    ],
)
def test_bad_ranges(shell, vary, words):
    shell.example("vaccine")
    assert words in shell.error(f"sensitivity vaccine.yaml --vary {vary}")


def nearest(mapping):
    inputs = bayesdec.sensitivity(bayesdec.load(mapping)).to_dict()["inputs"]
    return {each["name"]: each["switches"] for each in inputs}


def test_a_symmetric_loss_can_be_varied():
    found = nearest({"prior": {"u": 0.6, "v": 0.4}, "loss": {"u": [0, 1], "v": [1, 0]}})
    assert found["loss.u.v"] == approx([1.5])


def test_a_relative_risk_is_no_probability():
    problem = {
        "parameters": {"rr": 1},
        "prior": {"ill": "0.15 * rr", "well": "rest"},
        "loss": [[9, 0], [0, 3]],
    }
    assert nearest(problem)["rr"] == approx([0.25 / 0.15])


def test_the_trials_of_a_likelihood_take_whole_values():
    likelihood = {
        state: {"binomial": {"trials": "n", "p": p}} for state, p in (("u", 0.2), ("v", 0.8))
    }
    problem = {"parameters": {"n": 1}, "prior": "uniform", "likelihood": likelihood, "loss": "L0"}
    curve = sweep(problem, "n", (1, 3))["curve"]
    assert [point["bayes_risk"] for point in curve] == approx([0.2, 0.2, 0.2**3 + 3 * 0.2**2 * 0.8])


def test_the_accuracy_of_a_test_is_tried():
    """After a positive result, a biopsy pays while 0.02 se (100 - 10) > 0.98 (1 - sp) 30."""
    test = {"detects": "ill", "sensitivity": 0.9, "specificity": 0.95}
    problem = {"prior": {"ill": 0.02, "well": 0.98}, "loss": [[10, 30], [100, 0]]}
    expected = {"sensitivity": 0.98 * 0.05 * 30 / 1.8, "specificity": 1 - 1.8 * 0.9 / 29.4}
    direct = nearest(problem | {"likelihood": test})
    in_plan = nearest(problem | {"tests": {"scan": {"likelihood": test}}})
    table = nearest(problem | {"likelihood": {"yes": [0.9, 0.05], "no": "rest"}})
    for key, switch in expected.items():
        assert direct[f"likelihood.{key}"] == approx([switch])
        assert in_plan[f"tests.scan.likelihood.{key}"] == approx([switch])
    assert table["likelihood.yes.ill"] == approx([expected["sensitivity"]])


def test_priors_and_data_are_tried():
    """The bet pays while (alpha + successes) / (alpha + beta + trials) is above 0.52."""
    theta = {
        "prior": {"beta": {"alpha": 2, "beta": 2}},
        "data": {"binomial": {"successes": 7, "trials": 10}},
    }
    found = nearest({"unknowns": {"theta": theta}, "utility": {"bet": "theta", "pass": 0.52}})
    assert found == {
        "unknowns.theta.prior.beta.alpha": [],
        "unknowns.theta.prior.beta.beta": approx([9 / 0.52 - 12]),
        "unknowns.theta.data.binomial.successes": [6],
        "unknowns.theta.data.binomial.trials": [14],
        "utility.pass": approx([9 / 14]),
    }


def test_a_mean_of_zero_is_measured_against_its_sd():
    """E[x^2] = mean^2 + sd^2, which passes 25 at a mean of 3 or an sd of 5."""
    unknowns = {"x": {"prior": {"normal": {"mean": 0, "sd": 4}}}}
    problem = bayesdec.load({"unknowns": unknowns, "loss": {"go": "x * x", "stay": 25}})
    found = {each["name"]: each for each in bayesdec.sensitivity(problem).to_dict()["inputs"]}
    assert found["unknowns.x.prior.normal.mean"]["switches"] == approx([-3, 3])
    assert found["unknowns.x.prior.normal.mean"]["relative_change"] == approx(3 / 4)
    assert found["unknowns.x.prior.normal.sd"]["switches"] == approx([5])


def test_a_density_is_varied_too():
    likelihood = {"u": {"uniform": {"from": 0, "to": 4}}, "v": {"uniform": {"from": 3, "to": 7}}}
    problem = bayesdec.load({"prior": "uniform", "likelihood": likelihood, "loss": "zero-one"})
    found = {each["name"]: each for each in bayesdec.sensitivity(problem).to_dict()["inputs"]}
    # At its widest, u runs from 0 to 8, and half of it is taken for v.
    assert found["likelihood.u.uniform.to"]["curve"][-1]["bayes_risk"] == approx(0.5 * 0.5)


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("unknowns: {x: {prior: {poisson: {mean: 2}}}}\nloss: {a: 3 * x, b: 1}", "inside formulas"),
        ("prior: uniform\nlikelihood: t.npy\nloss: zero-one", "likelihood come in bulk"),
    ],
)
def test_what_is_not_tried_is_named(shell, problem, words):
    np.save("t.npy", np.full((500, 2), 1 / 500))
    done = shell.run("sensitivity -", problem)
    assert done.exit_code == 0
    assert words in done.stderr


def test_a_number_that_must_be_odd_takes_odd_values(shell):
    shell.example("ground-team")
    line = "sensitivity ground-team.yaml --set location.samples=2000 --vary budget.square"
    curve = shell.json(line)["inputs"][0]["curve"]
    assert [point["value"] for point in curve] == [1, 3, 5, 7, 9, 11, 13]


BET = {"prior": {"win": 0.25, "lose": 0.75}, "utility": {"bet": [10, -2], "pass": [0, 0]}}


def test_a_curve_has_the_sign_of_a_utility():
    """The bet is worth 12 p - 2."""
    (found,) = bayesdec.sensitivity(BET, "prior.win").inputs
    assert found.switches == approx([1 / 6])
    assert [(each.from_, each.decision) for each in found.intervals] == [
        (0, "pass"),
        (approx(1 / 6), "bet"),
    ]
    for point in found.curve:
        assert point.expected_utility["bet"] == approx(12 * point.value - 2)
        assert point.bayes_utility == approx(max(0, 12 * point.value - 2))


@pytest.mark.parametrize("vary", [(), "prior.win"])
def test_an_analysis_pickles(vary):
    result = bayesdec.sensitivity(BET, vary)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.to_dict(), str(copy)) == (result.to_dict(), str(result))


def test_an_action_that_comes_between_two_values_of_a_coarse_scan_is_found():
    """E[x^2] = 1 + sd^2 costs 3 at an sd of sqrt(2), where `half` has just become the best."""
    unknowns = {"x": {"prior": {"normal": {"mean": 1, "sd": 1}}}}
    loss = {"go": "x * x", "half": "x * x / 2 + 1.5", "stay": 3.01}
    assert nearest({"unknowns": unknowns, "loss": loss})["unknowns.x.prior.normal.sd"] == approx(
        [2**0.5]
    )


def test_fractions_are_refused():
    with pytest.raises(bayesdec.BayesdecError, match="works in floats"):
        bayesdec.sensitivity(bayesdec.load(BET, exact=True))
