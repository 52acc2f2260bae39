import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import bayesdec_cli as bayesdec
from bayesdec_cli.commands.main import main
from bayesdec_cli.output import terminal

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


@pytest.fixture
def splits(monkeypatch):
    """The titles of the tables that were split to fit the terminal."""
    titles, panels = [], terminal._panels

    def watched(table, room):
        found = list(panels(table, room))
        titles.extend([table.title] * (len(found) - 1))
        return found

    monkeypatch.setattr(terminal, "_panels", watched)
    return titles


@pytest.fixture(params=range(20))
def rng(request):
    """Makes a test a property test: it runs once for each of 20 seeds."""
    return np.random.default_rng(request.param)


def start(line, **options):
    """A real process that is still running, with a pipe on each stream."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*PROGRAM, *shlex.split(line)], **pipes, **options)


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


class Blend:
    """A mixture of scipy.stats distributions, as the independent method for ours."""

    def __init__(self, weights, parts):
        self.weights, self.parts = np.divide(weights, np.sum(weights)), parts

    def pdf(self, x):
        with np.errstate(all="ignore"):
            return self.weights @ [part.pdf(x) for part in self.parts]

    def cdf(self, x):
        with np.errstate(all="ignore"):
            return self.weights @ [part.cdf(x) for part in self.parts]


def random_family(rng):
    """A distribution in our notation and scipy's, at a scale from 0.001 to 1,000."""
    centre, scale, shape = rng.normal(0, 3), 10 ** rng.uniform(-3, 3), rng.uniform(0.6, 9)
    share, skewed = shape / 9, stats.lognorm(shape / 6, centre, scale)
    ends = {"min": centre, "mode": centre + share * scale, "max": centre + scale}
    families = [
        ("normal", {"mean": centre, "sd": scale}, stats.norm(centre, scale)),
        ("gamma", {"shape": shape, "scale": scale}, stats.gamma(shape, 0, scale)),
        ("beta", {"alpha": shape, "beta": 1 + scale}, stats.beta(shape, 1 + scale)),
        ("uniform", {"from": centre, "to": centre + scale}, stats.uniform(centre, scale)),
        ("exponential", {"rate": 1 / scale}, stats.expon(0, scale)),
        ("laplace", {"mean": centre, "scale": scale}, stats.laplace(centre, scale)),
        (
            "lognormal",
            {"meanlog": centre, "sdlog": shape / 6},
            stats.lognorm(shape / 6, 0, np.exp(centre)),
        ),
        (
            "student-t",
            {"df": shape + 3, "mean": centre, "scale": scale},
            stats.t(shape + 3, centre, scale),
        ),
        ("triangular", ends, stats.triang(share, centre, scale)),
        ("pert", ends, stats.beta(1 + 4 * share, 5 - 4 * share, centre, scale)),
        ("percentiles", {str(p): skewed.ppf(p / 100) for p in (5, 50, 95)}, skewed),
    ]
    name, parameters, rival = families[rng.integers(len(families))]
    return {name: parameters}, rival


def random_distribution(rng):
    weights = rng.uniform(0.2, 3, rng.choice([1, 1, 2, 3]))
    notations, parts = zip(*(random_family(rng) for _ in weights), strict=True)
    mixture = [{"weight": w, **each} for w, each in zip(weights, notations, strict=True)]
    return {"mixture": mixture} if len(parts) > 1 else notations[0], Blend(weights, parts)


def random_plan_problem(rng):
    """Some tests are free, some repeat, and some have a result that rules a state out."""
    states, tests = rng.integers(2, 4), {}
    for index, repeat in enumerate(
        [[1], [4], [1, 1, 1, 1], [2, 2], [3, 1], [1, 2, 1]][rng.integers(6)]
    ):
        likelihood = rng.random((rng.integers(2, 4), states)) ** 2
        likelihood[0, 0] *= rng.random() > 0.2
        cost = rng.choice([0, 0.05, 0.3, 1]) * rng.random()
        tests[f"t{index}"] = {
            "cost": cost,
            "repeat": repeat,
            "likelihood": likelihood / likelihood.sum(axis=0),
        }
    loss = rng.uniform(0, 20, (states + 1, states)) * (1 - np.eye(states + 1, states))
    return {"prior": rng.dirichlet([3] * states), "tests": tests, "loss": loss}
