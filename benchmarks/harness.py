"""Times commands as whole processes, and words the comparison."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

Row = tuple[str, str, str, str, str]

# A child's peak memory starts from its parent's, so a small parent does the measuring.
_METER = """
import os, subprocess, sys, time
with open(sys.argv[1], "wb") as out:
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=out)
    _, status, usage = os.wait4(child.pid, 0)
    print(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: Path

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"

    def json(self) -> Any:
        return json.loads(self.output.read_text())


def bayesdec(arguments: str) -> list[str]:
    return [str(Path(sys.executable).with_name("bayesdec")), *shlex.split(arguments)]


def rival(script: str, *arguments: object) -> list[str]:
    path = Path(__file__).parent / "rivals" / f"{script}.py"
    return [sys.executable, str(path), *map(str, arguments)]


def race(*commands: list[str], repeats: int = 5) -> list[Run]:
    """The best time of each command. They take turns, so that drift falls on all alike."""
    runs: list[list[Run]] = [[] for _ in commands]
    for _ in range(repeats):
        for command, found in zip(commands, runs, strict=True):
            output = Path(f"output-{abs(hash(tuple(command)))}")
            meter = [sys.executable, "-c", _METER, str(output), *command]
            seconds, megabytes = map(float, subprocess.check_output(meter).split())
            found.append(Run(seconds, megabytes, output))
    return [min(found) for found in runs]


def faster(case: str, ours: Run, name: str, theirs: Run, least: float | None = None) -> Row:
    ratio = theirs.seconds / ours.seconds
    target = "" if least is None else f"{least:g}x faster{_mark(ratio >= least)}"
    return case, str(ours), f"{name}: {theirs}", f"{ratio:.3g}x faster", target


def within(case: str, ours: Run, name: str, theirs: Run, most: float | None = None) -> Row:
    ratio = ours.seconds / theirs.seconds
    target = "" if most is None else f"at most {most:g}x{_mark(ratio <= most)}"
    return case, str(ours), f"{name}: {theirs}", f"{ratio:.2f}x its time", target


def fits(case: str, ours: Run, megabytes: float) -> Row:
    return case, str(ours), "", "", f"under {megabytes:.0f} MB{_mark(ours.megabytes < megabytes)}"


def _mark(met: bool) -> str:
    return "" if met else " (missed)"
