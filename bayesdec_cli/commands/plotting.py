"""--plot and --plot-file."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayesdec_cli.commands.options import Command
from bayesdec_cli.commands.output import show_notes
from bayesdec_cli.core.errors import BayesdecError

if TYPE_CHECKING:
    from bayesdec_cli.core.result import Result


def _checked(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None and Path(name).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter(f"{name!r} should end in .png, .svg or .pdf")
    if name and not find_spec("matplotlib"):
        raise BayesdecError(
            "--plot-file needs matplotlib, which is in the extra bayesdec[plot]; install it with: "
            f"{Path(sys.executable).name} -m pip install matplotlib"
        )
    return name


def plot_options(command: Command) -> Command:
    in_file = click.option(
        "--plot-file", type=click.Path(), callback=_checked, help="Write a .png, .svg or .pdf plot."
    )
    return click.option("--plot", is_flag=True, help="Draw a plot in the terminal.")(
        in_file(command)
    )


def _load_matplotlib() -> None:
    """A file needs no window, whatever backend a notebook has asked its commands to use."""
    import logging

    os.environ["MPLBACKEND"] = "agg"
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It remarks on settings we do not use.
    try:
        import_module("matplotlib")
    except UnicodeDecodeError:
        raise BayesdecError("matplotlib cannot read your matplotlibrc; save it as UTF-8") from None


def draw(result: "Result", *, plot: bool, plot_file: str | None) -> str:
    """Write the file, if one is asked for, and return what is to go to the terminal."""
    if not (plot or plot_file):
        return ""
    if plot_file:
        _load_matplotlib()
        from bayesdec_cli.commands.files import replacing
        from bayesdec_cli.output.image import save

        figure = result.plot()
        with replacing(plot_file) as stream:
            show_notes(save(figure, stream, Path(plot_file).suffix[1:].lower()))
    return result.presenter.characters() if plot else ""
