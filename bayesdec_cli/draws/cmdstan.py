"""The rows at the top of a CmdStan file that are not draws."""

import math
import os
import re
from itertools import islice
from pathlib import Path, PureWindowsPath

from bayesdec_cli.files.tables import DataTable, open_table


def rows_before_draws(path: Path, table: DataTable) -> int:
    """The saved warm-up, or the mean that heads a variational approximation."""
    settings = _settings(table)
    if settings.get("method") == "optimize":
        raise table.error("this is the output of CmdStan's optimizer: a mode, and not draws")
    if settings.get("method") == "generate_quantities":
        return _inherited(path, table, settings)
    return _own(path, table)


def _settings(table: DataTable) -> dict[str, str]:
    pattern = r"#\s*(\w+)\s*=\s*(.*?)( \(Default\))?[\s,;]*"
    found = (re.fullmatch(pattern, line) for line in table.preamble)
    return {setting[1]: setting[2] for setting in found if setting}


def _own(path: Path, table: DataTable) -> int:
    """The comment that ends adaptation is trusted first, since the settings can be wrong."""
    settings = _settings(table)
    if settings.get("method") == "variational":
        return 1
    saved = settings.get("save_warmup") in ("1", "true")
    if table.format != "csv" or not (saved or "method" in settings or "lp__" in table.names):
        return 0
    rows, adapted = _count_rows(path, table, until="# Adaptation terminated")
    if adapted:
        return rows
    # A model with no parameters is run as fixed_param, whichever algorithm the comments name.
    fixed = "accept_stat__" in table.names and "stepsize__" not in table.names
    if not saved or fixed or settings.get("algorithm", "").lower() == "fixed_param":
        return 0
    warmup, thin = settings.get("num_warmup", settings.get("warmup", "")), settings.get("thin", "1")
    if not (warmup.isdecimal() and thin.isdecimal() and int(thin)):
        raise table.error("the comments say that warm-up rows were saved, but not how many")
    samples = settings.get("num_samples", "")
    if samples.isdecimal() and rows == math.ceil(int(samples) / int(thin)):
        return 0  # the warm-up has been cut out already
    return math.ceil(int(warmup) / int(thin))


def _inherited(path: Path, table: DataTable, settings: dict[str, str]) -> int:
    """Some versions generate quantities for every row of a fit, warm-up included."""
    named = settings.get("fitted_params", "")
    places = (path.parent / named, path.parent / PureWindowsPath(named).name, Path(named))
    if not (source := next(filter(os.path.isfile, places), None)):
        return 0
    with open_table(source, comments=True, size=1 << 16) as fit:
        before, fitted = _own(source, fit), _count_rows(source, fit)[0]
    rows = _count_rows(path, table)[0]
    if before and rows not in (fitted, fitted - before):
        raise table.error(
            f"these {rows:,} rows were generated from {source}, which has {before:,} of warm-up "
            f"among {fitted:,}, so it is unclear which are draws; generate them again"
        )
    return before if rows == fitted else 0


def _count_rows(path: Path, table: DataTable, until: str | None = None) -> tuple[int, bool]:
    """The rows above a comment, or else all of them, and whether that comment was found."""
    rows = 0
    with path.open(encoding="ascii", errors="replace") as lines:
        for line in islice(lines, table.header_line, None):
            if until and line.startswith(until):
                return rows, True
            rows += _is_row(line, len(table.columns))
    return rows, False


def _is_row(line: str, width: int) -> bool:
    """A row may start with a spreadsheet's #N/A, so the mark alone does not make a comment."""
    if line.startswith("#"):
        return line[1:2] > "#" and any(line.count(mark) + 1 == width for mark in ",;\t")
    return bool(line.strip(",; \t\n"))
