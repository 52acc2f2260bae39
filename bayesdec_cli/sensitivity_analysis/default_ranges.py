"""How far an input is varied when no range is given."""

from bayesdec_cli.core.names import fold
from bayesdec_cli.core.ranges import Range
from bayesdec_cli.sensitivity_analysis.thresholds import nearest_switches
from bayesdec_cli.sensitivity_analysis.variation import Variation

_LEAST_ROOM = 1e-4  # of an input's size
# The reader of a distribution knows which of its numbers may be negative, as a mean may.
_DISTRIBUTIONS = {"belief", "likelihood"}


def checked_range(variation: Variation, span: Range | None) -> Range:
    """The range that was given, or else the default. The problem is valid at both of its ends."""
    span = span or default_range(variation)
    for end in (span.low, span.high):
        variation.at(end)
    return span


def default_range(variation: Variation, *, widened: bool = True) -> Range:
    """A probability's whole range, or else from 0 to twice the value, and any near switch."""
    value, scale = variation.input.value, variation.scale
    low, high = (0.0, 1.0) if variation.input.is_probability else (value - scale, value + scale)
    if widened and variation.solution.decision is not None and not variation.input.is_probability:
        for switch in (side.value for side in nearest_switches(variation) if side):
            beyond = switch + (switch - value) / 2
            low, high = min(low, beyond if switch < 0 or value < 0 else low), max(high, beyond)
    if value >= 0 and not _may_be_negative(variation):
        low = max(low, 0.0)

    def reachable(end: float) -> float:
        limit = variation.limit(end)
        # A limit that is only just valid, such as an sd of next to 0, makes a poor end.
        is_poor = limit != end and not variation.whole and abs(limit) <= _LEAST_ROOM * scale
        return variation.limit(value / 10 if is_poor else limit, solved=True)

    low, high = reachable(low), reachable(high)
    if not high - low > _LEAST_ROOM * scale:
        name = variation.input.name
        raise variation.problem.error(f"{name} has no room to vary alone; make it a parameter")
    return Range(low, high)


def _may_be_negative(variation: Variation) -> bool:
    """Not a cost, nor a parameter of a formula: nothing says that it is no price and no count."""
    origin, name = variation.problem.origin, variation.input.name
    if parameter := origin.parameter_at(name):
        return origin.sections_using(parameter).keys() <= _DISTRIBUTIONS
    keys = [fold(key) for key in name.split(".")]
    is_tree_cost = keys[0] == "tree" and variation.problem.measure.word == "cost"
    return not ("cost" in (keys[0], keys[-1]) or is_tree_cost)
