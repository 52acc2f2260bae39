"""The commands that read a problem and report on it."""

from typing import Unpack

import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import completion, options
from bayesdec_cli.commands.output import Display, progress_bar, show, show_error, write


@click.command()
@options.files
@options.observed
@click.option(
    "--steps", type=click.IntRange(1), metavar="N", help="Plan N searches, one after another."
)
@options.settings
@options.exact
@options.display("brief", "explain", "plot")
def solve(
    files: tuple[str, ...],
    observed: tuple[str, ...],
    steps: int | None,
    settings: dict[str, str],
    exact: bool,
    **display: Unpack[Display],
) -> None:
    """Find what to do, and what it will cost.

    Without FILES, the problem is read from a pipe, or is the one problem file in this folder.

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec solve vaccine.yaml
      bayesdec solve vaccine.yaml --observed x3 --set prior.s1=50% --explain
    """
    _refuse_several(files, display)
    problems = [options.load(file, settings, exact=exact) for file in files or [None]]
    with progress_bar():
        results = [bayesdec.solve(problem, observed=observed, steps=steps) for problem in problems]
    for index, result in enumerate(results):
        show(result, display, first=not index)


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
@options.exact
@options.display("brief", "explain", "plot")
def posterior(
    file: str | None,
    observed: tuple[str, ...],
    level: float,
    settings: dict[str, str],
    exact: bool,
    **display: Unpack[Display],
) -> None:
    """Update the belief; the file needs no loss.

    \b
    Example:
      bayesdec example rare-disease | bayesdec posterior --observed positive
    """
    problem = options.load(file, settings, exact=exact)
    show(bayesdec.posterior(problem, observed=observed, level=level), display)


@click.command()
@options.file
@click.option("--policy", "policies", multiple=True, metavar="POLICY", help="Repeatable.")
@options.settings
@options.exact
@options.display("brief", "explain")
def risk(
    file: str | None,
    policies: tuple[str, ...],
    settings: dict[str, str],
    exact: bool,
    **display: Unpack[Display],
) -> None:
    """Compare policies with the best one.

    Without --policy it compares optimal, every always- policy, and the file's own.

    \b
    POLICY is a name under the file's 'policies', or one of:
      optimal            the Bayes rule or plan
      always-ACTION      that action, whatever is seen
      random             an even draw among the actions
      x1=a2,*=a1         a rule, observation by observation
      bass<17<salmon     cut points on a measurement
      0.5  or  30,15     a proposed estimate, or search point
      minimax            the rule whose worst state is least bad
      all                every deterministic rule of a small table

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec risk vaccine.yaml --policy always-a1 --policy 'x4=a1,*=a2'
    """
    with progress_bar():
        risks = bayesdec.risk(options.load(file, settings, exact=exact), policies)
    show(risks, display)


@click.command()
@options.file
@options.vary
@options.ranges("--against", "A second input, to map the best decision over both.")
@options.settings
@options.display("brief", "plot")
def sensitivity(
    file: str | None,
    vary: options.Ranges,
    against: options.Ranges,
    settings: dict[str, str],
    **display: Unpack[Display],
) -> None:
    """Find when the answer would change.

    Without --vary it tries each number of the problem alone, and lists the most fragile first.

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec sensitivity vaccine.yaml
      bayesdec sensitivity vaccine.yaml --vary prior.s1 --vary loss.a2.s2=0:100 --plot
      bayesdec sensitivity vaccine.yaml --vary prior.s1 --against loss.a2.s2=0:100
    """
    with progress_bar():
        result = bayesdec.sensitivity(options.load(file, settings), vary, against=against)
    show(result, display)


@click.command()
@options.file
@click.option(
    "--of",
    multiple=True,
    metavar="NAME[,NAME...]",
    shell_complete=completion.learnable,
    help="An unknown, column, event or test, or a group that is learnt together. Repeatable.",
)
@options.settings
@options.display("brief", "plot")
def value(
    file: str | None, of: tuple[str, ...], settings: dict[str, str], **display: Unpack[Display]
) -> None:
    """Find what is worth knowing before you decide.

    Without --of it takes each unknown alone, and lists the most valuable first. If the file has
    'studies', it says whether to run one, and how large.

    \b
    Example:
      bayesdec example funding > funding.yaml
      bayesdec value funding.yaml --plot
      bayesdec value funding.yaml --of gain,extra_cost --set wtp=30000
    """
    with progress_bar():
        result = bayesdec.value(options.load(file, settings), of=of)
    show(result, display)


@click.command()
@options.files
@options.settings
@options.display()
def check(files: tuple[str, ...], settings: dict[str, str], **display: Unpack[Display]) -> None:
    """Report every mistake in problem files.

    It also points out dominated actions, impossible observations and unused parameters.

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec check vaccine.yaml
    """
    _refuse_several(files, display)
    failed = False
    for index, file in enumerate(files or [None]):
        try:
            show(bayesdec.check(options.load(file, settings)), display, first=not index)
        except bayesdec.BayesdecError as error:
            show_error(error)
            failed = True
    if failed:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("name", required=False, shell_complete=completion.example_names)
@click.option("--schema", is_flag=True, help="Print the JSON Schema of problem files, for editors.")
def example(name: str | None, schema: bool) -> None:
    """List the bundled problems, or print one to edit.

    \b
    Example:
      bayesdec example
      bayesdec example vaccine > vaccine.yaml
    """
    if schema and name:
        raise click.UsageError("one schema serves every problem, so --schema takes no NAME")
    if schema:
        from bayesdec_cli.commands.schema import schema_text

        write(schema_text())
        return
    if name:
        write(bayesdec.example(name))
        return
    from bayesdec_cli.files.loading import example_descriptions
    from bayesdec_cli.output.blocks import Table
    from bayesdec_cli.output.terminal import to_terminal

    rows = list(example_descriptions().items())
    title = "Print one with: bayesdec example NAME > NAME.yaml"
    write(to_terminal([Table(title, ["name", "problem"], rows, words=(0, 1))]))


def _refuse_several(files: tuple[str, ...], display: Display) -> None:
    if len(files) > 1 and display["form"] == "csv":
        raise click.UsageError("CSV holds one table, so give it one file; --json takes several")
    if len(files) > 1 and display.get("plot_file"):
        raise click.UsageError("--plot-file holds one plot, so give it one problem")
