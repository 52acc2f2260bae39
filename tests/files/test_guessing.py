"""A data file is read as it was meant, or refused with the cause. Means are worked by hand."""

import json

import numpy as np
import pytest
from pytest import approx

import bayesdec_cli as bayesdec

LOSS = "prior: {u: 0.6, v: 0.4}\nloss: t.csv"
DRAWS = "draws: t.csv"
# So wide a prior that the posterior mean is that of the values.
PRIOR = {"normal": {"mean": 0, "sd": 1e9}}
VALUES = json.dumps(
    {"unknowns": {"x": {"prior": PRIOR, "data": {"normal": {"values": "t.csv", "sd": 1}}}}}
)


@pytest.mark.parametrize("problem", [DRAWS, VALUES], ids=["draws", "values"])
@pytest.mark.parametrize(
    "sheet",
    [
        "x\n4.5\n5.5\n",
        "Second run\nx\n4.5\n5.5\n",
        "Results\n2026-01-31\n\nx\n4.5\n5.5\n",
        "x\n\n4.5\n5.5\n",
        '"x"\n5,2223\n4,7777\n',
        "x\n4,5\n5\n5,5\n",
        "Second run\nx\n4,5\n5,5\n",
        'x\n"4,5"\n"5,500"\n',
        '"";"x"\n"1";4,5\n"2";5,5\n',
        '"x"\n"1" 4.5\n"2" 5.5\n',
        '"x"\n"1"\t4,5\n"2"\t5,5\n',
        "# x\n4.5e+00\n5.5e+00\n",
        ",x\n0,4.5\n1,5.5\n",
    ],
)
def test_one_column(shell, problem, sheet):
    shell.write("t.csv", sheet)
    assert shell.json("posterior -", problem)["unknowns"]["x"]["mean"] == approx(5)


@pytest.mark.parametrize("problem", [DRAWS, VALUES], ids=["draws", "values"])
@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ('x\n"1,250"\n"2,300"\n980\n', "'1,250'"),
        ("x\n1,250\n2,300\n980\n", "'1,250'"),
        ("total cost\n1 250\n2 300\n", "'1 250'"),
        ("x\nNA\n1\n2\n", "'NA'"),
        ("body weight\nn/a\n1\n2\n", "'n/a'"),
        ("body weight\n<0.1\n1\n2\n", "'<0.1'"),
        ("x\nfailed\n1\n2\n", "'failed'"),
        ("0\n9.8\n10.1\n", "header"),
    ],
)
def test_one_column_in_doubt(shell, problem, sheet, cause):
    shell.write("t.csv", sheet)
    assert cause in shell.error("posterior -", problem)


@pytest.mark.parametrize(
    ("sheet", "mean"),
    [
        ("0\n3\n4.5\n", 2.5),
        ("0.0\n3.5\n5.5\n", 3),
        ("1 2 6\n", 3),
        ("case,x\na,1\nb,5\nTotal,6\nMean,3\n", 3),
    ],
)
def test_values(shell, sheet, mean):
    shell.write("t.csv", sheet)
    assert shell.json("posterior -", VALUES)["unknowns"]["x"]["mean"] == approx(mean)


@pytest.mark.parametrize(
    ("problem", "sheet", "cause"),
    [
        (LOSS, "vaccinate,1,\nwait,0,20\nisolate,5,5\n", "t.csv:1:3: this cell has no value"),
        (LOSS, "vaccinate,,\nwait,0,20\nisolate,5,5\n", "t.csv:1:2: this cell has no value"),
        (LOSS, "vaccinate,1\nwait,0,20\nisolate,5,5\n", "line 1 needs a cell for every column"),
        (LOSS, "1,\n0,20\n5,5\n", "t.csv:1:2: this cell has no value"),
        (LOSS, "0,1\n8.0,0.0\n0.0,20.0\n", "pandas"),
        ("prior: {0: .5, 1: .5}\nloss: t.csv", "0,1\n1,0\n", "pandas"),
        (LOSS, ",u,v\ngo,n/a,0\n", "t.csv:2:2: this cell has 'n/a'"),
        (LOSS, ',u,v\ngo,1.500,"2,500"\n', "thousands"),
        (VALUES, "9.8x\n1\n2\n", "'9.8x'"),
        (VALUES, "9,8\n10,1\n", "decimal marks"),
        (VALUES, "a,1\nb,5\nMean,3\nSD,2.83\n", "t.csv:3:1: 'Mean' is not one of the values"),
        (DRAWS, "1.5,NA\n2,3\n4,5\n", "add a header"),
        (DRAWS, "a,b\n1,2,3\n2,5,6\n", "line 1 needs a cell for every column"),
    ],
)
def test_what_may_be_data_is_never_dropped(shell, problem, sheet, cause):
    shell.write("t.csv", sheet)
    assert cause in shell.error("check -", problem)


