"""Beliefs from draws, against numpy and scipy on the same numbers."""

import numpy as np
import polars as pl
import pytest
from conftest import solved
from pytest import approx
from scipy import signal, stats

STAN = """# method = {method} (Default)
#   sample
#     num_warmup = 3
#     save_warmup = {save}
#     thin = 2
lp__,accept_stat__,mu,theta.1.2
{before}# Adaptation terminated
# Step size = 0.4, "roughly
-1,0.9,1,10
-2,0.8,3,30
#
#  Elapsed Time: 0.04 seconds (Warm-up)
"""


def test_estimates_minimise_the_average_loss(rng):
    x, w = rng.gamma(2, 3, 60), rng.integers(0, 4, 60)
    losses = [
        ("squared", np.square),
        ("absolute", np.abs),
        ({"linear": {"under": 5, "over": 2}}, lambda d: np.maximum(2 * d, -5 * d)),
        ({"linex": {"a": -0.3}}, lambda d: np.exp(-0.3 * d) + 0.3 * d - 1),
        ({"miss": {"radius": 1.5}}, lambda d: abs(d) > 1.5),
    ]
    for loss, cost in losses:
        found = solved({"draws": {"x": x, "w": w}, "weights": "w", "loss": loss})["estimates"]["x"]
        guesses = np.concatenate([[found["estimate"]], np.linspace(0, 30, 3000)])
        average = cost(guesses[:, None] - x) @ w / w.sum()
        assert found["expected_loss"] == approx(average[0])
        assert average[0] <= average.min() + 1e-12


def test_the_mode_is_the_peak_of_scipys_kernel_density(rng):
    x = rng.normal(rng.choice([0, 4, 9], 300), 1)
    density = stats.gaussian_kde(x)
    loss = {"zero-one": {"bandwidth": density.covariance[0, 0] ** 0.5}}
    found = solved({"draws": {"x": x}, "loss": loss})["estimates"]["x"]
    assert density(found["estimate"]) >= density(np.linspace(-2, 12, 3000)).max() * (1 - 1e-12)
    assert found["expected_loss"] is None


@pytest.mark.parametrize("size", [7, 50_001])
def test_named_actions_are_plain_averages(size):
    x, y = np.random.default_rng(size).normal(size=(2, size))
    answer = solved({"draws": {"x": x, "y": y}, "loss": {"a": "x", "b": "x * y", "c": 0.1}})
    losses = np.array([x, x * y, x * 0 + 0.1])
    assert list(answer["expected_loss"].values()) == approx(losses.mean(axis=1))
    assert list(answer["probability_best"].values()) == approx(
        np.bincount(losses.argmin(axis=0), minlength=3) / size
    )
    assert list(answer["regret"].values()) == approx((losses - losses.min(axis=0)).mean(axis=1))
    assert list(answer["standard_error"].values()) == approx(stats.sem(losses, axis=1), rel=0.03)


def test_standard_errors_allow_for_autocorrelation(shell):
    noise = np.random.default_rng(0).normal(size=(4, 20_000))
    chains = signal.lfilter([1], [1, -0.9], noise)
    frame = pl.DataFrame({"chain": np.tile(range(4), 20_000), "x": chains.T.ravel()})
    for rows in (frame, frame.sort("chain", maintain_order=True)):
        rows.write_csv("d.csv")
        answer = shell.json("solve -", "{draws: d.csv, loss: {a: x, b: 0}}")
        assert answer["standard_error"]["a"] == approx(1 / (1 - 0.9) / noise.size**0.5, rel=0.12)


def test_the_report_owns_up_to_a_doubtful_winner(shell):
    shell.write("d.csv", "x\n1\n1\n-3\n")
    words = " ".join(shell.out("solve -", "{draws: d.csv, loss: {risky: x, safe: 0}}").split())
    assert "within simulation error" in words
    assert "safe is more often best" in words


