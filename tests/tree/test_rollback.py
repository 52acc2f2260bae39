"""Rollback against enumeration, plans and closed forms."""

import math
import pickle
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import bayesdec_cli as bayesdec
from bayesdec_cli.tree.solve import risk_of, solve_tree


def distribution(rng, names):
    """In exact fractions, and now and then with a result that cannot happen."""
    weights = rng.integers(0, 5, len(names))
    weights[rng.integers(len(names))] += 1
    return {n: Fraction(int(w), int(weights.sum())) for n, w in zip(names, weights, strict=True)}


def random_events(rng, count):
    """The section, and every joint outcome with its probability."""
    events, worlds = {}, [({}, Fraction(1))]
    results = {}

    def nest(causes, own):
        if not causes:
            return distribution(rng, own)
        return {result: nest(causes[1:], own) for result in results[causes[0]]}

    for name in (f"e{index}" for index in range(count)):
        given = [str(cause) for cause in rng.permutation(list(results)) if rng.random() < 0.5]
        results[name] = [f"{name}{letter}" for letter in "abc"[: rng.integers(2, 4)]]
        table = nest(given, results[name])
        events[name] = {"given": given, "likelihood": table} if given else {"prior": table}
        grown = []
        for world, p in worlds:
            row = table
            for cause in given:
                row = row[world[cause]]
            grown += [(world | {name: result}, p * q) for result, q in row.items() if q]
        worlds = grown
    return dict(reversed(events.items())), results, worlds


def random_tree(rng, results, depth, made):
    node = {"payoff": int(rng.integers(1, 20)), "cost": int(rng.integers(0, 20))}
    if not depth:
        return node
    if made[depth] and rng.random() < 0.3:
        return made[depth][-1]  # as an alias would

    def below():
        return random_tree(rng, results, depth - 1, made)

    kind = rng.choice(["decide", "chance", "observe", "observe"])
    if kind == "decide":
        node["decide"] = {name: below() for name in "xy"}
    elif kind == "chance":
        node["chance"] = {name: below() | {"p": p} for name, p in distribution(rng, "uv").items()}
    else:
        event = str(rng.choice(list(results)))
        node |= {"observe": event, "then": {result: below() for result in results[event]}}
    made[depth].append(node)
    return node


def strategies(node, path=()):
    """Each way to choose at every decision that can be reached."""
    if "decide" in node:
        options = node["decide"].items()
        return [{path: n} | rest for n, each in options for rest in strategies(each, (*path, n))]
    branches = node.get("chance") or node.get("then", {})
    parts = product(*(strategies(each, (*path, name)) for name, each in branches.items()))
    return [{at: action for part in each for at, action in part.items()} for each in parts]


def lottery(tree, strategy, worlds):
    """The chance of each total, by playing the strategy in every world. No Bayes' rule is used."""
    totals = Counter()

    def play(node, world, path, total, p):
        total += node["payoff"] - node["cost"]
        if "chance" in node:
            for name, each in node["chance"].items():
                if each["p"]:
                    play(each, world, (*path, name), total, p * each["p"])
        elif "decide" in node:
            play(node["decide"][strategy[path]], world, (*path, strategy[path]), total, p)
        elif "observe" in node:
            result = world[node["observe"]]
            play(node["then"][result], world, (*path, result), total, p)
        else:
            totals[total] += p

    for world, p in worlds:
        play(tree, world, (), 0, p)
    return totals


def mean(totals, function=lambda x: x):
    return sum(p * function(total) for total, p in totals.items())


@pytest.fixture
def case(rng):
    events, results, worlds = random_events(rng, 3)
    while (
        not 2 < len(strategies(tree := random_tree(rng, results, 4, [[] for _ in range(5)]))) < 70
    ):
        pass
    return {"events": events, "tree": tree}, worlds


def test_rollback_is_the_best_of_all_strategies(case):
    problem, worlds = case
    tree = problem["tree"]
    best = max(mean(lottery(tree, each, worlds)) for each in strategies(tree))
    exact = bayesdec.solve(bayesdec.load(problem, exact=True))
    totals = lottery(tree, {tuple(rule.at): rule.action for rule in exact.policy}, worlds)
    assert exact.bayes_utility == best == mean(totals)
    assert [(each.value, each.probability) for each in exact.risk_profile] == sorted(totals.items())
    rounded = bayesdec.solve(problem)
    assert rounded.bayes_utility == pytest.approx(best)
    assert rounded.to_dict()["policy"] == exact.to_dict()["policy"]


@pytest.mark.parametrize(
    ("attitude", "utility", "inverse"),
    [
        ({"risk_tolerance": 9}, lambda x: -math.exp(-x / 9), lambda u: -9 * math.log(-u)),
        (
            {"utility_function": "log(99 + x)"},
            lambda x: math.log(99 + x),
            lambda u: math.exp(u) - 99,
        ),
    ],
)
def test_a_risk_attitude_is_to_the_whole_total(case, attitude, utility, inverse):
    problem, worlds = case
    tree = problem["tree"]
    best = max(mean(lottery(tree, each, worlds), utility) for each in strategies(tree))
    found = bayesdec.solve(problem | attitude).bayes_certain_equivalent
    assert found == pytest.approx(inverse(best), abs=1e-9)


def test_knowing_every_event_beforehand(case):
    problem, worlds = case
    tree, loaded = problem["tree"], bayesdec.load(problem, exact=True)
    plans = strategies(tree)
    best = sum(max(mean(lottery(tree, each, [world])) for each in plans) for world in worlds)
    assert solve_tree(loaded, loaded.root_knowing(range(3))).bayes_risk == -best


