import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import options
from bayesdec_cli.commands.output import refuse_several_tables, set_apart, show, show_error


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@options.settings
@options.report_format
def check(files: tuple[str, ...], settings: dict[str, str], form: str | None) -> None:
    """Report every mistake in problem files.

    It also points out dominated actions, impossible observations and unused parameters.

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec check vaccine.yaml
    """
    refuse_several_tables(files, form)
    failed = False
    for index, file in enumerate(files or [None]):
        set_apart(index, form)
        try:
            show(bayesdec.check(options.load(file, settings)), form)
        except bayesdec.BayesdecError as error:
            show_error(error)
            failed = True
    if failed:
        raise click.exceptions.Exit(1)
