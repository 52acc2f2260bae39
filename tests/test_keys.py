"""The keys that the examples leave out, against the schema, `check` and slips of the pen."""

import json
import random
import re

import jsonschema
import pytest
import yaml
from oracle import check_invariants
from test_everything import mutated

from bayesdec_cli.commands.schema import schema_text

SCHEMA = jsonschema.Draft7Validator(json.loads(schema_text()))
USERS = "arm,bought,spend,plan\nA,1,3.5,a\nA,0,1.5,b\nB,1,4.0,a\nB,1,2.5,a\nB,0,6.0,b\n"
# The command that reads all of each problem, and its text.
PROBLEMS = {
    "studies": (
        "value",
        """
population: 500
unknowns: {rate: {prior: {beta: {mean: 0.3, sd: 0.1}}}}
derived: {gain: 10 * rate}
payoff: {go: gain - 3, stop: 0}
studies:
  pilot: {observe: {rate: binomial}, size: [5, 20], cost: 2 + n, population: 500 - n}
""",
    ),
    "ranges": (
        "sensitivity",
        """
parameters: {fee: 2}
ranges: {fee: [0, 4, 1], prior.wet: [0.1, 0.9]}
prior: {wet: 0.3, dry: rest}
cost: {cover: [fee, fee], risk: [9, 0]}
""",
    ),
    "cost_effectiveness": (
        "solve",
        """
parameters: {wtp: 200}
cost_effectiveness: wtp
unknowns: {gain: {prior: {pert: {min: 0, mode: 0.3, max: 1}}}}
utility: {none: 0, pill: wtp * gain - 50, surgery: wtp * 2 * gain - 120}
""",
    ),
    "results": (
        "solve",
        """
results:
  good: {p: 0.6, posterior: {high: 0.9, low: 0.1}}
  poor: {p: 0.4, posterior: {high: 0.25, low: 0.75}}
payoff: {build: [20, -9], wait: [0, 0]}
""",
    ),
    "distributions": (
        "posterior",
        """
unknowns:
  a: {prior: {triangular: {min: 1, mode: 2, max: 4}}}
  b: {prior: {percentiles: {10: 28, 50: 32, 90: 40}}}
  c: {prior: {discrete: {1: 0.25, 2: 0.5, 4: rest}}}
  d: {prior: {dirichlet: {x: 1, y: 2}}, data: {multinomial: {x: 3, y: 4}}}
  e: {prior: flat, data: {normal: {mean: 5, n: 9, sample_sd: 2}}}
""",
    ),
    "raw data": (
        "posterior",
        """
unknowns:
  rate: {prior: flat, data: {binomial: {file: users.csv, column: bought, where: {arm: B}}}}
  basket: {prior: flat, data: {normal: {file: users.csv, column: spend}}}
  visits: {prior: flat, data: {poisson: {file: users.csv, column: bought, exposure: spend}}}
  mix: {prior: {dirichlet: {a: 1, b: 1}}, data: {multinomial: {file: users.csv, column: plan}}}
""",
    ),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_check_agrees_with_the_command_and_the_schema_allows_what_it_does(shell, name):
    shell.write("users.csv", USERS)
    (command, clean), chance = PROBLEMS[name], random.Random(name)
    assert shell.json("check -", clean)["valid"]
    for text in [clean, *(mutated(clean, chance) for _ in range(25))]:
        print(text)  # shown on a failure
        done = shell.run(f"{command} - --json", text)
        assert shell.run("check -", text).exit_code == done.exit_code
        if done.exit_code:
            assert re.search(r"^<stdin>|^\S+\.csv", done.stderr, re.M)
        else:
            check_invariants(json.loads(done.stdout, parse_constant=pytest.fail))
            SCHEMA.validate(yaml.load(text.expandtabs(), yaml.BaseLoader))


@pytest.mark.parametrize(
    ("setting", "fault"),
    [
        ("studies.pilot.cost=1/(n-5)", "no finite value where n is 5"),
        ("studies.pilot.population=10-n", "negative where n is 20"),
        ("studies.pilot.observe='{gain: binomial}'", "gain can be above 1"),
    ],
)
def test_check_finds_a_fault_in_a_study(shell, setting, fault):
    assert fault in shell.error(f"check - --set {setting}", PROBLEMS["studies"][1])
