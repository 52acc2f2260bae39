"""Bad input gets an error that says where, and what would mend it."""

import numpy as np
import pytest

import bayesdec_cli as bayesdec

PRIOR = "prior: {a: .5, b: .5}\n"
NORMAL_DATA = "unknowns: {m: {prior: {normal: {mean: 0, sd: 1}}, data: {normal: {%s}}}}"
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "empty"),
        ("# nothing\n---\n", "empty"),
        ("[1, 2]", "a problem is a mapping"),
        (
            PRIOR + "liklihood: {x: 1}",
            ":2:1: there is no key 'liklihood'; did you mean likelihood?",
        ),
        (PRIOR + "loss:", ":2:1: 'loss' has no value"),
        (PRIOR + "loss: {go: 1, go: 2}", ":2:15: 'go' is given twice"),
        (PRIOR + "loss: {go: 1}\nLoss: {go: 2}", ":3:1: 'Loss' is given twice"),
        (PRIOR + "loss: {go: 1}\nutility: {go: 1}", "not both"),
        (PRIOR + "loss: {go: {a: 1}}", "go has no value for state b"),
        (PRIOR + "loss: {go: [1, 2, 3]}", "3 values for 2 states"),
        (PRIOR + "loss: [[1, 2, 3], [4, 5, 6]]", "would fit transposed"),
        (PRIOR + "loss: {go: [1,000]}", "comma"),
        (PRIOR + "loss: {go: [1,500, 2]}", "comma"),
        (PRIOR + "loss: {go: [0,5, 0,5]}", "comma"),
        (PRIOR + "loss: {go: 1,000}", "comma"),
        (PRIOR + "loss:\n  go: 1,000", "comma"),
        (PRIOR + "loss: {go: min(1, 2)}", "quotes"),
        (PRIOR + "loss: {go: $ * 5}", "just before a number"),
        (PRIOR + "loss: {go: 1/0}", "divides by zero"),
        (PRIOR + "loss: {go: nan}", "neither a number nor a parameter"),
        (PRIOR + "loss: {go: 9^9^9^9}", "too large"),
        (PRIOR + "loss: {go: (-8)^0.5}", "root"),
        (PRIOR + "loss: {go: __import__(1)}", "no function"),
        (PRIOR + "loss: {a: [0, 1], b: [9, 0]}", "1 is the loss of choosing a when the truth is b"),
        (PRIOR + "loss:\n\tgo: 1", "tabs"),
        (PRIOR + "loss: {go: [1, 2}", "opens on line 2"),
        (PRIOR + "loss: t.csv", ":2:7: cannot read t.csv"),
        (PRIOR + "---\n" + PRIOR, "second document"),
        (PRIOR + "likelihood: {x: [.53, .1], y: [.65, .9]}", "a sum to 1.18, not 1 (.53 + .65)"),
        (PRIOR + "likelihood: {x: [.9, .1], y: [.3, .7]}", "as posteriors do"),
        (PRIOR + "likelihood: [[.9, .1], [.3, .7]]", "Only if they are p(observation | state)"),
        (NORMAL_DATA % "n: 9, sd: 2", "with 'n' needs their 'mean' too"),
        (NORMAL_DATA % "maen: 1, n: 9, sd: 2", "did you mean mean?"),
        (NORMAL_DATA % "mean: 1, sd: 2", "needs 'n'"),
        ("prior: [.001, .9999]", "1.0009"),
        ("prior: [60, 40]", "percentages"),
        ("prior: [1.2, -0.2]", ":1:14: the probability of s2 must be from 0 to 1"),
        ("prior: [rest, rest]", "only one"),
        ("prior: [.7, .7, rest]", "leaves no 'rest'"),
        ("prior: [.6, .4]\nloss: [{a: 1, b: 2}, {b: 1, a: 2}]", "could be in the order"),
        ("parameters: {p: q, q: p}\n" + PRIOR, "depends on itself"),
        ("prior: {é: 1}".encode("cp1252"), "UTF-8"),
        pytest.param("[" * 100_000, "the limit is 50", id="deep"),
        pytest.param("- " * 100_000 + "a", "the limit is 50", id="deep block"),
        pytest.param(BOMB, "the limit is 10,000,000", id="aliases"),
        pytest.param(f"prior: [{'1+' * 1500}1]", "the limit is 2,000", id="long formula"),
        pytest.param(f"prior: [{'(' * 900}1]", "the limit is 50", id="deep formula"),
        ("states: 10000000000\nprior: uniform", "the limit is 1,000,000"),
        ("states: 100000\nprior: uniform\nloss: zero-one", "the limit is 200,000,000"),
    ],
)
def test_problem_files(shell, text, expected):
    assert expected in shell.error("solve -", text)


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("", "empty"),
        (",a,b\ngo,1\nstay,1,2\nleave,2,2\n", "t.csv:2: this row has 2 cells"),
        (",a,b\ngo,1,\n", "t.csv:2:3: this cell has no value"),
        (',a,b\ngo,"1,000",2\n', "thousands"),
        (";a;b\ngo;1.000;2\n", "thousands"),
        (";a;b\ngo;1,5;2.5\n", "decimal mark"),
        (",a,c\ngo,1,2\n", "t.csv:1:3: there is no state 'c'"),
        (",a,b\ngo,1,2\ngo,2,1\n", "t.csv:3:1: 'go' is given twice"),
        (',a,b\ngo,1,2\n"stay,1,2\n', "t.csv:3: a quote opens here"),
        (b"PK\x03\x04\x00\x00\xff", "save it as CSV"),
    ],
)
def test_sheets(shell, sheet, expected):
    shell.write("t.csv", sheet)
    assert expected in shell.error("solve -", PRIOR + "loss: t.csv")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("solve nowhere.yaml", "nowhere.yaml: there is no such file"),
        ("solve vaccine.yaml --observed x9", "no observation 'x9'"),
        ("solve vaccine.yaml --set loss.a1.s9=1", "no state 's9'"),
        ("solve vaccine.yaml --set loss.a9=1", "no action 'a9'"),
        ("solve vaccine.yaml --set prior.s1=1.5", "--set prior.s1: the prior probabilities sum"),
        ("solve vaccine.yaml --set prio=1", "did you mean prior"),
        ("solve vaccine.yaml --set parameters.idle=1", "cannot change the answer"),
        ("solve vaccine.yaml --set 'loss.a1.s1=exp(1)' --exact", "leave out --exact"),
        ("risk vaccine.yaml --policy x1=a2", "after x2, x3 or x4"),
        ("risk vaccine.yaml --policy optimum", "did you mean optimal"),
    ],
)
def test_options(shell, line, expected):
    shell.example("vaccine")
    assert expected in shell.error(line)


@pytest.mark.parametrize(
    "table",
    ["loss: {go: [1, 2, 3], stay: [4, 5, 6]}", "likelihood: [[.9, .1], [.3, .7], [.5, .5]]"],
)
def test_transposing_is_not_advised_where_it_cannot_be_right(shell, table):
    assert "transposed" not in shell.error("solve -", PRIOR + table)


def test_the_line_is_shown_with_a_caret(shell):
    assert shell.error("solve -", "prior: [1, x]").endswith("prior: [1, x]\n               ^\n")


def test_check_reports_every_error(shell):
    text = "prior: {a: .5, b: .6}\nlikelihood: {x: [1, .5]}\nloss:\n  go: [1]\n  stay: [y, 1]\n"
    errors = shell.error("check -", text)
    assert all(f"<stdin>:{line}:" in errors for line in (1, 2, 4, 5))


def test_arrays_are_checked_too(shell):
    with pytest.raises(bayesdec.BayesdecError, match=r"\[loss\]: row 1, column 2 is nan"):
        bayesdec.load({"prior": [0.5, 0.5], "loss": np.array([[1, np.nan]])})
    np.save("t.npy", np.array([{}]))
    assert "t.npy" in shell.error("solve -", PRIOR + "loss: t.npy")
