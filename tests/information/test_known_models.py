"""The EVPPI from unknowns, against closed forms and one-dimensional integrals."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import bayesdec_cli as bayesdec

norm = stats.norm


def normal(mean=0, sd=1):
    return {"prior": {"normal": {"mean": mean, "sd": sd}}}


def value(unknowns, loss, *groups, **rest):
    return bayesdec.value({"unknowns": unknowns, "loss": loss, **rest}, of=list(groups))


def against(cost, conditional_mean, belief=norm):
    """The EVPPI between a sure cost and an action with this mean, given one unknown."""
    x = np.linspace(*belief.ppf([1e-14, 1 - 1e-14]), 200_001)
    means, density = conditional_mean(x), belief.pdf(x)
    now = min(cost, integrate.simpson(means * density, x=x))
    return now - integrate.simpson(np.minimum(means, cost) * density, x=x)


def assert_near(part, truth, precision):
    assert 0 < part.standard_error < precision * truth
    assert abs(part.evppi - truth) < 4 * part.standard_error


def test_a_conditional_mean_with_a_formula_is_exact():
    unknowns = {"a": normal(), "b": normal(), "c": normal(), "idle": normal()}
    loss = {"x": "a^2 * exp(b) + min(c, idle)", "y": "2 + min(c, idle)"}
    a, idle = value(unknowns, loss, "a", "idle").parts
    assert a.evppi == pytest.approx(against(2, lambda a: a**2 * math.exp(0.5)), rel=1e-7)
    assert (a.standard_error, idle.evppi, idle.standard_error) == (0, 0, 0)


@pytest.mark.parametrize("seed", range(8))
def test_nonlinear_models_are_within_their_errors(seed):
    k, cost = np.random.default_rng(seed).uniform([0.5, 0.8], [1.5, 1.3]).round(2).tolist()
    formula, mean = [
        (f"max({k} * a, b) + 0.5", lambda a: k * a * norm.cdf(k * a) + norm.pdf(k * a) + 0.5),
        (f"(a - {k} * b)^2 / 2", lambda a: (a**2 + k**2) / 2),
        (f"2 * (a + b + c > {k} - 1)", lambda a: 2 * norm.cdf((a - k + 1) / math.sqrt(2))),
        (f"exp({k} * a / 2 + b * c / 4)", lambda a: np.exp(k * a / 2) / math.sqrt(15 / 16)),
    ][seed % 4]
    unknowns = {name: normal() for name in "abc"}
    result = value(unknowns, {"x": formula, "y": cost}, "a", "a,b")
    one, two = result.parts
    assert_near(one, against(cost, mean), 0.02)
    assert 0 <= one.evppi <= two.evppi + 4 * math.hypot(one.standard_error, two.standard_error)
    assert two.evppi <= result.evpi


@pytest.mark.parametrize("cost", [100, 1000])
def test_a_rare_costly_event_is_found(cost):
    loss = {"risk": "1e9 * (a + b > 7)", "insure": cost}
    (part,) = value({"a": normal(), "b": normal()}, loss, "a").parts
    assert_near(part, against(cost, lambda a: 1e9 * norm.cdf(a - 7)), 0.03)


def test_a_group_of_ten():
    names = [f"x{i}" for i in range(12)]
    loss = {"x": f"abs({' + '.join(names)})", "y": 3}
    (part,) = value({name: normal() for name in names}, loss, ",".join(names[:10])).parts
    folded = lambda s: stats.foldnorm.mean(abs(s) / 2**0.5, scale=2**0.5)  # noqa: E731
    assert_near(part, against(3, folded, norm(0, 10**0.5)), 0.03)


def test_counts_are_summed_exactly():
    die = {"prior": {"discrete": dict.fromkeys("123456", "1/6")}}
    loss = {"x": "max(a, b)", "y": 4.5}
    a, total = value({"a": die, "b": die}, loss, "a", "total", derived={"total": "a + b"}).parts
    rolls = np.arange(1, 7)
    gain, sums = np.maximum.outer(rolls, rolls) - 4.5, np.add.outer(rolls, rolls)
    assert a.evppi == pytest.approx(gain.mean(axis=1).clip(0).mean())
    assert total.evppi == pytest.approx(np.bincount(sums.ravel(), gain.ravel()).clip(0).sum() / 36)
    assert a.standard_error == total.standard_error == 0


def test_a_parent_and_its_child():
    unknowns = {"parent": normal(), "child": normal("parent")}
    parent, child = value(unknowns, {"x": "child", "y": 0}, "parent", "child").parts
    assert parent.evppi == pytest.approx(norm.pdf(0))
    assert child.evppi == pytest.approx(2**0.5 * norm.pdf(0), rel=1e-4)
    (child,) = value(unknowns, {"x": "parent", "y": 0}, "child").parts
    assert_near(child, norm.pdf(0) / 2**0.5, 0.01)


def test_a_derived_name_that_points_to_a_rare_event():
    loss = {"risk": "1e9 * (a > 5)", "insure": 1000}
    (part,) = value({"a": normal(), "b": normal()}, loss, "s", derived={"s": "a + b"}).parts
    given_sum = lambda s: 1e9 * norm.sf(5, s / 2, 0.5**0.5)  # noqa: E731
    assert_near(part, against(1000, given_sum, norm(0, 2**0.5)), 0.05)


def test_a_part_of_a_dirichlet():
    unknowns = {"p": {"prior": {"dirichlet": {"a": 2, "b": 3, "c": 4}}}}
    loss = {"x": "p.a + 2 * p.c", "y": 1.1}
    result = value(unknowns, loss, "p.c", "p.a,p.b,p.c")
    truth = against(1.1, lambda c: 0.4 * (1 - c) + 2 * c, stats.beta(4, 5))
    assert_near(result.parts[0], truth, 0.01)
    assert result.parts[1].evppi == result.evpi
