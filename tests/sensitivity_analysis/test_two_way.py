"""Two-way grids, against a separate solution at each point."""

import pickle
import random

import pytest

import bayesdec_cli as bayesdec
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.sensitivity_analysis.regions import Regions

WAIT = """
parameters: {p: 0.3, harm: 20}
tree: {decide: {treat: {cost: 6}, wait: {chance: {ill: {p: p, cost: harm}, well: {p: rest}}}}}
"""
TABLE = """
parameters: {a: 0.2, b: 4, c: b^2 / 4}
prior: {s: 0.2, t: 0.3, u: 0.5}
likelihood: {x: [a, 0.5, 0], y: [0.1, 0.25, 0], z: [rest, 0.25, 1]}
utility: {go: [c, -3, 1], stop: [0, 0, 0], hedge: ["min(b, 3) * (a >= 0.3)", -1, 1 / (b - 1)]}
"""
YES_OR_NO = """
parameters: {lr: 8}
prior: {ill: 0.2, well: rest}
likelihood: {detects: ill, sensitivity: 0.9, specificity: 0.8}
loss: {treat: [1, 2], wait: [lr, 0]}
"""
RATIOS = YES_OR_NO.replace("sensitivity: 0.9, specificity: 0.8", "lr_positive: lr, lr_negative: .2")
TREE = """
parameters: {q: 0.5, gain: 8, both: gain * q}
events:
  oil: {prior: {dry: 0.5, wet: 0.3, rich: 0.2}}
  test: {given: oil, likelihood: {low: [q, 0.25, 0], high: [rest, 0.75, 1]}}
  again: {given: [oil], likelihood: {dry: {a: 1, b: 0}, wet: {a: q, b: rest}, rich: {a: 0, b: 1}}}
tree:
  decide:
    now: &choice
      decide:
        drill: {cost: 3, observe: oil, then: {dry: 0, wet: both, rich: gain^1.5}}
        leave: 0
    test: {cost: 0.5, observe: test, then: {low: {observe: again, then: *choice}, high: *choice}}
    sell: {chance: {a: {p: 0.2, payoff: 9}, b: {p: 0.3, payoff: 1}, c: {p: 0.5, payoff: 1}}}
    lease: {chance: {a: {p: q / 2, payoff: 6}, b: {p: 0.25, payoff: 1}, c: {p: rest, payoff: 1}}}
"""
PLAN = """
prior: {ill: 0.3, well: rest}
tests: {scan: {cost: 1, repeat: 2, likelihood: {detects: ill, sensitivity: 0.9, specificity: 0.8}}}
loss: {treat: [0, 10], wait: [20, 0]}
"""
ACTIONS = """
parameters: {m: 1, fee: 1}
unknowns: {x: {prior: {normal: {mean: m, sd: 1}}}}
utility: {go: x^2 - fee, stop: 0, half: x / 2}
"""
CHANCE, AMOUNT = (0, 1, 0.05), (0, 10, 0.5)


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "problem.yaml").write_text(text)
        return path

    return write


def solved(path, settings):
    try:
        problem = bayesdec.load(path, settings=settings)
    except bayesdec.BayesdecError:
        return None
    return kind_of(problem).choose(problem).decision


