"""Ranges, percentiles, moments and listed values, against scipy.stats and sums by hand."""

import json
import math

import jsonschema
import numpy as np
import pytest
import yaml
from conftest import solved
from pytest import approx
from scipy import stats

import bayesdec_cli as bayesdec
from bayesdec_cli.commands.schema import schema_text
from bayesdec_cli.distributions.counts import NegativeBinomial
from bayesdec_cli.distributions.elicited import Percentiles, Pert, Triangular
from bayesdec_cli.distributions.normal_scores import from_normal
from bayesdec_cli.quantity.updating import posterior_of

LEVELS = np.array([1e-9, 0.02, 0.3, 0.5, 0.9])


def problem(prior, data=None, **rest):
    return {"unknowns": {"x": {"prior": prior} | ({"data": data} if data else {})}, **rest}


def summary(prior):
    return bayesdec.posterior(bayesdec.load(problem(prior))).to_dict()["unknowns"]["x"]


def estimate(prior, loss, data=None):
    return solved(problem(prior, data, loss=loss))["estimates"]["x"]


def random_discrete(rng):
    """Its notation, and every value that matters with its probability."""
    values = rng.choice(np.arange(-12, 30) / 4, rng.integers(1, 6), replace=False)
    masses = rng.dirichlet(np.ones(len(values)))
    listed = {"discrete": dict(zip(map(str, values), masses, strict=True))}
    mean, size, counts = rng.uniform(0.5, 6), rng.uniform(0.7, 5), np.arange(500)
    counted = {"negative-binomial": {"mean": mean, "size": size}}
    twin = stats.nbinom(size, size / (size + mean))
    notation, share = [(listed, 1), (counted, 0), ({"mixture": [listed, counted]}, 0.5)][
        rng.integers(3)
    ]
    x, where = np.unique(np.append(values, counts), return_inverse=True)
    mass = np.bincount(where, np.append(share * masses, (1 - share) * twin.pmf(counts)))
    return notation, x[mass > 0], mass[mass > 0]


@pytest.mark.parametrize(
    ("ours", "twin"),
    [
        (Triangular(-1, 0.5, 5), stats.triang(0.25, -1, 6)),
        (Triangular(2, 2, 3), stats.triang(0, 2, 1)),
        (Triangular(2, 3, 3), stats.triang(1, 2, 1)),
        (Pert(-1, 0.5, 5), stats.beta(2, 4, -1, 6)),
        (Pert(2, 3, 3), stats.beta(5, 1, 2, 1)),
        (
            Percentiles({10: 2, 50: 3, 90: 5}),
            stats.lognorm(math.log(2) / stats.norm.ppf(0.9), 1, 2),
        ),
        (NegativeBinomial(6, 2), stats.nbinom(2, 0.25)),
        (NegativeBinomial(1, 9), stats.nbinom(9, 0.9)),
    ],
)
def test_a_family_agrees_with_its_twin(ours, twin):
    x, guess = twin.ppf(LEVELS), twin.ppf(0.7) + 0.01
    assert (ours.mean, ours.variance) == approx(twin.stats())
    assert ours.quantile(LEVELS[1:]) == approx(x[1:])
    assert (ours.cdf(x), ours.sf(x)) == (approx(twin.cdf(x)), approx(twin.sf(x)))
    assert ours.log_density(x) == approx(twin.logpmf(x) if ours.discrete else twin.logpdf(x))
    shortfall = twin.expect(lambda x: guess - x, ub=math.floor(guess) if ours.discrete else guess)
    assert ours.lower_partial_moment(guess) == approx(shortfall)
    assert ours.log_mgf(-0.7) == approx(math.log(twin.expect(lambda x: np.exp(-0.7 * x))))


def test_percentiles_are_met_whichever_way_they_lean(rng):
    lower, upper = 10 ** rng.uniform(-1, 1, 2)
    if rng.random() < 0.4:
        upper = lower * (1 + rng.choice([0, 1e-12, 1e-8, -1e-8]))
    found = summary({"percentiles": {"2.5": 7 - lower, "50": 7, "97.5": 7 + upper}})
    assert [found["median"], *found["interval"]] == approx([7, 7 - lower, 7 + upper], abs=1e-8)
    mirror = summary({"percentiles": {"P2.5": -7 - upper, "50%": -7, "97.5": lower - 7}})
    assert [-mirror["mean"], -mirror["mode"], mirror["sd"]] == approx(
        [found["mean"], found["mode"], found["sd"]]
    )


@pytest.mark.parametrize("family", ["beta", "gamma", "lognormal"])
def test_a_mean_and_sd_come_back(family):
    found = summary({family: {"mean": 0.2, "sd": 0.15}})
    assert (found["mean"], found["sd"]) == approx((0.2, 0.15))


