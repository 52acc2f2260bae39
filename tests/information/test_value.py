"""`value` on states and trees, where it is exact, and its options, report and errors."""

import csv
import io
import pickle
from itertools import product

import numpy as np
import pytest
from conftest import random_plan_problem
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import norm

import bayesdec_cli as bayesdec

NORMALS = """
unknowns: {a: {prior: {normal: {mean: 1, sd: 1}}}, b: {prior: {normal: {mean: 0, sd: 2}}}}
utility: {old: 0, new: a - b}
"""


def worth(result):
    return {",".join(part.of): part.evppi for part in result.parts}


def coins(count):
    """A bet on each of some coins, one after another."""
    tree = 0
    for index in range(count):
        bet = {"observe": f"c{index}", "then": {"heads": 1, "tails": -1}}
        tree = {"decide": {"bet": bet, "pass": tree}}
    toss = {"prior": {"heads": 0.5, "tails": 0.5}}
    return {"events": {f"c{index}": toss for index in range(count)}, "tree": tree}


def test_raiffas_wildcatter(shell):
    """65 knowing the oil, 32.5 at best without, and a sounding that costs 10 given free."""
    found = shell.json("value -", bayesdec.example("drilling"))
    assert found["evpi"] == approx(0.3 * 50 + 0.2 * 200 - 22.5)
    assert [(p["of"], p["evppi"]) for p in found["parts"]] == [
        (["oil"], approx(32.5)),
        (["seismic"], approx(10)),
    ]


def test_tests_together_agree_with_a_sum_over_their_results(rng):
    problem = random_plan_problem(rng)
    prior, loss, tests = problem["prior"], problem["loss"], problem["tests"]
    rows = product(*(test["likelihood"] for test in tests.values()))
    informed = sum((loss @ (prior * np.prod(each, axis=0))).min() for each in rows)
    together, alone = bayesdec.value(problem, of=[list(tests)]), bayesdec.value(problem)
    assert together.parts[0].evppi == approx((loss @ prior).min() - informed, abs=1e-12)
    assert alone.evpi == approx((loss @ prior).min() - loss.min(axis=0) @ prior)
    assert max(worth(alone)[name] for name in tests) <= together.parts[0].evppi + 1e-12
    assert sorted(figures := list(worth(alone).values()), reverse=True) == figures


@pytest.mark.parametrize(
    ("attitude", "u"),
    [
        ({}, lambda x: x),
        ({"risk_tolerance": 40}, lambda x: -np.exp(-x / 40)),
        # The price takes the worst outcome out of the utility's domain, but it is never met.
        ({"utility_function": "sqrt(x + 51)"}, lambda x: np.sqrt(x + 51)),
    ],
)
def test_an_event_is_worth_its_highest_price(rng, attitude, u):
    p, win = rng.uniform(0.2, 0.8), rng.uniform(20, 100)
    now = max(u(0), p * u(win) + (1 - p) * u(-50))
    price = brentq(lambda x: p * u(win - x) + (1 - p) * u(-x) - now, 0, 51)
    prior, payoffs = {"good": p, "bad": "rest"}, {"good": win, "bad": -50}
    tree = {"decide": {"go": {"observe": "luck", "then": payoffs}, "stay": 0}}
    as_tree = {"events": {"luck": {"prior": prior}}, "tree": tree}
    as_table = {"prior": prior, "payoff": {"go": payoffs, "stay": {"good": 0, "bad": 0}}}
    for problem in (as_tree, as_table):
        found = bayesdec.value(problem | attitude)
        assert (found.evpi, found.parts[0].evppi) == approx((price, price))


def test_a_measurement_is_worth_the_errors_that_it_saves():
    likelihood = {s: {"normal": {"mean": m, "sd": 1}} for s, m in (("low", -1), ("high", 1))}
    problem = {"prior": {"low": 0.5, "high": 0.5}, "likelihood": likelihood, "loss": "zero-one"}
    assert worth(bayesdec.value(problem)) == approx(
        {"state": 0.5, "observation": norm.cdf(1) - 0.5}
    )


def test_events_too_many_for_the_evpi_still_have_their_parts():
    found = bayesdec.value(coins(20), of=["c0", ["c1", "c2"]])
    assert found.to_dict()["evpi"] is None
    assert worth(found) == approx({"c0": 1 / 2, "c1,c2": 3 / 4})
    assert "too many results" in str(found)
    assert found.plot().axes


def test_an_event_that_changes_nothing_is_not_ranked():
    problem = coins(1)
    problem["events"] = {"idle": {"prior": {"x": 0.3, "y": 0.7}}} | problem["events"]
    found = bayesdec.value(problem)
    assert [(part.of, part.above_zero) for part in found.parts] == [
        (["c0"], True),
        (["idle"], False),
    ]
    assert "Worth nothing alone, since the choice would stay the same: idle." in str(found)
    assert str(bayesdec.value(problem, of="idle")).startswith("Nothing is gained by knowing idle.")
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()


