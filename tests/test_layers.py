"""Imports run one way. Those inside functions, and those for type checking, count too."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from conftest import ROOT

PACKAGE = ROOT / "bayesdec_cli"
# A part may import those on earlier lines, and those before it on its own line.
LAYERS = [
    *("core", "output", "files", "kind"),
    *("distributions", "sample", "draws"),
    *("states", "quantity", "search", "tree", "kinds"),
    *("rows", "sensitivity_analysis", "cost_effectiveness", "information"),
    *("api", "results", "__init__", "commands", "__main__"),
]
READERS = r"(files|draws)\..*|.*\.(edit|read\w*)"
REPORTS = r"output\..*|.*\.(report|explain|plot)\w*"
SOLVERS = r"(core|distributions|sample|states|quantity|search|tree)\..*"


def module(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("bayesdec_cli"):
            source = PACKAGE.joinpath(*node.module.split(".")[1:])
            for name in node.names:
                options = source / f"{name.name}.py", source / "__init__.py"
                yield module(next(filter(type(path).exists, options), source.with_suffix(".py")))


IMPORTS = {module(path): set(imports(path)) for path in sorted(PACKAGE.rglob("*.py"))}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    own = [name for name in IMPORTS if name.partition(".")[0] == layer]
    used = {each.partition(".")[0] for name in own for each in IMPORTS[name]}
    assert own
    assert used <= {*LAYERS[: LAYERS.index(layer) + 1]}


def test_no_import_runs_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(IMPORTS)


def test_solvers_import_no_reader_and_no_report():
    edges = f"{READERS}|{REPORTS}"
    solvers = [n for n in IMPORTS if re.fullmatch(SOLVERS, n) and not re.fullmatch(edges, n)]
    found = {(n, each) for n in solvers for each in IMPORTS[n] if re.fullmatch(edges, each)}
    assert len(solvers) > 30
    assert {(name, each) for name, each in found if not name.endswith(".kind")} == set()
