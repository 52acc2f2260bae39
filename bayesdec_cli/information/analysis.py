"""What it would be worth to know everything, each part, or the result of a study."""

from collections.abc import Mapping, Sequence

from bayesdec_cli.core.learnable import Learnable, Solvable, Worth
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.information import studies
from bayesdec_cli.information.result import Part, ValueOfInformation
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.quantity.learnable import Model


def analyse(problem: Problem, of: Sequence[str]) -> ValueOfInformation:
    learnable = kind_of(problem).learnable(problem)
    names = learnable.names
    groups = [[names[names.index(name)] for name in text.split(",")] for text in of]
    groups = groups or [[name] for name in learnable.alone]
    parts = [
        Part(of=group, evppi=worth.value, standard_error=worth.standard_error)
        for group, worth in zip(groups, _evppi(learnable, groups), strict=True)
    ]
    return ValueOfInformation(
        problem=problem,
        evpi=learnable.evpi.value,
        evpi_error=learnable.evpi.standard_error,
        parts=parts if of else sorted(parts, key=lambda part: -part.evppi),
        studies=studies.evaluate(problem, learnable),
    )


def _evppi(learnable: Learnable, groups: Sequence[Sequence[str]]) -> list[Worth]:
    if isinstance(learnable, Solvable):
        return list(map(learnable.worth, tracked(groups, "parts", len(groups))))
    assert isinstance(learnable, Model)
    if isinstance(learnable.now.belief, Mapping):
        from bayesdec_cli.information import from_unknowns

        return from_unknowns.evppi(learnable, groups)
    from bayesdec_cli.information import from_draws

    return from_draws.evppi(learnable, groups)