def test_a_choice_that_is_always_best_is_made_now(shell):
    sure = "prior: {x: 0.5, y: 0.5}\nloss: {a: {x: 0, y: 0}, b: {x: 1, y: 2}}"
    assert shell.out("value - --plot --plot-file p.png", sure).startswith("Decide now")


def test_a_population_gives_totals(shell):
    line = "value - --set population=2*500 --set 'unit=£ a patient'"
    found = shell.json(line, vaccine := bayesdec.example("vaccine"))
    assert (found["population"], found["population_evpi"]) == approx((1000, 4800))
    rows = list(csv.DictReader(io.StringIO(shell.out(f"{line} --format csv", vaccine))))
    assert [float(row["population_evppi"]) for row in rows] == approx([4800, 1040])
    assert "Over a population of 1,000, the EVPI comes to £4,800.\n" in shell.out(line, vaccine)
    assert "'population' must be above 0" in shell.error("value - --set population=0", vaccine)


def test_a_population_is_no_input_of_sensitivity(shell):
    found = shell.json("sensitivity - --set population=5", bayesdec.example("vaccine"))
    assert "population" not in [each["name"] for each in found["inputs"]]


def test_the_inputs_of_joined_draws_go_by_their_bare_names(shell):
    x, y = np.random.default_rng(0).normal(size=(2, 2000))
    draws = {"out": {"gain": x + 0.1 * y, "y": y}, "input": {"idle": x[::-1], "m[1,2]": x}}
    for name, columns in draws.items():
        header = ",".join(f'"{column}"' for column in columns)
        np.savetxt(
            f"{name}.csv", np.c_[*columns.values()], delimiter=",", header=header, comments=""
        )
    text = "draws: {out: out.csv, input: input.csv}\nutility: {go: out.gain, stay: 0}"
    first, second = shell.json("value -", text)["parts"]
    assert (first["of"], second["of"]) == (["m[1,2]"], ["idle"])
    assert first["evppi"] == approx(norm.pdf(0), abs=3 * first["standard_error"])
    (both,) = shell.json("value - --of 'M[1, 2],input.idle'", text)["parts"]
    assert both["of"] == ["m[1,2]", "idle"]


def test_a_tree_with_unknowns_values_its_numbers():
    """Going pays 2p - 1, which is uniform from -1 to 1."""
    gamble = {"chance": {"win": {"p": "p", "payoff": 1}, "lose": {"p": "rest", "payoff": -1}}}
    unknowns = {"p": {"prior": {"beta": {"alpha": 1, "beta": 1}}}}
    found = bayesdec.value({"unknowns": unknowns, "tree": {"decide": {"go": gamble, "stay": 0}}})
    assert (found.evpi, worth(found)["p"]) == approx((0.25, 0.25), abs=1e-3)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--of aa", "<stdin>: --of: there is no unknown 'aa'; did you mean a?"),
        ("--of a,", "a name is missing"),
        ("--of a,A", "A twice in one group"),
        ("--of a,b --of b,a", "asks for b and a twice"),
        ("--of " + ",".join("abcdefghijk"), "a group of 11 names; the limit is 10"),
        ("--set risk_tolerance=5", "neutral to risk"),
    ],
)
def test_what_cannot_be_valued_is_refused(shell, options, said):
    assert said in shell.error(f"value - {options}", NORMALS)


def test_a_tree_that_leaves_something_to_chance_does_not_say_to_decide_now():
    problem = coins(1)
    toss = {"chance": {"heads": {"p": 0.5, "payoff": 9}, "tails": {"p": 0.5, "payoff": -1}}}
    problem["tree"]["decide"]["pass"] = toss
    assert str(bayesdec.value(problem)).startswith("Knowing every event would not change")


def test_every_column_of_one_table_is_valued():
    cause, noise, idle = np.random.default_rng(0).normal(size=(3, 4000))
    draws = {"cause": cause, "idle": idle, "gain": cause + noise}
    parts = bayesdec.value({"draws": draws, "utility": {"go": "gain", "stay": 0}}).parts
    assert [part.of for part in parts] == [["gain"], ["cause"], ["idle"]]
    assert parts[1].evppi == approx((2 * np.pi) ** -0.5, abs=4 * parts[1].standard_error)


def test_a_dirichlet_is_learnt_whole_by_its_name():
    shares = {"p": {"prior": {"dirichlet": {"a": 1, "b": 1, "c": 1}}}}
    found = bayesdec.value({"unknowns": shares, "utility": {"a": "p.a", "b": "p.b"}}, of="p")
    # E|a - b| / 2, and a - b has the triangular density on -1 to 1.
    assert found.parts[0].evppi == approx(1 / 6, rel=1e-3)
