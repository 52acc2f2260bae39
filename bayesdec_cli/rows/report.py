"""The summary of `decide`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_COLUMNS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import distinct, number, percent, probability
from bayesdec_cli.output.panels import Panel
from bayesdec_cli.output.view import View
from bayesdec_cli.rows.calibration import Calibration
from bayesdec_cli.rows.curve import DecisionCurvePoint
from bayesdec_cli.rows.plot import calibration_curve, decision_curve, is_net_benefit
from bayesdec_cli.rows.summary import RowSummary
from bayesdec_cli.rows.tally import Means

_CURVE_ROWS = 21
_ROUND_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)  # between the values that the table shows
_CURVE_BASELINES = 3


class SummaryView(View[RowSummary]):
    def report(self) -> Iterator[Block]:
        summary = self.result
        bad = f" {counted(summary.errors, 'bad row')} left out." if summary.errors else ""
        if summary.rows == summary.errors:
            yield Answer(f"There is no row to decide on.{bad}")
            return
        yield Answer(_answer(summary) + _optimism(summary.calibration) + bad)
        reweighted = ", reweighted to the prior" if summary.at_prior else ""
        if summary.varied and summary.curve:
            yield from _curve(summary.varied.name, summary.curve, reweighted)
        yield from _actions_taken(summary)
        if policies := summary.reported.policies:
            yield from _against_baselines(policies, reweighted)
        if summary.calibration and not summary.curve:
            yield _calibration(summary.calibration, reweighted)

    def panels(self) -> Iterator[Panel]:
        summary = self.result
        if summary.rows == summary.errors:
            raise BayesdecError("there is no row to plot")
        if summary.varied and summary.curve:
            yield decision_curve(summary.varied, summary.curve)
        elif summary.calibration:
            yield calibration_curve(summary.calibration)
        else:
            raise BayesdecError("a summary has a plot only with --vary or --truth")

    def sheet(self) -> Sheet:
        summary, confusion = self.result, self.result.confusion or {}
        if summary.curve:
            points = list(map(_curve_cells, summary.curve))
            header = list(dict.fromkeys(key for cells in points for key in cells))
            return Sheet(header, ([cells.get(key) for key in header] for cells in points))
        states = summary.problem.states if confusion else ()
        rows = (
            [action, count, *(confusion[action][state] for state in states)]
            for action, count in summary.actions.items()
        )
        return Sheet(["action", "rows", *(f"truly_{state}" for state in states)], rows)


def _answer(summary: RowSummary) -> str:
    measure, rows = summary.measure, counted(summary.rows - summary.errors, "row")
    means = summary.reported
    mean = phrases.amount(measure, means.expected_loss)
    if summary.at_prior:
        rows += ", reweighted to the prior"
    answer = f"Over {rows}, the mean {phrases.expected(measure)} is {mean}."
    if not (policies := means.policies):
        return answer
    rival = 1 + policies.gaps[1:].argmin()
    figures = phrases.against(measure, means.realised, policies.losses[rival])
    return (
        f"{answer} The mean realised is {figures} for the best baseline, {policies.actions[rival]}."
    )


def _optimism(calibration: Calibration | None) -> str:
    if not (calibration and calibration.optimistic):
        return ""
    measure = calibration.measure
    much = "less" if measure.sign > 0 else "more"
    figures = phrases.against(measure, calibration.promised, calibration.realised)
    return (
        f" The scores promise much {much} {measure.word} than came ({figures}), so they are not"
        " calibrated for these rows."
    )


def _curve(name: str, points: list[DecisionCurvePoint], reweighted: str) -> Iterator[Block]:
    measure, actions = points[0].measure, points[0].problem.actions
    step = next((each for each in _ROUND_STEPS if len(points) <= each * _CURVE_ROWS), len(points))
    # From 0.01 by 0.005, it is 0.025 and 0.05 that a reader looks for, and not 0.035 and 0.06.
    first = -round(points[0].value / (points[1].value - points[0].value)) % step if step > 1 else 0
    shown = [*points[: min(first, 1)], *points[first:-1:step], points[-1]]
    verdicts = [verdict for point in shown if (verdict := point.reported.policies)]
    if verdicts:
        yield _where_best(name, points)
        gaps = np.min([verdict.gaps[1:] for verdict in verdicts], axis=0)
        policies = [0, *(1 + phrases.leading(gaps, _CURVE_BASELINES))]
        header = [verdicts[0].actions[policy] for policy in policies]
        cells = [
            phrases.loss_cells(measure, v.losses[policies], v.best[policies]) for v in verdicts
        ]
        figure = "Net benefit" if is_net_benefit(points) else f"Mean realised {measure.word}"
        title = f"{figure} by {name}{reweighted} (* marks the best)"
    else:
        taken = list(actions) if len(actions) <= MOST_COLUMNS else []
        header = [phrases.expected(measure), *taken]
        cells = [
            [phrases.money(measure, point.expected_loss), *(f"{point.actions[a]:,}" for a in taken)]
            for point in shown
        ]
        title = f"The mean, and the rows that get each action, by {name}"
    values = distinct(point.value for point in shown)
    rows = [[value, *row] for value, row in zip(values, cells, strict=True)]
    yield Table(title, [name, *header], rows, words=())
    yield from left_out(len(points), "values", len(shown))


def _where_best(name: str, points: list[DecisionCurvePoint]) -> str:
    def wins(point: DecisionCurvePoint) -> bool:
        policies = point.reported.policies
        assert policies
        # The last baseline is 'likeliest', which uses the scores too.
        return not best_actions(policies.measure.sign * policies.losses[:-1])[1:].any()

    spans = []
    for won, run in groupby(points, wins):
        if won:
            low, *rest = (number(point.value, 6) for point in run)
            spans.append(f"{low} to {rest[-1]}" if rest else low)
    where = (
        f"where {name} is {listing(spans, 'or', 5)}" if spans else f"at no value of {name} tried"
    )
    return f"These decisions beat every 'always' policy {where}."


def _curve_cells(point: DecisionCurvePoint) -> dict[str, Any]:
    def cells(means: Means, prefix: str = "") -> dict[str, Any]:
        flat: dict[str, Any] = {point.measure.key("expected_loss"): means.expected_loss}
        if means.baselines:
            flat |= {"realised": means.realised, **means.baselines}
        return {prefix + key: value for key, value in flat.items()}

    counts = {f"rows_{action}": count for action, count in point.actions.items()}
    at_prior = cells(point.at_prior, "at_prior_") if point.at_prior else {}
    return {"value": point.value, **counts, **cells(point), **at_prior}


def _calibration(calibration: Calibration, reweighted: str) -> Table:
    rows = [
        [
            f"{each.low:g} to {each.high:g}",
            f"{each.rows:,}",
            *map(probability, (each.predicted, each.observed)),
        ]
        for each in calibration.bins
    ]
    title = f"Calibration for {calibration.state or 'the likeliest state'}{reweighted}"
    return Table(title, ["probability", "rows", "predicted", "observed"], rows)


def _actions_taken(summary: RowSummary) -> Iterator[Block]:
    actions, states = summary.problem.actions, summary.problem.states
    counts, confusion = np.array([*summary.actions.values()]), summary.confusion or {}
    shown = states if confusion and len(states) <= MOST_COLUMNS else ()
    rows = [
        [
            actions.label(action),
            f"{counts[action]:,}",
            percent(counts[action] / counts.sum()),
            *(f"{confusion[actions[action]][state]:,}" for state in shown),
        ]
        for action in phrases.leading(-counts)
    ]
    header = ["action", "rows", "share", *(f"truly {state}" for state in shown)]
    yield Table("The actions taken", header, rows)
    yield from left_out(len(actions), "actions")
    if confusion and not shown:
        yield Aside("The count for each true state is left out; --json has it.")


def _against_baselines(policies: Verdict, reweighted: str) -> Iterator[Block]:
    shown = phrases.leading(policies.gaps)
    cells = phrases.loss_cells(policies.measure, policies.losses[shown], policies.best[shown])
    rows = [[policies.actions[policy], cell] for policy, cell in zip(shown, cells, strict=True)]
    title = f"Mean realised {policies.measure.word}{reweighted} (* marks the best)"
    yield Table(title, ["policy", "realised"], rows)
    yield from left_out(len(policies.actions), "policies")
    yield Aside("The baseline 'likeliest' acts as if each row's likeliest state were certain.")
