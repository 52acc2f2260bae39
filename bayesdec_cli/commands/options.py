"""Options that several commands share, so that each means the same everywhere."""

import sys
from collections.abc import Callable
from functools import wraps
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import completion

if TYPE_CHECKING:
    from bayesdec_cli.core.problem import Problem

Command: TypeAlias = Callable[..., None]
Ranges: TypeAlias = dict[str, tuple[str, ...] | None]

REPORT_FORMATS = ("table", "json", "csv", "markdown")
# Whether a file exists is the reader's to say: its exit status is 1, and it looks in problems/.
PATH = click.Path(allow_dash=True, readable=False)


def pairs(
    flag: str, name: str, metavar: str, text: str, **more: Any
) -> Callable[[Command], Command]:
    """A repeatable NAME=VALUE option, which reaches the command as a dict."""

    def split(
        ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
    ) -> dict[str, str]:
        found: dict[str, str] = {}
        for pair in values:
            key, _, value = pair.partition("=")
            if not (key.strip() and value.strip()):
                raise click.BadParameter(f"{pair!r} should read {metavar}")
            if found.setdefault(key, value) != value:
                raise click.BadParameter(f"{key!r} is given two values")
        return found

    return click.option(
        flag, name, multiple=True, metavar=metavar, callback=split, help=text, **more
    )


def formats(*choices: str, text: str = "The form of the report.") -> Callable[[Command], Command]:
    """--format and --json, which reach the command as `form`, None if neither is given."""

    def decorate(command: Command) -> Command:
        @click.option("--format", "form", type=click.Choice(choices, False), help=text)
        @click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
        @wraps(command)
        def merged(*, form: str | None, as_json: bool, **options: Any) -> None:
            if as_json and form not in (None, "json"):
                raise click.UsageError(f"--json and --format {form} disagree; keep one")
            command(form="json" if as_json else form, **options)

        return merged

    return decorate


def ranges(flag: str, text: str) -> Callable[[Command], Command]:
    """A repeatable option that names an input, and perhaps a range for it."""
    return click.option(
        flag,
        multiple=True,
        metavar="NAME[=LOW:HIGH[:STEP]]",
        callback=_split_ranges,
        shell_complete=completion.inputs,
        help=text,
    )


def _split_ranges(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> Ranges:
    found: Ranges = {}
    for text in values:
        name, equals, span = (part.strip() for part in text.partition("="))
        parts = tuple(part.strip() for part in span.split(":"))
        if not name or (equals and not (len(parts) in (2, 3) and all(parts))):
            raise click.BadParameter(f"{text!r} should read NAME or NAME=LOW:HIGH[:STEP]")
        if name in found:
            raise click.BadParameter(f"{name!r} is given twice")
        found[name] = parts if equals else None
    return found


def _picture(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None and Path(name).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter(f"{name!r} should end in .png, .svg or .pdf")
    if name and not find_spec("matplotlib"):
        raise bayesdec.BayesdecError(
            "--plot-file needs matplotlib, which is in the extra bayesdec[plot]; install it with: "
            f"{Path(sys.executable).name} -m pip install matplotlib"
        )
    return name


file = click.argument("file", required=False, type=PATH)
files = click.argument("files", nargs=-1, type=PATH)
settings = pairs(
    "--set",
    "settings",
    "NAME=VALUE",
    "Replace a parameter, or the value at a dotted path.",
    shell_complete=completion.paths,
)
observed = click.option(
    "--observed",
    multiple=True,
    metavar="RESULT",
    help="What was seen: a result, a number, 3,4.5 or TEST=RESULT. Repeatable.",
)
plot_file = click.option(
    "--plot-file", type=PATH, callback=_picture, help="Write a .png, .svg or .pdf plot."
)
exact = click.option("--exact", is_flag=True, help="Compute a table problem in fractions.")
vary = ranges("--vary", "A parameter, or a dotted path as for --set. Repeatable.")


def display(*wanted: str) -> Callable[[Command], Command]:
    """--format and --json, and those of `brief`, `explain` and `plot` that are wanted."""
    flags = {
        "brief": "Give the answer without the long tables.",
        "explain": "Show the working, step by step.",
        "plot": "Draw a plot in the terminal.",
    }

    def decorate(command: Command) -> Command:
        command = formats(*REPORT_FORMATS)(command)
        if "plot" in wanted:
            command = plot_file(command)
        for name in reversed(wanted):
            command = click.option(f"--{name}", is_flag=True, help=flags[name])(command)
        return command

    return decorate


def load(file: str | None, settings: dict[str, str], *, exact: bool = False) -> "Problem":
    from bayesdec_cli.files.loading import default_source
    from bayesdec_cli.kinds import KINDS

    return bayesdec.load(
        default_source(KINDS) if file is None else file, settings=settings, exact=exact
    )
