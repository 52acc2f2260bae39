"""Searches, against a table of every draw by every grid point."""

import pickle

import numpy as np
import pytest
from conftest import solved
from pytest import approx
from scipy import special, stats

import bayesdec_cli as bayesdec

MAP = {"x": {"from": 0, "to": 2}, "y": {"from": 0, "to": 1}}
NORMAL = {"normal": {"mean": [1, 1], "sd": 2}}


def random_search(rng):
    """In tenths, which floats cannot hold, with many draws on edges and some off the map."""
    steps, counts, origin = (
        rng.choice([1, 2, 3, 5, 10], 2),
        rng.integers(1, 14, 2),
        rng.integers(-50, 50, 2),
    )
    axes = [origin[i] + steps[i] * np.arange(counts[i]) for i in range(2)]
    draws = np.array([rng.integers(axis[0] - 12, axis[-1] + 12, 600) for axis in axes])
    weights = rng.random(600) if rng.random() < 0.5 else np.ones(600)
    problem = {
        "map": {
            n: {"from": a[0] / 10, "to": a[-1] / 10, "step": s / 10}
            for n, a, s in zip("xy", axes, steps, strict=True)
        },
        "location": {"draws": {"x": draws[0] / 10, "y": draws[1] / 10}},
    }
    if weights[0] != 1:
        problem["location"]["draws"]["w"] = weights
        problem["location"]["weights"] = "w"
    x, y = np.meshgrid(*axes)
    return (
        problem,
        abs(x[..., None] - draws[0]),
        abs(y[..., None] - draws[1]),
        weights / weights.sum(),
    )


def test_every_loss_matches_brute_force(rng):
    problem, dx, dy, weights = random_search(rng)
    r = rng.choice([0, 5, 10, 13, 25])
    losses = [
        ({"miss": {"radius": r / 10}}, dx**2 + dy**2 > r**2),
        ({"miss": {"radius": r / 10, "distance": "manhattan"}}, dx + dy > r),
        ({"miss": {"square": r / 5, "detection": 0.7}}, 1 - 0.7 * (np.maximum(dx, dy) <= r)),
        ("absolute", (dx + dy) / 10),
        ("squared", (dx**2 + dy**2) / 100),
    ]
    for loss, table in losses:
        solution, expected = (
            bayesdec.solve(bayesdec.load(problem | {"loss": loss})),
            table @ weights,
        )
        assert solution.grid.values == approx(expected, abs=1e-11)
        tied = np.argwhere(expected <= expected.min() + 1e-12)
        assert solution.tie_count == len(tied)
        assert (solution.point["x"], solution.point["y"]) == (
            solution.problem.x.points[tied[0, 1]],
            solution.problem.y.points[tied[0, 0]],
        )


@pytest.mark.parametrize("bandwidth", [0.003, 0.1, 0.6, 5])
def test_the_kernel_densitys_winner_is_exact(rng, bandwidth):
    problem, dx, dy, weights = random_search(rng)
    answer = solved(problem | {"loss": {"zero-one": {"bandwidth": bandwidth}}})
    logs = special.logsumexp(-(dx**2 + dy**2) / 200 / bandwidth**2, axis=-1, b=weights)
    assert answer["density"] == approx(
        np.exp(logs.max()) / (2 * np.pi * bandwidth**2), rel=1e-9, abs=0
    )


def test_a_map_far_from_every_draw_still_has_a_winner():
    location = {"draws": np.array([[900.0, 800], [-2000, 0]])}
    answer = solved({"map": MAP, "location": location, "loss": {"zero-one": {"bandwidth": 1}}})
    assert (answer["point"], answer["tie_count"]) == ({"x": 2, "y": 1}, 1)


def test_the_budget_matches_brute_force(rng):
    problem, dx, _, _ = random_search(rng)
    terrain, half = (
        rng.choice([0.1, 0.3, 2, 1e30], dx.shape[:2], p=[0.5, 0.3, 0.19, 0.01]),
        rng.integers(3),
    )
    costs = np.array(
        [
            terrain[max(j - half, 0) : j + half + 1, max(i - half, 0) : i + half + 1].sum()
            for j, i in np.ndindex(terrain.shape)
        ]
    )
    limit = float(f"{np.sort(costs)[len(costs) // 2]:.10g}")
    problem |= {
        "terrain": {"grid": terrain[::-1], "first_row": "top"},
        "budget": {"limit": limit, "square": 2 * half + 1},
    }
    solution = bayesdec.solve(bayesdec.load(problem | {"loss": "L2"}))
    assert solution.grid.costs.ravel() == approx(costs)
    assert (solution.grid.allowed.ravel() == (costs <= limit * (1 + 1e-9))).all()
    assert solution.expected_loss == solution.grid.values[solution.grid.allowed].min()


def test_steps_follow_bayes_rule():
    location = {"grid": [[5, 0, 0], [0, 2, 3]], "first_row": "bottom"}
    problem = {"map": MAP, "location": location, "loss": {"miss": {"radius": 0, "detection": 0.5}}}
    steps = solved(problem, steps=4)["steps"]
    assert [tuple(step["point"].values()) for step in steps] == [(0, 0), (2, 1), (0, 0), (1, 1)]
    assert [step["probability_found"] for step in steps] == approx([0.25, 0.4, 0.525, 0.625])
    after = solved(problem | {"searched": [{"at": [0, 0]}]})
    assert after["expected_loss"] == approx(1 - 0.5 * 3 / 7.5)
    assert len(solved(problem | {"loss": {"miss": {"radius": 0}}}, steps=9)["steps"]) == 3


