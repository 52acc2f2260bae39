"""Posteriors and estimates, against closed forms and scipy."""

import math

import numpy as np
import pytest
from conftest import random_distribution, solved
from pytest import approx
from scipy import integrate, special, stats

import bayesdec_cli as bayesdec

NORMAL = {"normal": {"mean": 1, "sd": 2}}
CAUCHY = {"student-t": {"df": 1, "mean": 3, "scale": 1}}


def about(prior, data=None, **rest):
    return {"unknowns": {"x": {"prior": prior} | ({"data": data} if data else {})}, **rest}


def summary(prior, data=None):
    return bayesdec.posterior(bayesdec.load(about(prior, data))).to_dict()["unknowns"]["x"]


def estimate(prior, loss, data=None):
    return solved(about(prior, data, loss=loss))["estimates"]["x"]


@pytest.mark.parametrize(
    ("prior", "data", "posterior", "mle"),
    [
        (
            {"beta": {"alpha": 2, "beta": 2}},
            {"binomial": {"successes": 7, "failures": 3}},
            {"beta": {"alpha": 9, "beta": 5}},
            0.7,
        ),
        (
            {"uniform": {"from": 0, "to": 1}},
            {"binomial": {"successes": 0, "trials": 4}},
            {"beta": {"alpha": 1, "beta": 5}},
            0,
        ),
        (
            {"gamma": {"shape": 2, "scale": 0.5}},
            {"poisson": {"events": 9, "exposure": 2}},
            {"gamma": {"shape": 11, "scale": 0.25}},
            4.5,
        ),
        (
            NORMAL,
            {"normal": {"values": [2, 4, 6], "variance": 4}},
            {"normal": {"mean": 3.25, "sd": 1}},
            4,
        ),
    ],
)
def test_conjugate_updates(prior, data, posterior, mle):
    found = summary(prior, data)
    ((kind, parameters),) = posterior.items()
    assert found["distribution"][kind] == approx(parameters)
    assert found["mle"] == mle


@pytest.mark.parametrize("trials", [10, 10**4, 10**9])
def test_quadrature_follows_a_needle(trials):
    # A flat prior on a wider range is not seen as conjugate, yet its posterior is a beta.
    successes = 3 * trials // 10
    found = summary(
        {"uniform": {"from": -1, "to": 2}}, {"binomial": {"successes": successes, "trials": trials}}
    )
    beta = stats.beta(successes + 1.0, trials - successes + 1.0)
    places = [found["mean"], found["median"], *found["interval"]]
    assert places == approx([beta.mean(), *beta.ppf([0.5, 0.025, 0.975])], abs=1e-5 * beta.std())
    assert found["sd"] == approx(beta.std(), rel=1e-5)
    assert found["mode"] == approx(0.3, abs=1e-2 * beta.std())


def test_a_posterior_far_from_both_prior_and_data():
    # On the far side of a Laplace prior, the posterior is the likelihood moved by variance / scale.
    found = summary(
        {"laplace": {"mean": 0, "scale": 0.01}}, {"normal": {"mean": 500, "n": 1, "sd": 1}}
    )
    assert [found["mean"], found["sd"], found["mode"]] == approx([400, 1, 400], rel=1e-7)


def test_any_prior_agrees_with_a_fine_sum(rng):
    notation, prior = random_distribution(rng)
    centre, sd = (
        prior.parts[0].rvs(random_state=rng),
        prior.parts[0].std() * 10 ** rng.uniform(-1, 1),
    )
    edges = np.unique(
        [
            part.ppf(special.expit(np.linspace(-25, 25, 20000)))
            for part in (*prior.parts, stats.norm(centre, sd))
        ]
    )
    x = edges[1:] / 2 + edges[:-1] / 2
    mass = np.diff(prior.cdf(edges)) * stats.norm.pdf(centre, x, sd)
    mass /= mass.sum()
    data, spread = {"normal": {"values": [centre], "sd": sd}}, math.sqrt(mass @ (x - mass @ x) ** 2)
    assert estimate(notation, "squared", data)["estimate"] == approx(mass @ x, abs=1e-4 * spread)
    found = estimate(notation, {"linear": {"under": 3, "over": 1}}, data)
    assert np.interp(found["estimate"], edges[1:], mass.cumsum()) == approx(0.75, abs=1e-4)
    error = found["estimate"] - x
    assert found["expected_loss"] == approx(mass @ np.maximum(error, -3 * error), rel=1e-4)


def test_every_loss_agrees_with_its_definition(rng):
    notation, belief = random_distribution(rng)
    edges = np.unique(
        [part.ppf(special.expit(np.linspace(-30, 30, 20000))) for part in belief.parts]
    )
    x, mass = edges[1:] / 2 + edges[:-1] / 2, np.diff(belief.cdf(edges))
    for loss, cost in (("squared", np.square), ("absolute", np.abs)):
        found = estimate(notation, loss)
        assert found["expected_loss"] == approx(mass @ cost(found["estimate"] - x), rel=1e-3)
    radius = belief.parts[0].std()
    found = estimate(notation, {"miss": {"radius": radius}})
    centres = np.concatenate([[found["estimate"]], x - radius, x + radius])
    missed = 1 - belief.cdf(centres + radius) + belief.cdf(centres - radius)
    assert found["expected_loss"] == approx(missed[0], abs=1e-9)
    assert missed[0] <= missed.min() + 1e-9


