"""Raw data from files, an unknown spread, and flat priors."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
from scipy import integrate, stats

import bayesdec_cli as bayesdec
from bayesdec_cli.quantity import read_cases
from bayesdec_cli.quantity.data import Moments

WINGS = [1.64, 1.7, 1.72, 1.74, 1.82, 1.82, 1.82, 1.9, 2.08]  # Hoff's midges
USERS = """user,arm,dose,bought,visits,days,spend
u1,A,1.0,1,3,2,10.5
u2,B,2,No,0,1,
u3, A ,1, TRUE ,4,0.5,7
u4,A,2,no,1,1.5,2.5
u5,B,2.0,Y,2,3,4
"""


def problem(data, prior="flat"):
    return json.dumps({"unknowns": {"x": {"prior": prior, "data": data}}})


def posterior(shell, data, prior="flat"):
    return shell.json("posterior -", problem(data, prior))["unknowns"]["x"]


def from_file(kind, column, file="users.csv", **more):
    return {kind: {"file": file, "column": column, **more}}


@pytest.mark.parametrize(
    "given", [{"values": WINGS}, {"mean": np.mean(WINGS), "n": 9, "sample_sd": stats.tstd(WINGS)}]
)
def test_an_unknown_spread_and_a_flat_prior_give_the_t_interval(shell, given):
    expected = stats.ttest_1samp(WINGS, 0).confidence_interval()
    assert posterior(shell, {"normal": given})["interval"] == pytest.approx(list(expected))


@pytest.mark.parametrize("size", [2, 9])
@pytest.mark.parametrize(
    ("prior", "twin"),
    [
        ({"normal": {"mean": 1.9, "sd": 0.1}}, stats.norm(1.9, 0.1)),
        ({"gamma": {"shape": 4, "rate": 2}}, stats.gamma(4, scale=0.5)),
        ({"student-t": {"df": 3, "mean": 1, "scale": 1}}, stats.t(3, 1, 1)),
    ],
)
def test_an_unknown_spread_is_integrated_out_under_any_prior(shell, prior, twin, size):
    values = np.array(WINGS[:size])

    def moment(power):
        def integrand(mu):
            return mu**power * twin.pdf(mu) * ((values - mu) ** 2).sum() ** (-size / 2)

        return integrate.quad(integrand, -200, 200, points=[-3, 0, 1.5, 1.7, 2, 5])[0]

    total, first, second = map(moment, range(3))
    found = posterior(shell, {"normal": {"values": values.tolist()}}, prior)
    assert found["mean"] == pytest.approx(first / total, rel=1e-6)
    assert found["sd"] ** 2 == pytest.approx(second / total - (first / total) ** 2, rel=1e-4)


@pytest.mark.parametrize(
    ("data", "twin"),
    [
        ({"binomial": {"successes": 0, "trials": 4}}, stats.beta(1, 5)),
        ({"poisson": {"events": 0, "exposure": 4}}, stats.gamma(1, scale=1 / 4)),
        ({"normal": {"values": [3], "sd": 2}}, stats.norm(3, 2)),
        (from_file("binomial", "bought"), stats.beta(4, 3)),
        (from_file("binomial", "bought", where={"arm": "a", "dose": 1}), stats.beta(3, 1)),
        (from_file("poisson", "visits", where={"dose": "2.00"}), stats.gamma(4, scale=1 / 3)),
        (from_file("poisson", "visits", exposure="days"), stats.gamma(11, scale=1 / 8)),
        (from_file("normal", "spend", where={"dose": 1}, sd=2), stats.norm(8.75, 2**0.5)),
        (from_file("normal", "spend", where={"dose": 1}), stats.t(1, 8.75, 1.75)),
    ],
)
def test_a_flat_prior_leaves_the_likelihood(shell, data, twin):
    shell.write("users.csv", USERS)
    assert posterior(shell, data)["interval"] == pytest.approx(list(twin.interval(0.95)))
    assert "A flat prior leaves" in shell.out("posterior - --explain --plot", problem(data))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"binomial": {"successes": 0, "trials": 0}}, "a flat prior needs data"),
        ({"normal": {"values": [3]}}, "at least 2 values"),
        ({"normal": {"values": [0.1, 0.1, 0.1]}}, "show no spread"),
        ({"normal": {"mean": 3, "n": 4}}, "'sample_sd'"),
        (from_file("normal", "spend"), "users.csv:3: column spend has no value"),
        (from_file("binomial", "visits"), "users.csv:2: column visits has '3'"),
        (from_file("poisson", "days"), "users.csv:4: column days has '0.5'"),
        (from_file("poisson", "days", where={"arm": "B"}, exposure="spend"), "users.csv:3:"),
        (from_file("binomial", "bought", where={"arm": "C"}), "column arm has 'A' and 'B'"),
        (from_file("binomial", "bougth"), "did you mean bought?"),
        (from_file("binomial", "bought", "lost.csv"), "cannot read lost.csv"),
    ],
)
def test_bad_data_are_located(shell, data, message):
    shell.write("users.csv", USERS)
    error = " ".join(shell.error("posterior -", problem(data)).split())
    assert message in error
    assert "<stdin>:1:" in error or "users.csv:" in error


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("day,n\nMon,1\nTue,2\nTotal,3\n", {}, "users.csv:4: 'Total'"),
        ("n\n1\n\n2\n", {}, "no value in 1 row"),
        ("n\n", {}, "no rows"),
        ("gene,n\nAA,1\naa,2\n", {"where": {"gene": "AA"}}, "'AA' and 'aa'"),
    ],
)
def test_what_could_be_misread_is_refused(shell, text, where, message):
    shell.write("users.csv", text)
    assert message in shell.error("posterior -", problem(from_file("poisson", "n", **where)))


@pytest.mark.parametrize("form", ["csv", "parquet", "ndjson"])
def test_one_pass_serves_every_unknown(shell, monkeypatch, form):
    rng = np.random.default_rng(1)
    size = 300_000 if form == "parquet" else 200  # which is more than one batch
    arm, spend = rng.integers(2, size=size), rng.normal(1e6, 1, size)
    users = pl.DataFrame({"arm": arm, "bought": spend > 1e6, "spend": spend})
    getattr(users, f"write_{form}")("users")
    opened, open_table = [], read_cases.open_table
    monkeypatch.setattr(
        read_cases,
        "open_table",
        lambda *args, **more: opened.append(1) or open_table(*args, **more),
    )
    unknowns = {
        column: {"prior": "flat", "data": from_file(kind, column, "users", where={"arm": 1})}
        for kind, column in (("binomial", "bought"), ("normal", "spend"))
    }
    loaded = pickle.loads(pickle.dumps(bayesdec.load({"unknowns": unknowns})))
    found, own = bayesdec.posterior(loaded).unknowns, spend[arm == 1]
    assert len(opened) == 1
    assert found["bought"].mle == (own > 1e6).mean()
    expected = stats.ttest_1samp(own, 0).confidence_interval()
    assert found["spend"].interval == pytest.approx(list(expected), abs=1e-7, rel=0)


def test_pooled_moments_are_those_of_all_the_values(rng):
    values, pooled = rng.normal(rng.normal(0, 1e4), 1, 30), Moments()
    for part in np.split(values, np.unique(rng.integers(1, 30, 6))):
        pooled = pooled.pooled(Moments.of(part))
    assert pooled == pytest.approx((30, values.mean(), values.var(ddof=1)))


@pytest.mark.parametrize(("mean", "words"), [(0.075, "is only 53%"), (2, "is 97.7%")])
def test_the_first_sentence_says_how_sure_the_choice_is(shell, mean, words):
    text = f"unknowns: {{x: {{prior: {{normal: {{mean: {mean}, sd: 1}}}}}}}}\n"
    first = " ".join(shell.out("solve -", text + "utility: {keep: 0, ship: x}").split())
    chance, _, regret = first.split(". ")[0].partition(", and its expected regret is ")
    assert chance.endswith(f"chance of being best {words}")
    expected = stats.norm.pdf(mean) - mean * stats.norm.sf(mean)
    assert float(regret) == pytest.approx(expected, rel=1e-3)


def test_an_estimate_of_a_rate_says_that_it_is_one(shell):
    text = problem({"poisson": {"events": 600, "exposure": 30}})[:-1] + ', "loss": "absolute"}'
    words = " ".join(shell.out("solve -", text).split())
    assert "not of the next count" in words
    assert "{poisson: {mean: x}}" in words
