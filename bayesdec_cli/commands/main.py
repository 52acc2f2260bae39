"""The `bayesdec` command, and how it ends."""

import gc
import io
import os
import signal
import sys
from typing import Any

import click

from bayesdec_cli import __version__
from bayesdec_cli.commands.output import show_error
from bayesdec_cli.commands.reports import check, example, posterior, risk, sensitivity, solve, value
from bayesdec_cli.core.errors import BayesdecError

COMMANDS = ("solve", "posterior", "risk", "sensitivity", "value", "decide", "check", "example")


class _Commands(click.Group):
    """Keeps the commands in their order, and turns their failures into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "decide":  # Its many options would slow the start of the others.
            from bayesdec_cli.commands.decide import decide

            return decide
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BayesdecError as error:
            show_error(error)
        except BrokenPipeError:
            # The reader has all that it wants. Python's last flush must not complain either.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            reason = error.strerror or error
            show_error(BayesdecError(f"{error.filename or 'cannot go on'}: {reason}"))
        except MemoryError:
            show_error(BayesdecError("this problem needs more memory than there is"))
        raise click.exceptions.Exit(1)


@click.group(
    cls=_Commands,
    commands=[solve, posterior, risk, sensitivity, value, check, example],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="bayesdec")
def main() -> None:
    """A Bayesian decision calculator: what to do, what it will cost, and how firm that is.

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec solve vaccine.yaml
    """


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # So that a terminated run tidies up as an interrupted one does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Idle BLAS threads would otherwise spin, and take a core from the table reader.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")
    if sys.argv[1:2] == ["value"]:  # its many small products would spend their time waking threads
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Freeing one large block teaches malloc to reuse memory, and not map each array afresh.
    # That saves a large search a quarter of its page faults and a tenth of its processor time.
    bytes(30_000_000)
    # Importing, or reading a large tree, makes many objects and no garbage to collect.
    gc.set_threshold(200_000, 100)
    try:
        main(prog_name="bayesdec")
    finally:
        gc.freeze()
