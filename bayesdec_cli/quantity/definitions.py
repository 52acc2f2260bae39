"""Dependent unknowns, a Dirichlet's parts and derived names, as formulas of independent unknowns.

Those are the file's own unknowns (or columns), and auxiliary ones that hold what is left to chance.
So whatever averages over independent unknowns needs to know nothing of dependence.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bayesdec_cli.core.formula import Formula
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.sample.unknowns import as_typed


class Definition(NamedTuple):
    formula: Formula  # of independent unknowns, or of columns
    text: str  # what the file says that it is
    marginal: Distribution | Points | None = None  # where that has a closed form
    derived: Formula | None = None  # of the file's unknowns, if the name is a derived one


@dataclass
class Definitions:
    """`by_name` has each name after those that it depends on."""

    by_name: dict[str, Definition] = field(default_factory=dict)
    auxiliary: dict[str, Distribution] = field(default_factory=dict)

    def expand(self, formula: Formula) -> Formula:
        """As a formula of independent unknowns, or of columns."""
        used = (name for name in formula.names if name in self.by_name)
        return formula.expand({name: self.by_name[name].formula for name in used})

    def without_derived(self, formula: Formula) -> Formula:
        return formula.expand({n: each.derived for n, each in self.by_name.items() if each.derived})

    def bases(self, names: Iterable[str]) -> list[str]:
        """The independent unknowns, or the columns, that some names are formulas of."""
        formulas = (self.expand(Formula.name(name)) for name in names)
        return list(dict.fromkeys(base for formula in formulas for base in formula.names))

    def jointly(self, names: Iterable[str], in_full: Collection[str] = ()) -> dict[str, Formula]:
        """A formula for each of some names that are used together.

        An unknown that shares nothing with the others is independent of them. So it stands for
        itself if its marginal has a closed form, unless it is wanted `in_full`.
        """
        formulas = {name: self.without_derived(Formula.name(name)) for name in names}
        used = {name for formula in formulas.values() for name in formula.names}
        shared = Counter(base for name in used for base in self.bases([name]))
        shared.update(self.bases(in_full))
        expanded = {
            name: each.formula
            for name, each in self.by_name.items()
            if not each.marginal or any(shared[base] > 1 for base in each.formula.names)
        }
        return {name: formula.expand(expanded) for name, formula in formulas.items()}

    def where(self, point: Mapping[str, float]) -> str:
        """A point of the independent unknowns, in the file's names."""
        values = {name: x for name, x in point.items() if as_typed(name) == name}
        for name, each in self.by_name.items():
            if not each.derived and point.keys() >= {*each.formula.names}:
                values[name] = float(each.formula.array(point))
        text = ", ".join(f"{name} is {value:.6g}" for name, value in values.items())
        return f", where {text}" if text else ""
