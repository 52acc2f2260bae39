"""A result in one of the four formats."""

from importlib import import_module
from types import ModuleType

from bayesdec_cli.report.blocks import Aside, Block
from bayesdec_cli.solver.result import Result


def view_of(result: Result) -> ModuleType:
    """Each kind of result has a module in `views` with a `report` and a `sheet`."""
    return import_module(f"bayesdec_cli.report.views.{result.kind}")


def render(result: Result, form: str, *, brief: bool = False, explain: bool = False) -> str:
    working: list[Block] = []
    if explain:
        from bayesdec_cli.report.working import working_for

        working = working_for(result)
    if form == "json":
        import json

        fields = result.to_dict(brief=brief)
        if working:
            from bayesdec_cli.report.working import as_lines

            fields["working"] = as_lines(working)
        return json.dumps(fields, ensure_ascii=False, allow_nan=False) + "\n"
    if form == "csv":
        from bayesdec_cli.report.spreadsheet import to_csv

        return to_csv(view_of(result).sheet(result))
    report = iter(view_of(result).report(result))
    problem = result.problem
    named = f"{problem.name}, from" if problem.name not in problem.file else "From"
    blocks = [next(report), *(() if brief else report), *working, Aside(f"{named} {problem.file}")]
    if form == "markdown":
        from bayesdec_cli.report.markdown import to_markdown

        return to_markdown(blocks)
    from bayesdec_cli.report.terminal import to_terminal

    return to_terminal(blocks)
