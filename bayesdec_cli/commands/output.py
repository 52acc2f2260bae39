"""Results go to stdout; notes, progress and errors go to stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

import click

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.progress import listener
from bayesdec_cli.output.text import printable

if TYPE_CHECKING:
    from bayesdec_cli.core.result import Result

_EXCERPT_WIDTH = 72
_QUIET_SECONDS = 1.0


class Display(TypedDict):
    """The options that say how a result is shown."""

    form: str | None
    brief: NotRequired[bool]
    explain: NotRequired[bool]
    plot: NotRequired[bool]
    plot_file: NotRequired[str | None]


def write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def show(
    result: "Result", display: Display, *, first: bool = True, write: Callable[[str], None] = write
) -> None:
    form, explain, view = (
        display["form"] or "table",
        display.get("explain", False),
        result.presenter,
    )
    if explain and form == "csv":
        raise click.UsageError("CSV has no place for --explain; use another --format")
    if display.get("brief") and form == "csv":
        show_notes(["CSV is the main table in full, so --brief does not apply"])
    text = view.render(form, brief=display.get("brief", False), explain=explain)
    drawing = view.characters() if display.get("plot") else ""
    if name := display.get("plot_file"):
        _save_plot(result, name)
    show_notes(result.notes)
    # JSON has one report to a line; other reports need a blank line between them.
    write(text if first or form == "json" else f"\n{text}")
    # A plot would spoil what another program is to read.
    click.echo(drawing, nl=False, err=form != "table", color=True if form == "table" else None)


def _save_plot(result: "Result", name: str) -> None:
    import logging

    from bayesdec_cli.commands.files import replacing

    # A file needs no window, whatever backend a notebook has asked its commands to use.
    os.environ["MPLBACKEND"] = "agg"
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It remarks on settings we do not use.
    try:
        from bayesdec_cli.output.image import save
    except UnicodeDecodeError:
        raise BayesdecError("matplotlib cannot read your matplotlibrc; save it as UTF-8") from None
    figure = result.plot()
    with replacing(name) as stream:
        show_notes(save(figure, stream, name.rpartition(".")[2].lower()))


def show_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(f"note: {printable(note)}", err=True)


def show_error(error: BayesdecError) -> None:
    colour = False if os.environ.get("NO_COLOR") else None  # None leaves it to the stream
    for each in error.errors:
        place = click.style(printable(str(each.location or "bayesdec")) + ":", fg="red", bold=True)
        message = f"{place} {printable(each.message)}{_excerpt(each.location)}"
        click.echo(message, err=True, color=colour)


def _excerpt(location: Location | None) -> str:
    """The line at fault, with a caret under the column."""
    if not (location and location.excerpt and location.column):
        return ""
    start = max(0, location.column - _EXCERPT_WIDTH + 12)
    line = location.excerpt[start : start + _EXCERPT_WIDTH].replace("\t", " ")
    from rich.cells import cell_len

    indent = cell_len(printable(line[: location.column - 1 - start]))
    return f"\n    {printable(line)}\n    {' ' * indent}^"


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal's stderr, once work has gone on for a while."""
    start = time.monotonic()
    bar: Any = None
    tasks: dict[str, Any] = {}

    def update(what: str, done: float, total: float | None) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - start > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.enter_context(bar)
        if bar is not None:
            if what not in tasks:
                tasks[what] = bar.add_task(what, total=total)
            bar.update(tasks[what], completed=done, total=total)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.callback(listener.reset, listener.set(update))
        yield
