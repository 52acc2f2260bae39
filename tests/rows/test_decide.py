"""`decide`: the actions, the rows that pass through, and what happens when things go wrong."""

import csv
import io
import json
import os
import signal
import sys
import time

import polars as pl
import pytest
from conftest import random_plan_problem, solved, start
from pytest import approx

import bayesdec_cli as bayesdec
from bayesdec_cli.files import tables

SCORED = "decide payment.yaml --probability fraud=score"
AWKWARD = ["007", "1" * 30, "a, b", 'say "hi"', "two\nlines", "", "é;", "=1+1", " x "]


@pytest.fixture(autouse=True)
def _payment(shell):
    shell.example("payment")


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def test_actions_are_the_argmin(rng):
    states, actions = rng.integers(2, 6, 2)
    loss, prior, trained = rng.normal(size=(actions, states)), *rng.dirichlet([2] * states, 2)
    scores, problem = (
        rng.dirichlet([1] * states, 200),
        bayesdec.load({"prior": prior, "utility": loss}),
    )
    found = bayesdec.decide(
        problem, scores, trained_prior={f"s{i + 1}": p for i, p in enumerate(trained)}
    )
    belief = scores * prior / trained
    expected = belief / belief.sum(axis=1, keepdims=True) @ loss.T
    assert list(found.action) == [f"a{a + 1}" for a in expected.argmax(axis=1)]
    assert found.expected_loss == approx(expected.max(axis=1))


def test_evidence_is_weighed_as_solve_weighs_it(rng):
    problem = random_plan_problem(rng)
    rows = {name: rng.choice(["x2", "X2 ", None], 6) for name in problem["tests"]}
    found = bayesdec.decide(
        bayesdec.load(problem), rows, observed=[f"{name}={name}" for name in rows]
    )
    for row, action in enumerate(found.action):
        answer = solved(problem, observed=[f"{name}=x2" for name in rows if rows[name][row]])
        assert action == answer.get("action", answer["without_data"]["action"])


def test_a_data_frame_comes_back_with_columns_added():
    frame = pl.DataFrame({"id": [7, 8], "score": [0.1, 0.1], "sum": [20, 2000]})
    options = {"probability": {"fraud": "score"}, "parameters": {"amount": "sum"}}
    found = bayesdec.decide(bayesdec.load("payment.yaml"), frame, **options)
    assert found.rows() == [(7, 0.1, 20, "approve", 2), (8, 0.1, 2000, "review", 3)]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_block_boundaries_never_change_the_output(shell, monkeypatch, rng, form):
    rows = [
        [rng.choice(AWKWARD), rng.choice(["0.01", "0.5", "90%", "NA"]), rng.choice(AWKWARD)]
        for _ in range(25)
    ]
    header = ["note", "score", "note" if form == "csv" else "more"]
    text = (
        as_csv([header, *rows])
        if form == "csv"
        else "\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)
    )
    whole = shell.out(f"{SCORED} --on-error keep", text)
    size, data = int(rng.integers(1, 80)), text.encode()
    monkeypatch.setattr(
        tables, "chunks_of", lambda *_: (data[i : i + size] for i in range(0, len(data), size))
    )
    assert shell.out(f"{SCORED} --on-error keep", text) == whole
    back = (
        cells(whole)[1:]
        if form == "csv"
        else [list(json.loads(line).values()) for line in whole.splitlines()]
    )
    assert [row[:3] for row in back] == rows


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheet_comes_back_as_one(shell, encoding):
    shell.write(
        "s.csv",
        'Zahlungen März;;\r\n\r\nID;Score;Ort\r\n007;0,015;Köln\r\n;;\r\n008;90 %;"a;b"\r\n'.encode(
            encoding
        ),
    )
    shell.out(f"{SCORED} s.csv --output s.csv")
    lines = (shell.folder / "s.csv").read_bytes().decode(encoding).split("\r\n")
    assert lines[:2] == ["ID;Score;Ort;action;expected_loss", "007;0,015;Köln;approve;1,5"]
    assert lines[2].startswith('008;90 %;"a;b";decline;')


@pytest.mark.parametrize("tags", ["", ', "tags": {"a": [1.10, null]}'])
def test_json_keeps_every_character(shell, tags):
    row = f'{{"id": {"9" * 30}, "score": 0.50, "no": null, "n": "null"{tags}}}'
    assert shell.out(SCORED, row) == row[:-1] + ',"action":"review","expected_loss":3.0}\n'
    nested = [tags.partition(": ")[2]] * bool(tags)
    assert cells(shell.out(f"{SCORED} --format csv", row))[1] == [
        "9" * 30,
        "0.50",
        "",
        "null",
        *nested,
        "review",
        "3.0",
    ]


