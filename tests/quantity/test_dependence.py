"""Dependent unknowns, the Dirichlet and derived names, against closed forms and scipy.stats."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats

import bayesdec_cli as bayesdec
from bayesdec_cli.distributions.quantiles import Quantile
from bayesdec_cli.quantity.solve import choose

NORMAL = {"normal": {"mean": 0, "sd": 1}}
RATE = {"gamma": {"shape": 6, "rate": 2}}


def problem(derived=None, **priors):
    unknowns = {name: {"prior": prior} for name, prior in priors.items()}
    return {"unknowns": unknowns} | ({"derived": derived} if derived else {})


def summary(mapping, name):
    return bayesdec.posterior(mapping | {"estimate": name}).unknowns[name]


def least_loss(mapping):
    return choose(bayesdec.load(mapping)).bayes_risk


def assert_like(found, twin, tolerance):
    figures = [found.mean, found.sd, found.median, *found.interval]
    expected = [twin.mean(), twin.std(), *twin.ppf([0.5, 0.025, 0.975])]
    assert figures == pytest.approx(expected, abs=tolerance * twin.std())


def test_quantiles_with_a_parameter_for_each_point(rng):
    z, (a, b) = 2 * rng.standard_normal(300).clip(-2.5, 2.5), 10 ** rng.uniform(-0.5, 3, (2, 300))
    p, n = rng.random(300), np.floor(a)
    for family, parameters, twin in [
        ("gamma", [a], stats.gamma(a)),
        ("beta", [a, b], stats.beta(a, b)),
        ("student-t", [a + 1], stats.t(a + 1)),
        ("triangular", [p], stats.triang(p)),
        ("poisson", [a], stats.poisson(a)),
        ("binomial", [n, p], stats.binom(n, p)),
        ("negative-binomial", [a, b], stats.nbinom(b, b / (a + b))),
    ]:
        expected = twin.ppf(stats.norm.cdf(z))
        np.testing.assert_allclose(Quantile(family)(z, *parameters), expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_conjugate_pairs_have_exact_predictive_distributions(seed):
    a, b, c = np.random.default_rng(seed).uniform(1, 9, 3).tolist()
    gamma, beta = {"gamma": {"shape": a, "rate": b}}, {"beta": {"alpha": a, "beta": b}}
    normal = {"normal": {"mean": a, "sd": b}}
    for parent, child, twin in [
        (gamma, {"poisson": {"mean": "7 * x"}}, stats.nbinom(a, b / (b + 7))),
        (beta, {"binomial": {"trials": 30, "p": "x"}}, stats.betabinom(30, a, b)),
        (beta, {"binomial": {"trials": 30, "p": "1 - x"}}, stats.betabinom(30, b, a)),
        (
            normal,
            {"normal": {"mean": "1 - 2 * x", "sd": c}},
            stats.norm(1 - 2 * a, math.hypot(2 * b, c)),
        ),
    ]:
        assert_like(summary(problem(y=child, x=parent), "y"), twin, 1e-9)


def test_a_normal_with_a_gamma_precision_is_a_student_t():
    child = {"normal": {"mean": 0, "variance": "1 / x"}}
    found = summary(problem(x={"gamma": {"shape": 4, "rate": 4}}, y=child), "y")
    assert_like(found, stats.t(8), 1e-3)


@pytest.mark.parametrize(
    ("child", "mean"),
    [
        ({"laplace": {"mean": "x", "scale": "x"}}, 3),
        ({"uniform": {"from": 0, "to": "x"}}, 1.5),
        ({"exponential": {"rate": "x"}}, 2 / 5),
        ({"lognormal": {"meanlog": "log(x)", "sdlog": 1}}, 3 * math.exp(0.5)),
        ({"gamma": {"mean": "x", "sd": "x / 2"}}, 3),
        ({"triangular": {"min": 0, "mode": "x", "max": "x + 3"}}, 3),
        ({"discrete": {10: "exp(-x)", 0: "rest"}}, 10 * (2 / 3) ** 6),
        ({"percentiles": {10: "x - 1", 50: "x", 90: "x + 1"}}, 3),
        (
            {"mixture": [{"normal": {"mean": "x", "sd": 1}, "weight": 3}, NORMAL | {"weight": 1}]},
            2.25,
        ),
    ],
)
def test_the_mean_is_the_mean_of_the_conditional_mean(child, mean):
    assert least_loss(problem(x=RATE, y=child) | {"loss": {"a": "y", "b": 99}}) == pytest.approx(
        mean, rel=3e-4
    )


def test_siblings_vary_together():
    child = {"normal": {"mean": "x", "sd": 1}}
    found = bayesdec.solve(
        problem(x=NORMAL, y=child, z=child) | {"utility": {"a": "y * z", "b": 0}}
    )
    assert found.expected_utility["a"] == pytest.approx(1, abs=1e-3)
    # Their correlation is 1/2, so by Sheppard's formula their signs agree 2 times in 3.
    assert found.probability_best["a"] == pytest.approx(2 / 3, abs=1e-3)
    assert pickle.loads(pickle.dumps(found)).evpi == found.evpi


def test_a_dirichlets_parts(rng):
    alphas = dict(zip("abcde", rng.uniform(0.5, 5, 5).tolist(), strict=True))
    share = {"prior": {"dirichlet": alphas}, "data": {"multinomial": {"a": 3, "d": 4}}}
    a, e, total = alphas["a"] + 3, alphas["e"], sum(alphas.values()) + 7
    mapping = {"unknowns": {"share": share}, "loss": {"both": "share.a * share[e]", "none": 1}}
    assert least_loss(mapping) == pytest.approx(a * e / total / (total + 1))
    assert_like(summary(mapping, "share.e"), stats.beta(e, total - e), 1e-9)


def test_multinomial_data_from_a_file(tmp_path):
    (path := tmp_path / "votes.csv").write_text("vote\nred\nblue\nred\n")
    data = {"multinomial": {"file": str(path), "column": "vote"}}
    share = {"prior": {"dirichlet": {"red": 1, "blue": 1, "green": 1}}, "data": data}
    assert summary({"unknowns": {"share": share}}, "share.red").mean == pytest.approx(3 / 6)


def test_a_ratio_of_gammas_is_beta_prime():
    mapping = problem({"ratio": "x / y"}, x=RATE, y=RATE)
    assert_like(summary(mapping, "ratio"), stats.betaprime(6, 6), 1e-3)


def test_a_ratio_of_normals_has_no_moments():
    found = summary(problem({"ratio": "x / y"}, x=NORMAL, y=NORMAL), "ratio")
    assert (found.to_dict()["mean"], found.to_dict()["sd"]) == (None, None)
    assert found.interval == pytest.approx(stats.cauchy.ppf([0.025, 0.975]), rel=1e-3)


def test_derived_columns_of_draws():
    mapping = {"draws": {"a": np.array([1.0, 2, 6]), "b": np.array([1.0, 0, 2])}}
    mapping["derived"] = {"twice": "2 * gap", "gap": "a - b"}
    assert summary(mapping, "twice").mean == pytest.approx(4)
    assert bayesdec.solve(mapping | {"loss": {"go": "twice", "stay": 9}}).bayes_risk == 4


def test_a_walk_teaches_about_every_part_of_a_dirichlet():
    chance = {"a": {"p": "s.a", "payoff": "s.b"}, "other": {"p": "rest", "payoff": 0}}
    mapping = problem(s={"dirichlet": {"a": 1, "b": 2, "c": 3}}) | {"tree": {"chance": chance}}
    assert bayesdec.solve(mapping).bayes_utility == pytest.approx(2 / 42, abs=1e-5)
    after = bayesdec.posterior(mapping | {"derived": {"ab": "s.a + s.b"}}, observed=["a"]).unknowns
    assert [after[name].mean for name in ("s.c", "ab")] == pytest.approx([3 / 7, 4 / 7], abs=1e-6)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        (problem({"d": "x"}, x={"poisson": {"mean": "d"}}), "depends on itself"),
        (problem(x=NORMAL, y={"poisson": {"mean": "x + 5"}}), r"'mean' must .*x can be -"),
        (problem(x=RATE, y={"binomial": {"trials": "x", "p": 0.5}}), "whole number"),
        (problem(x=RATE, y={"uniform": {"from": "x", "to": 4}}), "must be above"),
        (problem({"x": "1"}, x=RATE), "already one of the unknowns"),
        (problem(s={"dirichlet": {"a": 1}}), "at least 2 parts"),
        (problem({"d": "s"}, s={"dirichlet": {"a": 1, "b": 1}}), "such as s.a"),
        (
            problem({"d": "log(y)"}, x=RATE, y={"normal": {"mean": "x", "sd": 2}}),
            r"d has no finite value, where x is \S+, y is -\S+$",
        ),
        (
            {
                "unknowns": {
                    "x": {"prior": RATE},
                    "y": {"prior": {"poisson": {"mean": "x"}}, "data": {}},
                }
            },
            "cannot have 'data'",
        ),
    ],
)
def test_faults(mapping, message):
    with pytest.raises(bayesdec.BayesdecError, match=message):
        bayesdec.posterior(mapping)
