"""Distributions, which always name their parameters."""

import math
import re
from difflib import get_close_matches

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import Names, counted, fold, listing
from bayesdec_cli.distributions import counts, elicited, families
from bayesdec_cli.distributions.distribution import ROUNDING, Distribution
from bayesdec_cli.distributions.family import Domain, Family, Keys, Parameter
from bayesdec_cli.distributions.mixture import Mixture
from bayesdec_cli.distributions.multinormal import Blend, MultiNormal
from bayesdec_cli.distributions.read_elicited import READERS
from bayesdec_cli.files.formulas import is_distribution_call
from bayesdec_cli.files.matrix_files import resolve
from bayesdec_cli.files.nodes import Mapping, Node, Scalar
from bayesdec_cli.files.scope import Scope

FAMILIES: dict[str, type[Family]] = {
    family.name: family
    for module in (families, counts, elicited)
    for family in vars(module).values()
    if isinstance(family, type) and issubclass(family, Family) and "name" in vars(family)
}
KINDS = (*FAMILIES, "mixture")
_SHORT_NAMES = {"n": "normal", "gaussian": "normal", "u": "uniform", "t": "student-t"}
_LOG_MAGNITUDE = math.floor(math.log(limits.MAGNITUDE))
_ASYMMETRY = 1e-9  # that rounding may leave in a correlation matrix
_LEAST_EIGENVALUE = 1e-13  # of a correlation matrix that is not singular


def read_distribution(
    node: Node, scope: Scope, beside: tuple[str, ...] = ()
) -> Distribution | Blend:
    """`{family: {parameters}}`. The keys `beside` it are the caller's."""
    refuse_call(node)
    what = "a distribution, such as {normal: {mean: 20, sd: 2}},"
    fields = node.fields(what, (), (*KINDS, *beside))
    kind = node.one_of("a distribution", fields, *KINDS)
    if kind == "mixture":
        return _read_mixture(fields[kind], scope)
    if kind in READERS:
        return READERS[kind](fields[kind], scope)
    if kind == "gamma" and (alpha := fields[kind].get("alpha")):
        raise alpha.error(
            "books differ on a gamma's beta; write 'shape' for alpha, and for beta either 'rate' "
            "(the mean is alpha / beta) or 'scale' (the mean is alpha * beta)"
        )
    family = FAMILIES[kind]
    given = read_keys(fields[kind], f"a {kind} distribution", keys_in_use(family, fields[kind]))
    if kind == "normal" and not isinstance(given["mean"], Scalar):
        return _read_multi_normal(given, scope)
    if matrix := given.get("covariance"):
        raise matrix.error("a 'covariance' needs a list for its 'mean'; use 'variance'")
    values = {key: read_parameter(kind, key, value, scope) for key, value in given.items()}
    by_moments = tuple(given) == family.moment_keys()
    _check_order(family, values, given)
    arguments = _from_moments(family, values, given["sd"]) if by_moments else values.values()
    distribution = family(*arguments)
    distribution.spelling = tuple(given)
    return distribution


def keys_in_use(family: type[Family], node: Node) -> Keys:
    """The family's own parameters, or a mean and an sd where it has those and the file does."""
    if not any(map(node.get, family.moment_keys())):
        return family.keys()
    for each in family.parameters:
        if rival := node.get(each.key):
            own = listing(f"'{p.key}'" for p in family.parameters if not p.instead_of)
            raise rival.error(f"a {family.name} distribution takes {own}, or else 'mean' and 'sd'")
    return family.moment_keys()


def _from_moments(family: type[Family], values: dict[str, float], node: Node) -> list[float]:
    mean, sd = values.values()
    what = f"a {family.name} distribution with mean {mean:.12g}"
    if sd >= (most := family.largest_sd(mean)) * (1 - ROUNDING):
        raise node.error(f"{what} must have an 'sd' below {most:.6g}, not {sd:.12g}")
    arguments = list(map(float, family.from_moments(mean, sd)))
    for each, value in zip(family.parameters, arguments, strict=False):
        most = limits.COUNT if each.domain is Domain.SHAPE else limits.MAGNITUDE
        if each.domain is not Domain.LOG and not 1 / limits.MAGNITUDE <= value <= most:
            raise node.error(
                f"{what} and this 'sd' has '{each.key}' {value:.3g}, "
                f"which must be from {1 / limits.MAGNITUDE:g} to {most:g}"
            )
    return arguments