@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";"])
def test_savetxt(shell, delimiter):
    np.savetxt("t.csv", [[1, 10], [3, 20]], delimiter=delimiter, header=f"t[1]{delimiter}t[2]")
    answer = shell.json("posterior -", DRAWS)["unknowns"]
    assert (answer["t[1]"]["mean"], answer["t[2]"]["mean"]) == (2, 15)


@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";"])
def test_write_table(shell, delimiter):
    shell.write("t.csv", '"a"|"b"\n"1"|6|50\n"2"|4|52\n'.replace("|", delimiter))
    answer = shell.json("posterior -", DRAWS)["unknowns"]
    assert {name: each["mean"] for name, each in answer.items()} == {"a": 5, "b": 51}


@pytest.mark.parametrize(
    "sheet",
    [
        ",u,v\ngo,8,0\nstay,0,20\nTotal,8,20\n",
        ",u,v\ngo,8,0\nstay,0,20\n,,\nSum:,8,\nAverage,4,10\n",
        ",u,v,Mean\ngo,8,0,4\nstay,0,20,10\nTotal,8,20,14\n",
        ",go,stay\nu,8,0\nv,0,20\nTotal,8,20\n",
    ],
)
def test_a_total_is_not_an_action(shell, sheet):
    shell.write("t.csv", sheet)
    done = shell.run("solve - --json", LOSS)
    losses = json.loads(done.stdout)["without_data"]["expected_loss"]
    assert losses == approx({"go": 4.8, "stay": 8})
    assert "only sums up the others" in done.stderr


def test_a_name_may_start_like_a_comment(shell):
    shell.write("p.yaml", "prior: {u: 0.6, v: 0.4}\nloss: zero-one")
    row = shell.out("decide p.yaml --format jsonl", "# of visits,u,v\n3,0.2,0.8\n")
    assert json.loads(row)["# of visits"] == "3"


def test_an_action_or_a_state_may_be_called_total_or_average(shell):
    shell.write("prior.csv", "good,0.3333\npoor,0.3333\naverage,0.3334\n")
    shell.write("t.csv", ",good,poor,average\nnone,0,12,6\npartial,3,6,6\ntotal,4,4,4\n")
    verdict = shell.json("solve -", "prior: prior.csv\nloss: t.csv")["without_data"]
    assert (verdict["action"], verdict["expected_loss"]["total"]) == ("total", approx(4))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_with_surrogate_pairs(shell, encoding):
    names = ["\N{CLOUD WITH RAIN}", r"\ud83c\udf27"]
    problem = {"prior": [0.3, 0.7], "loss": dict(zip(names, [1, [5, 0]], strict=True))}
    shell.write("p.json", json.dumps(problem, indent="\t").encode(encoding))
    losses = shell.json("solve p.json")["without_data"]["expected_loss"]
    assert losses == approx(dict(zip(names, [1, 1.5], strict=True)))


def test_masked_values_are_not_data():
    def problem(values):
        return {
            "unknowns": {"x": {"prior": PRIOR, "data": {"normal": {"values": values, "sd": 1}}}}
        }

    with pytest.raises(bayesdec.BayesdecError, match=r"\[values\].*masked"):
        bayesdec.load(problem(np.ma.masked_equal([1, 5, -999], -999)))
    answer = bayesdec.posterior(bayesdec.load(problem(np.ma.masked_equal([1, 5], -999))))
    assert answer.to_dict()["unknowns"]["x"]["mean"] == approx(3)
