"""`python -m benchmarks [GROUP...]` prints a Markdown table of ratios and their targets."""

import compileall
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import bayesdec_cli

GROUPS = (
    "tables",
    "densities",
    "quantities",
    "search",
    "plans",
    "trees",
    "information",
    "rows",
    "curve",
    "sensitivity",
    "two_way",
)


def main() -> None:
    # An installed package is compiled; a clone may not be.
    compileall.compile_dir(Path(bayesdec_cli.__file__).parent, quiet=1)
    groups = [import_module(f"benchmarks.{name}") for name in sys.argv[1:] or GROUPS]
    print("| Case | bayesdec | Against | Ratio | Target |\n|---|---|---|---|---|")
    for group in groups:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            for row in group.run():
                print(f"| {' | '.join(row)} |", flush=True)
            os.chdir(Path(folder).parent)


main()
