"""Finding the problem, exit statuses, pipes and signals."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, start

import bayesdec_cli as bayesdec


def test_the_root_of_a_clone_has_one_problem(shell):
    assert "4.8" in shell.process("risk --policy always-a1", cwd=ROOT).stdout
    assert "3.76" in shell.process("solve vaccine.yaml", cwd=ROOT).stdout


def test_other_yaml_is_not_taken_for_a_problem(shell):
    shell.example("vaccine")
    shell.write("compose.yml", "services: {web: nginx}")
    assert shell.json("solve")["file"] == "vaccine.yaml"
    shell.write("broken.yaml", "prior: [")
    assert "broken.yaml or vaccine.yaml" in shell.error("solve")


def test_a_pipe_wins_even_when_it_is_empty(shell):
    shell.example("vaccine")
    assert "umbrella" in shell.process("solve", input=bayesdec.example("umbrella")).stdout
    empty = shell.process("solve", input="")
    assert (empty.returncode, empty.stdout) == (1, "")


def test_several_files_give_a_line_each(shell):
    shell.example("vaccine")
    shell.example("umbrella")
    lines = shell.out("solve vaccine.yaml umbrella.yaml --json").splitlines()
    assert [json.loads(line)["bayes_risk"] for line in lines] == pytest.approx([3.76, 1])


@pytest.mark.parametrize("options", ["--set x", "--format pdf", "--json --format csv", "--nope"])
def test_malformed_options_exit_with_2(shell, options):
    assert shell.run(f"solve {options}").exit_code == 2


def test_check_points_things_out(shell):
    text = "{prior: [1, 0], likelihood: [[1, 0], [0, 1]], loss: [[1, 2], [1, 3], [0, 9]]}"
    found = shell.json("check -", text)
    assert (found["dominated"], found["impossible"]) == ({"a2": "a1"}, ["x2"])


def test_version_and_completion(shell):
    assert bayesdec.__version__ in shell.out("--version")
    words = {"COMP_WORDS": "bayesdec example vac", "COMP_CWORD": "2"}
    done = shell.process("", env=os.environ | words | {"_BAYESDEC_COMPLETE": "bash_complete"})
    assert done.stdout.strip() == "plain,vaccine"


def test_a_closed_pipe_ends_quietly(shell):
    np.save("t.npy", np.full((20_000, 2), 1 / 20_000))
    shell.write("p.yaml", "{prior: uniform, likelihood: t.npy, loss: zero-one}")
    with start("solve p.yaml --json") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_ctrl_c_ends_quietly(shell):
    with start("solve -") as process:
        process.stdin.write(b" " * 1_000_000)  # Returns only once the program is reading.
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
        assert (errors, process.returncode) == (b"", 130)


def test_a_table_problem_loads_no_heavy_library(shell):
    shell.example("vaccine")
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "solve", "vaccine.yaml"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    assert not any(
        name in imports for name in ("scipy", "polars", "matplotlib", "charset_normalizer")
    )
