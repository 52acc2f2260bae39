"""Losses that are given by name."""

from collections.abc import Iterable

from bayesdec_cli.core import limits
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.distributions import point_losses
from bayesdec_cli.distributions.read import read_spread
from bayesdec_cli.files.nodes import Mapping, Node, Scalar
from bayesdec_cli.files.scope import Scope

ALIASES = {"L0": "zero-one", "L1": "absolute", "L2": "squared", "quadratic": "squared"}
# The options of each loss: those it needs, and those it may have.
POINT_LOSSES = {
    "zero-one": ((), ("bandwidth",)),
    "absolute": ((), ()),
    "squared": ((), ()),
    "linear": (("under", "over"), ()),
    "linex": (("a",), ()),
    "miss": (("radius",), ()),
}


def is_named_loss(node: Node) -> bool:
    """As against actions, each of which has a formula."""
    if not isinstance(node, Mapping):
        return True
    known = Names("loss", (*POINT_LOSSES, *ALIASES))
    return len(node.entries) == 1 and (
        known.find(node.keys[0]) is not None or isinstance(node.entries[0][1], Mapping)
    )


def name_and_options(node: Node, key: str, known: Iterable[str]) -> tuple[str, Node]:
    """From `squared` or `{linex: {a: 1}}`. `key` is the file's word for it."""
    if SIGNS[key] < 0:
        raise node.error(f"a loss that has a name, such as squared, goes under 'loss', not '{key}'")
    bare = isinstance(node, Scalar)
    entries = [(node, Mapping([], node.place))] if bare else node.as_entries("the loss")
    if len(entries) > 1:
        raise entries[1][0].error("give just one loss")
    name = entries[0][0].choice("loss", (*known, *ALIASES))
    return ALIASES.get(name, name), entries[0][1]


def read_point_loss(node: Node, key: str, scope: Scope, *, draws: bool) -> point_losses.PointLoss:
    name, options = name_and_options(node, key, POINT_LOSSES)
    fields = options.fields(f"the {name} loss", *POINT_LOSSES[name])
    if name == "linex":
        a = scope.real(fields["a"], "'a'", least=-limits.MAGNITUDE, most=limits.MAGNITUDE)
        if not a:
            raise fields["a"].error("with a = 0 every estimate costs nothing; use 'squared'")
        return point_losses.Linex(a)
    if "bandwidth" in fields and not draws:
        raise fields["bandwidth"].error("a 'bandwidth' is for draws; this mode is found exactly")
    values = {option: read_spread(option, value, scope) for option, value in fields.items()}
    if name == "zero-one":
        return point_losses.ZeroOne(**values)
    if name == "miss":
        return point_losses.Miss(**values)
    return point_losses.Squared() if name == "squared" else point_losses.Linear(**values)
