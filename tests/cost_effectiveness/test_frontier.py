"""The frontier against its definition, and every kind of problem against sums done on paper."""

import pickle
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest
from conftest import solved
from matplotlib.text import Text

import bayesdec_cli as bayesdec
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.cost_effectiveness.frontier import frontier

PRICED = {"parameters": {"wtp": 300}, "cost_effectiveness": "wtp"}
# Each has: none, at a cost of 0 for an effect of 1; some, 200 for 1.5; all, 400 for 3.
DRAWS = {
    "draws": {
        "cost": {"none": [0, 0], "some": [100, 300], "all": [300, 500]},
        "effect": {"all": [2, 4], "none": [0.5, 1.5], "some": [1, 2]},
    },
    "utility": "wtp * effect - cost",
}
UNKNOWNS = {
    "unknowns": {"q": {"prior": {"normal": {"mean": 1, "sd": 0.2}}}},
    "loss": {"none": "-wtp * q", "some": "200 - wtp * 1.5 * q", "all": "400 * q - wtp * 3"},
}
STATES = {
    "prior": [0.5, 0.5],
    "utility": {
        "none": [0, "2 * wtp"],
        "some": ["wtp - 100", "2 * wtp - 300"],
        "all": ["3 * wtp - 400", "3 * wtp - 400"],
    },
}
GAMBLE = {"well": {"p": 0.5, "payoff": "3 * wtp"}, "ill": {"p": 0.5, "payoff": 0}}
BRANCHES = {"some": {"cost": 200, "chance": GAMBLE}, "all": {"cost": 400, "payoff": "3 * wtp"}}
TREE = {"tree": {"decide": {"none": {"payoff": "wtp"}, **BRANCHES}}}
LATER = {"tree": {"decide": {"none": {"payoff": "wtp"}, "treat": {"decide": BRANCHES}}}}
UNCERTAIN_TREE = {
    "unknowns": UNKNOWNS["unknowns"],
    "tree": {"decide": {"none": {"payoff": "wtp * q"}, "treat": {"decide": BRANCHES}}},
}


@pytest.fixture
def files(tmp_path):
    def write(problem):
        if "draws" not in problem:
            return PRICED | problem
        for name, columns in problem["draws"].items():
            rows = [columns, *zip(*columns.values(), strict=True)]
            (tmp_path / f"{name}.csv").write_text("\n".join(",".join(map(str, r)) for r in rows))
        paths = {name: str(tmp_path / f"{name}.csv") for name in problem["draws"]}
        return PRICED | problem | {"draws": paths}

    return write


def status_by_definition(point, points):
    cost, effect = point
    if any(c <= cost and e >= effect for c, e in points - {point}):
        return "dominated"
    for (c0, e0), (c1, e1) in permutations(points, 2):
        if e0 < effect < e1 and c0 + Fraction(effect - e0, e1 - e0) * (c1 - c0) < cost:
            return "extendedly dominated"
    return "efficient"


def test_the_frontier_is_the_convex_hull_whatever_the_ties_and_the_rounding(rng):
    for _ in range(20):
        points = list(map(tuple, rng.integers(-3, 5, (rng.integers(1, 12), 2)).tolist()))
        costs, effects = (
            {str(a): (p[axis] * 0.1 + a) - a + 7 for a, p in enumerate(points)} for axis in (0, 1)
        )
        rows = frontier(costs, effects)
        statuses = {point: status_by_definition(point, set(points)) for point in points}
        assert [row.cost for row in rows] == sorted(row.cost for row in rows)
        assert len(rows) == len(points)
        for row in rows:
            cost, effect = point = points[int(row.action)]
            assert row.status == statuses[point]
            slopes = [(cost - c) / (effect - e) for c, e in points if e < effect and c < cost]
            if row.status == "efficient" and slopes:
                assert row.icer == pytest.approx(max(slopes))
            else:
                assert row.icer is None


@pytest.mark.parametrize("price", [300, 0, 0.001])
@pytest.mark.parametrize("problem", [DRAWS, UNKNOWNS, STATES, TREE, UNCERTAIN_TREE])
def test_every_kind_gives_the_same_table(files, problem, price):
    rows = solved(files(problem) | {"parameters": {"wtp": price}})["frontier"]
    assert [row["action"].split()[-1] for row in rows] == ["none", "some", "all"]
    assert [row["cost"] for row in rows] == pytest.approx([0, 200, 400])
    assert [row["effect"] for row in rows] == pytest.approx([1, 1.5, 3], rel=1e-12)
    assert [row["status"] for row in rows] == ["efficient", "extendedly dominated", "efficient"]
    assert [row["icer"] for row in rows] == [None, None, pytest.approx(200)]


