import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import options
from bayesdec_cli.commands.output import show
from bayesdec_cli.commands.plotting import draw, plot_options


@click.command()
@options.file
@options.observed
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.95,
    show_default=True,
    help="The probability inside an unknown's central interval.",
)
@options.settings
@options.brief
@options.exact
@options.explain
@plot_options
@options.report_format
def posterior(
    file: str | None,
    observed: tuple[str, ...],
    level: float,
    settings: dict[str, str],
    brief: bool,
    exact: bool,
    explain: bool,
    plot: bool,
    plot_file: str | None,
    form: str | None,
) -> None:
    """Update the belief; the file needs no loss.

    \b
    Example:
      bayesdec example rare-disease | bayesdec posterior --observed positive
    """
    problem = options.load(file, settings, exact=exact)
    result = bayesdec.posterior(problem, observed=observed, level=level)
    show(
        result,
        form,
        brief=brief,
        explain=explain,
        drawing=draw(result, plot=plot, plot_file=plot_file),
    )
