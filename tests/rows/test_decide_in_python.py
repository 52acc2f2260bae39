"""`decide` and `summarise` on arrays and data frames."""

import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import ROOT
from pytest import approx

import bayesdec_cli as bayesdec
from bayesdec_cli.files.tables import arrays

DIGITS = {"prior": {3: 0.2, 1: 0.3, 2: 0.5}, "loss": "zero-one"}
LAUNCH = {"prior": {"hit": 0.5, "flop": 0.5}, "utility": {"launch": [10, -5], "drop": 0}}
SCORES = {"hit": [0.8, 0.2, 0.4], "flop": [0.2, 0.8, 0.6], "was": ["hit", "flop", "flop"]}


@pytest.mark.parametrize("kind", [int, float, str])
def test_zero_one_loss_gives_the_likeliest_class_under_its_own_label(rng, kind):
    classes, scores = rng.permutation([1, 2, 3]).astype(kind), rng.dirichlet([1] * 3, 30)
    predicted, y = classes[scores.argmax(axis=1)], rng.choice(classes, 30)
    found = bayesdec.decide(DIGITS, scores, states=classes)
    assert (found.action == predicted).all()
    assert found.action.dtype == (object if kind is str else kind)
    assert found.posterior == approx(scores)
    summary = bayesdec.summarise(DIGITS, scores, states=classes, truth=y)
    assert summary.realised == approx(np.mean(predicted != y))


def test_an_action_that_is_no_state_keeps_its_name():
    problem = {"prior": {1: 0.5, 0: 0.5}, "loss": {0: [1, 0], 1: [0, 1], "ask": 0.2}}
    scores = [[0.9, 0.1], [0.5, 0.5], [0.1, 0.9]]
    assert list(bayesdec.decide(problem, scores, states=[0, 1]).action) == [0, "ask", 1]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame_gets_the_labels_too(frame):
    rows = frame({"1": [0.7, 0.1], "2": [0.2, 0.1], "3": [0.1, 0.8]})
    assert list(bayesdec.decide(DIGITS, rows, states=[1, 2, 3])["action"]) == [1, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"states": [1, 2, 4]}, "there is no state '4'"),
        ({"states": [1, 2, 2]}, "gives 2 twice"),
        ({"states": [1, 2]}, "leaves out 3"),
        ({"states": "123"}, "a label for each column"),
        ({"truth": [1, 2]}, "a state for each row"),
    ],
)
def test_labels_that_do_not_fit_are_refused(options, message):
    with pytest.raises(bayesdec.BayesdecError, match=message):
        bayesdec.summarise(DIGITS, [[0.2, 0.3, 0.5]], **options)


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_every_kind_of_table_gives_a_utility_its_own_sign(table):
    found = bayesdec.decide(LAUNCH, table(SCORES))
    utility = found.expected_utility if table is dict else found["expected_utility"]
    assert list(utility) == approx([8 - 1, 0, 4 - 3])
    summary = bayesdec.summarise(LAUNCH, table(SCORES), truth="was")
    assert summary.actions == {"launch": 2, "drop": 1}
    assert (summary.expected_utility, summary.realised) == approx((8 / 3, 5 / 3))
    assert summary.baselines == approx({"always-launch": 0, "always-drop": 0, "likeliest": 10 / 3})
    assert "3.333 for the best baseline, likeliest" in " ".join(str(summary).split())


def test_a_summary_in_python_is_that_of_the_command(shell):
    path = shell.write("launch.yaml", str(LAUNCH))
    rows = pl.DataFrame(SCORES).write_csv()
    summary = pickle.loads(pickle.dumps(bayesdec.summarise(path.name, SCORES, truth="was")))
    assert summary.to_dict() == shell.json("decide launch.yaml --summary --truth was", rows)
    assert summary.to_frame().rows() == [("launch", 2, 1, 1), ("drop", 1, 0, 1)]


def test_the_dask_example_decides_in_worker_processes(shell, monkeypatch):
    page = (ROOT / "docs/pipelines.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"(?ms)^```python\n(.*?)^```", page)
    assert '"scheduler": "processes"' in code
    shell.example("payment")
    shell.write("scores.csv", "id,score,amount\n007,0.1,20\n008,0.1,2000\n")
    shell.write("scores2.csv", "id,score,amount\n009,0.75,500\n")
    shell.write("scores3.csv", "id,score,amount\n")
    monkeypatch.setenv("DASK_NUM_WORKERS", "2")
    subprocess.run([sys.executable, shell.write("example.py", code)], check=True, timeout=120)
    found = pl.read_parquet("decided/*.parquet").select("id", "action", "expected_loss")
    assert found.rows() == [("007", "approve", 2), ("008", "review", 3), ("009", "decline", 2.5)]


@pytest.mark.parametrize("states", [2, 5, 40])
@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_in_many_batches_is_a_product_and_argmin(rng, monkeypatch, states, order):
    monkeypatch.setattr(arrays, "_BATCH_CELLS", 1)
    loss, labels = rng.normal(size=(3, states)), rng.permutation(states)
    problem = {
        "prior": dict.fromkeys(range(states), 1 / states),
        "loss": dict(zip("abc", loss.tolist(), strict=True)),
    }
    belief = rng.dirichlet([1] * states, 150)
    scores = np.array(1.01 * belief, order=order)
    scores.flags.writeable = False
    found = bayesdec.decide(problem, scores, states=labels, losses=True)
    expected = belief @ loss[:, labels].T
    assert list(found.action) == ["abc"[action] for action in expected.argmin(axis=1)]
    np.testing.assert_allclose(found.losses, expected, atol=1e-12)
    np.testing.assert_allclose(found.posterior, belief)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([0.5, np.nan], "row 100: column flop"),
        ([1.5, -0.5], "row 100: column hit has '1.5', but a probability"),
        ([0.5, 0.4], "row 100: the probabilities sum to 0.9"),
    ],
)
def test_a_bad_row_of_an_array_is_named(monkeypatch, row, message):
    monkeypatch.setattr(arrays, "_BATCH_CELLS", 1)
    with pytest.raises(bayesdec.BayesdecError, match=message):
        bayesdec.decide(LAUNCH, [[0.5, 0.5]] * 99 + [row])
