"""A problem file with its formulas unevaluated. Binding settings to it gives a problem."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from bayesdec_cli.errors import BayesdecError, Location
from bayesdec_cli.model.problem import Input, Problem
from bayesdec_cli.names import Names, fold, suggestion
from bayesdec_cli.reading.encodings import check_encoding
from bayesdec_cli.reading.likelihoods import YES_OR_NO_KEYS, is_densities, is_yes_or_no
from bayesdec_cli.reading.nodes import Mapping, Node
from bayesdec_cli.reading.scope import Files, Scope
from bayesdec_cli.reading.settings import Setting, apply_setting, step_into
from bayesdec_cli.reading.state_names import find_states
from bayesdec_cli.reading.states import read_states_problem

COMMON_KEYS = ("name", "description", "unit", "encoding", "parameters", "loss", "utility")
KEYS = {
    "states": (
        *("prior", "states", "actions", "observations"),
        *("likelihood", "tests", "rows", "policies"),
    ),
    "quantity": ("unknowns", "draws", "weights", "estimate"),
    "search": ("map", "location", "terrain", "budget", "searched"),
}
_MARKS = {"map": "search", "unknowns": "quantity", "draws": "quantity", "prior": "states"}
_ALL_KEYS = Names("key", (*COMMON_KEYS, *(key for keys in KEYS.values() for key in keys)))


def kind_of(root: Node) -> str | None:
    return next((kind for key, kind in _MARKS.items() if root.get(key)), None)


class Template(NamedTuple):
    root: Node
    file: str
    files: Files
    exact: bool

    def bind(self, settings: Sequence[Setting] = ()) -> Problem:
        binding = Binding(self, settings)
        problem = binding.read()
        for setting in settings:
            binding.refuse_if_idle(setting.path, setting.value.location)
        return problem


class Binding:
    """A template with its settings: the origin of the problem that they make."""

    def __init__(self, template: Template, settings: Sequence[Setting]) -> None:
        self.template = template
        self.settings = settings
        self.root = template.root
        if not isinstance(self.root, Mapping):
            raise self.root.error(
                f"a problem is a mapping with keys such as 'prior' and 'loss', not {self.root.kind}"
                "; 'bayesdec example vaccine' prints one"
            )
        cell_settings: dict[str, list[Setting]] = {}
        for setting in settings:
            self._apply(setting._replace(path=self.full_path(setting.path)), cell_settings)
        self.scope = Scope(self.root.get("parameters"), template.files, exact=template.exact)
        self.scope.cell_settings = cell_settings

    def full_path(self, path: str) -> str:
        """A parameter may be set by its bare name."""
        section = self.root.get("parameters")
        parameters = section.keys if isinstance(section, Mapping) else []
        if path in parameters:
            return f"parameters.{path}"
        if _ALL_KEYS.find(path.partition(".")[0]) is not None:
            return path
        if Names("parameter", parameters).find(path) is not None:
            return f"parameters.{path}"
        known = [*parameters, *(self.root.keys if isinstance(self.root, Mapping) else [])]
        hint = suggestion(path.partition(".")[0], known)
        if (unknowns := self.root.get("unknowns")) and unknowns.get(path):
            hint = f"; {path} is an unknown, so give the path of a number under unknowns.{path}"
        message = f"there is no parameter or key '{path}'{hint}"
        raise BayesdecError(message, Location(self.template.file))

    def parameter_at(self, path: str) -> str | None:
        """The parameter that a path names, if it names one."""
        section, _, name = self.full_path(path).partition(".")
        names = Names("parameter", self.scope.parameters.values)
        return names[names.index(name)] if fold(section) == "parameters" and name else None

    def _apply(self, setting: Setting, cell_settings: dict[str, list[Setting]]) -> None:
        """Change the tree, or hold the setting back for a table that knows its cells by name."""

        def claim(keys: tuple[str, ...], node: Node, rest: str) -> bool:
            if not keys or kind_of(self.root) != "states":
                return False
            in_test = len(keys) == 3 and keys[0] == "tests" and fold(keys[2]) == "likelihood"
            if in_test or keys == ("likelihood",):
                if is_densities(node) or (is_yes_or_no(node) and fold(rest) in YES_OR_NO_KEYS):
                    return False
            elif keys not in (("prior",), ("loss",), ("utility",)):
                return False
            path = f"tests.{keys[1]}.likelihood" if in_test else keys[0]
            cell_settings.setdefault(path, []).append(setting._replace(path=rest))
            return True

        self.root = apply_setting(self.root, setting, claim)

    def read(self) -> Problem:
        root, scope = self.root, self.scope
        kind = kind_of(root)
        fields = root.fields("a problem", (), (*KEYS[kind], *COMMON_KEYS) if kind else _ALL_KEYS)
        if kind is None:
            raise root.error("a problem needs a 'prior', 'unknowns', 'draws' or a 'map'")
        if "loss" in fields and "utility" in fields:
            root.one_of("a problem", fields, "loss", "utility")
        if node := fields.get("encoding"):
            with node.blamed():
                scope.encoding = check_encoding(node.as_text("'encoding'"))
        texts = {key: fields[key].as_text(f"'{key}'") for key in COMMON_KEYS[:3] if key in fields}
        common: dict[str, Any] = {
            "name": texts.get("name", Path(self.template.file).stem),
            "file": self.template.file,
            "description": texts.get("description"),
            "unit": texts.get("unit"),
            "has_loss": "loss" in fields or "utility" in fields,
            "utility": "utility" in fields,
            "parameters": scope.parameters,
            "origin": self,
            "notes": scope.notes,
        }
        if kind == "states":
            return read_states_problem(fields, scope, self._states(), common)
        if scope.exact:
            raise root.error(f"--exact is for problems with tables, but this is a {kind} problem")
        if kind == "quantity":
            from bayesdec_cli.reading.quantities import read_quantity_problem

            return read_quantity_problem(root, fields, scope, common)
        from bayesdec_cli.reading.search import read_search_problem

        return read_search_problem(fields, scope, common)

    def _states(self) -> Names:
        """A new prior does not reorder the states, on which every list in the file depends."""
        self.scope.section = "states"
        before, prior = self.template.root, self.root.get("prior")
        if prior is not before.get("prior") and not self.root.get("states"):
            with suppress(BayesdecError):
                states = find_states(before, self.scope)
                if not isinstance(prior, Mapping) or states.are(prior.keys):
                    return states
        return find_states(self.root, self.scope)

    def refuse_if_idle(self, path: str, location: Location, ignoring: str = "") -> None:
        """Changing what the answer cannot depend on is surely a slip."""
        if (name := self.parameter_at(path)) and self.sections_using(name).keys() <= {ignoring}:
            message = (
                f"nothing in the problem uses parameter {name}, so it cannot change the answer"
            )
            raise BayesdecError(message, location)
        if fold(path).startswith("terrain.") and not self.root.get("budget"):
            raise BayesdecError("without a 'budget', terrain cannot change the answer", location)

    def sections_using(self, parameter: str) -> dict[str, float]:
        degrees = self.scope.parameters.degrees_in(parameter)
        found = {
            section: max(formula.degree(degrees) for formula in formulas)
            for section, formulas in self.scope.uses.items()
        }
        return {section: degree for section, degree in found.items() if degree}

    def locate(self, *path: str) -> Location:
        node = self.root
        for key in path:
            if found := step_into(node, key):
                node = found[2]
        return Location(self.template.file) if node is self.root else node.location

    def vary(self, name: str, value: float) -> Problem:
        setting = Setting.of(name, value)._replace(round=1)
        return self.template.bind([*self.settings, setting])

    def input(self, problem: Problem, name: str) -> Input:
        from bayesdec_cli.reading.inputs import find_input

        return find_input(self, problem, name)

    def inputs(self, problem: Problem) -> list[Input]:
        from bayesdec_cli.reading.inputs import list_inputs

        return list_inputs(self, problem)