def test_a_fixed_policy_is_kept_when_the_numbers_change():
    bet = {"chance": {"win": {"p": "q", "payoff": 10}, "lose": {"p": "rest", "payoff": -10}}}
    problem = {"parameters": {"q": 0.9}, "tree": {"decide": {"bet": bet, "pass": 0}}}
    solution = solve_tree(bayesdec.load(problem))
    assert risk_of(bayesdec.load(problem, settings={"q": 0.2}), solution) == pytest.approx(6)


def test_a_plan_equals_the_same_problem_as_a_tree(rng):
    states = ["s1", "s2", "s3"]
    prior = dict(zip(states, rng.dirichlet([2] * 3).tolist(), strict=True))
    loss = {action: rng.integers(0, 100, 3).tolist() for action in "abc"}
    tests = {
        name: {
            "cost": rng.uniform(0, 2),
            "likelihood": {"up": rng.uniform(0, 1, 3).tolist(), "down": "rest"},
        }
        for name in ("t1", "t2", "t3")
    }
    acts = {
        action: {
            "observe": "state",
            "then": {s: {"cost": x} for s, x in zip(states, row, strict=True)},
        }
        for action, row in loss.items()
    }

    def stage(left):
        runs = {
            t: {"cost": tests[t]["cost"], "observe": t, "then": stage(left - {t})} for t in left
        }
        return {"decide": acts | runs}

    events = {t: {"given": "state", "likelihood": each["likelihood"]} for t, each in tests.items()}
    tree = bayesdec.solve({"events": events | {"state": {"prior": prior}}, "tree": stage({*tests})})
    plan = bayesdec.solve({"prior": prior, "tests": tests, "loss": loss})
    assert tree.bayes_risk == pytest.approx(plan.bayes_risk)


def test_the_posterior_is_that_of_the_joint_distribution(rng):
    section, results, worlds = random_events(rng, 8)
    events = bayesdec.load({"events": section, "tree": 0}).events
    asked, *seen = rng.permutation(list(results))[: rng.integers(1, 9)].tolist()
    truth, _ = worlds[rng.integers(len(worlds))]
    joint = Counter()
    for world, p in worlds:
        joint[world[asked]] += p * all(world[name] == truth[name] for name in seen)
    evidence = tuple((events.names.index(n), results[n].index(truth[n])) for n in seen)
    expected = [float(joint[result] / joint.total()) for result in results[asked]]
    assert events.posterior(events.names.index(asked), evidence) == pytest.approx(expected)


def test_a_markov_chain_of_many_stages_recombines():
    stages, stay = 60, np.array([[0.9, 0.1], [0.3, 0.7]])
    events, tree = {"d0": {"prior": {"up": 1, "down": 0}}}, {}
    for day in range(stages, 0, -1):
        likelihood = {"up": stay[:, 0].tolist(), "down": "rest"}
        events[f"d{day}"] = {"given": f"d{day - 1}", "likelihood": likelihood}
        tree = {"observe": f"d{day}", "then": {"up": tree | {"payoff": 1}, "down": tree or 0}}
    days_up = sum(np.linalg.matrix_power(stay, day)[0, 0] for day in range(1, stages + 1))
    solution = bayesdec.solve({"events": events, "tree": tree})
    assert solution.bayes_utility == pytest.approx(days_up)
    assert [each.value for each in solution.risk_profile] == list(range(stages + 1))


def test_a_deep_tree_with_aliases_is_solved_reported_and_pickled(shell):
    text, stages = "{stop: 0}", 240
    for stage in range(stages):
        win = f"win: {{p: 0.5, payoff: 3, decide: &s{stage} {text}}}"
        lose = f"lose: {{p: rest, decide: *s{stage}}}"
        text = f"{{stop: 0, play: {{cost: 1, chance: {{{win}, {lose}}}}}}}"
    path = shell.write("deep.yaml", f"tree: {{decide: {text}}}")
    assert shell.json("solve deep.yaml --brief")["bayes_utility"] == stages / 2
    assert "Choose play" in shell.out("solve deep.yaml")
    assert "--brief" in shell.error("solve deep.yaml --json")
    assert pickle.loads(pickle.dumps(bayesdec.solve(path))).bayes_utility == stages / 2


def test_rounding_makes_no_difference_to_ties_or_totals(shell):
    text = """
    tree:
      decide:
        a: {chance: {x: {p: 0.5, payoff: 0.1, decide: {on: 0.2}}, y: {p: rest, payoff: 0.3}}}
        b: 0.3
    """
    found = shell.json("solve -", text)
    assert (found["action"], found["ties"]) == ("a", ["b"])
    assert found["risk_profile"] == [{"value": 0.3, "probability": 1}]


@pytest.mark.parametrize(("first", "second", "action"), [(900, 990, "b"), (990, 900, "a")])
def test_a_shared_disaster_does_not_hide_the_better_branch(first, second, action):
    def gamble(prize, *disasters):
        branches = {f"lose {p}": {"p": p, "payoff": -5000} for p in disasters}
        return {"chance": branches | {"win": {"p": 0.7, "payoff": prize}}}

    tree = {"decide": {"a": gamble(first, 0.3), "b": gamble(second, 0.1, 0.2)}}
    solution = bayesdec.solve({"risk_tolerance": 1, "tree": tree})
    assert (solution.action, solution.best.sum()) == (action, 1)
