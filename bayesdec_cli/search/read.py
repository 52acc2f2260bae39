"""A search problem, from its sections."""

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import Faults
from bayesdec_cli.core.problem import Common
from bayesdec_cli.distributions.read import read_spread
from bayesdec_cli.distributions.read_losses import name_and_options
from bayesdec_cli.files.nodes import Node, Sequence
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.search.problem import (
    Area,
    Budget,
    FailedSearch,
    SearchLoss,
    SearchProblem,
    Sweep,
)
from bayesdec_cli.search.read_locations import read_location, read_map, read_pair, read_terrain

SWEEP_KEYS = ("radius", "distance", "square", "detection")
SEARCH_LOSSES = {"zero-one": ("bandwidth",), "absolute": (), "squared": (), "miss": SWEEP_KEYS}


def read_search_problem(fields: dict[str, Node], scope: Scope, common: Common) -> SearchProblem:
    scope.section = "map"
    x, y = read_map(fields["map"], scope)
    if "location" not in fields:
        raise fields["map"].error("a search needs a 'location' as well: where the thing might be")
    key = common["measure"].word
    with Faults() as faults:
        with faults.step():
            location = read_location(fields["location"], scope, x, y)
        with faults.step():
            loss = _read_loss(fields[key], key, scope) if key in fields else None
            searched = _read_searched(fields.get("searched"), scope, loss.sweep if loss else None)
        with faults.step():
            budget = _read_budget(fields["budget"], scope) if "budget" in fields else None
        with faults.step():
            scope.section = "terrain"
            terrain = read_terrain(fields.get("terrain"), scope, x, y)
    for at_x, at_y, _ in searched:
        if not (x.holds(at_x) and y.holds(at_y)):
            scope.note(fields["searched"], f"the search at ({at_x:g}, {at_y:g}) is off the map")
    if budget is None:  # Then a parameter that only the terrain uses is as good as unused.
        scope.uses.pop("terrain", None)
    return SearchProblem(
        **common,
        x=x,
        y=y,
        location=location,
        loss=loss,
        terrain=terrain,
        budget=budget,
        searched=searched,
    )


def _read_loss(node: Node, key: str, scope: Scope) -> SearchLoss:
    name, options = name_and_options(node, key, SEARCH_LOSSES)
    fields = options.fields(f"the {name} loss", (), SEARCH_LOSSES[name])
    if name == "miss":
        return SearchLoss(name, sweep=_read_sweep(options, fields, scope, None))
    bandwidth = read_spread("bandwidth", fields["bandwidth"], scope) if fields else None
    return SearchLoss(name, bandwidth)


def _read_sweep(node: Node, fields: dict[str, Node], scope: Scope, usual: Sweep | None) -> Sweep:
    """An area and a detection. What is left out is taken from the `usual` sweep."""
    if usual and not fields.keys() & {"radius", "distance", "square"}:
        area = usual.area
    elif (key := node.one_of("an area", fields, "radius", "square")) == "square":
        if "distance" in fields:
            raise fields["distance"].error("'distance' goes with a 'radius', not with a 'square'")
        side = scope.real(fields[key], "'square'", least=0, most=limits.MAGNITUDE)
        area = Area("square", side / 2)
    else:
        distance = "euclidean"
        if "distance" in fields:
            distance = fields["distance"].choice("distance", ("euclidean", "manhattan"))
        radius = scope.real(fields[key], "'radius'", least=0, most=limits.MAGNITUDE)
        area = Area("diamond" if distance == "manhattan" else "circle", radius)
    if "detection" in fields:
        return Sweep(area, scope.probability(fields["detection"], "'detection'"))
    return Sweep(area, usual.detection if usual else 1.0)


def _read_searched(node: Node | None, scope: Scope, usual: Sweep | None) -> list[FailedSearch]:
    if node is None or (isinstance(node, Sequence) and not node.items):
        return []
    searches = []
    for item in node.as_list("'searched'"):
        fields = item.fields("a search", ["at"], ["name", *SWEEP_KEYS])
        at = read_pair(fields["at"], "'at'", scope)
        searches.append(FailedSearch(*at, _read_sweep(item, fields, scope, usual)))
    return searches


def _read_budget(node: Node, scope: Scope) -> Budget:
    fields = node.fields("'budget'", ["limit", "square"])
    square = scope.whole(fields["square"], "the budget's 'square'", least=1, most=limits.COUNT)
    if square % 2 == 0:
        raise fields["square"].error(
            f"the budget's 'square' must be an odd number of cells, to have a centre; not {square}"
        )
    return Budget(scope.real(fields["limit"], "the budget's 'limit'", least=0), square)
