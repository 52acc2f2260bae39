import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import click

from bayesdec_cli.commands import options
from bayesdec_cli.commands.files import STDIN, STDOUT, replacing, same_file
from bayesdec_cli.commands.output import Display, progress_bar, show, show_notes
from bayesdec_cli.core.names import counted
from bayesdec_cli.core.progress import listener

if TYPE_CHECKING:
    from bayesdec_cli.files.tables import DataTable
    from bayesdec_cli.rows.added import AddedColumns
    from bayesdec_cli.rows.decisions import Decided
    from bayesdec_cli.rows.summary import RowSummary

T = TypeVar("T")

_ROW_FORMATS = ("csv", "tsv", "jsonl", "parquet")
_SUFFIXES = {name: name for name in _ROW_FORMATS} | {
    "ndjson": "jsonl",
    "json": "jsonl",
    "pq": "parquet",
}


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("rows", default="-", type=options.PATH)
@options.pairs(
    "--probability",
    "probability",
    "STATE=COLUMN",
    "The row holds the belief. One state may be left out.",
)
@click.option(
    "--observed",
    multiple=True,
    metavar="COLUMN",
    help="The row holds evidence: COLUMN, A,B or TEST=COLUMN.",
)
@options.pairs(
    "--trained-prior", "trained_prior", "STATE=P", "The prior that the probabilities assume."
)
@options.pairs(
    "--parameter", "parameters", "NAME=COLUMN", "A parameter of the loss that differs by row."
)
@click.option("--posterior", is_flag=True, help="Add p_STATE for each state too.")
@click.option("--losses", is_flag=True, help="Add the expected loss of each action too.")
@click.option("--prefix", default="", help="Put this before the name of each added column.")
@click.option(
    "--on-error",
    type=click.Choice(["stop", "keep"]),
    default="stop",
    show_default=True,
    help="What a bad row does.",
)
@click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of rows that are not Unicode, such as cp1252.",
)
@click.option("--summary", is_flag=True, help="Give a report in place of the rows.")
@click.option("--truth", metavar="COLUMN", help="With --summary: the true state of each row.")
@options.pairs("--label", "labels", "VALUE=STATE", "What a value of --truth stands for.")
@options.ranges("--vary", "With --summary: the decision curve over one input.")
@click.option("--plot", is_flag=True, help="With --summary: draw a plot in the terminal.")
@options.plot_file
@options.settings
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="-",
    help="Write to a file, which appears only when complete.",
)
@options.formats(
    *dict.fromkeys([*_ROW_FORMATS, *options.REPORT_FORMATS]),
    text="The form of the rows, or of the summary.",
)
def decide(
    file: str,
    rows: str,
    posterior: bool,
    losses: bool,
    prefix: str,
    on_error: str,
    encoding: str | None,
    summary: bool,
    vary: options.Ranges,
    plot: bool,
    plot_file: str | None,
    settings: dict[str, str],
    output: str,
    form: str | None,
    **columns: Any,
) -> None:
    """Add the best action to every row of a table.

    ROWS is CSV, TSV, JSON Lines, Parquet or a workbook (book.xlsx#Sheet), from standard input by
    default. Without --probability or --observed, each state needs a column of its name.

    \b
    Example:
      bayesdec example payment > payment.yaml
      printf 'id,score\\n1,0.002\\n2,0.9\\n' > scores.csv
      bayesdec decide payment.yaml scores.csv --probability fraud=score
    """
    from bayesdec_cli.files.encodings import check_encoding
    from bayesdec_cli.files.tables import read_table, split_sheet
    from bayesdec_cli.files.tables.delimited import SheetTable
    from bayesdec_cli.rows.added import AddedColumns
    from bayesdec_cli.rows.columns import RowOptions
    from bayesdec_cli.rows.decisions import Decider

    _keep_interruptible()
    if re.search(r"(?i)\.(xls[xmb]?|ods)$", split_sheet(output)[0]):
        raise click.UsageError("the output cannot be written as a workbook; use a .csv file")
    form = _summary_form(form, output) if summary else _row_form(form, output)
    encoding = encoding and check_encoding(encoding)
    meaning, keep = RowOptions(**columns), on_error == "keep"
    if (meaning.truth and not summary) or (meaning.labels and not meaning.truth):
        raise click.UsageError("--label goes with --truth, and --truth with --summary")
    if (vary and not summary) or ((plot or plot_file) and not (vary or meaning.truth)):
        raise click.UsageError("--vary goes with --summary, and a plot with --vary or --truth")
    if rows == "-" and (file == "-" or sys.stdin.isatty()):
        raise click.UsageError("name a file of ROWS, or pipe the rows in and name the problem FILE")
    if summary and (posterior or losses or prefix):
        show_notes(
            ["a summary adds no columns, so --posterior, --losses and --prefix do not apply"]
        )
    problem = options.load(file, settings)
    _refuse_overwrite("-" if file == "-" else problem.file, output)
    path = split_sheet(rows)[0]
    if summary:
        _refuse_overwrite(path, output)
    if same_file(STDIN if rows == "-" else path, STDOUT):
        raise click.UsageError("the output would be read back as rows; use --output, not > or >>")
    decider = Decider(problem, meaning, losses=losses and not summary)
    decider.columns.refuse_idle(settings)
    # Rows that scroll by on a terminal are their own progress bar.
    scrolling = output == "-" and not summary and sys.stdout.isatty()
    notes: Sequence[str] = ()
    with _opened(path) as source, nullcontext() if scrolling else progress_bar():
        name = "<stdin>" if rows == "-" else rows
        table = read_table(source, name, decider.columns.wanted, encoding=encoding)
        if isinstance(table, SheetTable):
            _refuse_overwrite(path, output)
        if scrolling and (form or table.format) == "parquet":
            raise click.UsageError("Parquet is not for a terminal; give --output, or --format csv")
        batches = _with_progress(decider.decide(table), source)
        with nullcontext(sys.stdout.buffer) if output == "-" else replacing(output) as out:
            if summary:
                from bayesdec_cli.rows.curve import curve_for
                from bayesdec_cli.rows.summary import summarise

                found = summarise(decider, batches, curve_for(decider, vary), keep_errors=keep)
                _write_summary(
                    found, table, Display(form=form, plot=plot, plot_file=plot_file), out
                )
            else:
                added = AddedColumns(
                    decider.problem, prefix=prefix, posterior=posterior, losses=losses, errors=keep
                )
                notes = _write_rows(table, batches, added, form, out)
            source.close()  # Windows will not replace a file that is open.
    show_notes(notes)


