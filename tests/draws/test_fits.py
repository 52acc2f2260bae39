"""xarray Datasets and ArviZ fits, against the file that holds the same draws."""

import pickle

import numpy as np
import polars as pl
import pytest
import xarray as xr
from pytest import approx

import bayesdec_cli as bayesdec

CHAINS, DRAWS = 3, 200


@pytest.fixture
def groups():
    rng = np.random.default_rng(0)
    numbers = {"chain": range(CHAINS), "draw": range(DRAWS)}
    posterior = xr.Dataset(
        {
            "mu": (("chain", "draw"), rng.normal(size=(CHAINS, DRAWS))),
            "theta": (("draw", "arm", "chain"), rng.normal([[1], [5]], size=(DRAWS, 2, CHAINS))),
            "dose": ("arm", [10, 20]),
        },
        numbers | {"arm": ["A", "B"]},
    )
    diverging = np.arange(CHAINS * DRAWS).reshape(CHAINS, DRAWS) % 100 == 0
    return {
        "posterior": posterior,
        "sample_stats": xr.Dataset({"diverging": (("chain", "draw"), diverging)}, numbers),
        "warmup_posterior": posterior + 100,
    }


def as_frame(posterior):
    theta = posterior["theta"].transpose("arm", "chain", "draw").values.reshape(2, -1)
    chain, mu = np.repeat(range(CHAINS), DRAWS), posterior["mu"].values.ravel()
    return pl.DataFrame({"chain": chain, "mu": mu, "theta[A]": theta[0], "theta[B]": theta[1]})


def figures(draws):
    fields = bayesdec.posterior({"draws": draws}).to_dict()
    return {name: fields.get(name) for name in ("unknowns", "draws", "r_hat", "divergences")}


def test_a_fit_gives_what_its_file_gives(groups, tmp_path):
    frame = as_frame(groups["posterior"])
    frame.with_columns(diverging=groups["sample_stats"]["diverging"].values.ravel()).write_csv(
        tmp_path / "fit.csv"
    )
    found = figures(xr.DataTree.from_dict(groups))
    assert found == figures(str(tmp_path / "fit.csv"))
    assert (found["draws"], found["divergences"]) == (CHAINS * DRAWS, 6)
    assert found["unknowns"]["theta[B]"]["mean"] == approx(frame["theta[B]"].mean())


def test_a_dataset_may_be_a_group_or_be_stacked(groups):
    posterior = groups["posterior"]
    expected = figures(as_frame(posterior))
    assert figures(posterior) == expected
    assert figures(xr.DataTree.from_dict(groups)["posterior"]) == expected
    assert figures(posterior.stack(sample=["chain", "draw"])) == expected
    assert figures(posterior.stack(sample=["draw", "chain"])) == expected


def test_a_matrix_without_coordinates_is_numbered_from_0():
    values = np.arange(4).reshape(2, 2) + np.linspace(-1, 1, 50)[:, None, None]
    unknowns = figures(xr.Dataset({"m": (("draw", "i", "j"), values)}))["unknowns"]
    means = {name: each["mean"] for name, each in unknowns.items()}
    assert means == approx({"m[0,0]": 0, "m[0,1]": 1, "m[1,0]": 2, "m[1,1]": 3})


@pytest.mark.parametrize(
    ("draws", "words"),
    [
        (xr.DataTree.from_dict({"prior": xr.Dataset({"x": ("draw", [1, 2])})}), "no posterior"),
        (xr.Dataset({"x": (("a", "b"), np.ones((2, 3)))}), "chain and draw, but this has a and b"),
        (xr.Dataset({"x": (("chain", "b"), np.ones((2, 3)))}), "this has chain and b"),
        (xr.Dataset({"means": ("arm", [1, 2])}), "this has arm"),
        (xr.Dataset({"x": ("draw", [1, np.nan, 2])}), "row 2"),
    ],
)
def test_bad_fits(draws, words):
    with pytest.raises(bayesdec.BayesdecError, match=words):
        figures(draws)


@pytest.mark.parametrize("form", ["file", "frame", "arrays", "fit"])
def test_a_problem_with_draws_pickles(groups, tmp_path, form):
    frame = as_frame(groups["posterior"])
    frame.write_csv(tmp_path / "fit.csv")
    draws = {
        "file": str(tmp_path / "fit.csv"),
        "frame": frame,
        "arrays": {"mu": frame["mu"].to_numpy()},
        "fit": xr.DataTree.from_dict(groups),
    }[form]
    problem = bayesdec.load({"draws": draws, "estimate": "mu", "loss": "squared"})
    for _ in ("before the draws are read", "and after"):
        copy = pickle.loads(pickle.dumps(problem))
        assert bayesdec.solve(copy).bayes_risk == approx(frame["mu"].var(ddof=0))
        bayesdec.solve(problem)
