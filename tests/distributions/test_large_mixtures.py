"""Many parts, and many dimensions, against sums that leave nothing out."""

import numpy as np
import pytest
from scipy import integrate, special, stats

import bayesdec_cli as bayesdec
from bayesdec_cli.distributions.distribution import survey
from bayesdec_cli.distributions.families import Normal
from bayesdec_cli.distributions.mixture import Mixture


def solve_two_states(first, second):
    likelihood = {"a": first, "b": second}
    problem = {"prior": {"a": 0.5, "b": 0.5}, "likelihood": likelihood, "loss": "zero-one"}
    return bayesdec.solve(bayesdec.load(problem))


def blend(means, sd):
    return {"mixture": [{"weight": 1, "normal": {"mean": mean, "sd": sd}} for mean in means]}


def test_a_mixture_keeps_its_digits_between_and_beyond_its_parts():
    rng = np.random.default_rng(0)
    means, sds = rng.uniform(0, 2000, 40), 10 ** rng.uniform(-2, 1, 40)
    weights = rng.dirichlet(np.ones(40))
    mixture = Mixture(list(zip(weights, map(Normal, means, sds), strict=True)))
    x = rng.uniform(-500, 2500, (50, 40))
    parts, each = stats.norm(means, sds), x[..., None]
    np.testing.assert_allclose(mixture.cdf(x), parts.cdf(each) @ weights, 1e-10, 1e-290)
    np.testing.assert_allclose(mixture.sf(x), parts.sf(each) @ weights, 1e-10, 1e-290)
    logs = special.logsumexp(parts.logpdf(each), b=weights, axis=-1)
    np.testing.assert_allclose(mixture.log_density(x), logs, 1e-10)


def test_parts_that_overlap_share_their_landmarks_but_a_thin_one_keeps_its_own():
    points = survey([*(Normal(i / 500, 1) for i in range(500)), Normal(0.3, 1e-6)])
    assert len(points) < 3000
    assert (abs(points - 0.3) < 3e-6).sum() > 20


def test_the_risk_between_two_mixtures_of_many_parts():
    means = np.arange(40.0)
    found = solve_two_states(blend(means.tolist(), 0.3), blend((means + 0.5).tolist(), 0.3))
    x = np.linspace(-3, 43, 46_001)
    densities = [stats.norm.pdf(x[:, None], means + shift, 0.3).mean(axis=1) for shift in (0, 0.5)]
    risk = integrate.trapezoid(np.minimum(*densities), x) / 2
    assert found.bayes_risk == pytest.approx(risk, abs=1e-6)


def test_rare_mistakes_between_mixtures_in_a_plane():
    first, second = (blend([[20 * i, y] for i in range(6)], 1) for y in (0, 10))
    found = solve_two_states(first, second)
    assert found.bayes_risk == pytest.approx(stats.norm.sf(5), abs=4 * found.standard_error)
    assert found.standard_error < found.bayes_risk / 100


def test_the_error_in_many_dimensions_is_honest(monkeypatch):
    monkeypatch.setattr("bayesdec_cli.states.densities.gaussian_risk._MOST_WORK", 1e8)
    dimension, ratio = 300, 1.1
    found = solve_two_states(*({"normal": {"mean": [0] * dimension, "sd": s}} for s in (1, ratio)))
    cut = 2 * dimension * np.log(ratio) / (1 - ratio**-2)
    risk = (stats.chi2.sf(cut, dimension) + stats.chi2.cdf(cut / ratio**2, dimension)) / 2
    assert found.bayes_risk == pytest.approx(risk, abs=4 * found.standard_error)
    assert found.standard_error < risk / 50
