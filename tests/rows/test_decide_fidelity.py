"""`decide` never damages data: not its bytes, its types, or the files around it."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import PROGRAM, start

from bayesdec_cli.commands import decide
from bayesdec_cli.files.tables import parquet

SCORED = "decide payment.yaml --probability fraud=score"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX streams and signals")


@pytest.fixture(autouse=True)
def _payment(shell):
    shell.example("payment")


def passed(shell, data, options="", command=SCORED):
    done = shell.run(f"{command} {options}", data)
    assert done.exit_code == 0, done.stderr
    return done.stdout_bytes


def test_any_bytes_pass_through(shell, rng):
    allowed = [byte for byte in range(1, 256) if byte not in b'\r\n",']
    starts = [b"x^", b"x\x9c", b"\x1f\x8b", b"(\xb5/\xfd", b"\xef\xbb\xbf", b"a"]
    cells = [starts[i] + bytes(rng.choice(allowed, 9).tolist()) for i in rng.permutation(6)]
    found = passed(shell, b"n\xe9,score\n" + b"".join(cell + b",0.5\n" for cell in cells))
    rows = b"".join(cell + b",0.5,review,3.0\n" for cell in cells)
    assert found == b"n\xe9,score,action,expected_loss\n" + rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_is_kept(shell, encoding):
    found = passed(shell, "\ufeffscore\tcity\r\n0.5\t東京".encode(encoding))
    rows = "\ufeffscore\tcity\taction\texpected_loss\r\n0.5\t東京\treview\t3.0\r\n"
    assert found == rows.encode(encoding)


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "Київ"), ("shift_jis", "表示")])
def test_converting_needs_the_encoding(shell, encoding, word):
    data = f"city,score\nLviv,0.5\n{word},0.5\n".encode(encoding)
    for form in ("jsonl", "tsv", "parquet"):
        error = shell.error(f"{SCORED} --format {form}", data)
        assert "<stdin>:3" in error
        assert "--encoding" in error
    lines = passed(shell, data, f"--format jsonl --encoding {encoding}").splitlines()
    assert json.loads(lines[1])["city"] == word


def test_names_are_read_and_written_in_the_encoding_of_the_rows(shell):
    problem = "prior: [.5, .5]\nlikelihood: {mäßig: [.9, .1], gut: rest}\nloss: {prüfen: 1}"
    shell.write("p.yaml", problem)
    command, data = "decide p.yaml --observed Güte", "Güte\nmäßig\n".encode("cp1252")
    found = passed(shell, data, "--encoding cp1252", command)
    assert found.decode("cp1252") == "Güte,action,expected_loss\nmäßig,prüfen,1.0\n"
    assert "--encoding" in shell.error(command, data)
    assert "--encoding" in shell.error("decide p.yaml --observed x --summary", b"x\nm\xe4\xdfig")
    assert "'prüfen' cannot be added" in shell.error("decide p.yaml --observed x", b"x,y\ngut,\xe4")
    assert "cannot be written" in shell.error("decide p.yaml --observed x --encoding cp1251", "x\n")


@pytest.mark.parametrize(
    ("options", "data", "words"),
    [
        ("--encoding klingon", b"score\n", "no encoding 'klingon'"),
        ("--encoding hex", b"score\n", "no encoding 'hex'"),
        ("--encoding cp1252", b"score,a\n0,b\n0,\x81\n", "<stdin>:3: this row is not cp1252"),
        ("", b'{"score": 0}\n{"score": 0, "a": "\xe9"}', "<stdin>:2: this row is not UTF-8"),
        ("", 'id,note,score\n1,"Hello,0.1\n2,b,0.9\n3,15",0.2\n', "<stdin>:2: a quote opens"),
        ("", 'score,note\n0,a\n0.1,"Hello\n\n0.2,15"\n', "<stdin>:3: a quote opens"),
        ("", 'a\tb\tscore\n1\t"\t0.1\n2\t"\t0.2\n', "<stdin>:2: a quote opens"),
    ],
)
def test_refusals(shell, options, data, words):
    assert words in shell.error(f"{SCORED} {options}", data)


@pytest.mark.parametrize("cell", ["Main St, Apt 4\nSalem, MA", "Dear Bob,\nthanks, Al", 'a\n""b""'])
def test_a_cell_may_still_span_lines(shell, cell):
    assert shell.json(f"{SCORED} --summary", f'id,note,score\n1,"{cell}",0.5\n')["rows"] == 1


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("score\n0.5\n", ""),
        ("score", ""),
        ("score\r\n0.5", ""),
        ("score\n\n0.5\n", "note: 1 blank row left out\n"),
        ("id,score\n1,0.5\n  \n,", "note: 2 blank rows left out\n"),
        ('{"score": 0.5}\n\n', "note: 1 blank row left out\n"),
    ],
)
def test_every_blank_row_is_counted(shell, text, note):
    assert shell.run(SCORED, text).stderr == note


@pytest.mark.parametrize("more", ["", ', "nested": [1]'])
def test_json_numbers_match_names_as_typed(shell, more):
    likelihood = "likelihood: {1.1: [1, 0], 1.10: [0, 1]}"
    shell.write("p.yaml", f"prior: [.5, .5]\n{likelihood}\nloss: {{a: [0, 1], b: [1, 0]}}")
    lines = shell.out("decide p.yaml --observed v", f'{{"v": 1.10{more}}}\n{{"v": 1.1}}')
    assert [json.loads(line)["action"] for line in lines.splitlines()] == ["b", "a"]


NOON = datetime(2020, 1, 1, 12, tzinfo=UTC)
COLUMNS = {
    "zoned": pa.array([NOON], pa.timestamp("ms", "+05:30")),
    "ordered": pa.DictionaryArray.from_arrays([1], ["low", "mid", "high"], ordered=True),
    "uuid": pa.array([bytes(range(16))], pa.uuid()),
    "json": pa.array(['{"a": 1}'], pa.json_()),
    "wide": pa.array([Decimal("1" * 50)], pa.decimal256(50, 0)),
    "map": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
    "time": pa.array([5], pa.time32("ms")),
}


def test_parquet_columns_come_out_as_they_went_in(shell):
    pq.write_table(table := pa.table({"score": [0.5], **COLUMNS}), "rows.parquet")
    shell.out(f"{SCORED} rows.parquet -o rows.parquet")
    assert pq.read_table("rows.parquet").select(table.column_names).equals(table)


def test_parquet_as_text(shell):
    table = pa.table({"score": [0.5], **COLUMNS}).drop_columns(["uuid"])
    pq.write_table(table, "rows.parquet")
    row = json.loads(shell.out(f"{SCORED} rows.parquet --format jsonl"))
    assert datetime.fromisoformat(row["zoned"]) == NOON
    assert (row["ordered"], row["json"], row["wide"]) == ("mid", '{"a": 1}', "1" * 50)


def test_spark_timestamps(shell):
    def write(times):
        table = pa.table({"score": [0.5], "until": times})
        pq.write_table(table, "in.pq", use_deprecated_int96_timestamps=True, store_schema=False)

    write([end := datetime(9999, 12, 31, 1, 2, 3, 4)])
    assert "9999-12-31T01:02:03.000004" in shell.out(f"{SCORED} in.pq --format csv")
    shell.out(f"{SCORED} in.pq -o out.pq")
    assert pq.read_table("out.pq", coerce_int96_timestamp_unit="us")["until"].to_pylist() == [end]
    write(pa.array([1], pa.timestamp("ns")))
    assert "would be rounded" in shell.error(f"{SCORED} in.pq -o out.pq")


def test_a_parquet_type_that_cannot_be_kept_is_refused(shell):
    pq.write_table(pa.table({"score": [0.5], "kind": ["a"]}), "in.pq", store_schema=False)
    # pyarrow cannot write an enum, so relabel a string in the file's Thrift footer.
    string, enum = b"kind\x25\x00\x4c\x1c", b"kind\x25\x08\x4c\x4c"
    shell.write("in.pq", Path("in.pq").read_bytes().replace(string, enum))
    assert "column kind has the type ENUM" in shell.error(f"{SCORED} in.pq -o in.pq")


def test_row_groups_never_change_the_output(shell, monkeypatch, rng):
    table = pa.table({"id": range(50), "score": rng.random(50)})
    pq.write_table(table, "in.pq", row_group_size=rng.integers(1, 40))
    monkeypatch.setattr(parquet, "BATCH_ROWS", int(rng.integers(4, 40)))
    shell.out(f"{SCORED} in.pq -o out.pq")
    assert pq.read_table("out.pq", columns=["id", "score"]).equals(table)


def test_the_input_is_closed_before_it_is_replaced(shell, monkeypatch):
    source, closed = shell.write("rows.csv", "score\n0.5\n").open("rb"), []
    monkeypatch.setattr(decide, "_opened", lambda _: source)
    monkeypatch.setattr(Path, "replace", lambda *_: closed.append(source.closed))
    shell.out(f"{SCORED} rows.csv -o rows.csv")
    assert closed == [True]


def test_a_summary_never_replaces_its_rows(shell):
    rows = shell.write("rows.csv", "score\n0.5\n")
    with rows.open() as stream:
        assert shell.process(f"{SCORED} --summary -o rows.csv", stdin=stream).returncode == 2
    assert rows.read_text() == "score\n0.5\n"


@posix
def test_appending_to_a_log_keeps_it(shell):
    rows, log = shell.write("rows.csv", "score\n0.5\n"), shell.write("log", "earlier\n")
    command = f"{shlex.join(PROGRAM)} {SCORED} rows.csv"
    subprocess.run(f"{command} -o /dev/stdout >> log; {command} >> rows.csv", shell=True)
    assert log.read_text() == "earlier\nscore,action,expected_loss\n0.5,review,3.0\n"
    assert rows.read_text() == "score\n0.5\n"


@posix
def test_a_closed_pipe_named_as_the_output_ends_quietly(shell):
    shell.write("long.csv", "score\n" + "0.5\n" * 100_000)
    with start(f"{SCORED} long.csv -o /dev/stdout") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")


@posix
def test_an_interrupt_ends_the_wait_for_a_first_row():
    os.mkfifo("rows")
    with start(f"{SCORED} rows") as process, open("rows", "w"):
        time.sleep(0.1)  # for it to go from opening the pipe to reading it
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
