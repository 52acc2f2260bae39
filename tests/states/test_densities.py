"""Decision regions, against closed forms and brute-force integration with scipy.stats."""

import math

import numpy as np
import pytest
from conftest import random_distribution, solved
from pytest import approx
from scipy import integrate, stats

import bayesdec_cli as bayesdec


def normal(mean, sd):
    return {"normal": {"mean": mean, "sd": sd}}


def two(first, second, prior=(0.5, 0.5), loss="zero-one"):
    return {
        "prior": {"u": prior[0], "v": prior[1]},
        "likelihood": {"u": first, "v": second},
        "loss": loss,
    }


def test_fish_boundaries_are_the_roots_of_a_quadratic(shell):
    shell.example("fish")
    roots = sorted(np.roots([1 / 4 - 1 / 8, 5 - 7.5, 225 / 4 - 50 - 1.5 * math.log(2)]))
    assert shell.json("solve fish.yaml")["boundaries"] == approx(roots, rel=1e-12)
    seen = shell.json("solve fish.yaml --observed 17")
    assert seen["action"] == "bass"
    assert seen["error_probability"] == approx(1 - 0.7622, abs=5e-5)


def test_cut_points_are_scored_from_the_distribution_functions(shell):
    shell.example("fish")
    risk = stats.norm(20, 2).cdf(17) / 3 + stats.norm(15, 2**0.5).sf(17) * 2 / 3
    (score,) = shell.json("risk fish.yaml --policy 'bass<17<salmon'")["policies"]
    assert score["bayes_risk"] == approx(risk, rel=1e-12)


@pytest.mark.parametrize(
    ("problem", "boundaries"),
    [
        (two(normal(-1, 1), normal(1, 1)), [0]),
        (two(normal(1e9, 1), normal(1e9 + 3, 1)), [1e9 + 1.5]),
        (two(normal(0, 1), normal(1e-6, 1)), [5e-7]),
        (two(normal(0, 1), normal(1e-6, 1), (0.9, 0.1)), [5e-7 + math.log(9) * 1e6]),
        (two(normal(0, 1e-3), normal(1e6, 1e-3)), [5e5]),
        (two({"uniform": {"from": 0, "to": 4}}, {"uniform": {"from": 3, "to": 5}}), [3]),
        (two({"uniform": {"from": 0, "to": 2}}, {"uniform": {"from": 1, "to": 3}}), [2]),
        (two({"uniform": {"from": 0, "to": 1}}, {"uniform": {"from": 2, "to": 3}}), []),
        (two({"exponential": {"rate": 1}}, {"exponential": {"rate": 2}}), [math.log(2)]),
        (two(*({"student-t": {"df": 3, "mean": m, "scale": 1}} for m in (0, 2))), [1]),
        (two(*({"laplace": {"mean": m, "scale": 1}} for m in (0, 2))), [1]),
        (two(*({"laplace": {"mean": m, "scale": 1}} for m in (0, 1)), (0.9, 0.1)), []),
        (
            two(*({"gamma": {"shape": k, "rate": 1}} for k in (1, 1.01)), (0.3, 0.7)),
            [(3 / 7 * math.gamma(1.01)) ** 100],
        ),
        (two(normal(0, 1), normal(0, 1)), []),
    ],
)
def test_hard_boundaries(problem, boundaries):
    assert solved(problem)["boundaries"] == approx(boundaries, rel=1e-9, abs=1e-300)


def test_a_region_that_barely_opens_is_found():
    # v wins only where (x - 0.4)^2 < 1e-10, just beside its peak.
    gap = 3 / 8 * 1e-10
    odds = 2 * math.exp(0.3**2 / 6 - gap * 1)
    answer = solved(two(normal(0, 2), normal(0.3, 1), (odds / (1 + odds), "rest")))
    assert answer["boundaries"] == approx([0.4 - 1e-5, 0.4 + 1e-5], abs=1e-9)


def test_a_state_that_costs_the_same_either_way_hides_no_boundary():
    problem = {
        "prior": "uniform",
        "likelihood": {"u": normal(0, 1), "v": normal(200, 1), "wide": normal(0, 1000)},
        "loss": {"left": [0, 1, 5], "right": [1, 0, 5]},
    }
    assert solved(problem)["boundaries"] == approx([100])


def test_a_tied_count_goes_to_the_first_action():
    answer = solved(two(*({"binomial": {"trials": 1000, "p": p}} for p in (0.7, 0.3))))
    assert [(r["from"], r["to"], r["action"]) for r in answer["regions"]] == [
        (0, 499, "v"),
        (500, 1000, "u"),
    ]
    assert "boundaries" not in answer


def test_regions_agree_with_brute_force(rng):
    states, actions = rng.integers(2, 5, 2)
    notations, rivals = zip(*(random_distribution(rng) for _ in range(states)), strict=True)
    prior, loss = rng.dirichlet(np.ones(states)), rng.integers(0, 30, (actions, states))
    answer = solved(
        {"prior": prior, "likelihood": {f"s{i}": d for i, d in enumerate(notations)}, "loss": loss}
    )

    tails = np.geomspace(1e-12, 1e-4, 200)
    levels = np.concatenate([tails, np.linspace(1e-4, 1 - 1e-4, 6000), 1 - tails])
    edges = np.unique(
        [-np.inf, np.inf, *np.concatenate([part.ppf(levels) for r in rivals for part in r.parts])]
    )
    mass = np.array([np.diff(rival.cdf(edges)) for rival in rivals])
    binned = ((loss * prior) @ mass).min(axis=0).sum()
    assert binned - 2e-3 < answer["bayes_risk"] <= binned + 1e-9

    x = edges[1:-2] / 2 + edges[2:-1] / 2
    costs = (loss * prior) @ np.array([rival.pdf(x) for rival in rivals])
    ends = [region["to"] for region in answer["regions"][:-1]]
    chosen = np.array([int(region["action"][1:]) - 1 for region in answer["regions"]])[
        np.searchsorted(ends, x)
    ]
    assert (costs[chosen, np.arange(len(x))] <= costs.min(axis=0) * (1 + 1e-6)).all()


