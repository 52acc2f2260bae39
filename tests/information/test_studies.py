"""The EVSI against closed forms and sums over every outcome, and the best size."""

import pickle

import numpy as np
import pytest
from scipy import stats

import bayesdec_cli as bayesdec


def normal(mean, sd):
    return {"prior": {"normal": {"mean": mean, "sd": sd}}}


def beta(a, b):
    return {"prior": {"beta": {"alpha": a, "beta": b}}}


def problem(unknowns, utility, observe, size, **more):
    study = {"observe": observe, "size": size, **more}
    return {"unknowns": unknowns, "utility": utility, "studies": {"s": study}}


def curve(file, field="evsi"):
    return np.array([getattr(each, field) for each in bayesdec.value(file).studies["s"].curve])


def normal_evsi(mean, variance):
    """Of a choice between 0 and a posterior mean that is normal beforehand."""
    z = abs(mean) / np.sqrt(variance)
    return np.sqrt(variance) * (stats.norm.pdf(z) - z * stats.norm.sf(z))


def beta_means(a, b, n):
    x = np.arange(n + 1)
    return (a + x) / (a + b + n), stats.betabinom.pmf(x, n, a, b)


NOISE = {"normal": {"sd": 3}}
SIZES = np.array([4, 30, 1000])


@pytest.mark.parametrize("mean", [0, 0.7, -3])
def test_a_normal_study_has_the_closed_form_even_in_the_tail(mean):
    file = problem({"x": normal(mean, 1)}, {"a": 0, "b": "x"}, {"x": NOISE}, SIZES.tolist())
    assert curve(file) == pytest.approx(normal_evsi(mean, SIZES / (SIZES + 9)), rel=1e-3, abs=0)


@pytest.mark.parametrize("seed", range(3))
def test_two_arms_agree_with_a_double_sum_and_stay_below_the_evppi(seed):
    a, b, c, d = np.random.default_rng(seed).uniform([0.5, 5, 0.5, 5], [5, 20, 5, 20]).tolist()
    sizes, observe = [10, 60, 1500], {"p": "binomial", "q": "binomial"}
    file = problem({"p": beta(a, b), "q": beta(c, d)}, {"a": "p", "b": "q"}, observe, sizes)
    file["unknowns"]["r"], file["utility"]["b"] = normal(0, 0.1), "q + r"
    result = bayesdec.value(file, of=["p,q"])
    for n, entry in zip(sizes, result.studies["s"].curve, strict=True):
        (p, p_chances), (q, q_chances) = beta_means(a, b, n), beta_means(c, d, n)
        after = p_chances @ np.maximum.outer(p, q) @ q_chances
        assert entry.evsi == pytest.approx(after - max(a / (a + b), c / (c + d)), 1e-3, 1e-12)
        assert 0 <= entry.evsi <= result.parts[0].evppi <= result.evpi


def test_a_poisson_study_agrees_with_a_negative_binomial_sum():
    rate, sizes = {"prior": {"gamma": {"shape": 2, "rate": 4}}}, [0.5, 20, 5000]
    found = curve(problem({"x": rate}, {"a": 0.6, "b": "x"}, {"x": "poisson"}, sizes))
    x = np.arange(100_000)
    sums = [stats.nbinom.pmf(x, 2, 4 / (4 + n)) @ ((2 + x) / (4 + n) - 0.6).clip(0) for n in sizes]
    assert found == pytest.approx(sums, rel=2e-4)


def test_a_loss_with_a_step_goes_by_the_posterior_probability():
    file = problem({"p": beta(2, 3)}, {"a": 0.5, "b": "p > 0.5"}, {"p": "binomial"}, 25)
    x = np.arange(26)
    gains = (stats.beta.sf(0.5, 2 + x, 28 - x) - 0.5).clip(0)
    assert curve(file) == pytest.approx([beta_means(2, 3, 25)[1] @ gains], rel=5e-4)


def test_a_prior_with_a_gap_between_its_modes():
    parts = [{"normal": {"mean": mean, "sd": 0.001}} for mean in (-1, 1)]
    file = problem({"x": {"prior": {"mixture": parts}}}, {"a": 0, "b": "x"}, {"x": NOISE}, [4, 50])
    assert curve(file) == pytest.approx(stats.norm.cdf(np.sqrt([4, 50]) / 3) - 0.5, rel=5e-4)


@pytest.mark.parametrize(("slope", "gap"), [(1, 0), (1, 0.5), (1, 2), (0, 0.3), (0.37, 1)])
def test_a_step_in_two_unknowns_states_an_error_that_covers_the_truth(slope, gap):
    unknowns, observe = {"x": normal(0, 1), "y": normal(0, 1)}, {"x": NOISE, "y": NOISE}
    utility = {"a": 0.4, "b": f"x > {slope} * y + {gap}"}
    (entry,) = bayesdec.value(problem(unknowns, utility, observe, 30), of=["x"]).studies["s"].curve
    sd, learnt = np.hypot(1, slope), 30 / (30 + 9)  # of x - slope * y, and a share of its variance
    means = stats.norm(0, sd * np.sqrt(learnt))
    after = means.expect(lambda m: max(0.4, stats.norm.sf(gap, m, sd * np.sqrt(1 - learnt))))
    exact = after - max(0.4, stats.norm.sf(gap, 0, sd))
    assert abs(entry.evsi - exact) < 4 * entry.standard_error < 0.2 * exact


