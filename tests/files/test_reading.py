"""Every way of writing the vaccine problem gives its Bayes risk, 3.76."""

import math

import numpy as np
import polars as pl
import pytest
from pytest import approx

from bayesdec_cli.files.formulas import parse_formula

TABLE = "[[.35, .09], [.30, .17], [.21, .25], [.14, .49]]"
LOSS = "loss: [[8, 0], [0, 20]]"
SHEET = "Reaktion,anfällig,immun\nkeine,0.09,0.35\nschwach,0.17,0.3\nmäßig,0.25,0.21\nx,0.49,0.14\n"
GIVEN = f"prior: {{u: .6, v: .4}}\nlikelihood: {TABLE}"
GERMAN = SHEET.replace(",", ";").replace(".", ",")
USES_SHEET = f"prior: {{immun: 0.6, anfällig: 0.4}}\nlikelihood: t.csv\n{LOSS}\n"


@pytest.mark.parametrize(
    "text",
    [
        f"prior: [60 %, 2/5]\nlikelihood: {TABLE}\n{LOSS}",
        f"states: 2\nPrior: [.6, REST]\nlikelihood: {TABLE}\nloss: [[−(−8), 0], [0, 020]]",
        f"parameters: {{p: 1 - q, q: .4}}\nprior: [p, q]\nlikelihood: {TABLE}\n{LOSS}",
        f"prior: [.6,.4]\nlikelihood: {TABLE}\nloss: [[8,0],[0,20]]",
        f"prior: [.6, .4]\nlikelihood: {TABLE}\nloss: {{a: &a {{u: 8, v: 0}}, b: [0, 20], c: *a}}",
        f"{GIVEN}\nloss: [&a {{u: 8, v: 20}}, {{<<: *a, u: 0}}, [8, 0]]",
        f"{GIVEN}\nloss: {{V: {{a: 0, b: 20}}, u: {{b: 0, a: 8}}}}",
        f"{GIVEN}\nrows: states\nloss: {{u: [0, 8], v: [20, 0]}}",
        "prior: {u: .6, v: .4}\nobservations: 4\n"
        f"likelihood: {{u: [.35, .3, .21, .14], v: [.09, .17, .25, rest]}}\n{LOSS}",
    ],
)
def test_ways_of_typing(shell, text):
    assert shell.json("solve -", text)["bayes_risk"] == approx(3.76)


def test_names_stay_text(shell):
    text = "prior: {yes: .5, no: .5}\nlikelihood: {010: .5, 1.10: .25, 1:20: rest}\nloss: {on: 1}"
    assert shell.json("solve -", text)["policy"] == {"010": "on", "1.10": "on", "1:20": "on"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_yaml_as_editors_save_it(shell, encoding, ending):
    shell.write("t.csv", SHEET)
    shell.write("p.yaml", USES_SHEET.replace("\n", ending).encode(encoding))
    assert shell.json("solve p.yaml")["bayes_risk"] == approx(3.76)


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET.encode("utf-8-sig"),
        SHEET.replace(",", "\t").encode("utf-16"),
        f"Ergebnisse 2026;;\r\n;;\r\n{GERMAN};;\r\n".encode("cp1252"),
        f"sep=;\n{GERMAN}",
        f"A title, with a comma\n\n{GERMAN}",
        SHEET.replace("\n", "\r"),
        SHEET.replace("\n", ",\n"),
        SHEET.replace(",", " , ").replace("immun", "IMMUN").rstrip(),
        SHEET.replace("0.35", "35%").replace("0.49", "rest").replace("0.25", "1/4"),
        SHEET.replace("Reaktion", "").replace("keine", '"a ""b"",\nc"').replace("x,", '5" x,'),
        ",keine,schwach,mäßig,x\nimmun,.35,.3,.21,.14\nanfällig,.09,.17,.25,.49\n",
        "anfällig,immun\n.09,.35\n.17,.3\n.25,.21\n.49,.14\n",
        ".35,.09\n.3,.17\n.21,.25\n.14,.49\n",
        "Trial results,\n.35,.09\n.3,.17\n.21,.25\n.14,.49\n",
        f"Year,2026,\n{SHEET}",
        f"{SHEET}Total,1,100%\n",
        '"anfällig" "immun"\n"no sign" .09 .35\n"b" .17 .3\n"c" .25 .21\n"d" .49 .14\n',
        "# anfällig,immun\n.09,.35\n.17,.3\n.25,.21\n.49,.14\n",
        "# from trial 2\n# anfällig immun\n.09 .35\n.17 .3\n.25 .21\n.49 .14\n",
    ],
)
def test_csv_as_spreadsheets_save_it(shell, sheet):
    shell.write("data/t.csv", sheet)
    shell.write("data/p.yaml", USES_SHEET)
    assert shell.json("solve data/p.yaml")["bayes_risk"] == approx(3.76)


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_other_tables(shell, suffix):
    frame = pl.read_csv(SHEET.encode())
    (frame.write_parquet if suffix == "parquet" else frame.write_ndjson)(f"t.{suffix}")
    answer = shell.json("solve -", USES_SHEET.replace("csv", suffix))
    assert (answer["bayes_risk"], answer["policy"]["mäßig"]) == (approx(3.76), "a1")


