"""Rows of data to decide on, and what is decided."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array


class RowOptions(NamedTuple):
    """The options of `decide` that say what the columns mean."""

    probability: Mapping[str, str] = {}
    observed: Sequence[str] = ()
    trained_prior: Mapping[str, str] = {}
    parameters: Mapping[str, str] = {}
    truth: str | None = None
    labels: Mapping[str, str] = {}


class Rows(NamedTuple):
    """A batch of rows as numbers. A row that has a fault holds harmless values."""

    belief: Array  # (rows, states)
    parameters: dict[str, Array]
    truth: Array | None  # the position of each row's true state
    faults: dict[int, str]


class Decisions(NamedTuple):
    """For each row: the position of its action, its expected loss, and its belief."""

    choice: Array
    expected_loss: Array
    belief: Array
    faults: dict[int, str]

    @classmethod
    def none(cls, states: int) -> "Decisions":
        return cls(np.empty(0, dtype=np.uint32), np.empty(0), np.empty((0, states)), {})