def test_a_product_of_two_curved_unknowns():
    unknowns, observe = {"x": normal(0, 0.5), "y": normal(0, 0.5)}, {"x": NOISE, "y": NOISE}
    found = curve(problem(unknowns, {"a": 1.5, "b": "exp(x + y)"}, observe, 30))
    sd, mean = np.sqrt(0.5 * 30 / (30 + 36)), np.exp(0.25)
    d = np.log(mean / 1.5) / sd + sd / 2  # Black and Scholes's formula
    assert found == pytest.approx([mean * stats.norm.cdf(d) - 1.5 * stats.norm.cdf(d - sd)], 1e-3)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("belief", ["unknowns", "draws"])
def test_a_sum_of_normals_is_within_its_stated_error(belief, count):
    names = "wxyz"
    observe = dict.fromkeys(names[:count], NOISE)
    unknowns = dict.fromkeys(names, normal(0, 1))
    file = problem(unknowns, {"a": 0.5, "b": "w + x + y + z"}, observe, SIZES.tolist())
    if belief == "draws":
        del file["unknowns"]
        draws = np.random.default_rng(count).normal(size=(4, 10_000))
        file["draws"] = dict(zip(names, draws, strict=True))
    found = bayesdec.value(file, of=["w"]).studies["s"].curve
    for entry, exact in zip(found, normal_evsi(0.5, count * SIZES / (SIZES + 9)), strict=True):
        assert abs(entry.evsi - exact) < 3 * entry.standard_error + 5e-4 * exact
        assert entry.standard_error < 0.02


def test_a_column_of_joined_draws_goes_by_its_bare_name(tmp_path):
    x = stats.norm.ppf((np.random.default_rng(0).permutation(2000) + 0.5) / 2000)
    for name in ("gain", "x"):
        np.savetxt(tmp_path / f"{name}.csv", x, header=name, comments="")
    file = problem(None, {"a": 0, "b": "out.gain"}, {"x": NOISE}, 9)
    del file["unknowns"]
    file["draws"] = {"out": str(tmp_path / "gain.csv"), "input": str(tmp_path / "x.csv")}
    assert curve(file) == pytest.approx([normal_evsi(0, 1 / 2)], rel=5e-3)


def test_a_derived_name_can_be_observed():
    unknowns = {"x": normal(0, 1), "y": normal(0, 1)}
    file = problem(unknowns, {"a": 0, "b": "x"}, {"both": NOISE}, 9)
    found = curve(file | {"derived": {"both": "x + y"}})
    assert found == pytest.approx([normal_evsi(0, 1 / 3)], rel=3e-3)


def test_the_best_size_is_that_of_a_search_over_every_size():
    cost, sizes = "0.0004 * n + 0.01 * (n > 33)", {"from": 1, "to": 200}
    file = problem({"p": beta(2, 3)}, {"a": 0.45, "b": "p"}, {"p": "binomial"}, sizes, cost=cost)
    every = ((n, *beta_means(2, 3, n)) for n in range(1, 201))
    nets = [p @ (means - 0.45).clip(0) - 0.0004 * n - 0.01 * (n > 33) for n, means, p in every]
    result = bayesdec.value(file)
    study = pickle.loads(pickle.dumps(result)).studies["s"]
    assert (study.best.size, study.best.net) == (np.argmax(nets) + 1, pytest.approx(max(nets)))
    assert (np.diff([each.evsi for each in study.curve]) >= 0).all()
    assert result.to_frame().filter("best")["size"].to_list() == [study.best.size]
    assert f"Run s, at a size of {study.best.size}." in str(result)


def test_feit_and_bermans_test_and_roll():
    unknowns = dict.fromkeys("ab", normal(0.68, 0.03))
    observe, sizes = (
        {arm: {"normal": {"variance": 0.2176}} for arm in "ab"},
        {"from": 9, "to": 20000},
    )
    file = problem(unknowns, {"A": "a", "B": "b"}, observe, sizes, population="100000 - 2 * n")
    assert bayesdec.value(file).to_dict()["studies"]["s"]["best"]["size"] == pytest.approx(
        2284, 1e-3
    )


def test_a_study_that_costs_too_much_is_advised_against_and_is_no_input():
    file = problem({"x": normal(0, 1)}, {"a": 0, "b": "x"}, {"x": NOISE}, 10, cost="fee * n")
    file["parameters"] = {"fee": 5}
    assert str(bayesdec.value(file)).startswith("Decide now")
    assert "fee" not in str(bayesdec.sensitivity(file).to_dict())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"observe": {"x": "binomial"}}, "from 0 to 1, but x can be below 0"),
        ({"observe": {"x": "poisson"}}, "never negative, but x can be below 0"),
        ({"observe": {"x": "normal"}}, "the sd of one case"),
        ({"observe": {"y": NOISE}}, "'y'"),
        ({"size": 2.5}, "whole number"),
        ({"size": [10, -1]}, "not -1"),
        ({"size": {"from": 9, "to": 3}}, "at least 'from'"),
        ({"cost": "x * n"}, "neither n"),
        ({"cost": "1 / (n - 10)"}, "no finite value where n is 10"),
        ({"population": "5 - n"}, "negative where n is 10"),
    ],
)
def test_a_bad_study_is_refused_at_its_place(change, message):
    file = problem({"x": normal(0, 1)}, {"a": 0, "b": "x"}, {"x": NOISE}, 10)
    file["studies"]["s"] |= change
    with pytest.raises(bayesdec.BayesdecError, match=message) as caught:
        bayesdec.value(file)
    assert "[studies][s]" in str(caught.value)
