"""Sizes past which input is refused at once. docs/limits.md lists them."""

import sys

from bayesdec_cli.core.errors import BayesdecError, Location

FILE_BYTES = 64_000_000
NESTING = 50
VALUES = 10_000_000
FORMULA_CHARACTERS = 2_000
FORMULA_STEPS = 10_000
PARTS = 200
NAMES = 1_000_000
TABLE_CELLS = 200_000_000
EXACT_CELLS = 1_000_000
RECORD_BYTES = 64_000_000
SHEET_BYTES = 1_000_000_000  # of a workbook's sheet, unpacked
MAGNITUDE = 1e100
LOSS = 1e150
COUNT = 1e12
DIMENSIONS = 1_000
GRID_POINTS = 25_000_000
SAMPLES = 50_000_000
STEPS = 1_000
REPEATS = 7_069  # the most whose table fits, with two states and two results
PLAN_NODES = 50_000_000
PLAN_NODES_WITH_ATTITUDE = 2_000_000
RULES = 20_000
PROGRAM_CELLS = 10_000_000
INPUTS = 5_000
TWO_WAY_POINTS = 300_000
RANGE_POINTS = 10_001
TREE_NESTING = 1_000
TREE_NODES = 2_000_000
TREE_ROWS = 1_000_000
EVENTS = 1_000
EVENT_CELLS = 50_000_000
GROUP = 10
JOINT_RESULTS = 100_000  # of events or tests that are learnt together
STRATEGIES = 1_000
STRATEGY_NODES = 5_000
STRATEGY_TERMS = 100_000
OBSERVED = 10
STUDY_SIZES = 1_000

_FRAMES_A_LEVEL = 12  # more than any walk over a file takes, pickling included


def refuse_nesting(depth: int, location: Location, *, in_tree: bool) -> None:
    """A tree may nest deeper than Python would recurse, so room is made for one that does."""
    limit = TREE_NESTING if in_tree else NESTING
    refuse_above(limit, depth, "this is nested {} deep or more", location)
    if depth > NESTING:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_A_LEVEL * TREE_NESTING))


def refuse_above(limit: int, size: int, what: str, location: Location | None = None) -> None:
    """Raise if `size` is past `limit`; `what` has a {} for the size."""
    if size > limit:
        shown = f"{size:,}" if size < 10**15 else f"about 10^{int(size.bit_length() * 0.30103)}"
        raise BayesdecError(f"{what.replace('{}', shown)}; the limit is {limit:,}", location)
