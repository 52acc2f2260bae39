"""The docs and the schema say what the program does."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import ROOT

import bayesdec_cli as bayesdec
from bayesdec_cli.commands.main import COMMANDS, main
from bayesdec_cli.commands.schema import schema_text
from bayesdec_cli.core import limits
from bayesdec_cli.distributions import read_losses as point_losses
from bayesdec_cli.files import template
from bayesdec_cli.files.loading import examples
from bayesdec_cli.kinds import KINDS
from bayesdec_cli.quantity import read_data
from bayesdec_cli.search import read as search
from bayesdec_cli.search import read_locations as locations

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
SCHEMA = json.loads(schema_text())


def page(name):
    return PAGES[name].read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page(name))


def anchors(name):
    headings = re.findall(r"(?m)^#+ (.*)", page(name).lower())
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def bash(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env={"PATH": path, "COLUMNS": "80", "HOME": str(Path.home()), "PYTHONPATH": str(ROOT)},
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "console")])
def test_commands_print_what_the_docs_show(name, tmp_path):
    for block in blocks(name, "yaml"):
        if named := re.match(r"# (\S+\.yaml)\n", block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
    text = "".join(blocks(name, "console"))
    missing = {tool for tool in ("jq", "parallel") if not shutil.which(tool)}
    wanted = set()
    for command, shown in re.findall(r"(?m)^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", text):
        if tools := missing.intersection(re.findall(r"\b(\w+) ", command)):
            wanted |= tools
            continue
        printed = bash(command.replace("\n> ", "\n"), tmp_path).stdout
        pattern = "(?s:.*)".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, printed), f"{command}\n{printed}"
    if wanted:
        pytest.skip(f"some commands of {name} need {' and '.join(sorted(wanted))}; the rest pass")


def test_the_python_examples_run_and_pass_strict_mypy(tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(blocks("python.md", "python")))
    checker = (
        f"MYPYPATH={ROOT} mypy --strict --follow-imports=silent --cache-dir={ROOT}/.mypy_cache"
    )
    done = bash(f"python examples.py && {checker} examples.py", tmp_path)
    assert done.returncode == 0, done.stdout


def test_the_readme_shows_the_bundled_vaccine_problem():
    shown = blocks("README.md", "yaml")[0]
    assert yaml.safe_load(shown).items() <= yaml.safe_load(bayesdec.example("vaccine")).items()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_and_its_example_runs(name, tmp_path):
    command = main.get_command(None, name)
    flags = {max(each.opts, key=len) for each in command.params if each.opts[0].startswith("-")}
    assert {flag for flag in flags if flag not in page("commands.md")} == set()
    done = bash("set -e -o pipefail" + command.help.partition("Example:")[2], tmp_path)
    assert done.returncode == 0, done.stdout


def test_every_limit_is_listed():
    values = [value for name, value in vars(limits).items() if re.match("[A-Z]{2}", name)]
    listed = re.findall(r"(?m)\| ([\d,e]+) \|$", page("limits.md"))
    assert sorted(values) == sorted(float(each.replace(",", "")) for each in listed)


def test_links_lead_somewhere():
    for name, path in PAGES.items():
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page(name)):
            target = path.parent / file if file else path
            assert target.exists(), (name, file)
            assert not anchor or anchor in anchors(target.name), (name, file, anchor)


@pytest.mark.parametrize("name", examples())
def test_examples_fit_the_schema_and_a_stray_key_does_not(name):
    validator, problem = jsonschema.Draft7Validator(SCHEMA), yaml.safe_load(bayesdec.example(name))
    assert list(validator.iter_errors(problem)) == []
    assert not validator.is_valid(problem | {"priors": 1})


def test_the_schema_has_the_readers_keys():
    def keys(schema):
        return set(schema["properties"])

    def flat(groups):
        return {key for group in groups for key in ([group] if isinstance(group, str) else group)}

    defined, top = SCHEMA["definitions"], SCHEMA["properties"]
    assert set(top) == flat([template.COMMON_KEYS, *(kind.keys for kind in KINDS)])
    for kind, fields in read_data.DATA_KEYS.items():
        assert keys(defined["data"]["properties"][kind]) - {"n", "file", "column", "where"} == flat(
            fields
        )
    words, with_options = defined["named-loss"]["anyOf"]
    assert {*words["enum"], *keys(with_options)} == {
        *point_losses.POINT_LOSSES,
        *point_losses.ALIASES,
    }
    assert keys(with_options["properties"]["miss"]) == set(search.SWEEP_KEYS)
    assert keys(top["location"]) == flat([*locations.SOURCES, *locations.SOURCES.values()])