@pytest.mark.parametrize(
    ("prior", "rival"),
    [
        (NORMAL, stats.norm(1, 2)),
        ({"gamma": {"shape": 3, "rate": 2}}, stats.gamma(3, 0, 0.5)),
        ({"beta": {"alpha": 2, "beta": 5}}, stats.beta(2, 5)),
        ({"uniform": {"from": 1, "to": 4}}, stats.uniform(1, 3)),
        ({"laplace": {"mean": 1, "scale": 0.5}}, stats.laplace(1, 0.5)),
        ({"lognormal": {"meanlog": 0, "sdlog": 0.5}}, stats.lognorm(0.5)),
        ({"poisson": {"mean": 4}}, stats.poisson(4)),
        ({"binomial": {"trials": 9, "p": 0.3}}, stats.binom(9, 0.3)),
    ],
)
def test_linex_is_the_log_of_a_moment(prior, rival):
    best = (
        -math.log(rival.expect(lambda x: np.exp(-0.7 * x), lb=max(-40, rival.support()[0]))) / 0.7
    )
    found = estimate(prior, {"linex": {"a": 0.7}})
    assert [found["estimate"], found["expected_loss"]] == approx(
        [best, 0.7 * (rival.mean() - best)]
    )


def test_counts_give_whole_orders():
    found, k = (
        estimate({"poisson": {"mean": 20}}, {"linear": {"under": 4, "over": 1}}),
        np.arange(200),
    )
    costs = np.maximum(k[:, None] - k, 4 * (k - k[:, None])) @ stats.poisson.pmf(k, 20)
    assert (found["estimate"], found["expected_loss"]) == (costs.argmin(), approx(costs.min()))
    assert estimate({"poisson": {"mean": 3.5}}, "L0") == {
        "estimate": 3,
        "expected_loss": approx(1 - stats.poisson.pmf(3, 3.5)),
    }
    assert estimate({"poisson": {"mean": 20.2}}, {"miss": {"radius": 2}})["estimate"] == 20


def test_a_count_can_be_updated():
    k = np.arange(200)
    mass = stats.poisson.pmf(k, 5) * stats.norm.pdf(30, k, 2)
    found = summary({"poisson": {"mean": 5}}, {"normal": {"values": [30], "sd": 2}})
    assert (found["mean"], found["mode"]) == (approx(mass @ k / mass.sum()), mass.argmax())


@pytest.mark.parametrize(
    ("prior", "data", "mode", "note"),
    [
        ({"beta": {"alpha": 4, "beta": 1}}, None, 1, "at the boundary"),
        ({"uniform": {"from": 0, "to": 2}}, None, 1, "not unique"),
        ({"poisson": {"mean": 3}}, None, 2, "not unique"),
        (
            {"mixture": [{"normal": {"mean": m, "sd": 1}} for m in (-20, 20)]},
            None,
            -20,
            "not unique",
        ),
        ({"mixture": [{"poisson": {"mean": m}} for m in (2.5, 90.5)]}, None, 2, None),
        (
            {"uniform": {"from": 0, "to": 2}},
            {"normal": {"values": [5], "sd": 1}},
            2,
            "at the boundary",
        ),
        ({"exponential": {"rate": 1}}, {"normal": {"values": [5], "sd": 1}}, 4, None),
        ({"exponential": {"rate": 9}}, {"normal": {"values": [5], "sd": 1}}, 0, "at the boundary"),
    ],
)
def test_modes_own_up(prior, data, mode, note):
    found = summary(prior, data)
    assert (found["mode"], found.get("mode_note")) == (approx(mode, abs=1e-7), note)


def test_named_actions_have_the_normal_loss_integral():
    answer = solved(about(NORMAL, utility={"no": 0, "yes": "x", "square": "x^2 - 1000"}))
    assert answer["expected_utility"] == approx({"no": 0, "yes": 1, "square": -995}, abs=1e-5)
    assert answer["probability_best"]["yes"] == approx(stats.norm.cdf(0.5), abs=1e-4)
    assert answer["evpi"] == approx(2 * stats.norm.pdf(0.5) - stats.norm.sf(0.5), abs=1e-5)


@pytest.mark.parametrize("arms", [2, 4])
def test_the_chance_of_being_best_is_good_to_four_places(arms):
    betas = [(20 + 2 * arm, 50 - arm) for arm in range(arms)]
    unknowns = {
        f"p{i}": {"prior": {"beta": {"alpha": a, "beta": b}}} for i, (a, b) in enumerate(betas)
    }
    answer = solved({"unknowns": unknowns, "utility": {name: name for name in unknowns}})

    def wins(x):
        return stats.beta.pdf(x, *betas[-1]) * math.prod(stats.beta.cdf(x, *b) for b in betas[:-1])

    assert answer["probability_best"][f"p{arms - 1}"] == approx(
        integrate.quad(wins, 0, 1)[0], abs=1e-4
    )


