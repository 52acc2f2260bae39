"""What a study of each size is worth."""

from bayesdec_cli.core.learnable import Learnable
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import Record


class Study(Record):
    """A study's worth along its size."""


def evaluate(problem: Problem, learnable: Learnable) -> dict[str, Study] | None:
    """None if the file has no studies. `learnable` is a `Model` where there are named actions."""
    return None
