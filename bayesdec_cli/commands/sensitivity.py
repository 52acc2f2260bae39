import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import options
from bayesdec_cli.commands.output import show
from bayesdec_cli.commands.plotting import draw, plot_options
from bayesdec_cli.commands.progress import progress_bar


def _ranges(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> dict[str, tuple[str, str] | None]:
    found: dict[str, tuple[str, str] | None] = {}
    for text in values:
        name, equals, span = (part.strip() for part in text.partition("="))
        low, _, high = span.partition(":")
        if not name or (equals and not (low and high)) or ":" in high:
            raise click.BadParameter(f"{text!r} should read NAME or NAME=LOW:HIGH")
        if name in found:
            raise click.BadParameter(f"{name!r} is given twice")
        found[name] = (low, high) if equals else None
    return found


@click.command()
@options.file
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME[=LOW:HIGH]",
    callback=_ranges,
    help="A parameter, or a dotted path as for --set. Repeatable.",
)
@options.settings
@options.brief
@plot_options
@options.report_format
def sensitivity(
    file: str | None,
    vary: dict[str, tuple[str, str] | None],
    settings: dict[str, str],
    brief: bool,
    plot: bool,
    plot_file: str | None,
    form: str | None,
) -> None:
    """Find when the answer would change.

    Without --vary it tries each number of the problem alone, and lists the most fragile first.

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec sensitivity vaccine.yaml
      bayesdec sensitivity vaccine.yaml --vary prior.s1 --vary loss.a2.s2=0:100 --plot
    """
    with progress_bar():
        result = bayesdec.sensitivity(options.load(file, settings), vary)
    show(result, form, brief=brief, drawing=draw(result, plot=plot, plot_file=plot_file))
