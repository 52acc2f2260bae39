"""A data frame is read as the same table in a CSV would be."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bayesdec_cli as bayesdec

PRIOR = {"dry": 0.75, "wet": 0.25}
NAMED = {"action": ["walk", "bus"], "wet": [9.0, 3.0], "dry": [0.0, 2.0]}
LOSS = [[0, 9], [2, 3]]  # square, so that a transposed reading would pass unseen
FRAMES = {
    "pandas index": pd.DataFrame(NAMED).set_index("action"),
    "pandas column": pd.DataFrame(NAMED),
    "pandas filtered": pd.DataFrame(NAMED, index=[7, 3]),
    "pandas nullable": pd.DataFrame(NAMED).convert_dtypes(),
    "pandas states down the side": pd.DataFrame(NAMED).set_index("action").T,
    "polars": pl.DataFrame(NAMED),
    "polars lazy": pl.LazyFrame(NAMED),
}


@pytest.mark.parametrize("form", FRAMES)
@pytest.mark.parametrize(("key", "sign"), [("loss", 1), ("utility", -1)])
def test_states_go_across_and_actions_down(form, key, sign):
    table = bayesdec.load({"prior": PRIOR, key: FRAMES[form]}).loss_table
    assert list(table.actions) == ["walk", "bus"]
    assert (sign * table.values).tolist() == LOSS


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_frame_made_from_an_array_is_that_array(make, rng):
    loss = rng.normal(size=(2, 2)) * 10.0 ** rng.integers(-20, 20)
    table = bayesdec.load({"prior": PRIOR, "loss": make(loss)}).loss_table
    assert list(table.actions) == ["a1", "a2"]
    assert np.array_equal(table.values, loss)


@pytest.mark.parametrize(
    "prior",
    [
        pd.Series(PRIOR),
        pd.Series(PRIOR).to_frame(),
        pd.DataFrame([PRIOR]),
        pl.DataFrame([PRIOR]),
        pl.DataFrame({"state": list(PRIOR), "p": list(PRIOR.values())}),
    ],
)
def test_a_prior_names_the_states(prior):
    problem = bayesdec.load({"prior": prior, "loss": LOSS})
    assert dict(zip(problem.states, problem.prior, strict=True)) == PRIOR


def test_a_likelihood_may_have_numerals_for_names_and_rest_for_cells():
    frame = pd.DataFrame({"wet": [0.25, "rest"], "dry": [0.5, 0.5]}, index=[10, 20])
    likelihood = bayesdec.load({"prior": PRIOR, "likelihood": frame}).likelihood
    assert list(likelihood.observations) == ["10", "20"]
    assert likelihood.probabilities.tolist() == [[0.5, 0.25], [0.5, 0.75]]


def test_rows_that_are_states_name_them():
    loss = FRAMES["pandas states down the side"]
    problem = bayesdec.load({"prior": pl.Series([0.25, 0.75]), "rows": "states", "loss": loss})
    assert list(problem.states) == ["wet", "dry"]


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (pd.DataFrame(NAMED | {"dry": [0, np.nan]}), r"\[loss\]:3:3: this cell has no value"),
        (pl.DataFrame(NAMED | {"dry": [0, None]}), r"\[loss\]:3:3: this cell has no value"),
        (pd.DataFrame(NAMED).set_index(["action", "wet"]), "MultiIndex"),
        (pd.DataFrame(NAMED).iloc[:0], "no rows"),
        (pl.DataFrame(), "empty"),
        (pd.Series([1, 2], ["bus", "bus"]), "'bus' is given twice"),
    ],
)
def test_faults_are_located(loss, message):
    with pytest.raises(bayesdec.BayesdecError, match=message):
        bayesdec.load({"prior": PRIOR, "loss": loss})
