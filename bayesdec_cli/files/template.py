"""A problem file with its formulas unevaluated. Binding settings to it gives a problem."""

from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names, fold, listing, suggestion
from bayesdec_cli.core.problem import Common, Input, Problem
from bayesdec_cli.core.record import SIGNS, Measure
from bayesdec_cli.files.encodings import check_encoding
from bayesdec_cli.files.nodes import PRICED_TEST, Mapping, Node, Scalar
from bayesdec_cli.files.scope import Files, Scope
from bayesdec_cli.files.settings import Setting, apply_setting, step_into

if TYPE_CHECKING:
    from bayesdec_cli.core.ranges import Range
    from bayesdec_cli.files.inputs import Inputs

_TEXT_KEYS = ("name", "description", "unit")
_ATTITUDE_KEYS = ("risk_tolerance", "utility_function")
_OTHER_KEYS = ("encoding", "parameters", "ranges", "population", "cost_effectiveness")
COMMON_KEYS = (*_TEXT_KEYS, *_ATTITUDE_KEYS, *_OTHER_KEYS, *SIGNS)


class Reader(ABC):
    """How one kind of problem is read."""

    name: ClassVar[str]
    marks: ClassVar[tuple[str, ...]]  # the keys that tell this kind from the others
    keys: ClassVar[tuple[str, ...]]  # all of its own
    has_fractions: ClassVar[bool] = False  # whether --exact applies

    @abstractmethod
    def read(self, binding: "Binding", fields: dict[str, Node], common: Common) -> Problem: ...

    def recognises(self, root: Node) -> bool:
        return any(map(root.get, self.marks))

    def table_at(self, keys: tuple[str, ...], node: Node, rest: str) -> str | None:
        """The path of the table that `keys` lead to, if `rest` is to name some of its cells."""
        return None

    def apply(self, binding: "Binding", setting: Setting, held: dict[str, list[Setting]]) -> Node:
        """Change the file, or hold the setting back for a table that knows its cells by name."""

        def claim(keys: tuple[str, ...], node: Node, rest: str) -> bool:
            if path := self.table_at(keys, node, rest) if keys else None:
                held.setdefault(path, []).append(setting._replace(path=rest))
            return bool(path)

        return apply_setting(binding.root, setting, claim)

    def inputs(self, binding: "Binding", problem: Problem) -> "Inputs":
        """What finds the numbers that can be varied."""
        from bayesdec_cli.files.inputs import Inputs

        return Inputs(binding.root, binding.scope, problem)


def reader_for(root: Node, readers: Sequence[Reader]) -> Reader | None:
    return next((each for each in readers if each.recognises(root)), None)


