import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import options
from bayesdec_cli.commands.output import refuse_several_tables, set_apart, show
from bayesdec_cli.commands.plotting import draw, plot_options
from bayesdec_cli.commands.progress import progress_bar


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@options.observed
@click.option(
    "--steps", type=click.IntRange(1), metavar="N", help="Plan N searches, one after another."
)
@options.settings
@options.brief
@options.exact
@options.explain
@plot_options
@options.report_format
def solve(
    files: tuple[str, ...],
    observed: tuple[str, ...],
    steps: int | None,
    settings: dict[str, str],
    brief: bool,
    exact: bool,
    explain: bool,
    plot: bool,
    plot_file: str | None,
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
    refuse_several_tables(files, form)
    if len(files) > 1 and plot_file:
        raise click.UsageError("--plot-file holds one plot, so give it one problem")
    problems = [options.load(file, settings, exact=exact) for file in files or [None]]
    with progress_bar():
        results = [bayesdec.solve(problem, observed=observed, steps=steps) for problem in problems]
    for index, result in enumerate(results):
        set_apart(index, form)
        drawing = draw(result, plot=plot, plot_file=plot_file)
        show(result, form, brief=brief, explain=explain, drawing=drawing)
