"""Large decision trees, of several shapes."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.harness import Row, bayesdec, faster, race, rival


def run() -> Iterator[Row]:
    cases = (
        ("A tree of 65,536 leaves", staged(width=4, depth=8)),
        ("The same, 16 stages deep", staged(width=2, depth=16)),
        ("The same, 256 branches wide", staged(width=256, depth=2)),
        ("The same, as 14 tests under `events`", tested(14)),
    )
    for case, text in cases:
        Path("tree.yaml").write_text(text)
        solve = bayesdec("solve tree.yaml --json")
        ours, recursion = race(solve, rival("tree_recursion"), repeats=2)
        np.testing.assert_allclose(ours.json()["bayes_utility"], recursion.json())
        yield faster(case, ours, "PyYAML's C loader and a recursion", recursion, 2)


def staged(*, width: int, depth: int) -> str:
    """Decisions and chance take turns."""
    random = Random(13)

    def lines(level: int) -> Iterator[str]:
        indent, by_chance = "    " * level + "  ", level % 2
        if level == depth:
            yield f"{indent}payoff: {random.uniform(-100, 100):.2f}"
            return
        yield f"{indent}{'chance' if by_chance else 'decide'}:"
        for branch in range(width):
            yield f"{indent}  b{branch}:"
            if by_chance:
                yield f"{indent}    p: {1 / width}"
            yield from lines(level + 1)

    return "\n".join(["tree:", *lines(0)])


def tested(count: int) -> str:
    """Every test is run, and each set of results has a decision with payoffs of its own."""
    random = Random(13)

    def node(test: int) -> str:
        if test < count:
            return f"{{observe: t{test}, then: {{up: {node(test + 1)}, down: {node(test + 1)}}}}}"
        return f"{{decide: {{buy: {bet()}, sell: {bet()}}}}}"

    def bet() -> str:
        good, bad = (f"{random.uniform(-100, 100):.2f}" for _ in range(2))
        return f"{{observe: state, then: {{good: {good}, bad: {bad}}}}}"

    lines = ["events:", "  state: {prior: {good: 0.4, bad: 0.6}}"]
    for test in range(count):
        up = [random.randint(5, 8) / 10, random.randint(2, 4) / 10]
        down = [round(1 - p, 1) for p in up]
        lines.append(f"  t{test}: {{given: state, likelihood: {{up: {up}, down: {down}}}}}")
    return "\n".join([*lines, f"tree: {node(0)}"])
