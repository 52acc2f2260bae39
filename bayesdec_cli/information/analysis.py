"""What it would be worth to know everything, each part, or the result of a study."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

from bayesdec_cli.core.learnable import Learnable, Solvable, Valuation
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.result import Diagnostics
from bayesdec_cli.information import studies
from bayesdec_cli.information.read_groups import read_groups
from bayesdec_cli.information.result import Part, ValueOfInformation, ranked
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.quantity.learnable import Model


def analyse(problem: Problem, of: Sequence[str | list[str]]) -> ValueOfInformation:
    """The parts are those asked for, in that order, or else each name alone, ranked."""
    learnable = kind_of(problem).learnable(problem)
    names, evpi, population = learnable.names, learnable.evpi, problem.population
    groups = read_groups(of, names, problem.origin.locate())
    groups = groups or [[name] for name in learnable.alone]

    def part(group: list[str], worth: Valuation) -> Part:
        evppi, error = _within(worth, evpi)
        return Part(
            of=[names.descriptions.get(name, name) for name in group],
            evppi=evppi,
            standard_error=error,
            population_evppi=population and population * evppi,
        )

    found = studies.evaluate(learnable, population)  # first, since it may find a fault in the file
    parts = list(map(part, groups, _evppi(learnable, groups)))
    return ValueOfInformation(
        **{each.name: getattr(learnable.diagnostics, each.name) for each in fields(Diagnostics)},
        problem=problem,
        evpi=evpi.value,
        evpi_error=evpi.standard_error,
        population=population,
        population_evpi=population and population * evpi.value,
        parts=parts if of else ranked(parts),
        studies=found,
        whole=learnable.whole,
        remark=learnable.remark,
    )


def _within(worth: Valuation, evpi: Valuation) -> Valuation:
    """A part is worth from 0 up to the EVPI. One that is cut down to it shares its error."""
    if worth.value > evpi.value:
        return Valuation(evpi.value, max(worth.standard_error, evpi.standard_error))
    return Valuation(max(float(worth.value), 0.0), float(worth.standard_error))


def _evppi(learnable: Learnable, groups: Sequence[Sequence[str]]) -> list[Valuation]:
    if isinstance(learnable, Solvable):
        return list(map(learnable.worth, tracked(groups, "parts", len(groups))))
    assert isinstance(learnable, Model)
    if isinstance(learnable.now.belief, Mapping):
        from bayesdec_cli.information import from_unknowns

        return from_unknowns.evppi(learnable, groups)
    from bayesdec_cli.information import from_draws

    return from_draws.evppi(learnable, groups)
