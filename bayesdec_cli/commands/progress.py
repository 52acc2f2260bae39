"""A progress bar on a terminal's stderr, once work has gone on for a while."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bayesdec_cli.core.progress import listener

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar() -> Iterator[None]:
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
