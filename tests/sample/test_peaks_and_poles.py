"""Thin regions, small divisors, and values that floats can hardly hold."""

import math

import pytest
from pytest import approx
from scipy import integrate, special, stats

from bayesdec_cli.distributions.families import Beta, Normal, StudentT
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.sample import unknowns
from bayesdec_cli.sample.existence import UndefinedError
from bayesdec_cli.sample.expectations import expect
from bayesdec_cli.sample.quasirandom import replicate_error


def expectation(text, **beliefs):
    formula = parse_formula(text)
    found = expect(formula, {name: beliefs.get(name, Normal(0, 1)) for name in formula.names})
    return found.mean, math.hypot(replicate_error(found.replicates), found.least_error)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("abs(x * x + y * y - 4) < 2e-7", 2e-7 * math.exp(-2)),
        ("abs(a + b + c + d + e + f - 1) < 1e-8", 2e-8 * stats.norm.pdf(1, 0, 6**0.5)),
        ("1 / (1 + 1e18 * (x - y)^2)", 1e-9 * math.pi**0.5 / 2),
        (
            "1 / (1 + exp(-20 * (x + y - 8)))",
            integrate.quad(
                lambda s: stats.norm.pdf(s, 0, 2**0.5) * special.expit(20 * (s - 8)),
                5,
                14,
                epsabs=0,
            )[0],
        ),
    ],
)
def test_thin_and_distant_regions_are_within_their_errors(formula, truth, monkeypatch):
    monkeypatch.setattr(unknowns, "_MOST_WORK", 1 << 24)
    found, error = expectation(formula)
    assert abs(found - truth) < 4 * error < 0.4 * truth


@pytest.mark.parametrize(
    ("formula", "belief", "truth"),
    [
        ("log(1 - x)", Beta(10.1, 0.1), special.digamma(0.1) - special.digamma(10.2)),
        ("x / (1 - x)", Beta(10, 1.2), 50),
        ("x^2", Beta(3, 0.05), 3 * 4 / (3.05 * 4.05)),
        ("log(1 + exp(x)) - log(1 + exp(-x))", StudentT(3, 1, 1), 1),
    ],
)
def test_what_floats_can_hardly_hold(formula, belief, truth):
    assert expectation(formula, x=belief)[0] == approx(truth, rel=1e-6)


@pytest.mark.parametrize("mean", [0.5, 1, 2, 3, 3.5])
def test_a_share_of_normals_has_no_mean(mean):
    with pytest.raises(UndefinedError, match="divides"):
        expectation("x / (x + y)", x=Normal(mean, 1), y=Normal(mean, 1))