def _check_order(family: type[Family], values: dict[str, float], given: dict[str, Node]) -> None:
    for each in family.parameters:
        if each.above and values[each.key] <= (least := values[each.above]):
            message = f"'{each.key}' must be above '{each.above}', which is {least:.12g}"
            raise given[each.key].error(message)
    for each in filter(lambda each: each.between, family.parameters):
        least, most = (values[key] for key in each.between)
        if not least <= (value := values[each.key]) <= most:
            ends = " to ".join(f"'{key}'" for key in each.between)
            raise given[each.key].error(
                f"'{each.key}' must lie from {ends} ({least:.12g} to {most:.12g}), not {value:.12g}"
            )


def refuse_call(node: Node, around: str = "{}") -> None:
    """Say how to write `normal(0, 1)`. `around` is what the distribution should stand in."""
    if not (isinstance(node, Scalar) and is_distribution_call(node.text)):
        return
    typed, _, inside = node.text.strip("~ ").removesuffix(")").partition("(")
    name = _SHORT_NAMES.get(fold(typed), fold(typed).replace("_", "-"))
    if name not in FAMILIES:
        raise node.error(Names("distribution", FAMILIES).unknown(typed))
    if name in READERS:
        raise node.error(f"write it as in {around.format(f'{{{name}: {FAMILIES[name].example}}}')}")
    keys = FAMILIES[name].keys()
    groups = [(key,) if isinstance(key, str) else key for key in keys]
    values = [*re.split(r"\s*,\s*", inside.strip()), *["..."] * len(groups)]
    pairs, rivals = [], ""
    for group, value in zip(groups, values, strict=False):
        key, _, value = value.rpartition("=")
        if not (key := key.strip()):
            key, *others = sorted((k for k in group if k != "covariance"), key=lambda k: k != "sd")
            rivals += "".join(f" (or '{other}: {value}', if that is meant)" for other in others)
        pairs.append(f"{key}: {value.strip()}")
    meant = around.format(f"{{{name}: {{{', '.join(pairs)}}}}}")
    raise node.error(f"a distribution names its parameters; write {meant}{rivals}")


def read_keys(node: Node, what: str, keys: Keys) -> dict[str, Node]:
    """A mapping's values in the order of `keys`, with one from each tuple of rival keys."""
    required = [key for key in keys if isinstance(key, str)]
    rivals = [key for group in keys if isinstance(group, tuple) for key in group]
    for group in keys:
        if isinstance(node, Mapping) and isinstance(group, tuple):
            _require_one(node, what, group)
    fields = node.fields(what, required, rivals)
    chosen = (key if isinstance(key, str) else node.one_of(what, fields, *key) for key in keys)
    return {key: fields[key] for key in chosen}


def _require_one(node: Mapping, what: str, rivals: tuple[str, ...]) -> None:
    """Said before any key is called unknown, since the missing one may bring others with it."""
    if any(map(node.get, rivals)):
        return
    for key, _ in node.entries:
        if get_close_matches(fold(key.text), rivals):
            raise key.error(Names("key", rivals).unknown(key.text))
    needed = listing((f"'{key}'" for key in rivals), "or")
    raise node.error(f"{what} needs {needed}, but has {listing(node.keys) or 'no keys'}")


def read_parameter(kind: str, key: str, node: Node, scope: Scope) -> float:
    """A parameter in its family's own terms: a variance becomes an sd, and a scale a rate."""
    family = FAMILIES[kind]
    declared = (each for each in (*family.parameters, *family.moments) if each.key == key)
    parameter = next(declared, Parameter(key))
    value = _read_within(parameter.domain, key, node, scope)
    return parameter.convert(value) if parameter.convert else value


def _read_within(domain: Domain, key: str, node: Node, scope: Scope) -> float:
    what = f"'{key}'"
    match domain:
        case Domain.REAL:
            return scope.real(node, what, least=-limits.MAGNITUDE, most=limits.MAGNITUDE)
        case Domain.POSITIVE:
            return read_spread(key, node, scope)
        case Domain.SHAPE:
            read_spread(key, node, scope)
            return scope.real(node, what, least=0, most=limits.COUNT)
        case Domain.LOG:
            return scope.real(node, what, least=-_LOG_MAGNITUDE, most=_LOG_MAGNITUDE)
        case Domain.PROBABILITY:
            return scope.probability(node, what)
        case Domain.PROPORTION:
            if (value := scope.probability(node, what)) in (0, 1):
                raise node.error(f"{what} must be above 0 and below 1, not {value:g}")
            return value
        case Domain.COUNT:
            return scope.whole(node, what, most=limits.COUNT)
        case Domain.MEAN_COUNT:
            return scope.real(node, what, least=0, most=limits.COUNT)