def test_discrete_estimates_agree_with_a_sum(rng):
    notation, x, mass = random_discrete(rng)
    data = {"normal": {"values": [1.1], "sd": 3}} if rng.random() < 0.5 else None
    mass = mass * (stats.norm.pdf(1.1, x, 3) if data else 1)
    mass /= mass.sum()
    guesses = np.concatenate([x, x + 0.6, [mass @ x]])
    for loss, cost in (
        ("squared", np.square),
        ("zero-one", lambda error: error != 0),
        ({"linear": {"under": 3, "over": 1}}, lambda error: np.maximum(error, -3 * error)),
        ({"miss": {"radius": 0.6}}, lambda error: abs(error) > 0.6 + 1e-9),
    ):
        found = estimate(notation, loss, data)
        least = (cost(guesses[:, None] - x) @ mass).min()
        assert [found["expected_loss"], mass @ cost(found["estimate"] - x)] == approx([least] * 2)
    linex = -math.log(mass @ np.exp(-0.5 * x)) / 0.5
    assert estimate(notation, {"linex": {"a": 0.5}}, data)["estimate"] == approx(linex)


def test_discrete_formulas_agree_with_a_sum(rng):
    notation, x, mass = random_discrete(rng)
    data = {"normal": {"values": [1.1], "sd": 3}} if rng.random() < 0.5 else None
    mass = mass * (stats.norm.pdf(1.1, x, 3) if data else 1)
    mass /= mass.sum()
    given = problem(notation, data, utility={"act": "min(x, 2)^2", "wait": 0})
    assert solved(given)["expected_utility"]["act"] == approx(mass @ np.minimum(x, 2) ** 2)
    levels = rng.random(500)
    drawn = from_normal(posterior_of(bayesdec.load(given), "x"))(stats.norm.ppf(levels))
    assert drawn.tolist() == x[np.searchsorted(mass.cumsum(), levels)].tolist()


def test_discrete_regions_agree_with_a_sum(rng):
    states = [random_discrete(rng) for _ in "ab"]
    x = np.union1d(states[0][1], states[1][1])
    joint = np.zeros((2, len(x)))
    for row, prior, (_, values, mass) in zip(joint, (0.4, 0.6), states, strict=True):
        row[np.searchsorted(x, values)] = prior * mass
    likelihood = {"a": states[0][0], "b": states[1][0]}
    found = solved({"prior": {"a": 0.4, "b": 0.6}, "likelihood": likelihood, "loss": "zero-one"})
    assert found["bayes_risk"] == approx(joint.min(axis=0).sum(), abs=1e-12)
    for region in found["regions"]:
        inside = (region["from"] <= x) & (x <= (np.inf if region["to"] is None else region["to"]))
        assert region["probability"] == approx(joint[:, inside].sum(), abs=1e-12)


def test_other_values_make_room_for_a_setting():
    given = problem({"discrete": {"-1": 0.25, "0.5": 0.5, "9": 0.25}}, loss="squared")
    changed = bayesdec.load(given, settings={"unknowns.x.prior.discrete.0.5": 0.8})
    assert bayesdec.solve(changed).to_dict()["estimates"]["x"]["estimate"] == approx(1.2)


@pytest.mark.parametrize(
    ("text", "blamed", "message"),
    [
        (
            "{pert: {min: 1, mode: 0, max: 3}}",
            "0,",
            r"'mode' must lie from 'min' to 'max' \(1 to 3",
        ),
        ("{triangular: {min: 4, mode: 4, max: 3}}", "3}", "'max' must be above 'min'"),
        ("{percentiles: {10: 3, 50: 2, 90: 5}}", "2,", "out of order"),
        ("{percentiles: {10: 1, 50: 2, 95: 5}}", "{10", "a symmetric pair"),
        ("{percentiles: {0: 1, 50: 2, 100: 5}}", "0:", "above 0 and below 100"),
        ("{beta: {mean: 0.2, sd: 0.5}}", "0.5", "'sd' below 0.4"),
        ("{gamma: {mean: 2, shape: 3}}", "3}", "or else 'mean' and 'sd'"),
        ("{discrete: {1: 0.5, 1.0: 0.5}}", "1.0", "given twice"),
        ("{discrete: {1: 0.5, 2: 0.6}}", "0.5", "sum to 1.1"),
    ],
)
def test_errors_say_where(tmp_path, text, blamed, message):
    line = f"unknowns: {{x: {{prior: {text}}}}}"
    (path := tmp_path / "p.yaml").write_text(line)
    with pytest.raises(bayesdec.BayesdecError, match=message) as caught:
        bayesdec.load(path)
    assert caught.value.location.column == line.index(blamed) + 1


@pytest.mark.parametrize(
    ("text", "fits"),
    [
        ("{pert: {min: 1, mode: 2, max: 3}}", True),
        ("{pert: {min: 1, max: 3}}", False),
        ("{gamma: {mean: 1, sd: 2}}", True),
        ("{gamma: {shape: 1, scale: 2}}", True),
        ("{gamma: {shape: 1, scale: 2, sd: 2}}", False),
        ("{discrete: {1: 0.5, 2: rest}}", True),
        ("{normal: {mean: [0, 0], covariance: [[1, 0], [0, 1]]}}", True),
    ],
)
def test_the_schema_follows_the_families(text, fits):
    validator = jsonschema.Draft7Validator(json.loads(schema_text()))
    assert validator.is_valid(problem(yaml.safe_load(text))) == fits