@pytest.mark.parametrize("problem", [DRAWS, UNKNOWNS, STATES, TREE, UNCERTAIN_TREE])
def test_every_kind_is_shown_and_pickles(files, problem):
    solution = pickle.loads(pickle.dumps(bayesdec.solve(files(problem))))
    assert "over none is 200 for each unit of effect" in " ".join(repr(solution).split())
    assert solution.to_frame()["extra_effect"].to_list() == [None, None, pytest.approx(2)]
    assert "wtp = 300" in solution.presenter.characters()


def test_fractions_stay_exact():
    row = bayesdec.solve(bayesdec.load(PRICED | STATES, exact=True)).to_dict()["frontier"][1]
    assert (row["cost"], row["effect"]) == ("200", "3/2")


def test_an_observation_moves_the_costs_and_effects():
    problem = PRICED | STATES | {"likelihood": {"x": [0.75, 0.25], "y": [0.25, 0.75]}}
    some = solved(problem, observed="x")["frontier"][1]
    assert (some["cost"], some["effect"]) == pytest.approx((150, 1.25))


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (DRAWS | {"utility": "effect - cost / wtp"}, "linear in wtp.*'effect - cost / wtp' is not"),
        (DRAWS | {"utility": "effect - cost"}, "does not use wtp"),
        (DRAWS | {"utility": "wtp * efect - cost"}, "did you mean effect"),
        (DRAWS | {"cost_effectiveness": "wpt"}, "no parameter 'wpt'"),
        (DRAWS | {"risk_tolerance": 100}, "average costs and effects"),
        (DRAWS | {"draws": {"cost": {"a": [1]}, "effect": {"b": [1]}}}, "share no columns"),
        (UNKNOWNS | {"derived": {"v": "wtp * q"}, "loss": {"a": "v * v", "b": 0}}, "a is not lin"),
        (STATES | {"likelihood": {"x": [0.7, 0.2], "y": [0.3, 0.8]}}, "chosen now"),
        (STATES | {"prior": ["wtp / 600", "rest"]}, "must be a price"),
        (LATER, "treat is not linear in wtp"),
    ],
)
def test_what_has_no_costs_and_effects_is_refused(files, problem, message):
    with pytest.raises(BayesdecError, match=message):
        bayesdec.check(files(problem))


def test_columns_that_only_some_files_have_are_left_out_with_a_note(files):
    draws = {"cost": {"A": [1, 3], "b": [2, 2]}, "effect": {"c": [1, 1], "a": [1, 2]}}
    found = solved(files(DRAWS | {"draws": draws}))
    assert found["expected_utility"] == {"A": 300 * 1.5 - 2}
    assert any("leaves out cost.b and effect.c" in note for note in found["notes"])


def test_clouds_are_differences_from_the_baseline_in_the_same_draw(files):
    _, draws = bayesdec.solve(files(DRAWS)).presenter.panels()
    cloud = draws.clouds[0]
    assert cloud.label == "all"
    assert [*cloud.x, *cloud.y] == pytest.approx([1.5, 2.5, 300, 500])


def test_labels_of_close_actions_do_not_overlap():
    places = np.random.default_rng(0).normal(5, 0.05, (8, 2))
    utility = {f"plan {a}": [f"wtp * {e} - {c}"] for a, (e, c) in enumerate([(0, 0), *places])}
    figure = bayesdec.solve(PRICED | {"prior": [1], "utility": utility}).plot()
    figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in figure.axes[0].texts]  # without their lines
    assert len(boxes) == 9
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_along_the_price_the_frontier_follows_the_best_on_average(files):
    # New is the best on average above 100, but in just one draw of the four until 250.
    cost, effect = {"old": [0] * 4, "new": [250] * 4}, {"old": [0] * 4, "new": [7, 1, 1, 1]}
    problem = files(DRAWS | {"draws": {"cost": cost, "effect": effect}})
    benefit, acceptability, _ = bayesdec.sensitivity(problem, {"wtp": (0, 400)}).presenter.panels()
    old = benefit.curves[0]
    assert old.y == pytest.approx(np.minimum(0, 250 - 2.5 * old.x), abs=1e-6)
    _, x, y, _ = acceptability.curves[-1]
    assert [y[x == price][0] for price in (20, 80, 200, 300)] == [1, 0.75, 0.25, 1]
