"""Which analysis answers a question, and how each is shown."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from bayesdec_cli.core.effort import Effort, working_at
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.ranges import Range
from bayesdec_cli.kind import Options
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.output.blocks import Block, Sheet
from bayesdec_cli.output.view import View
from bayesdec_cli.sensitivity_analysis import report
from bayesdec_cli.sensitivity_analysis.one_way import (
    OneWayAnalysis,
    over_default_ranges,
    over_ranges,
)
from bayesdec_cli.sensitivity_analysis.thresholds import ThresholdAnalysis, threshold_analysis

if TYPE_CHECKING:
    from bayesdec_cli.output.panels import Panel


def analyse(
    problem: Problem, ranges: Mapping[str, Range | None]
) -> OneWayAnalysis | ThresholdAnalysis:
    """With no ranges here or in the file, every input is tried."""
    kind, ranges = kind_of(problem), ranges or problem.origin.ranges(problem)
    solution = kind.choose(problem)
    if isinstance(solution.bayes_risk, Fraction):
        raise problem.error("sensitivity works in floats; load the problem without exact")
    if solution.decision is None:
        solution = kind.solve(problem, Options())
    inputs, untried = ([], []) if ranges else problem.origin.inputs(problem)
    result: OneWayAnalysis | ThresholdAnalysis
    with working_at(Effort.ROUGH):
        if ranges:
            result = OneWayView.of(over_ranges(solution, ranges))
        elif solution.decision is None:
            result = OneWayView.of(over_default_ranges(solution, inputs))
        else:
            result = ThresholdView.of(threshold_analysis(solution, inputs))
    if not result.inputs:
        raise problem.error("this problem has no number to vary; name some under 'parameters'")
    return replace(result, notes=(*solution.notes, *untried, *result.notes))


class OneWayView(View[OneWayAnalysis]):
    def report(self) -> Iterator[Block]:
        return report.one_way(self.result)

    def sheet(self) -> Sheet:
        return report.one_way_sheet(self.result)

    def panels(self) -> "Iterable[Panel]":
        from bayesdec_cli.sensitivity_analysis import plot

        return plot.one_way(self.result)


class ThresholdView(View[ThresholdAnalysis]):
    def report(self) -> Iterator[Block]:
        return report.thresholds(self.result)

    def sheet(self) -> Sheet:
        return report.thresholds_sheet(self.result)

    def panels(self) -> "Iterable[Panel]":
        from bayesdec_cli.sensitivity_analysis import plot

        return [plot.thresholds(self.result)]
