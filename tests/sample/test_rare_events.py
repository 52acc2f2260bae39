"""Expected losses that rest on rare events, against closed forms."""

import math

import numpy as np
import pytest
from conftest import solved
from pytest import approx
from scipy import integrate, special, stats

import bayesdec_cli as bayesdec
from bayesdec_cli.quantity.kind import Quantity

STANDARD = {"normal": {"mean": 0, "sd": 1}}
UNIFORM = {"uniform": {"from": 0, "to": 1}}
GAMMA = {"gamma": {"shape": 2, "rate": 1}}
POISSON = {"poisson": {"mean": 2}}
tail = stats.norm.sf


def problem(priors, loss):
    return {"unknowns": {f"x{i}": {"prior": p} for i, p in enumerate(priors)}, "loss": loss}


def expectation(priors, formula):
    """The expected value of a formula, and its stated error."""
    choice = Quantity().choose(bayesdec.load(problem(priors, {"a": formula})))
    return choice.expected_loss["a"], choice.standard_error["a"]


def each(pattern, joint, count):
    return joint.join(pattern.format(f"x{i}") for i in range(count))


def excess(threshold, sd=1.0):
    """E[max(X - threshold, 0)] for a normal with mean 0."""
    return sd * stats.norm.pdf(threshold / sd) - threshold * tail(threshold / sd)


def all_above(threshold, count):
    """That each of some standard normals, plus one more that they share, is above a threshold."""
    return integrate.quad(lambda z: stats.norm.pdf(z) * tail(threshold - z) ** count, -5, 15)[0]


SUM = each("{}", " + ", 10)
RARE = {
    "one region": ([STANDARD] * 10, f"{SUM} > 19", tail(19 / 10**0.5)),
    "two by abs": ([STANDARD] * 10, f"abs({SUM}) > 19", 2 * tail(19 / 10**0.5)),
    "ten by max": ([STANDARD] * 10, f"max({each('{}', ', ', 10)}) > 6.3", 10 * tail(6.3)),
    "a corner by min": ([STANDARD] * 10, f"min({each('{}', ', ', 10)}) > 1.15", tail(1.15) ** 10),
    "a shell": ([STANDARD] * 10, f"{each('{}^2', ' + ', 10)} > 62", stats.chi2.sf(62, 10)),
    "a hinge": ([STANDARD] * 4, "max(x0 + x1 + x2 + x3 - 12, 0)", excess(12, 2)),
    "unlike scales": ([STANDARD] * 2, "max(1000 * (x0 - 6), x1 - 6) > 0", 2 * tail(6)),
    "all at once": ([STANDARD] * 7, each("(x6 + {} > 5)", " * ", 6), all_above(5, 6)),
    "skewed": ([GAMMA] * 5, f"{each('{}', ' + ', 5)} > 41", stats.gamma.sf(41, 10)),
    "bounded": ([UNIFORM] * 3, "x0 + x1 + x2 > 2.998", 0.002**3 / 6),
    "counts": ([POISSON] * 8, f"{each('{}', ' + ', 8)} >= 45", stats.poisson.sf(44, 16)),
    "a flat window": ([STANDARD] * 2, "abs(x0 - x1) < 1e-8", special.erf(1e-8 / 2)),
    "a curved window": (
        [GAMMA] * 2,
        "3 < x0 + x1 < 3.001",
        np.diff(stats.gamma.cdf([3, 3.001], 4))[0],
    ),
    "a bump": ([STANDARD] * 2, "exp(-1e8 * (x0 + x1)^2)", (1 + 4e8) ** -0.5),
    "a heavy tail": ([STANDARD] * 3, "exp(3 * (x0 + x1 + x2))", math.exp(13.5)),
    "a saddle": ([STANDARD] * 2, "exp(0.8 * x0 * x1)", 1 / 0.6),
}


@pytest.mark.parametrize(("priors", "formula", "truth"), RARE.values(), ids=RARE)
def test_a_rare_event_is_good_to_two_percent(priors, formula, truth):
    found, error = expectation(priors, formula)
    assert found == approx(truth, rel=0.02, abs=0)
    assert 0 < abs(found - truth) < 4 * error