def test_actions_on_counts_are_summed_exactly():
    answer = solved(about({"poisson": {"mean": 3}}, loss={"few": "x > 2", "many": "x <= 2"}))
    assert answer["expected_loss"]["many"] == approx(stats.poisson.cdf(2, 3), rel=1e-12)


def test_risk_scores_a_proposed_estimate(shell):
    shell.example("coin")
    (score,) = shell.json("risk coin.yaml --policy 0.5")["policies"]
    assert score["regret"] == approx((9 / 14 - 0.5) ** 2)


def test_a_bounded_loss_survives_heavy_tails():
    assert estimate(CAUCHY, {"miss": {"radius": 1}}) == approx(
        {"estimate": 3, "expected_loss": 0.5}
    )
    assert solved(about(CAUCHY, loss={"a": "min(abs(x - 3), 1) == 1", "b": 1}))["expected_loss"][
        "a"
    ] == approx(0.5, abs=1e-4)
    assert summary(CAUCHY)["mean"] is None


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (about(CAUCHY, loss="squared"), "does not exist"),
        (about(CAUCHY, loss="absolute"), "does not exist"),
        (about(CAUCHY, loss={"a": "x", "b": 0}), "does not exist"),
        (about(CAUCHY, loss={"a": "max(x, 0)", "b": 0}), "does not exist"),
        (about({"exponential": {"rate": 1}}, loss={"a": "1/x", "b": 0}), "does not exist"),
        (about({"exponential": {"rate": 1}}, loss={"a": "exp(x)", "b": 0}), "does not exist"),
        (about({"exponential": {"rate": 1}}, loss={"linex": {"a": -2}}), "does not exist"),
        (about(NORMAL, loss={"a": "1/x", "b": 0}), "divides by"),
        (about(NORMAL, loss={"a": "1 / (2 * x^2)", "b": 0}), "divides by"),
        (about(NORMAL, loss={"a": "abs(x)^-1", "b": 0}), "divides by"),
        (about(NORMAL, loss={"a": "log(x)", "b": 0}), "where x is -"),
        (
            about(NORMAL, {"binomial": {"successes": 5, "trials": 4}}, loss="L2"),
            "more than the 4 trials",
        ),
        (
            about(
                {"uniform": {"from": 2, "to": 3}},
                {"binomial": {"successes": 1, "trials": 4}},
                loss="L2",
            ),
            "impossible",
        ),
        (about(NORMAL, loss="sqared"), "did you mean squared"),
        (about(NORMAL, utility="squared"), "goes under 'loss'"),
        (about(NORMAL, loss="L2", parameters={"x": 1}), "both a parameter"),
    ],
)
def test_bad_quantities(problem, words):
    with pytest.raises(bayesdec.BayesdecError, match=words):
        solved(problem)


@pytest.mark.parametrize(
    ("prior", "formula", "mean"),
    [
        ({"gamma": {"shape": 1.1, "rate": 1}}, "1/x", 10),
        ({"student-t": {"df": 2.2, "mean": 0, "scale": 1}}, "x^2", 11),
        ({"beta": {"alpha": 0.5, "beta": 0.5}}, "log(1 - x)", -math.log(4)),
        ({"lognormal": {"meanlog": 0, "sdlog": 2}}, "x^2", math.exp(8)),
        (NORMAL, "1e7 * (1 < x < 1.000001)", 10 * stats.norm.pdf(0) / 2),
        (NORMAL, "abs(x - 1) - 3", 2 * math.sqrt(2 / math.pi) - 3),
    ],
)
def test_a_formula_of_one_unknown_is_integrated(prior, formula, mean):
    assert solved(about(prior, loss={"a": formula, "b": 0}))["expected_loss"]["a"] == approx(
        mean, rel=1e-5
    )


@pytest.mark.parametrize(
    ("prior", "poles", "high"),
    [
        ({"beta": {"alpha": 0.5, "beta": 0.5}}, (-0.5, -0.5), 1),
        ({"beta": {"alpha": 4, "beta": 0.05}}, (3, -0.95), 1),
        ({"gamma": {"shape": 0.001, "rate": 1e-12}}, (-0.999, 0), 20),
    ],
)
def test_a_prior_may_have_a_pole(prior, poles, high):
    def moment(k):
        return integrate.quad(
            lambda x: x**k * stats.norm.pdf(0.6, x, 0.3), 0, high, weight="alg", wvar=poles
        )[0]

    found = summary(prior, {"normal": {"values": [0.6], "sd": 0.3}})
    assert found["mean"] == approx(moment(1) / moment(0), rel=1e-6)
    sharp = summary(prior, {"normal": {"values": [0.6], "sd": 0.01}})
    assert sharp["mode"] == approx(0.6, abs=2e-3)