def _write_summary(
    summary: "RowSummary", table: "DataTable", display: Display, out: BinaryIO
) -> None:
    from bayesdec_cli.api import finished
    from bayesdec_cli.rows.report import SummaryView

    def write(text: str) -> None:
        out.write((text if out is sys.stdout.buffer else click.unstyle(text)).encode())
        out.flush()

    summary = replace(summary, notes=(*summary.notes, *_blank_rows(table)))
    show(finished(SummaryView.of(summary)), display, write=write)


def _write_rows(
    table: "DataTable",
    batches: Iterable["Decided"],
    added: "AddedColumns",
    form: str | None,
    out: BinaryIO,
) -> Sequence[str]:
    from bayesdec_cli.rows.writers import writer_for

    writer = writer_for(table, form, added, out)
    writer.write(batches)
    errors = [f"{counted(writer.errors, 'row')} passed with an error"] if writer.errors else []
    return [*added.problem.notes, *errors, *_blank_rows(table)]


def _blank_rows(table: "DataTable") -> tuple[str, ...]:
    return (f"{counted(table.blanks.total, 'blank row')} left out",) if table.blanks.total else ()


def _keep_interruptible() -> None:
    """Importing polars sets a handler under which Ctrl-C no longer ends a wait on a pipe."""
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))


def _refuse_overwrite(source: str, output: str) -> None:
    if output != "-" and same_file(STDIN if source == "-" else source, output):
        raise click.UsageError(f"--output would put something else in place of the input {output}")


def _summary_form(form: str | None, output: str) -> str | None:
    if form and form not in options.REPORT_FORMATS:
        raise click.UsageError(f"a summary is a report, which cannot be {form}; try --format json")
    return form or {".json": "json", ".csv": "csv", ".md": "markdown"}.get(
        Path(output).suffix.lower()
    )


def _row_form(form: str | None, output: str) -> str | None:
    if form in ("table", "markdown"):
        raise click.UsageError(f"--format {form} is for --summary; rows are csv, jsonl or parquet")
    suffix = Path(output).suffix[1:].lower()
    if suffix in ("gz", "bz2", "xz", "zst", "zip"):
        raise click.UsageError(f"rows cannot be written as .{suffix}; use csv, jsonl or parquet")
    return _SUFFIXES.get(form or suffix)


def _opened(rows: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if rows == "-" else open(rows, "rb")


def _with_progress(batches: Iterable[T], source: BinaryIO) -> Iterator[T]:
    """By the place in the file, where there is one."""
    size = os.fstat(source.fileno()).st_size if sys.stderr.isatty() and source.seekable() else None
    for batch in batches:
        yield batch
        listener.get()("Deciding", source.tell() if size else 0, size)