@pytest.mark.parametrize("prior", ["state,p\nu,.6\nv,.4", "u,v\n.6,.4", "u,.6\nv,.4", ".6\n.4"])
def test_prior_from_a_file(shell, prior):
    shell.write("prior.csv", prior)
    np.save("t.npy", [[0.35, 0.09], [0.30, 0.17], [0.21, 0.25], [0.14, 0.49]])
    answer = shell.json("solve -", f"prior: prior.csv\nlikelihood: t.npy\n{LOSS}")
    assert answer["bayes_risk"] == approx(3.76)


def test_rounding_is_rescaled_with_a_note(shell):
    done = shell.run("solve - --json", "{prior: [0.333, 0.333, 0.333], loss: {go: [3, 6, 9]}}")
    assert '"bayes_risk": 6' in done.stdout
    assert "sum to 0.999" in done.stderr


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", -4),
        ("2**3^2", 512),
        ("2^-1", 0.5),
        ("1 - 2 - 3", -4),
        ("12 / 2 × 3", 18),
        ("0 < 2 < 1", 0),
        ("(0.1 * 3 == 0.3) + (1 != 2)", 2),
        ("max(1, min(5, 3), abs(-2))", 3),
        ("log(exp(2)) + sqrt(2)", 2 + math.sqrt(2)),
        ("1e-2%", 1e-4),
    ],
)
def test_formulas(text, value):
    assert parse_formula(text).value({}) == approx(value)


@pytest.mark.parametrize(
    ("prior", "settings", "expected"),
    [
        ("{a: .5, b: .3, c: .2}", "prior.a=.75", [0.75, 0.15, 0.1]),
        ("{a: .5, b: .3, c: rest}", "prior.A=.6", [0.6, 0.3, 0.1]),
        ("{a: .5, b: .3, c: .2}", "prior.a=.4 --set prior.b=.4", [0.4, 0.4, 0.2]),
        ("{a: .5, b: .3, c: .2}", "'prior={c: .7, b: .2, a: .1}'", [0.1, 0.2, 0.7]),
        ("{a: .5, b: .3, c: .2}", "'prior=[.1, .2, .7]'", [0.1, 0.2, 0.7]),
        ("{a.1: 1, b: 0}", "prior.a.1=20%", [0.2, 0.8]),
        ("[p, rest], parameters: {p: .5}", "p=1/4", [0.25, 0.75]),
        ("uniform, states: 3", "prior.s2=.5", [0.25, 0.5, 0.25]),
    ],
)
def test_setting_probabilities(shell, prior, settings, expected):
    text = f"{{prior: {prior}, likelihood: {{x: 1}}}}"
    answer = shell.json(f"posterior - --observed x --set {settings}", text)
    assert list(answer["posterior"].values()) == approx(expected)


@pytest.mark.parametrize(
    ("loss", "setting"),
    [
        ("{go: [2, 4]}", "loss.go.v=10"),
        ("{go: 2}", "loss.go.v=10"),
        ("{u: {go: 2}, v: {go: 4}}", "loss.v.go=10"),
        ("{stay: 9}", "'loss.go=[2, 10]'"),
        ("zero-one", "'loss={go: {v: 10, u: 2}}'"),
    ],
)
def test_setting_losses(shell, loss, setting):
    answer = shell.json(f"solve - --set {setting}", f"{{prior: {{u: .75, v: .25}}, loss: {loss}}}")
    assert answer["without_data"]["expected_loss"]["go"] == approx(4)
