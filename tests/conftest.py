import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import bayesdec_cli as bayesdec
from bayesdec_cli.commands.main import main

ROOT = Path(__file__).parents[1]
PROGRAM = [sys.executable, "-m", "bayesdec_cli"]


class Shell:
    """Runs bayesdec in an empty folder, in this process."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def example(self, name):
        return self.write(f"{name}.yaml", bayesdec.example(name))

    def run(self, line, stdin=None):
        return CliRunner().invoke(main, shlex.split(line), input=stdin, catch_exceptions=False)

    def out(self, line, stdin=None):
        done = self.run(line, stdin)
        assert done.exit_code == 0, done.stderr
        return done.stdout

    def json(self, line, stdin=None):
        return json.loads(self.out(f"{line} --json", stdin), parse_constant=pytest.fail)

    def error(self, line, stdin=None):
        done = self.run(line, stdin)
        assert done.exit_code == 1, done.output
        return done.stderr

    def process(self, line, **options):
        """As a real process, for what depends on pipes and signals."""
        options = {"stdin": subprocess.DEVNULL} | options if "input" not in options else options
        command = [*PROGRAM, *shlex.split(line)]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return Shell(tmp_path)


@pytest.fixture(params=range(20))
def rng(request):
    """Makes a test a property test: it runs once for each of 20 seeds."""
    return np.random.default_rng(request.param)


def solved(mapping, **options):
    return bayesdec.solve(bayesdec.load(mapping), **options).to_dict()


def random_table_problem(rng):
    """Never square, so that a transposed table cannot pass."""
    states, observations, actions = rng.permutation([2, 3, 4])
    weights = rng.integers(1, 20, (observations + 1, states))
    return {
        "prior": [f"{w}/{weights[0].sum()}" for w in weights[0]],
        "likelihood": [
            [f"{w}/{total}" for w, total in zip(row, weights[1:].sum(axis=0), strict=True)]
            for row in weights[1:]
        ],
        "loss": rng.integers(-20, 50, (actions, states)),
    }
