"""What to plot. Each kind of problem has a module here, whose `panels` takes its solutions."""

from importlib import import_module

from bayesdec_cli.report.drawing.panels import Panel
from bayesdec_cli.solver.result import Result


def panels_for(result: Result) -> list[Panel]:
    kind = "sensitivity" if result.kind in ("sensitivity", "fragility") else result.problem.kind
    return list(import_module(f"{__name__}.{kind}").panels(result))