def test_parquet_keeps_its_types(shell):
    frame = pl.DataFrame({"id": ["007"], "score": [0.5], "tags": [[1, 2]]})
    frame.write_parquet("in.parquet")
    shell.out(f"{SCORED} in.parquet --output out.parquet")
    assert pl.read_parquet("out.parquet").equals(
        frame.with_columns(action=pl.lit("review"), expected_loss=3.0)
    )
    assert cells(shell.out(f"{SCORED} in.parquet --format csv"))[1] == [
        "007",
        "0.5",
        "[1,2]",
        "review",
        "3.0",
    ]
    shell.out(f"{SCORED} --output none.parquet", "score\n")
    assert pl.read_parquet("none.parquet").columns == ["score", "action", "expected_loss"]


def test_kept_errors_line_up(shell):
    rows = cells(shell.out(f"{SCORED} --on-error keep", "id,score\n1,0.5\n2\n3,0,5\n4,-1\n"))[1:]
    assert [row[:3] for row in rows] == [
        ["1", "0.5", "review"],
        ["2", "", ""],
        ["3", "0,5", ""],
        ["4", "-1", ""],
    ]
    assert [bool(row[4]) for row in rows] == [False, True, True, True]
    lines = shell.out(f"{SCORED} --on-error keep", '{"score": 0.5}\n{"sco\n{}\n').splitlines()
    assert [json.loads(line)["action"] for line in lines] == ["review", None, None]


def test_what_is_left_out_is_owned_up_to(shell):
    done = shell.run(f"{SCORED} --on-error keep", "id,score\n\n1,0.5\n,\n2,NA\n,\n\n")
    assert done.stderr == "note: 1 row passed with an error\nnote: 4 blank rows left out\n"


def test_the_summary_by_hand(shell):
    text = "score,y,sum\n0.01,1,50\n0.9,0,10\n0.6,1.0,900\nNA,1,1\n"
    labels = "--truth y --label 1=fraud --label 0=honest"
    options = f"--summary {labels} --parameter amount=sum --on-error keep"
    summary = shell.json(f"{SCORED} {options}", text)
    assert (summary["rows"], summary["errors"], summary["realised"]) == (4, 1, 21)
    assert summary["baselines"] == approx(
        {"always-approve": 950 / 3, "always-review": 3, "always-decline": 10 / 3, "likeliest": 20}
    )
    assert summary["confusion"]["decline"] == {"fraud": 0, "honest": 1}


@pytest.mark.parametrize(
    ("arguments", "text", "words"),
    [
        (SCORED, 'id,score\n"a\nb",0.5\n\n2,1.7\n', "<stdin>:5: column score has '1.7'"),
        (SCORED, 'id\tscore\tt\n1\t0.1\t"open\n2\t0.9\t"a" b\n3\t0\tc\n', "<stdin>:2: a quote"),
        (f"{SCORED} --set prior.fraud=0.5", "score\n", "--trained-prior"),
        (SCORED, '# scores\n{"score": 0.5}\n', "looks like JSON Lines"),
        (SCORED, "id,scor\n1,0.5\n", "did you mean scor"),
        (SCORED, "score,score\n1,0.5\n", "more than one column"),
        (SCORED, '{"score": 0.5}\n' * 1001 + '{"score": 0.5, "action": 1}', "--prefix"),
        ("decide payment.yaml", "fraud,honest\n0.5,0.4\n", "sum to 0.9"),
        (f"{SCORED} --summary --truth y", "score,y\n0.5,1\n", "--label"),
        (f"{SCORED} --parameter amont=x", "score,x\n", "use amount"),
        (f"{SCORED} --trained-prior fraud=0", "score\n", "more than 0"),
    ],
    ids=lambda each: each[:20],
)
def test_bad_rows(shell, arguments, text, words):
    assert words in shell.error(arguments, text)


def test_a_failure_leaves_the_earlier_file(shell):
    before = shell.write("rows.csv", "score\n0.5\nNA\n").read_text()
    shell.error(f"{SCORED} rows.csv --output rows.csv")
    assert (shell.folder / "rows.csv").read_text() == before
    assert sorted(os.listdir()) == ["payment.yaml", "rows.csv"]


def test_an_open_pipe_is_answered_row_by_row():
    with start(SCORED, text=True, bufsize=1) as process:
        process.stdin.write("id,score\n1,0.5\n")
        assert [process.stdout.readline() for _ in range(2)][1] == "1,0.5,review,3.0\n"
        process.stdin.write("2,0\n")
        assert process.stdout.readline() == "2,0,approve,0.0\n"


def test_a_closed_pipe_ends_quietly(shell):
    shell.write("long.csv", "score\n" + "0.5\n" * 2_000_000)
    with start(f"{SCORED} long.csv", text=True, bufsize=1) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_earlier_file(shell, how):
    earlier = shell.write("out.csv", "earlier")
    with start(f"{SCORED} --output out.csv", text=True, bufsize=1) as process:
        process.stdin.write("id,score\n1,0.5\n")
        while len(os.listdir()) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(how)
        assert (process.wait(), process.stderr.read()) == (130, "")
    assert (earlier.read_text(), len(os.listdir())) == ("earlier", 2)
