"""The decision curve, calibration, means at the prior, and each action's loss."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import bayesdec_cli as bayesdec

BIOPSY = {
    "parameters": {"t": 0.2, "harm": 0},
    "prior": {"ill": 0.05, "well": "rest"},
    "utility": {"treat": ["1 - harm", "-t / (1 - t) - harm"], "wait": 0},
}
RISK = {"probability": {"ill": "risk"}, "truth": "was"}
COMMAND = "decide biopsy.yaml rows.csv --probability ill=risk --truth was --summary"


def patients(rng, count=400):
    """Risks have two decimals, so that many fall on a threshold."""
    risk = rng.beta(1, 2, count).round(2)
    return {"risk": risk, "was": np.where(rng.random(count) < risk, "ill", "well")}


@pytest.fixture
def files(shell, tmp_path):
    (tmp_path / "biopsy.yaml").write_text(json.dumps(BIOPSY))
    (tmp_path / "rows.csv").write_text("risk,was\n0.1,well\n0.3,ill\nx,ill\n0.3,well\n0.9,ill\n")
    return shell


def test_it_is_the_net_benefit_of_vickers_and_elkin(rng):
    rows = patients(rng)
    ill = rows["was"] == "ill"
    for point in bayesdec.summarise(BIOPSY, rows, **RISK, vary={"t": (0.05, 0.9, 0.05)}).curve:
        treated, odds = rows["risk"] >= point.value, point.value / (1 - point.value)
        assert point.actions["treat"] == treated.sum()
        assert point.realised == approx(np.mean(treated * (ill - odds * ~ill)))
        assert point.expected_utility == approx(
            np.mean(treated * (rows["risk"] * (1 + odds) - odds))
        )
        assert point.baselines["always-treat"] == approx(np.mean(ill - odds * ~ill))
        assert point.baselines["likeliest"] == approx(
            np.mean((rows["risk"] >= 0.5) * np.where(ill, 1, -odds))
        )


def test_the_default_step_is_round():
    summary = bayesdec.summarise(BIOPSY, [[0.5, 0.5]], vary={"t": (0.01, 0.99)})
    assert [point.value for point in summary.curve] == [k / 100 for k in range(1, 100)]


def test_many_rows_on_a_threshold_stay_tied():
    rows = {
        "risk": np.repeat([0.01, 0.3, 0.9], 60_000),
        "was": np.repeat(["well", "ill", "ill"], 60_000),
    }
    waiting_first = BIOPSY | {"utility": dict(reversed(BIOPSY["utility"].items()))}
    curve = bayesdec.summarise(waiting_first, rows, **RISK, vary={"t": (0.3, 0.5, 0.2)}).curve
    assert [point.actions["treat"] for point in curve] == [60_000, 60_000]


@pytest.mark.parametrize(
    ("changes", "options", "name"),
    [
        ({"utility": BIOPSY["utility"] | {"test": [0.7, -0.05]}}, {}, "t"),
        ({"risk_tolerance": 2}, {}, "t"),
        ({}, {"parameters": {"harm": "harm"}}, "t"),
        ({}, {"trained_prior": {"ill": 0.3}}, "t"),
        ({}, {"trained_prior": {"ill": 0.3}}, "prior.ill"),
        (
            {"likelihood": {"yes": [0.8, 0.1], "no": "rest"}},
            {"observed": "seen"},
            "likelihood.yes.ill",
        ),
    ],
)
def test_each_point_is_a_single_run(changes, options, name):
    rng = np.random.default_rng(1)
    rows = patients(rng) | {"harm": rng.random(400) / 9, "seen": rng.choice(["yes", "no"], 400)}
    summary = bayesdec.summarise(
        BIOPSY | changes, rows, **RISK, **options, vary={name: (0.1, 0.7, 0.2)}
    )
    for point in pickle.loads(pickle.dumps(summary)).curve:
        problem = bayesdec.load(BIOPSY | changes, settings={name: point.value})
        single = bayesdec.summarise(problem, rows, **RISK, **options)
        assert point.actions == single.actions
        for ours, theirs in ((point, single), (point.reported, single.reported)):
            assert ours.expected_loss == approx(theirs.expected_loss)
            assert ours.realised == approx(theirs.realised)
            assert ours.baselines == approx(theirs.baselines)


def test_a_case_control_sample_is_reweighted_to_the_prior():
    rows = {"risk": [0.5, 0.1, 0.5, 0.1], "was": ["ill", "ill", "well", "well"]}
    summary = bayesdec.summarise(BIOPSY, rows, **RISK, trained_prior={"ill": 0.05})
    assert summary.baselines["always-treat"] == approx(0.5 - 0.5 / 4)
    assert summary.at_prior.baselines["always-treat"] == approx(0.05 - 0.95 / 4)
    assert summary.at_prior.realised == approx((0.05 - 0.95 / 4) / 2)
    assert [each.observed for each in summary.calibration.bins] == approx([0.05, 0.05])
    assert [line.split()[0] for line in str(summary).splitlines() if line.endswith("*")] == [
        "always-wait"
    ]


def test_a_state_with_no_row_cannot_be_reweighted():
    rows = {"risk": [0.5], "was": ["well"]}
    summary = bayesdec.summarise(BIOPSY, rows, **RISK, trained_prior={"ill": 0.5})
    assert summary.at_prior is None
    assert "no row is truly ill" in summary.notes[0]


def test_only_overconfident_scores_are_called_optimistic(rng):
    problem, rows = {"prior": BIOPSY["prior"], "loss": "zero-one"}, patients(rng, 2000)
    assert not bayesdec.summarise(problem, rows, **RISK).calibration.optimistic
    said, ill = rows["risk"] >= 0.5, rows["was"] == "ill"
    summary = bayesdec.summarise(problem, rows | {"risk": np.where(said, 0.99, 0.01)}, **RISK)
    assert summary.calibration.promised == approx(0.01)
    assert summary.calibration.standard_error == approx(np.std(said != ill) / 2000**0.5)
    assert [each.observed for each in summary.calibration.bins] == approx(
        [ill[~said].mean(), ill[said].mean()]
    )
    assert "much less loss than came" in " ".join(str(summary).split())


def test_losses_have_the_sign_and_the_name_of_the_file():
    found = bayesdec.decide(BIOPSY, [[0.6, 0.4]], losses=True)
    assert found.losses == approx(np.array([[0.5, 0]]))
    frame = bayesdec.decide(BIOPSY, pd.DataFrame({"ill": [0.6], "well": [0.4]}), losses=True)
    assert frame.iloc[0, -2:].to_dict() == approx(
        {"expected_utility_treat": 0.5, "expected_utility_wait": 0}
    )


def test_the_plot_is_the_one_that_clinicians_know():
    rows = patients(np.random.default_rng(0))
    (axes,) = bayesdec.summarise(BIOPSY, rows, **RISK, vary={"t": (0, 0.95)}).plot().axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("threshold probability", "net benefit")
    assert axes.get_ylim()[0] > -0.2  # though treating all falls below -10


def test_the_command_leaves_bad_rows_out_of_the_curve(files):
    found = files.run(f"{COMMAND} --on-error keep --vary t=0.2:0.5:0.3 --format csv --plot")
    assert [line.split(",")[:3] for line in found.stdout.splitlines()] == [
        ["value", "rows_treat", "rows_wait"],
        ["0.2", "3", "1"],
        ["0.5", "1", "3"],
    ]
    assert "Decision curve" in found.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary t", "t needs a range"),
        ("--vary t=0:1", "takes in 1, where"),
        ("--vary t=0.5:0.1", "backwards"),
        ("--vary t=0:0.5 --vary harm=0:1", "varies one input"),
        ("--vary prior.ill=0.1:0.5", "changes nothing"),
        ("--vary harm=0:1 --parameter harm=risk", "--vary and --parameter both give harm"),
    ],
)
def test_a_curve_that_makes_no_sense_is_refused(files, options, message):
    assert message in files.error(f"{COMMAND} {options}")


def test_a_long_curve_is_shown_at_round_values(files):
    report = files.out(f"{COMMAND} --on-error keep --vary t=0.01:0.5:0.005")
    shown = [line.split()[0] for line in report.splitlines() if line.lstrip().startswith("0.0")]
    assert shown == ["0.01", "0.025", "0.05", "0.075"]
