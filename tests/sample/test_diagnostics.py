"""What is said of draws that should not be trusted."""

import numpy as np
import pytest
from conftest import solved
from pytest import approx

import bayesdec_cli as bayesdec

CHAIN = np.repeat(np.arange(4), 1000)


def split_r_hat(x):
    halves = x.reshape(8, -1)
    n, within = halves.shape[1], halves.var(axis=1, ddof=1).mean()
    return np.sqrt(((n - 1) / n * within + halves.mean(axis=1).var(ddof=1)) / within)


def test_chains_that_agree_are_worth_their_draws(rng):
    x = rng.normal(size=4000)
    answer = solved({"draws": {"x": x, "chain": CHAIN}, "loss": {"a": "x", "b": 1}})
    assert answer["r_hat"] == approx(split_r_hat(x), abs=1e-4)
    assert not answer["too_close_to_call"]
    assert 0.9 < answer["standard_error"]["a"] * 4000**0.5 < 2.5


def test_chains_that_disagree_widen_the_error(rng):
    x = rng.normal(size=4000) + 0.6 * (CHAIN == 3)
    answer = solved({"draws": {"x": x, "chain": CHAIN}, "loss": {"a": "x", "b": 9}})
    assert answer["r_hat"] == approx(split_r_hat(x), abs=1e-3)
    assert answer["standard_error"]["a"] >= x.reshape(4, -1).mean(axis=1).std(ddof=1) / 2 * 0.999
    assert answer["effective_draws"] < 100
    assert answer["too_close_to_call"]


@pytest.mark.parametrize(
    ("command", "rest"),
    [
        ("solve", "draws: d.csv\nloss: {a: x, b: 9}"),
        ("solve", "draws: d.csv\nloss: squared"),
        ("posterior", "draws: d.csv"),
        ("solve", "location: {draws: d.csv}\nloss: squared\nmap: {x: &a {from: -3, to: 5}, y: *a}"),
    ],
)
def test_the_first_sentence_says_that_chains_disagree(shell, command, rest):
    x, y = np.random.default_rng(0).normal(size=(2, 4000)) + 2 * (CHAIN == 3)
    rows = (
        f"{c},{int(i < 7)},{a},{b}" for i, (c, a, b) in enumerate(zip(CHAIN, x, y, strict=True))
    )
    shell.write("d.csv", "\n".join(["chain,divergent__,x,y", *rows]))
    assert shell.out(f"{command} -", rest).startswith("The chains disagree")
    assert shell.json(f"{command} -", rest)["divergences"] == 7


def test_collapsed_weights_leave_no_lead_firm():
    x = np.random.default_rng(0).normal(size=2000)
    draws = {"x": x, ".log_weight": 9 * x}
    answer = solved({"draws": draws, "loss": {"a": "x", "b": 100}})
    assert answer["weights_collapsed"]
    assert answer["too_close_to_call"]
    assert answer["effective_draws"] <= np.exp(9 * x).sum() ** 2 / np.exp(18 * x).sum() + 1e-9


def test_every_rival_is_tested_on_its_own_difference():
    x = np.tile([-1.0, 1, 1, -1], 100)
    loss = {"keep": "100 + x", "insure": "100.5 + x", "gamble": "101 + 200 * x"}
    solution = bayesdec.solve(bayesdec.load({"draws": {"x": x}, "loss": loss}))
    answer = solution.to_dict()
    assert answer["difference_error"]["insure"] == approx(0, abs=1e-12)
    assert answer["difference_error"]["gamble"] == approx(199 * x.std(ddof=1) / 20)
    assert answer["too_close_to_call"]


@pytest.mark.parametrize("formula", ["1e6 * (x > 5)", "1e6 * (x > 1) * (x < 0)"])
def test_an_event_that_no_draw_reaches_is_not_impossible(formula):
    x = np.random.default_rng(0).normal(size=1000)
    answer = solved({"draws": {"x": x}, "loss": {"leave": formula, "mend": 5}})
    assert answer["standard_error"]["leave"] == approx(1e6 / 1000)
    assert answer["too_close_to_call"]
