"""Plans of tests, against plain recursion over every order of running them."""

from functools import cache

import numpy as np
import pytest
from conftest import random_plan_problem, random_table_problem, solved
from pytest import approx

import bayesdec_cli as bayesdec


def recursion(problem):
    tests, loss = list(problem["tests"].values()), problem["loss"]

    def value(belief, left):
        best = (loss @ belief).min()
        for i, test in enumerate(tests):
            if left[i]:
                fewer = (*left[:i], left[i] - 1, *left[i + 1 :])
                onward = sum(value(belief * row, fewer) for row in test["likelihood"])
                best = min(best, test["cost"] * belief.sum() + onward)
        return best

    return value(problem["prior"], tuple(test["repeat"] for test in tests))


def walked(problem, plan):
    """The risk of a plan as JSON gives it."""

    def value(step, belief):
        if "action" in step:
            return problem["loss"][int(step["action"][1:]) - 1] @ belief
        test = problem["tests"][step["test"]]
        after = (
            value(plan[to], belief * test["likelihood"][int(x[1:]) - 1])
            for x, to in step["then"].items()
        )
        return test["cost"] * belief.sum() + sum(after)

    return value(plan[0], problem["prior"])


def test_plans_match_recursion(rng):
    for _ in range(4):
        problem = random_plan_problem(rng)
        answer = solved(problem)
        assert answer["bayes_risk"] == approx(recursion(problem), abs=1e-12)
        assert walked(problem, answer["plan"]) == approx(answer["bayes_risk"], abs=1e-12)


def test_two_tests_can_be_worth_it_though_neither_is_alone():
    test = {"cost": 0.1, "likelihood": [[0.75, 0.25], [0.25, 0.75]]}
    answer = solved(
        {"prior": [0.2, 0.8], "tests": {"u": test, "v": test}, "loss": [[10, 0], [0, 10]]}
    )
    assert (answer["tests"]["u"]["evsi"], answer["next"]) == (0, {"test": "u"})


def test_raiffas_wildcatter(shell):
    shell.example("wildcatter")
    answer = shell.json("solve wildcatter.yaml --exact")
    assert (answer["bayes_utility"], answer["tests"]["seismic"]["evsi"]) == ("45/2", "25/2")
    assert shell.json("solve wildcatter.yaml --set tests.seismic.cost=12.5")["next"] == {
        "action": "drill"
    }
    assert shell.json("solve wildcatter.yaml --observed diffuse")["next"] == {"action": "leave"}
    assert shell.json("risk wildcatter.yaml --policy timid")["policies"][0][
        "bayes_utility"
    ] == approx(11)


def test_long_sampling_is_walds_test(shell):
    # It stops two ahead: wrong 1 time in 5, after 3.6 parts on average, so 4 + 3.6.
    shell.example("sampling")
    answer = shell.json("solve sampling.yaml --set most=1500")
    assert (answer["bayes_risk"], answer["expected_spend"]) == (approx(7.6), approx(3.6))
    plan = answer["plan"]
    after = {result: plan[step]["then"] for result, step in plan[0]["then"].items()}
    assert after["faulty"]["sound"] == after["sound"]["faulty"]


def test_walking_the_plan_leaves_out_sunk_costs(rng):
    problem = random_plan_problem(rng)
    test = problem["tests"]["t0"]
    result = int((test["likelihood"] @ problem["prior"]).argmax())
    answer, belief = (
        solved(problem, observed=f"t0=x{result + 1}"),
        problem["prior"] * test["likelihood"][result],
    )
    test["repeat"] -= 1
    assert answer["bayes_risk"] == approx(
        recursion(problem | {"prior": belief / belief.sum()}), abs=1e-12
    )


def test_all_rules_and_minimax(rng):
    problem = bayesdec.load(random_table_problem(rng))
    *rules, minimax = bayesdec.risk(problem, ["all", "minimax"]).policies
    risks = np.array([list(rule.risk_by_state.values()) for rule in rules])

    @cache
    def beaten(index):
        return (
            (risks <= risks[index] + 1e-12).all(axis=1) & (risks < risks[index] - 1e-12).any(axis=1)
        ).any()

    assert [rule.admissible for rule in rules] == [not beaten(index) for index in range(len(rules))]
    # The minimax theorem: its worst risk is the Bayes risk of the least favourable prior.
    assert max(minimax.risk_by_state.values()) == approx(
        (risks @ list(minimax.least_favourable_prior.values())).min(), abs=1e-8
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("solve sampling.yaml --set tests.part.cost=-1", "must be 0 or more"),
        ("solve sampling.yaml --observed part=fautly", "did you mean faulty"),
        ("solve sampling.yaml --set most=1 --observed sound --observed sound", "its 'repeat' is 1"),
        ("solve sampling.yaml --set most=7070", "repeats 7,070 times; the limit is 7,069"),
        ("risk sampling.yaml --policy minimax", "needs a likelihood table"),
    ],
)
def test_bad_tests(shell, arguments, words):
    shell.example("sampling")
    assert words in shell.error(arguments)


def test_the_textbook_minimax_rule_in_fractions():
    problem = {
        "prior": [0.2, 0.8],
        "likelihood": [[0.3, 0.6], [0.7, 0.4]],
        "loss": [[0, 12], [10, 1], [5, 6]],
    }
    # It mixes the rules with risks (3, 5.4) and (6.5, 3) so that the two risks are equal.
    (score,) = bayesdec.risk(bayesdec.load(problem, exact=True), "minimax").to_dict()["policies"]
    assert score["risk_by_state"] == {"s1": "261/59", "s2": "261/59"}


def test_a_free_test_that_says_nothing_is_not_run():
    tests = {
        "coin": {"likelihood": {"heads": 0.5, "tails": 0.5}},
        "look": {"cost": 0.1, "likelihood": [[1, 0], [0, 1]]},
    }
    assert solved({"prior": [0.5, 0.5], "tests": tests, "loss": "zero-one"})["next"] == {
        "test": "look"
    }


def test_a_plan_with_too_many_sets_of_results_is_refused():
    likelihood = {"a": {"x": 0.2, "y": 0.3, "z": 0.5}, "b": {"x": 0.5, "y": 0.3, "z": 0.2}}
    tests = {"t": {"cost": 0.01, "repeat": 1000, "likelihood": likelihood}}
    problem = {"prior": {"a": 0.5, "b": 0.5}, "loss": "zero-one", "tests": tests}
    with pytest.raises(bayesdec.BayesdecError, match="167,668,501 different sets of results"):
        bayesdec.solve(bayesdec.load(problem))
