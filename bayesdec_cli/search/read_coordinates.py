"""The axes of a map, and points and ranges on it."""

import math
from fractions import Fraction

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.search.problem import (
    Axis,
)


def read_map(node: Node, scope: Scope) -> tuple[Axis, Axis]:
    fields = node.fields("'map'", ["x", "y"])
    x, y = (_read_range(fields[name], name, scope) for name in "xy")
    (*_, width), (*_, height) = x, y
    with node.blamed():
        what = "this grid, for want of a larger 'step', has {} points"
        limits.refuse_above(limits.GRID_POINTS, width * height, what)
    return _axis(*x), _axis(*y)


def _read_range(node: Node, name: str, scope: Scope) -> tuple[Fraction, Fraction, int]:
    fields = node.fields(f"the map's {name}", ["from", "to"], ["step"])
    start, stop = (Fraction(repr(coordinate(fields[key], scope))) for key in ("from", "to"))
    step = (
        Fraction(repr(scope.positive(fields["step"], "'step'")))
        if "step" in fields
        else Fraction(1)
    )
    if stop < start:
        raise fields["to"].error(f"'to' cannot be below 'from', which is {float(start):.12g}")
    if step * 10**12 < max(abs(start), abs(stop)):
        raise node.error("this 'step' is too small to tell points so far from 0 apart")
    steps = math.floor((stop - start) / step + Fraction(1, 10**9))
    if stop - start - steps * step > step / 10**9:
        scope.note(
            node,
            f"the steps do not land on 'to', so the last {name} is "
            f"{float(start + steps * step):.12g}",
        )
    return start, step, steps + 1


def _axis(start: Fraction, step: Fraction, count: int) -> Axis:
    # Whole numbers over one denominator, so that three steps of 0.1 are 0.3.
    scale = math.lcm(start.denominator, step.denominator)
    scale = scale if scale < 10**15 else 1
    return Axis(
        (float(start * scale) + float(step * scale) * np.arange(count)) / scale, float(step)
    )


def coordinate(node: Node, scope: Scope) -> float:
    return scope.real(node, "a coordinate", least=-limits.MAGNITUDE, most=limits.MAGNITUDE)


def read_pair(node: Node, what: str, scope: Scope) -> tuple[float, float]:
    items = node.as_list(what)
    if len(items) != 2:
        raise node.error(f"{what} must be two numbers, not {len(items)}")
    return coordinate(items[0], scope), coordinate(items[1], scope)


def read_span(node: Node | None, scope: Scope) -> tuple[float, float]:
    """`[low, high]`, or everything if it is left out."""
    if node is None:
        return -math.inf, math.inf
    low, high = read_pair(node, "a range", scope)
    if low > high:
        raise node.error(f"a range runs from low to high, so write [{high:g}, {low:g}]")
    return low, high