def test_the_truth_lies_within_four_stated_errors(rng):
    count = rng.integers(2, 7)
    means, sds, slopes = (
        rng.normal(0, 5, count),
        rng.uniform(0.2, 3, count),
        rng.normal(0, 2, count),
    )
    priors = [{"normal": {"mean": m, "sd": s}} for m, s in zip(means, sds, strict=True)]
    line = " + ".join(
        f"({a}) * (x{i} - ({m}))" for i, (a, m) in enumerate(zip(slopes, means, strict=True))
    )
    sd, z = np.linalg.norm(slopes * sds), rng.uniform(0, 6)
    formula, truth = [
        (f"{line} > {z * sd}", tail(z)),
        (f"abs({line}) > {z * sd}", 2 * tail(z)),
        (f"max({line} - {z * sd}, 0)", excess(z * sd, sd)),
        (f"{z * sd} < {line} < {(z + 0.01) * sd}", tail(z) - tail(z + 0.01)),
        (f"exp({z / 2 / sd} * ({line}))", math.exp(z * z / 8)),
        (f"abs({line}) + 1e6 * ({line} > {z * sd})", 2 * excess(0, sd) + 1e6 * tail(z)),
    ][rng.integers(6)]
    found, error = expectation(priors, formula)
    assert abs(found - truth) < 4 * error < 0.04 * truth


@pytest.mark.parametrize(
    ("priors", "formula", "truth"),
    [
        ([STANDARD], "(x0 - 0.7312)^2 < 1e-12", 2e-6 * stats.norm.pdf(0.7312)),
        ([STANDARD], "exp(-1e10 * (x0 - 1)^2)", math.pi**0.5 * 1e-5 * stats.norm.pdf(1)),
        ([STANDARD], "1 / sqrt(abs(x0))", 2**-0.25 * math.gamma(0.25) / math.pi**0.5),
        ([STANDARD], "(1 - exp(-x0)) / x0", integrate.quad(lambda t: math.exp(t * t / 2), 0, 1)[0]),
        ([STANDARD], "1 / x0 > 2", 0.5 - tail(0.5)),
        ([POISSON], "x0 >= 25", stats.poisson.sf(24, 2)),
        ([{"binomial": {"trials": 250, "p": 0.6}}], "1.5^x0 * 0.5^(250 - x0)", 1.1**250),
        ([{"gamma": {"shape": 1.1, "rate": 1}}] * 2, "x0 / x1", 11),
        ([STANDARD] * 3, "x1 * x2 + (x0 > 5)", tail(5)),
        ([STANDARD, GAMMA], "max(x0, 0) / x1 + x0^2", excess(0) + 1),
    ],
)
def test_what_can_be_exact_is(priors, formula, truth):
    assert expectation(priors, formula) == (approx(truth, rel=1e-6, abs=0), 0)


def test_poles_that_cancel_across_terms_are_no_obstacle():
    found, error = expectation([STANDARD, GAMMA], "x1 / x0 - x1 * exp(-x0) / x0")
    assert abs(found - 2 * integrate.quad(lambda t: math.exp(t * t / 2), 0, 1)[0]) < 4 * error


@pytest.mark.parametrize(
    ("priors", "formula"),
    [
        ([STANDARD] * 2, "exp(1.2 * x0 * x1)"),
        ([STANDARD] * 6, f"exp(1.2 * x0 * x1) * (1 + abs({each('{}', ' + ', 6)}))"),
        ([STANDARD] * 2, "1 / (x0 + x1 + 5)"),
        ([STANDARD] * 2, "1 / (x0^2 + x1^2)"),
        ([STANDARD] * 2, "x0 / x1"),
        ([STANDARD] * 2, "log(x0 + x1 + 7)"),
        ([STANDARD, POISSON], "max(x0, 1 / x1)"),
        ([POISSON], "exp(x0^2)"),
    ],
)
def test_an_expectation_that_does_not_exist_is_refused(priors, formula):
    with pytest.raises(bayesdec.BayesdecError, match="does not exist"):
        expectation(priors, formula)


