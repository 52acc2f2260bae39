"""What has been seen."""

from typing import NamedTuple

from bayesdec_cli.model.arrays import Array


class Evidence(NamedTuple):
    """Independent observations. Each distinct one has a label, a count, and a row of `values`.

    A row is p(observation | state) for a table or a test, and the point itself for a density.
    """

    labels: list[str]
    counts: Array
    values: Array
    runs: tuple[int, ...] = ()  # how often each test has been run
