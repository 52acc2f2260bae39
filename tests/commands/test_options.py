"""An option has its effect or says why not; tables fit; colour and completion."""

import json
import re

import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from bayesdec_cli.commands.main import main

OPTIONS = {
    "solve": ["--observed z", "--steps 2", "--brief", "--explain", "--plot"],
    "posterior": ["--observed z", "--level 0.5", "--brief", "--explain", "--plot"],
    "risk": ["--policy z", "--brief", "--explain"],
}


@pytest.mark.parametrize("command", OPTIONS)
@pytest.mark.parametrize("name", ["vaccine", "condominiums", "drilling", "coin"])
def test_no_option_is_silently_ignored(shell, name, command):
    shell.example(name)
    bare = shell.run(command + f" {name}.yaml")
    for option in OPTIONS[command] * (not bare.exit_code):
        assert shell.run(f"{command} {name}.yaml {option}").output != bare.output, option
    assert not bare.exit_code or "needs a 'prior'" in bare.stderr


def test_options_that_a_report_has_no_place_for_say_so(shell):
    shell.example("payment")
    assert "--brief does not apply" in shell.run("solve payment.yaml --brief --format csv").stderr
    line = "decide payment.yaml --probability fraud=p --summary --losses"
    assert "do not apply" in shell.run(line, "p\n0.5\n").stderr
    assert shell.run("example vaccine --schema").exit_code == 2


def test_long_names_wrap_before_a_table_is_split(shell, splits):
    names = [f"the_uncertain_input_{index}" for index in range(6)]
    problem = {
        "population": 1e6,
        "unknowns": {name: {"prior": {"normal": {"mean": 0, "sd": 1}}} for name in names},
        "payoff": {"go": " + ".join(names), "stop": 0},
    }
    report = shell.out(f"value - --of {','.join(names)}", json.dumps(problem))
    assert not splits
    assert max(map(len, report.splitlines())) <= 80
    assert all(report.count(name) == 2 for name in names)


@pytest.mark.parametrize("line", ["solve nothing.yaml", "solve vaccine.yaml --plot"])
@pytest.mark.parametrize("no_color", ["", "1"])
def test_no_color_holds(shell, line, no_color):
    shell.example("vaccine")
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_color}
    printed = CliRunner().invoke(main, line.split(), env=terminal, color=True).output
    assert bool(re.search(r"\x1b\[(\d+;)*3\d", printed)) != bool(no_color)


def test_a_summary_in_a_file_has_no_colour(shell, monkeypatch):
    shell.example("payment")
    monkeypatch.setenv("FORCE_COLOR", "1")
    shell.out("decide payment.yaml --probability fraud=p --summary -o out.txt", "p\n0.5\n")
    assert b"\x1b" not in (shell.folder / "out.txt").read_bytes()


@pytest.mark.parametrize(
    ("line", "start", "offered"),
    [
        ("solve funding.yaml --set", "w", ["weights", "wtp"]),
        ("solve funding.yaml --set", "cost_", ["cost_effectiveness"]),
        ("value ab-test.yaml --set", "studies.a longer test.s", ["studies.a longer test.size"]),
        ("sensitivity vaccine.yaml --vary", "prior", ["prior.s1", "prior.s2"]),
        ("sensitivity funding.yaml --vary wtp --against", "w", ["wtp"]),
        ("value funding.yaml --of", "gain,e", ["gain,extra_cost"]),
        ("solve - --set", "", []),
        ("solve broken.yaml --set", "", []),
    ],
)
def test_names_are_completed_from_the_file(shell, line, start, offered):
    for name in ("funding", "ab-test", "vaccine"):
        shell.example(name)
    shell.write("broken.yaml", "prior: [")
    found = ShellComplete(main, {}, "bayesdec", "").get_completions(line.split(), start)
    assert [each.value for each in found] == offered