def test_a_sample_without_a_hit_is_not_certainty():
    found, error = expectation([UNIFORM] * 2, "1e10 * (x0 + x1 > 3)")
    assert found == 0 < error < 1e-6


def test_a_window_too_narrow_for_any_proposal_states_its_error(monkeypatch):
    monkeypatch.setattr("bayesdec_cli.sample.unknowns._MOST_WORK", 1)
    found, error = expectation([GAMMA] * 2, "3 < x0 + x1 < 3.0000001")
    truth = 1e-7 * stats.gamma.pdf(3, 4)
    assert abs(found - truth) < 4 * error < truth / 2


def test_mistakes_between_classes_that_lie_far_apart():
    far = {"normal": {"mean": [14, 0, 0], "sd": 1.2}}
    likelihood = {"ok": {"normal": {"mean": [0, 0, 0], "sd": 1}}, "bad": far}
    loss = {"ignore": [0, 1e9], "act": [1, 0]}
    answer = solved({"prior": {"ok": 0.99, "bad": 0.01}, "likelihood": likelihood, "loss": loss})
    # One ignores inside a sphere, so each mistake is a noncentral chi-square tail.
    centre = -14 / 0.44
    radius2 = centre**2 * 1.44 + 2 * math.log(0.99 / 1e7 * 1.2**3) * 1.44 / 0.44
    truth = 0.99 * stats.ncx2.sf(radius2, 3, centre**2)
    truth += 1e7 * stats.ncx2.cdf(radius2 / 1.44, 3, (14 - centre) ** 2 / 1.44)
    assert abs(answer["bayes_risk"] - truth) < 4 * answer["standard_error"] < 0.02 * truth


@pytest.mark.parametrize("radius", [2, 4.5, 7])
def test_what_is_left_after_a_wide_search(radius):
    axis = {"from": -9, "to": 9}
    search = {
        "map": {"x": axis, "y": axis},
        "location": {"normal": {"mean": [0, 0], "sd": 1}},
        "loss": "squared",
        "searched": [{"at": [0, 0], "radius": radius}],
    }
    answer = solved(search)
    # The squared distance is exponential with mean 2, and so has no memory.
    assert answer["point"] == {"x": 0, "y": 0}
    assert abs(answer["expected_loss"] - radius**2 - 2) < 4 * answer["standard_error"] < 0.05


def test_a_switch_on_simulated_values_has_an_error():
    rare = problem([STANDARD] * 2, {"risk": "1e9 * (x0 + x1 > 7)", "insure": "premium"})
    loaded = bayesdec.load(rare | {"parameters": {"premium": 100}})
    (entry,) = bayesdec.sensitivity(loaded, {"premium": (0, 900)}).to_dict(brief=True)["inputs"]
    (switch,), (error,) = entry["switches"], entry["switch_errors"]
    assert abs(switch - 1e9 * tail(7 / 2**0.5)) < 4 * error < 0.02 * switch


def test_evpi_may_lie_in_the_tail():
    answer = solved(problem([STANDARD] * 3, {"risky": "1e9 * (x0 + x1 > 8)", "safe": "300 + x2"}))
    truth = (1e9 - 300) * tail(8 / 2**0.5)
    assert answer["evpi"] == approx(truth, rel=0.02)
    assert abs(answer["evpi"] - truth) < 4 * answer["evpi_error"]
    answer = solved(problem([STANDARD] * 2, {"old": "x0", "new": "x1 + 8"}))
    assert answer["evpi"] == approx(excess(8, 2**0.5), rel=0.02, abs=0)


def test_rates_that_floats_cannot_order_are_refused():
    priors = [{"beta": {"alpha": alpha, "beta": 0.01}} for alpha in (5, 50)]
    with pytest.raises(bayesdec.BayesdecError, match="told apart"):
        solved(problem(priors, {"a": "x0", "b": "x1"}))


def test_a_quantile_agrees_with_the_distribution_function():
    prior = {"beta": {"alpha": 1000, "beta": 1e9}}
    found = solved(problem([prior], "absolute"))["estimates"]["x0"]["estimate"]
    assert found == approx(stats.gamma.median(1000) / (1e9 + 1000), rel=1e-6)
