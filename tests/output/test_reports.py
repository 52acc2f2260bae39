"""Reports fit, cut nothing, and keep users' text as text."""

import csv
import json

import numpy as np
import pytest

from bayesdec_cli.output.numbers import distinct, number, probability

AWKWARD = json.dumps(
    {
        "prior": {"[bold]x": 0.5, "a|*b*": 0.5},
        "likelihood": {"=1+1": [0.9, 0.2], "\x1b[31m:smile:": "rest"},
        "loss": {"[/x]": 1234567, "<b>": 7654321},
    }
)


def test_the_answer_comes_first(shell):
    shell.example("vaccine")
    answer = " ".join(shell.out("solve vaccine.yaml").split("\n\n")[0].split())
    assert answer.startswith("Choose a1 (vaccinate) after x3 or x4")
    assert "3.76, against 4.8" in answer


def test_the_working_can_be_marked(shell):
    shell.example("vaccine")
    working = shell.out("solve vaccine.yaml --explain")
    assert "p(x4) = 0.6 × 0.14 + 0.4 × 0.49 = 0.28" in working
    assert "expected loss of a2 = 0.3 × 0 + 0.7 × 20 = 14" in working
    assert "= 35/41" in shell.out("solve vaccine.yaml --explain --exact")


def test_names_in_a_terminal(shell):
    report = shell.out("solve -", AWKWARD)
    assert all(text in report for text in ("[bold]x", "[/x]", r"\x1b[31m:smile:", "1,234,567*"))
    assert "\x1b" not in report


def test_names_in_markdown(shell):
    report = shell.out("solve - --format markdown", AWKWARD)
    assert r"a\|\*b\*" in report
    assert "<b>" not in report


def test_names_in_a_spreadsheet(shell):
    rows = list(csv.DictReader(shell.out("solve - --format csv", AWKWARD).splitlines()))
    assert rows[0]["observation"] == "'=1+1"
    assert float(rows[0]["p_[bold]x"]) == pytest.approx(9 / 11, rel=1e-15)


def test_a_wide_table_is_split_and_nothing_is_cut(shell):
    names = [f"a_rather_long_name_for_action_{index}" for index in range(8)]
    loss = {name: 123456789012 + index for index, name in enumerate(names)}
    report = shell.out("solve -", json.dumps({"prior": [1], "likelihood": [[1]], "loss": loss}))
    assert max(map(len, report.splitlines())) <= 80
    assert all(report.count(name) >= 2 and f"{value:,}" in report for name, value in loss.items())


def test_a_large_problem_says_what_is_left_out(shell):
    np.save("t.npy", np.full((500, 40), 1 / 500))
    report = shell.out("solve -", "{prior: uniform, likelihood: t.npy, loss: zero-one}")
    assert "470 of the 500 observations are left out" in report
    assert len(report.splitlines()) < 130


def test_numbers_do_not_mislead():
    assert number(1e-9) == "1e-09"
    assert number(123456789.0) == "123,456,789"
    assert probability(0.9999993) == "0.9999993"
    assert distinct([1.00001, 1.00002]) == ["1.00001", "1.00002"]


def test_a_plot_file_ignores_a_notebooks_backend_and_a_users_settings(shell, monkeypatch):
    shell.example("umbrella")
    shell.write("matplotlibrc", "text.usetex: True\nsavefig.format: pgf\nno.such.key: 1\n")
    monkeypatch.setenv("MPLBACKEND", "inline")
    done = shell.process("solve umbrella.yaml --plot-file p.svg")
    assert (done.returncode, done.stderr) == (0, "")
    assert ">The umbrella<" in (shell.folder / "p.svg").read_text()


def test_of_many_actions_those_that_can_win_are_shown(shell):
    shell.write("d.csv", "gain\n1\n2\n4\n")
    utility = {f"poor{n}": -1 - n for n in range(12)} | {"old": 0, "new": "wtp * gain - 50"}
    problem = json.dumps({"parameters": {"wtp": 10}, "draws": "d.csv", "utility": utility})
    report = shell.out("sensitivity - --vary wtp=0:100 --plot", problem)
    tables, _, curve = report.rpartition("The chance that each action is best")
    assert "4 of the 14 actions are left out" in tables
    assert "(7 of the 14 choices)" in tables
    assert "EVPI" in tables
    assert all(label in curve for label in ("old", "new", "any of the other 7"))


DENSITIES = {f"s{n}": {"normal": {"mean": n, "sd": 1}} for n in range(12)}


@pytest.mark.parametrize(
    ("command", "problem", "words"),
    [
        ("solve", {"likelihood": DENSITIES, "loss": "L0"}, "10 of the 12 states"),
        ("posterior", {"states": 2, "likelihood": [[0.05] * 2] * 20}, "16 of the 20 observations"),
        ("sensitivity", {"states": 4, "loss": "zero-one"}, "15 of the 20 inputs"),
    ],
)
def test_a_plot_says_what_is_left_out(shell, command, problem, words):
    assert words in shell.out(f"{command} - --plot", json.dumps({"prior": "uniform"} | problem))
