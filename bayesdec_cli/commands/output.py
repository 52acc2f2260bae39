"""Results go to stdout; notes and errors go to stderr."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.output.text import printable

if TYPE_CHECKING:
    from bayesdec_cli.core.result import Result

_EXCERPT_WIDTH = 72


def write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def refuse_several_tables(files: tuple[str, ...], form: str | None) -> None:
    if len(files) > 1 and form == "csv":
        raise click.UsageError("CSV holds one table, so give it one file; --json takes several")


def set_apart(index: int, form: str | None) -> None:
    """A blank line between reports. JSON has one report to a line, so it needs none."""
    if index and form != "json":
        write("\n")


def show(
    result: "Result",
    form: str | None,
    *,
    brief: bool = False,
    explain: bool = False,
    drawing: str = "",
) -> None:
    if explain and form == "csv":
        raise click.UsageError("CSV has no place for --explain; use another --format")
    text = result.presenter.render(form or "table", brief=brief, explain=explain)
    show_notes(result.notes)
    write(text)
    # A plot would spoil what another program is to read.
    click.echo(drawing, nl=False, err=form not in (None, "table"), color=True)


def show_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(f"note: {printable(note)}", err=True)


def show_error(error: BayesdecError) -> None:
    for each in error.errors:
        place = click.style(printable(str(each.location or "bayesdec")) + ":", fg="red", bold=True)
        click.echo(f"{place} {printable(each.message)}{_excerpt(each.location)}", err=True)


def _excerpt(location: Location | None) -> str:
    """The line at fault, with a caret under the column."""
    if not (location and location.excerpt and location.column):
        return ""
    start = max(0, location.column - _EXCERPT_WIDTH + 12)
    line = location.excerpt[start : start + _EXCERPT_WIDTH].replace("\t", " ")
    from rich.cells import cell_len

    indent = cell_len(printable(line[: location.column - 1 - start]))
    return f"\n    {printable(line)}\n    {' ' * indent}^"
