import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import options
from bayesdec_cli.commands.output import show


@click.command()
@options.file
@options.observed
@options.settings
@options.exact
@options.explain
@options.report_format
def posterior(
    file: str | None,
    observed: tuple[str, ...],
    settings: dict[str, str],
    exact: bool,
    explain: bool,
    form: str | None,
) -> None:
    """Update the belief; the file needs no loss.

    \b
    Example:
      bayesdec example rare-disease | bayesdec posterior --observed positive
    """
    problem = options.load(file, settings, exact=exact)
    show(bayesdec.posterior(problem, observed=observed), form, explain=explain)
