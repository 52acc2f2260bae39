"""A plot that shows only some of its subject says so in its title."""

from collections.abc import Sized


def some(shown: Sized, total: int, noun: str) -> str:
    """`each action`, or `7 of the 12 actions`."""
    return f"each {noun}" if len(shown) == total else f"{len(shown)} of the {total:,} {noun}s"


def if_some(shown: Sized, total: int, noun: str) -> str:
    """` (7 of the 12 actions)`, or nothing where all are shown."""
    return "" if len(shown) == total else f" ({some(shown, total, noun)})"
