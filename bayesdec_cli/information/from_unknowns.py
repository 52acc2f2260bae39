"""The EVPPI from unknowns."""

from collections.abc import Sequence

from bayesdec_cli.core.learnable import Worth
from bayesdec_cli.quantity.learnable import Model


def evppi(model: Model, groups: Sequence[Sequence[str]]) -> list[Worth]:
    """For each group of `model.names`."""
    raise model.quantity.error("the value of a part is not yet found from unknowns")