@pytest.mark.parametrize(
    ("text", "x", "y", "at_once"),
    [
        (WAIT, {"p": CHANCE}, {"harm": (0, 60, 2)}, True),
        (TABLE, {"a": CHANCE}, {"b": AMOUNT}, True),
        (TABLE, {"prior.s": CHANCE}, {"prior.t": CHANCE}, True),
        (TABLE, {"likelihood.x.t": CHANCE}, {"utility.go.t": (-10, 0, 0.5)}, True),
        (TABLE, {"likelihood.y.s": CHANCE}, {"a": CHANCE}, True),
        (TABLE, {"likelihood.z.s": CHANCE}, {"prior.u": CHANCE}, True),
        (YES_OR_NO, {"likelihood.sensitivity": CHANCE}, {"prior.ill": CHANCE}, True),
        (YES_OR_NO, {"likelihood.positive.well": CHANCE}, {"lr": AMOUNT}, True),
        (RATIOS, {"lr": AMOUNT}, {"prior.ill": CHANCE}, False),
        (TREE, {"q": CHANCE}, {"gain": AMOUNT}, True),
        (TREE, {"tree.sell.a.p": CHANCE}, {"tree.sell.b.p": CHANCE}, True),
        (TREE, {"tree.lease.b.p": CHANCE}, {"q": CHANCE}, True),
        (TREE, {"tree.lease.c.p": CHANCE}, {"tree.sell.cost": (-2, 2, 0.25)}, True),
        (TREE, {"events.oil.prior.dry": CHANCE}, {"tree.now.drill.cost": AMOUNT}, True),
        (TREE + "risk_tolerance: 5", {"q": CHANCE}, {"gain": AMOUNT}, True),
        (TABLE + "risk_tolerance: -2", {"prior.s": CHANCE}, {"b": AMOUNT}, True),
        (WAIT + "risk_tolerance: 30", {"p": CHANCE}, {"risk_tolerance": (3, 60, 3)}, False),
        (PLAN, {"prior.ill": CHANCE}, {"tests.scan.cost": (0, 5, 0.25)}, False),
        (ACTIONS, {"m": (-2, 2, 1)}, {"fee": (0, 6, 2)}, False),
    ],
    ids=lambda each: next(iter(each)) if isinstance(each, dict) else "",
)
def test_a_point_has_the_decision_that_solving_there_gives(file, monkeypatch, text, x, y, at_once):
    """The values are round, so that many points are ties. Those beside a change are tried first."""
    if at_once:
        monkeypatch.delattr(Regions, "find_by_halving")
    path = file(text)
    grid = bayesdec.sensitivity(path, x, against=y).grid
    found, draw = grid.decision, random.Random(1)
    points = [(i, j) for i in range(len(found)) for j in range(len(found[0]))]
    edges = [
        (i, j) for i, j in points if any(each != found[i][j] for each in found[i][j - 1 : j + 2])
    ]
    assert edges
    for i, j in draw.sample(edges, min(20, len(edges))) + draw.sample(points, 10):
        settings = {grid.x.name: grid.x.values[j], grid.y.name: grid.y.values[i]}
        assert found[i][j] == solved(path, settings), settings


def test_the_regions_meet_where_the_expected_harm_is_the_cost_of_treating(file):
    result = bayesdec.sensitivity(file(WAIT), "p", against={"harm": (0, 100)})
    expected = [["treat" if p * harm >= 600 else "wait" for p in range(101)] for harm in range(101)]
    assert pickle.loads(pickle.dumps(result)).to_dict()["grid"]["decision"] == expected


def test_a_default_range_reaches_a_switch_if_the_grid_would_show_none(file):
    problem = bayesdec.load(file(WAIT), settings={"harm": 1})
    grid = bayesdec.sensitivity(problem, {"p": (0.1, 0.5)}, against="harm").grid
    assert grid.y.values[-1] > 6 / 0.3
    assert grid.decision[-1][-1] == "treat"


def test_invalid_points_are_null_and_shown(file):
    halves = (0, 1, 0.5)
    result = bayesdec.sensitivity(file(TABLE), {"prior.s": halves}, against={"prior.t": halves})
    assert [row.count(None) for row in result.grid.decision] == [0, 1, 2]
    assert "invalid together, 33.3%" in repr(result)
    assert result.to_frame()["decision"].null_count() == 3
    assert "/ invalid" in result.presenter.characters()


@pytest.mark.parametrize(
    ("text", "vary", "against", "message"),
    [
        (WAIT, "p", "p", "the same input"),
        (WAIT, "p", "parameters.p", "the same input"),
        (TABLE, "utility.go.t", "utility.t.go", "the same input"),
        (TREE, "tree.now.leave", "tree.decide.test.high.leave.payoff", "the same input"),
        (TABLE, ["a", "b"], "prior.s", "one --vary and one --against, not 2 and 1"),
        (WAIT, (), "p", "not 0 and 1"),
        (WAIT, {"p": (0, 1, 0.001)}, {"harm": (0, 1000, 1)}, "the limit is 300,000"),
        (TABLE, {"prior.s": (0, 2)}, "a", "must stay within 0 and 1"),
        (TABLE, {"prior.s": (0.6, 1)}, {"prior.t": (0.6, 1)}, "no point of this grid is valid"),
        ("parameters: {a: 1, b: 2}\ntree: {chance: {x: {p: 1, cost: a * b}}}", "a", "b", "named"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "",
)
def test_bad_input_is_refused(file, text, vary, against, message):
    with pytest.raises(bayesdec.BayesdecError, match=message):
        bayesdec.sensitivity(file(text), vary, against=against)