def test_a_normal_has_its_closed_forms():
    circle = solved({"map": MAP, "location": NORMAL, "loss": {"miss": {"radius": 3}}})
    assert circle["expected_loss"] == approx(np.exp(-9 / 8), abs=1e-4)
    assert 0 < circle["standard_error"] < 1e-4
    mode = solved({"map": MAP, "location": NORMAL, "loss": "zero-one"})
    assert (mode["point"], mode["density"]) == ({"x": 1, "y": 1}, approx(1 / (8 * np.pi)))
    cut = bayesdec.load(
        {"map": MAP, "location": NORMAL | {"within": {"x": [4, 9]}, "samples": 50_000}}
    )
    mean = bayesdec.posterior(cut).to_dict()["unknowns"]["x"]["mean"]
    assert mean == approx(stats.truncnorm.mean(1.5, 4, 1, 2), abs=2e-3)


def test_the_robot_is_found_where_it_was_published(shell):
    # Rasmus Bååth's points.
    shell.example("robot")
    for loss, point in (("L0", [40, 15]), ("L2", [28, 14])):
        assert list(shell.json(f"solve robot.yaml --set loss={loss}")["point"].values()) == point


def test_a_proposed_point_is_scored():
    problem = bayesdec.load(
        {"map": MAP, "location": {"draws": np.array([[0, 0], [2, 0]])}, "loss": "L2"}
    )
    assert bayesdec.risk(problem, [(0.5, 1)]).to_dict()["policies"] == [
        {"policy": "0.5,1", "bayes_risk": 2.25, "regret": 1.25}
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"budget": {"limit": 3, "square": 3}}, r"the cheapest, at \(0, 0\), costs 4"),
        ({"budget": {"limit": 3, "square": 2}}, "odd number"),
        (
            {"location": NORMAL | {"within": {"x": [90, 99]}, "samples": 100}},
            "no draws fall inside",
        ),
        ({"searched": [{"at": [0, 0], "radius": 99}]}, "rule out every place"),
        ({"searched": [{"at": [0, 0]}]}, "needs 'radius' or 'square'"),
        ({"terrain": {"grid": np.ones((3, 2)), "first_row": "top"}}, "would fit transposed"),
        ({"terrain": {"grid": np.ones((2, 3))}}, "first_row: top"),
        ({"map": MAP | {"x": {"from": 0, "to": 1e9}}}, "the limit is 25,000,000"),
        ({"location": {"normal": {"mean": 0, "sd": 1}}}, "two numbers"),
    ],
)
def test_bad_searches(change, words):
    with pytest.raises(bayesdec.BayesdecError, match=words):
        solved({"map": MAP, "location": NORMAL | {"samples": 100}, "loss": "L2"} | change)


def test_distances_from_a_whole_distribution_are_exact():
    location = {"normal": {"mean": [0.5, 0.5], "sd": 2}, "samples": 100}
    answer = solved({"map": MAP, "location": location, "loss": "squared"})
    assert (answer["point"], answer["tie_count"], answer["expected_loss"]) == (
        {"x": 0, "y": 0},
        4,
        8.5,
    )
    answer = solved({"map": MAP, "location": location, "loss": "absolute"})
    assert answer["expected_loss"] == approx(2 * stats.foldnorm.mean(0.25, scale=2))


def test_a_rasters_labels_must_not_contradict_it(shell):
    shell.write("g.csv", ",0,1,2\n1,1,1,1\n0,9,1,1\n")
    problem = str({"map": MAP, "location": {"grid": "g.csv", "first_row": "top"}, "loss": "L0"})
    assert shell.json("solve -", problem)["point"] == {"x": 0, "y": 0}
    assert "change 'first_row'" in shell.error("solve - --set location.first_row=bottom", problem)


@pytest.mark.parametrize("loss", ["squared", "zero-one", {"miss": {"radius": 1}}])
def test_a_solution_pickles_with_its_problem(loss):
    solution = bayesdec.solve({"map": MAP, "location": NORMAL | {"samples": 100}, "loss": loss})
    copy = pickle.loads(pickle.dumps(solution))
    assert str(copy) == str(solution)
    assert bayesdec.solve(copy.problem).to_dict() == solution.to_dict()


def test_a_plan_that_stops_early_leaves_its_problem_as_it_was():
    location = {"grid": [[5, 0, 0], [0, 0, 0]], "first_row": "bottom"}
    problem = bayesdec.load({"map": MAP, "location": location, "loss": {"miss": {"radius": 0}}})
    assert "after search 1, no other" in bayesdec.solve(problem, steps=2).notes[0]
    assert bayesdec.solve(problem, steps=1).notes == ()


def test_the_standard_error_is_at_least_one_points_worth():
    """Every replicate finds all of the heavy part and none of the light one, so they all agree."""
    light = {"weight": 1e-6, "normal": {"mean": [100, 100], "sd": 1}}
    location = {"mixture": [NORMAL | {"weight": 1 - 1e-6}, light], "samples": 4096}
    loss = {"miss": {"radius": 50, "detection": 0.8}}
    found = solved({"map": MAP, "location": location, "loss": loss})
    assert found["expected_loss"] == approx(1 - 0.8 * (1 - 1e-6))
    assert found["standard_error"] == approx(0.8 / 4096, rel=0.01)
