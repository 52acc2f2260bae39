"""What a study of each size is worth, net of its cost, and which size is best."""

from collections.abc import Callable

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.learnable import Learnable, Valuation
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.record import Detail, Record
from bayesdec_cli.quantity.learnable import Model
from bayesdec_cli.quantity.study import Design

_CURVE_SIZES = 20
_EVERY_SIZE = 1_000_000  # so many sizes are all tried, and as many again spread over any others
_JAGGED = 300  # up to this size, the EVSI of a count rises by steps that can move the best size


class StudySize(Record):
    """`net` is the population times the EVSI, less the cost."""

    size: float
    evsi: float
    standard_error: float  # of the EVSI
    population: float
    cost: float
    net: float


class Study(Record):
    """A study's worth along its size. `best` is the entry of the curve with the most `net`."""

    curve: list[StudySize]
    best: StudySize
    design: Detail[Design]


def evaluate(learnable: Learnable, population: float | None) -> dict[str, Study] | None:
    """None if the file has no studies. `population` is for those that have none of their own."""
    if not isinstance(learnable, Model) or not learnable.quantity.studies:
        return None
    return {
        name: _study(learnable, name, design, population or 1.0)
        for name, design in learnable.quantity.studies.items()
    }


def _study(model: Model, name: str, design: Design, population: float) -> Study:
    from bayesdec_cli.information.evsi import Observed, evsi_by_size  # which loads scipy

    def along(key: str, formula: Formula, least: float) -> Array:
        values = formula.array({"n": sizes}) + np.zeros(len(sizes))
        for at in np.flatnonzero(~np.isfinite(values) | (values < least))[:1]:
            fault = "is negative" if values[at] < least else "has no finite value"
            message = f"the {key} {fault} where n is {sizes[at]:,.12g}"
            raise model.quantity.error(message, "studies", name, key)
        return np.asarray(values)

    sizes, shown = _sizes(design)
    people = along("population", design.population or Formula.number(population), 0)
    cost = along("cost", design.cost, -np.inf)
    worth = evsi_by_size(Observed(model, name, design.observe))
    found = {at: worth(sizes[at]) for at in tracked(shown, f"sizes of {name}", len(shown))}
    has_counts = any(each.kind != "normal" for each in design.observe.values())
    is_summed = not any(each.standard_error for each in found.values())
    jagged = sizes <= _JAGGED * (has_counts and is_summed)
    best, evsi = _search(sizes, people, cost, jagged, found, worth, model.evpi.value)
    curve = {
        at: StudySize(
            size=float(sizes[at]) if sizes[at] % 1 else int(sizes[at]),
            evsi=float(evsi[at]),
            standard_error=float(found[at].standard_error),
            population=float(people[at]),
            cost=float(cost[at]),
            net=float(people[at] * evsi[at] - cost[at]),
        )
        for at in sorted({*shown, best})
    }
    return Study(curve=list(curve.values()), best=curve[best], design=design)


def _sizes(design: Design) -> tuple[Array, list[int]]:
    """Those that may be best, and the positions among them of those that the curve shows."""
    given = design.sizes
    if not isinstance(given, range) or len(given) <= _CURVE_SIZES:
        return np.array(given, dtype=float), list(range(len(given)))
    low, high = given[0], given[-1]
    rounded = (float(f"{size:.2g}") for size in np.geomspace(low, high, _CURVE_SIZES)[1:-1])
    shown = np.unique(np.round([low, *rounded, high]).clip(low, high))
    if len(shown) < _CURVE_SIZES / 2:  # The range is narrow.
        shown = np.linspace(low, high, _CURVE_SIZES // 2 + 1).round()
    sizes = np.arange(low, min(high, low + _EVERY_SIZE) + 1.0)
    if sizes[-1] < high:
        further = np.geomspace(sizes[-1], high, _EVERY_SIZE).round()
        sizes = np.unique(np.concatenate([sizes, further, shown]))
    return sizes, np.searchsorted(sizes, shown).tolist()


def _search(
    sizes: Array,
    people: Array,
    cost: Array,
    jagged: Array,
    found: dict[int, Valuation],
    worth: Callable[[float], Valuation],
    evpi: float,
) -> tuple[int, Array]:
    """The position of the best size, and the EVSI at each. What is worked out joins `found`.

    Cost and population are known at every size. The EVSI is interpolated, and the gaps beside the
    best size are halved until there are none.
    """
    logs = np.log(sizes)
    while True:
        known = np.array(sorted(found))
        # More data cannot be worth less, nor more than knowing everything: any such is error.
        values = np.maximum.accumulate([found[at].value for at in known]).clip(0, evpi)
        evsi = np.interp(logs, logs[known], values)
        best = int((net := people * evsi - cost).argmax())
        place = np.searchsorted(known, best)
        beside = known[max(place - 1, 0) : place + 1 + (best in found)]
        wanted = {best, *((beside + best) // 2).tolist()} - found.keys()
        if not wanted:  # A size is ruled out if even the EVSI of a larger one would not do.
            small = np.flatnonzero(jagged)
            bound = people[small] * values[np.searchsorted(known, small)] - cost[small]
            rivals = np.setdiff1d(small[bound > net[best]], known)
            if not len(rivals):
                return best, evsi
            wanted = {int(rivals[len(rivals) // 2])}
        found |= {at: worth(sizes[at]) for at in wanted}