def test_counts_agree_with_a_sum(rng):
    means, trials, p = rng.uniform(0.1, 60, 2), int(rng.integers(1, 90)), rng.random()
    likelihood = {f"s{i}": {"poisson": {"mean": mean}} for i, mean in enumerate(means)}
    likelihood["b"] = {"binomial": {"trials": trials, "p": p}}
    prior, loss, k = rng.dirichlet(np.ones(3)), rng.random((4, 3)), np.arange(400)
    mass = np.array([*stats.poisson.pmf(k, means[:, None]), stats.binom.pmf(k, trials, p)])
    answer = solved({"prior": prior, "likelihood": likelihood, "loss": loss})
    assert answer["bayes_risk"] == approx(((loss * prior) @ mass).min(axis=0).sum(), rel=1e-11)


def test_repeated_observations_multiply():
    answer = solved(two(normal(0, 1), normal(1, 1)), observed=[0.6] * 2000 + [-199])
    assert answer["posterior"]["v"] == approx(1 / (1 + math.exp(-0.5)))


def test_equal_covariances_have_the_mahalanobis_error():
    covariance, offset = np.array([[2, 0.7, 0], [0.7, 1, 0.2], [0, 0.2, 3]]), np.array([1, -1, 2])
    answer = solved(
        two(*({"normal": {"mean": m, "covariance": covariance}} for m in (0 * offset, offset)))
    )
    distance = math.sqrt(offset @ np.linalg.solve(covariance, offset))
    assert answer["bayes_risk"] == approx(stats.norm.cdf(-distance / 2), rel=1e-12)
    assert "standard_error" not in answer


def test_concentric_normals_have_a_chi_square_error():
    answer = solved(two(normal([0] * 3, 1), normal([0] * 3, 2)))
    cut = 3 * math.log(4) / (1 - 1 / 4)
    risk = (stats.chi2.sf(cut, 3) + stats.chi2.cdf(cut / 4, 3)) / 2
    assert answer["bayes_risk"] == approx(risk, abs=min(1e-4, 5 * answer["standard_error"]))


def test_the_textbook_parabola(shell):
    # Duda, Hart and Stork: x2 = 3.514 - 1.125 x1 + 0.1875 x1^2.
    shell.example("plane")
    answer = shell.json("solve plane.yaml")
    boundary = answer["boundary"]
    terms = np.array([boundary["constant"], boundary["linear"][0], boundary["quadratic"][0][0]])
    assert -terms / boundary["linear"][1] == approx([3.514, -1.125, 0.1875], abs=5e-4)

    def errors(x):
        edge = np.polyval(-terms[::-1] / boundary["linear"][1], x)
        below = stats.norm.pdf(x, 3, 0.5**0.5) * stats.norm.cdf(edge, 6, 2**0.5)
        return below + stats.norm.pdf(x, 3, 2**0.5) * stats.norm.sf(edge, -2, 2**0.5)

    assert answer["bayes_risk"] == approx(integrate.quad(errors, -9, 15)[0] / 2, abs=5e-5)


@pytest.mark.parametrize(
    ("first", "observed", "words"),
    [
        ({"normal": [20, 4]}, (), "variance, sd"),
        ({"normal": {"mean": 0}}, (), "needs 'variance', 'sd'"),
        (normal(0, 0), (), "above 0"),
        ({"poisson": {"mean": 2}}, (), "cannot be compared"),
        (normal([0, 0], 1), (), "2 dimensions"),
        ({"normal": {"mean": [0, 0], "covariance": [[1, 2], [2, 1]]}}, (), "not positive definite"),
        ({"normal": {"mean": [0, 0], "covariance": [[1, 0.5], [0, 1]]}}, (), "symmetric"),
        ({"uniform": {"from": 2, "to": 1}}, (), "must be above 'from'"),
        ({"exponential": {"rate": 2}}, "1,2", "should be one number"),
        ({"exponential": {"rate": 2}}, "-1", "impossible in every state"),
    ],
)
def test_bad_distributions(first, observed, words):
    with pytest.raises(bayesdec.BayesdecError, match=words):
        solved(two(first, {"exponential": {"rate": 1}}), observed=observed)


def test_an_action_that_all_but_ties_changes_nothing():
    heavy = [
        {"weight": 1, "laplace": {"mean": 0, "scale": 1}},
        {"weight": 3, "student-t": {"df": 5, "mean": 5, "scale": 1}},
    ]
    likelihood = {"u": {"exponential": {"rate": 1}}, "v": {"mixture": heavy}, "w": normal(-3, 0.5)}
    problem = {"prior": [0.04, 0.8, 0.16], "likelihood": likelihood, "loss": [[4, 1, 2], [0, 3, 1]]}
    dominated = problem | {"loss": [*problem["loss"], [4, 1, 4]]}
    assert solved(dominated)["boundaries"] == approx(solved(problem)["boundaries"])
