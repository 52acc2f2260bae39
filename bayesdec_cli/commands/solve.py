import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import options
from bayesdec_cli.commands.output import show, write


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@options.observed
@options.settings
@options.brief
@options.exact
@options.explain
@options.report_format
def solve(
    files: tuple[str, ...],
    observed: tuple[str, ...],
    settings: dict[str, str],
    brief: bool,
    exact: bool,
    explain: bool,
    form: str | None,
) -> None:
    """Find what to do, and what it will cost.

    Without FILES, the problem is read from a pipe, or is the one problem file in this folder.

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec solve vaccine.yaml
      bayesdec solve vaccine.yaml --observed x3 --set prior.s1=50% --explain
    """
    if len(files) > 1 and form == "csv":
        raise click.UsageError("CSV holds one table, so give it one file; --json takes several")
    problems = [options.load(file, settings, exact=exact) for file in files or [None]]
    results = [bayesdec.solve(problem, observed=observed) for problem in problems]
    for index, result in enumerate(results):
        write("\n" if index and form != "json" else "")
        show(result, form, brief=brief, explain=explain)