@pytest.mark.parametrize(
    ("method", "save", "before"),
    [
        ("sample", "0", ""),
        ("sample", "1", "0,0,nan,99\n0,0,99,99\n"),
        ("sample", "true", "0,0,99,99\n0,0,99,99\n"),
        ("variational", "0", "0,0,99,99\n"),
    ],
)
def test_cmdstan_files_are_read_unedited(shell, method, save, before):
    for chain in (1, 2):
        shell.write(f"fit/out_{chain}.csv", STAN.format(method=method, save=save, before=before))
    shell.write("fit/p.yaml", "draws: out_*.csv\nloss:\n  a: theta[1, 2] - mu\n  b: 0")
    answer = shell.json("posterior fit/p.yaml")
    assert (answer["draws"], list(answer["unknowns"])) == (4, ["mu", "theta.1.2"])
    assert shell.json("solve fit/p.yaml")["expected_loss"]["a"] == 18


def test_numpys_commented_header_names_the_columns(shell):
    np.savetxt("d.csv", [[1, 2], [3, 6]], delimiter=",", header="x,y")
    found = shell.json("solve -", "{draws: d.csv, loss: L2}")["estimates"]
    assert (found["x"]["estimate"], found["y"]["estimate"]) == (2, 4)


@pytest.mark.parametrize("form", ["csv", "ndjson", "parquet"])
def test_exports_keep_their_bookkeeping_out(shell, form):
    frame = pl.DataFrame(
        {"index": [0, 1], "chain": [0, 0], "draw": [0, 1], "model": ["u", "v"], "a b": [1, 2]}
    )
    getattr(frame, f"write_{form}")("d")
    assert shell.json("solve -", "{draws: d, loss: L2}")["estimates"] == {
        "a b": {"estimate": 1.5, "expected_loss": 0.25}
    }
    assert (
        shell.json("solve -", "{draws: d, loss: {u: '`a b`', v: 9}}")["expected_loss"]["u"] == 1.5
    )


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("{draws: 'z*.csv', loss: L2}", "<stdin>:1:9: no file matches"),
        ("{draws: [a.csv, b.csv], loss: L2}", "b.csv:1: chains must have the same columns"),
        ("{draws: c.csv, loss: L2}", "c.csv:3: column x has '#DIV/0!'"),
        ("{draws: a.csv, loss: L2}", "a.csv:3: column y has 'NA'"),
        ("{draws: {u: a.csv, v: b.csv}, loss: {p: u.x, q: v.x}}", "u has 2 and v has 1"),
        ("{draws: a.csv, weights: x, loss: {p: 1, q: 2}}", "a.csv:3: column x has -3"),
        ("{draws: a.csv, loss: {p: 1/(x + 3), q: 2}}", "at draw 2"),
        ("{draws: a.csv, parameters: {y: 1}, loss: {p: x, q: y}}", "both a parameter"),
    ],
)
def test_bad_draws(shell, problem, words):
    shell.write("a.csv", "x,y\n1,2\n-3,NA\n")
    shell.write("c.csv", "x,y\n1,2\n#DIV/0!,3\n")
    shell.write("b.csv", "x,z\n1,2\n")
    assert words in shell.error("solve -", problem)


def test_blank_rows_cannot_shift_a_join(shell):
    shell.write("a.csv", "x\n1\n\n3\n4\n")
    shell.write("b.csv", "x\n1\n2\n\n4\n\n")
    assert "cannot be paired" in shell.error("solve -", "{draws: {a: a.csv, b: b.csv}, loss: L2}")


def test_rs_log_weights_are_used(shell):
    shell.write("d.csv", f"x,.log_weight\n0,-900\n8,{np.log(3) - 900}\n")
    assert shell.json("solve -", "{draws: d.csv, loss: L2}")["estimates"] == {
        "x": approx({"estimate": 6, "expected_loss": 12})
    }


def test_log_weights_are_found_in_a_join(shell):
    shell.write("d.csv", "x,.log_weight\n0,0\n8,-900\n")
    assert shell.json("solve -", "{draws: {m: d.csv}, loss: L2}")["estimates"] == {
        "m.x": {"estimate": 0, "expected_loss": 0}
    }


def test_a_data_frame_serves_as_draws():
    frame = pl.DataFrame({"chain": [0, 1], "x": [0.3, 0.3], "model": ["u", "v"]})
    assert solved({"draws": frame, "loss": "L1"})["estimates"] == {
        "x": {"estimate": 0.3, "expected_loss": 0}
    }