def read_spread(key: str, node: Node, scope: Scope) -> float:
    scope.positive(node, f"'{key}'")
    return scope.real(node, f"'{key}'", least=1 / limits.MAGNITUDE, most=limits.MAGNITUDE)


def _read_mixture(node: Node, scope: Scope) -> Distribution | Blend:
    items = node.as_list("a mixture")
    parts = [read_distribution(item, scope, ("weight",)) for item in items]
    require_alike(items, parts, [f"part {number}" for number in range(1, len(parts) + 1)])
    given = [item.get("weight") for item in items]
    if any(given) and None in given:
        raise items[given.index(None)].error("this part needs a 'weight', as the others have")
    weights = [
        scope.real(each, "'weight'", least=0, most=limits.MAGNITUDE) if each else 1.0
        for each in given
    ]
    if not (total := sum(weights)):
        raise node.error("every weight of this mixture is 0")
    pairs = [(weight, part) for weight, part in zip(weights, parts, strict=True) if weight]
    if isinstance(parts[0], Distribution):
        return Mixture([(w, part) for w, part in pairs if isinstance(part, Distribution)])
    blends = [(weight / total, part) for weight, part in pairs if isinstance(part, list)]
    return [(weight * inner, normal) for weight, blend in blends for inner, normal in blend]


def require_alike(nodes: list[Node], found: list[Distribution | Blend], names: list[str]) -> None:
    def sort(each: Distribution | Blend) -> str:
        if isinstance(each, list):
            return f"a density in {len(each[0][1].mean)} dimensions"
        return "counts or listed values" if each.discrete else "a density of one number"

    for node, each, name in zip(nodes, found, names, strict=True):
        if sort(each) != sort(found[0]):
            raise node.error(
                f"{name} has {sort(each)}, but {names[0]} has {sort(found[0])}; "
                "they cannot be compared, so make them alike"
            )


def _read_multi_normal(given: dict[str, Node], scope: Scope) -> Distribution | Blend:
    (_, centre), (key, spread) = given.items()
    mean = np.array([read_parameter("normal", "mean", x, scope) for x in centre.as_list("'mean'")])
    with centre.blamed():
        limits.refuse_above(limits.DIMENSIONS, len(mean), "this has {} dimensions")
    if key == "covariance":
        covariance = _read_covariance(spread, scope, len(mean))
    else:
        shared = isinstance(spread, Scalar)
        each = [spread] * len(mean) if shared else _along(spread, key, len(mean))
        power = 2 if key == "sd" else 1
        covariance = np.diag([read_spread(key, cell, scope) ** power for cell in each])
    if len(mean) == 1:
        return families.Normal(float(mean[0]), math.sqrt(covariance[0, 0]))
    return [(1.0, MultiNormal(mean, covariance))]


def _along(node: Node, key: str, dimension: int) -> list[Node]:
    items = node.as_list(f"'{key}'")
    if len(items) != dimension:
        raise node.error(
            f"this list in '{key}' has {counted(len(items), 'item')}, but 'mean' has {dimension}"
        )
    return items


def _read_covariance(node: Node, scope: Scope, dimension: int) -> Array:
    node = resolve(node, scope)
    if isinstance(node, Scalar | Mapping):
        raise node.error("'covariance' must be a matrix, such as [[2, 1], [1, 3]]")
    rows = [_along(row, "covariance", dimension) for row in _along(node, "covariance", dimension)]
    matrix = np.array([[_read_within(Domain.REAL, "mean", x, scope) for x in row] for row in rows])
    scale = np.sqrt(abs(np.outer(matrix.diagonal(), matrix.diagonal())))
    if len(uneven := np.argwhere(abs(matrix - matrix.T) > _ASYMMETRY * scale)):
        i, j = uneven[0]
        raise rows[i][j].error(
            f"a covariance matrix is symmetric, but this has {matrix[i, j]:g} here and "
            f"{matrix[j, i]:g} across the diagonal"
        )
    flat = matrix.diagonal().min() < 1 / limits.MAGNITUDE
    if flat or np.linalg.eigvalsh(matrix / scale).min() < _LEAST_EIGENVALUE:
        raise node.error(
            "this covariance matrix is not positive definite: each variance must be above 0, "
            "and no axis may be fixed by the others (a correlation lies between -1 and 1)"
        )
    return np.asarray((matrix + matrix.T) / 2)
