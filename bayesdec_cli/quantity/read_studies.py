"""The `studies` that could be run before deciding."""

from collections.abc import Sequence

from bayesdec_cli.core import limits
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import suggestion
from bayesdec_cli.distributions.read import read_keys, read_parameter
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, read_each
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.quantity.read_names import Spellings, dotted
from bayesdec_cli.quantity.study import Design, Observation


def read_studies(section: Node, spellings: Spellings, scope: Scope) -> dict[str, Design]:
    scope.section = "studies"
    entries = section.as_entries("'studies'")
    designs = read_each(entries, lambda entry: _read_study(*entry, spellings, scope))
    return {key.text: design for (key, _), design in zip(entries, designs, strict=True)}


def _read_study(name: Scalar, node: Node, spellings: Spellings, scope: Scope) -> Design:
    fields = node.fields(f"study {name.text}", ["observe", "size"], ["cost", "population"])
    observe = {}
    for key, how in fields["observe"].as_entries("'observe', such as {rate: binomial},"):
        variable = _variable(key, spellings)
        if variable in observe:
            raise key.error(f"this study observes {variable} twice")
        observe[variable] = _read_observation(how, scope)
    limits.refuse_above(limits.OBSERVED, len(observe), "this observes {} unknowns", node.location)
    is_exposure = all(each.kind == "poisson" for each in observe.values())
    sizes = _read_sizes(fields["size"], scope, is_exposure=is_exposure)
    cost, population = (
        _read_formula(fields[key], f"'{key}'", scope) if key in fields else None
        for key in ("cost", "population")
    )
    return Design(observe, sizes, cost or Formula.number(0.0), population)


def _variable(key: Scalar, spellings: Spellings) -> str:
    """A column of joined files may go by its bare name, where that is unique."""
    known = spellings.variables
    if found := spellings.find(key.text):
        return found
    alike = [name for name in known if dotted(name).partition(".")[2] == dotted(key.text)]
    return alike[0] if len(alike) == 1 else known[known.index(key.text, key.location)]


def _read_observation(node: Node, scope: Scope) -> Observation:
    if isinstance(node, Scalar):
        if (kind := node.choice("kind of study", ("binomial", "poisson", "normal"))) != "normal":
            return Observation(kind)
    elif normal := node.get("normal"):
        node.fields("a normal study", ["normal"])
        [(key, spread)] = read_keys(normal, "a normal study", (("sd", "variance"),)).items()
        return Observation("normal", read_parameter("normal", key, spread, scope))
    raise node.error("write binomial, poisson, or {normal: {sd: 10}} with the sd of one case")


def _read_sizes(node: Node, scope: Scope, *, is_exposure: bool) -> Sequence[float]:
    def cases(node: Node, what: str, least: int = 1) -> int:
        return scope.whole(node, what, least=least, most=limits.COUNT)

    def size(node: Node) -> float:
        if is_exposure and scope.positive(node, "a size") % 1:
            return scope.real(node, "a size", most=limits.COUNT)
        return cases(node, "a size")

    if isinstance(node, Mapping):
        ends = node.fields("a range of sizes", ["from", "to"])
        low, high = cases(ends["from"], "'from'"), cases(ends["to"], "'to'")
        if high < low:
            raise ends["to"].error(f"'to' must be at least 'from', which is {low:,}, not {high:,}")
        return range(low, high + 1)
    items = [node] if isinstance(node, Scalar) else node.as_list("'size'")
    limits.refuse_above(limits.STUDY_SIZES, len(items), "this lists {} sizes", node.location)
    return sorted(set(map(size, items)))


def _read_formula(node: Node, what: str, scope: Scope) -> Formula:
    formula, values = scope.formula(node, what), scope.parameters.as_arrays()
    for name in formula.names:
        if name == "n" and name in values:
            scope.note(node, "here n is the size of the study, not the parameter of that name")
        elif name != "n" and name not in values:
            hint = suggestion(name, values)
            raise node.error(f"'{name}' is neither n, the study's size, nor a parameter{hint}")
    return formula.substitute({**values, "n": "n"})