class Template(NamedTuple):
    root: Node
    file: str
    files: Files
    exact: bool
    readers: Sequence[Reader]

    @property
    def keys(self) -> Names:
        own = (key for reader in self.readers[::-1] for key in reader.keys)
        return Names("key", dict.fromkeys((*COMMON_KEYS, *own)))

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
        if self.template.keys.find(path.partition(".")[0]) is not None:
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
        if reader := reader_for(self.root, self.template.readers):
            self.root = reader.apply(self, setting, cell_settings)
        else:
            self.root = apply_setting(self.root, setting)

    @property
    def reader(self) -> Reader:
        readers = self.template.readers
        if reader := reader_for(self.root, readers):
            return reader
        self.root.fields("a problem", (), self.template.keys)  # a misspelt key is the likely cause
        marks = listing((f"'{key}'" for each in readers[::-1] for key in each.marks), "or")
        raise self.root.error(f"a problem needs {marks}")

    def read(self) -> Problem:
        root, scope, reader = self.root, self.scope, self.reader
        fields = root.fields("a problem", (), (*reader.keys, *COMMON_KEYS))
        has_loss = bool(fields.keys() & SIGNS)
        word = _loss_word(root, fields) if has_loss else "loss"
        for key in _ATTITUDE_KEYS if has_loss else ():
            if stray := fields[word].get(key):
                raise stray.error(f"'{key}' is not an action; move it out of '{word}', to the left")
        if node := fields.get("encoding"):
            with node.blamed():
                scope.encoding = check_encoding(node.as_text("'encoding'"))
        texts = {key: fields[key].as_text(f"'{key}'") for key in _TEXT_KEYS if key in fields}
        scope.section = "population"
        population = (
            scope.positive(node, "'population'") if (node := fields.get("population")) else None
        )
        scope.section = ""
        common: Common = {
            "name": texts.get("name", Path(self.template.file).stem),
            "file": self.template.file,
            "description": texts.get("description"),
            "has_loss": has_loss,
            "measure": Measure(word, texts.get("unit")),
            "parameters": scope.parameters,
            "origin": self,
            "population": population,
            "notes": scope.notes,
        }
        if scope.exact and not reader.has_fractions:
            raise root.error(
                f"--exact is for problems with tables, but this is a {reader.name} problem"
            )
        if fields.keys() & _ATTITUDE_KEYS:
            from bayesdec_cli.files.read_attitude import read_attitude

            attitude = read_attitude(root, fields, scope)
            common["measure"] = common["measure"]._replace(attitude=attitude)
        problem = reader.read(self, fields, common)
        if node := fields.get("cost_effectiveness"):
            from bayesdec_cli.files.read_price import with_price

            problem = with_price(problem, node, scope)
        if scope.currency and not problem.measure.unit:
            return replace(problem, measure=problem.measure._replace(unit=scope.currency))
        return problem

    def refuse_if_idle(self, path: str, location: Location, ignoring: str = "") -> None:
        """Changing what the answer cannot depend on is surely a slip."""
        if (name := self.parameter_at(path)) and self.sections_using(name).keys() <= {ignoring}:
            reason = f"nothing in the problem uses parameter {name}"
            raise BayesdecError(f"{reason}, so it cannot change the answer", location)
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
        return self.vary_together({name: value})

    def vary_together(self, values: abc.Mapping[str, float | str]) -> Problem:
        settings = [Setting.of(name, value)._replace(round=1) for name, value in values.items()]
        return self.template.bind([*self.settings, *settings])

    def with_setting(self, path: str, value: str) -> Problem:
        return self.template.bind([*self.settings, Setting.of(path, value)])

    def input(self, problem: Problem, name: str) -> Input:
        return self._input(self.reader.inputs(self, problem), name)

    def _input(self, finder: "Inputs", name: str) -> Input:
        self.refuse_if_idle(name, self.locate(), ignoring="policies")
        parameter = self.parameter_at(name)
        found = finder.parameter(name, parameter) if parameter else finder.at_path(name)
        sections = self.sections_using(parameter).keys() if parameter else {fold(name)}
        if sections == {"risk_tolerance"}:  # At 0, the utmost caution turns to the utmost daring.
            return found._replace(low=0) if found.value > 0 else found._replace(high=0)
        is_price = parameter is not None and parameter == finder.problem.price and found.value >= 0
        return found._replace(low=0) if is_price else found

    def ranges(self, problem: Problem) -> dict[str, "Range"]:
        """They are read only when asked for, since checking them binds the file again."""
        if not (section := self.root.get("ranges")):
            return {}
        from bayesdec_cli.files.ranges import read_ranges

        return read_ranges(problem, section)

    def range_of(self, problem: Problem, name: str) -> "Range | None":
        def path(each: str) -> str:
            return self.parameter_at(each) or fold(each)

        ranges = self.ranges(problem).items()
        return next((span for each, span in ranges if path(each) == path(name)), None)

    def inputs(self, problem: Problem) -> tuple[list[Input], list[str]]:
        finder = self.reader.inputs(self, problem)
        inputs = [finder.cells.get(name) or self._input(finder, name) for name in finder.names()]
        return inputs, list(dict.fromkeys(finder.notes))


def _loss_word(root: Node, fields: dict[str, Node]) -> str:
    """Beside a table, a lone `utility` or `cost` was meant as something else."""
    if len(fields.keys() & SIGNS) > 1:
        utility = fields.get("utility")
        if isinstance(utility, Scalar) and any(sign in utility.text for sign in "(*^"):
            raise utility.error("a formula for the utility of a payoff x is a 'utility_function'")
        if isinstance(cost := fields.get("cost"), Scalar) and "likelihood" in fields:
            raise cost.error(PRICED_TEST)
    return root.one_of("a problem", fields, *SIGNS)
