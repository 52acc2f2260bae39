"""Imports run one way."""

import re

import pytest
from conftest import ROOT

SHARED = {"errors", "limits", "names", "progress"}
BELOW = {
    "model": {"sample"},
    "sample": {"model"},
    "reading": {"model"},
    "solver": {"model", "sample"},
    "analysis": {"model", "reading", "solver"},
    "report": {"model", "sample", "reading", "solver", "analysis"},
    "api": {"model", "reading", "solver", "analysis"},
    **{name: set() for name in sorted(SHARED)},
}


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below_it(layer):
    package = ROOT / "bayesdec_cli"
    source = "".join(
        p.read_text("utf-8")
        for p in (*package.glob(f"{layer}.py"), *package.glob(f"{layer}/**/*.py"))
    )
    imported = set(re.findall(r"(?:from|import) bayesdec_cli(?:\.| import )(\w+)", source))
    assert source
    assert imported <= {layer, *SHARED, *BELOW[layer]}
