"""The switches of tables, trees and plans, against solving the file afresh at many values."""

import numpy as np
import pytest

import bayesdec_cli as bayesdec
from bayesdec_cli.kind import Options
from bayesdec_cli.kinds import kind_of

ATTITUDES = [{}, {}, {"risk_tolerance": 80}]


def chances(rng, count):
    return rng.dirichlet(np.full(count, 2.0)).tolist()


def likelihood(rng, results):
    columns = np.array([chances(rng, results) for _ in range(2)])
    rows = {f"x{index}": row for index, row in enumerate(columns.T.tolist())}
    return rows | {"x0": "rest"} if rng.random() < 0.5 else rows


def table(rng):
    return {
        "prior": dict(zip("ab", chances(rng, 2), strict=True)),
        "likelihood": likelihood(rng, 3),
        "payoff": {name: rng.uniform(-50, 50, 2).tolist() for name in "uvw"},
    }


def plan(rng):
    """Cheap tests, so that several are run whatever happens, and first steps tie."""
    tests = {
        f"t{index}": {"cost": rng.uniform(0.01, 0.5), "likelihood": likelihood(rng, 2)}
        for index in range(3)
    }
    return {"prior": {"a": 0.3, "b": 0.7}, "tests": tests, "loss": {"u": [100, 0], "v": [10, 35]}}


def tree(rng):
    def decide(depth):
        return {"decide": {name: {"cost": rng.uniform(0, 9), **luck(depth)} for name in "uv"}}

    def luck(depth):
        if not depth:
            return {"payoff": rng.uniform(-50, 50)}
        p = [*chances(rng, 3)[:2], "rest"] if rng.random() < 0.5 else chances(rng, 3)
        after = [decide(depth - 1), luck(0), luck(0)]
        return {"chance": {name: {"p": p[at], **after[at]} for at, name in enumerate("abc")}}

    return {"tree": decide(1)}


def solved(problem):
    return kind_of(problem).solve(problem, Options())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [table, plan, tree])
def test_the_decision_holds_up_to_each_switch_and_no_further(make, seed):
    problem = bayesdec.load(
        make(np.random.default_rng(seed)) | (ATTITUDES[seed] if make is not plan else {})
    )
    found = bayesdec.sensitivity(problem)
    for each in found.inputs:
        for side, bound, sign in zip((each.below, each.above), each.bounds, (-1, 1), strict=True):
            end = side.value if side else np.clip(each.value + 99 * sign * each.scale, *each.bounds)
            for value in np.linspace(each.value, end, 7)[1:-1].tolist():
                try:
                    there = problem.origin.vary(each.name, value)
                except bayesdec.BayesdecError:  # It leaves no `rest`.
                    assert not side
                    continue
                assert solved(there).decision == found.decision, (each.name, value)
            if side and abs(end - bound) > 1e-6:
                beyond = problem.origin.vary(each.name, end + sign * 1e-7 * max(abs(end), 1))
                assert solved(beyond).decision == side.decision != found.decision, each.name


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [table, plan, tree])
def test_an_edit_is_the_same_as_a_setting(make, seed):
    problem = bayesdec.load(make(np.random.default_rng(seed)) | ATTITUDES[seed])
    inputs = [each for each in problem.origin.inputs(problem)[0] if each.edit]
    assert len(inputs) > 8
    for each in inputs:
        value = 0.6 * each.value + 0.001
        edited = kind_of(problem).choose(each.edit(value))
        expected = solved(problem.origin.vary(each.name, value))
        assert edited.decision == expected.decision
        assert edited.bayes_risk == pytest.approx(expected.bayes_risk, rel=1e-10)
