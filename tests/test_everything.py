"""Every command on every example in every format, and the examples with slips in them."""

import csv
import io
import json
import random
import re

import pytest
from oracle import check_answer

import bayesdec_cli as bayesdec
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.loading import examples

SLIPS = [
    *(
        "0",
        "-1",
        "2",
        "0.5",
        "1e308",
        "1e-320",
        "1e99",
        "1e-99",
        "1e12",
        "nan",
        ".inf",
        "1/0",
        "9^9^9",
    ),
    *(
        "[]",
        "{}",
        "[[1]]",
        "{a: 1}",
        "[1, 2]",
        "~",
        '""',
        "rest",
        "uniform",
        "x.csv",
        "*a",
        "&a",
        "é",
    ),
    *(
        ":",
        ",",
        "-",
        "\t",
        "\n",
        "%",
        "]",
        "{",
        "#",
        "\0",
        "normal",
        "poisson",
        "squared",
        "zero-one",
    ),
]


def quick(name):
    text = bayesdec.example(name)
    return text.replace("  within:", "  samples: 2000\n  within:")


@pytest.mark.parametrize("command", ["solve", "posterior", "risk", "sensitivity", "value", "check"])
@pytest.mark.parametrize("name", examples())
def test_each_pairing_works_or_says_why_not(shell, monkeypatch, splits, name, command):
    # Solved once, and reported in each format.
    function, results = getattr(bayesdec, command), []

    def once(*given, **options):
        results.append(results[0] if results else function(*given, **options))
        return results[0]

    monkeypatch.setattr(bayesdec, command, once)
    shell.write("p.yaml", quick(name))
    line = f"{command} p.yaml"
    done = shell.run(f"{line} --json")
    if done.exit_code and command == "value":
        assert re.search("'value' compares named actions|needs 'events'|a 'prior'", done.stderr)
        return
    if done.exit_code:
        assert command == "posterior"
        assert re.search("--observed|the posterior is the prior|'prior'|no 'events'", done.stderr)
        return
    assert json.loads(done.stdout, parse_constant=pytest.fail)["file"] == "p.yaml"
    assert (
        len({len(row) for row in csv.reader(io.StringIO(shell.out(f"{line} --format csv")))}) == 1
    )
    explain = " --explain" * (command in ("solve", "posterior", "risk"))
    assert shell.out(f"{line}{explain} --format markdown").startswith("**")
    plot = " --plot" * (command in ("solve", "posterior", "sensitivity", "value"))
    report = shell.out(f"{line}{explain}{plot}")
    assert max(map(len, report.splitlines())) <= 80
    assert not splits


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"solve {name}"
            for name in ("vaccine", "fish", "plane", "coin", "funding", "ground-team", "work-up")
        ),
        "value work-up",
        "sensitivity work-up --vary prior.ill --vary tests.scan.cost",
    ],
)
def test_plot_files_keep_names_as_text(shell, line):
    name = line.split()[1]
    shell.write(f"{name}.yaml", quick(name))
    shell.out(f"""{line} --set 'name="$a_b$ <c>"' --plot-file p.svg""")
    assert "$a_b$ &lt;c&gt;" in (shell.folder / "p.svg").read_text()


def mutated(text, chance):
    pieces = re.findall(r"[\w.%/-]+|\s+|.", re.sub(r"(?m)^#.*\n", "", text))
    for _ in range(chance.choice([1, 1, 2])):
        words = [index for index, piece in enumerate(pieces) if piece.strip()]
        numbers = [index for index in words if pieces[index][0].isdigit()]
        at = chance.choice(numbers if numbers and chance.random() < 0.6 else words)
        # A digit that is doubled or mistyped often leaves a valid problem, with another answer.
        digit = re.sub(r"\d", str(chance.randrange(10)), pieces[at], count=1)
        near = [digit, digit, pieces[at] + pieces[at][-1:]]
        pieces[at] = chance.choice([chance.choice(SLIPS)] * 4 + ["", chance.choice(pieces), *near])
    return "".join(pieces)


@pytest.mark.parametrize("name", examples())
def test_a_slip_gets_the_right_answer_or_a_located_error(shell, name):
    chance, compared = random.Random(name), 0
    for text in [quick(name), *(mutated(quick(name), chance) for _ in range(30))]:
        print(text)  # shown on a failure
        done = shell.run("solve - --json", text)
        if done.exit_code:
            assert re.search("^<stdin>|^x.csv", done.stderr, re.M)
        else:
            compared += check_answer(text, json.loads(done.stdout))
    assert compared > 2


@pytest.mark.parametrize("name", ["vaccine", "work-up", "party", "drilling", "used-car", "funding"])
def test_a_slip_gets_values_within_the_evpi_or_a_located_error(shell, name):
    chance = random.Random(f"value {name}")
    for text in (mutated(quick(name), chance) for _ in range(15)):
        print(text)  # shown on a failure
        done = shell.run("value - --json", text)
        if done.exit_code:
            assert re.search("^<stdin>|^x.csv", done.stderr, re.M)
        else:
            found = json.loads(done.stdout)
            assert all(0 <= part["evppi"] <= found["evpi"] for part in found["parts"])


@pytest.mark.parametrize("name", examples())
def test_the_oracle_notices_a_wrong_answer(shell, name):
    def inflated(number):
        return float(number) * 1.2 + 0.05

    answer = shell.out("solve - --json", quick(name))
    wrong = json.loads(answer, parse_float=inflated)
    kept = ("action_probability", "probability_best", "point", "without_data", "standard_error")
    wrong |= {key: value for key, value in json.loads(answer).items() if key in kept}
    with pytest.raises(AssertionError):
        check_answer(quick(name), wrong)


def test_a_formula_has_a_finite_value_or_an_error(rng):
    tokens = [
        *"+-*/^()(),<%x.e0129 ",
        "**",
        "<=",
        "min(",
        "exp(",
        "log(",
        "sqrt(",
        "1e308",
        "`",
        "[",
        "−",
    ]
    for _ in range(300):
        try:
            formula = parse_formula("".join(rng.choice(tokens, rng.integers(1, 9))))
            value = formula.value(dict.fromkeys(formula.names, 2.0))
        except bayesdec.BayesdecError:
            continue
        assert abs(value) < float("inf")
