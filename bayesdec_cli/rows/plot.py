"""The decision curve, and the calibration curve."""

import numpy as np

from bayesdec_cli.core.problem import Input
from bayesdec_cli.output import phrases
from bayesdec_cli.output.numbers import DIGITS
from bayesdec_cli.output.panels import Chart, Curve, Mark, PercentAxis, figures
from bayesdec_cli.rows.calibration import Calibration
from bayesdec_cli.rows.curve import DecisionCurvePoint
from bayesdec_cli.states.threshold import threshold_probability

_MOST_BASELINES = 6
_MARGIN = 0.2  # of the height of the curves that matter: how far a poor baseline is followed


def is_net_benefit(points: list[DecisionCurvePoint]) -> bool:
    """Whether the input is the threshold probability, and the utility is in true positives."""
    for point in (points[len(points) // 2], points[-1]):
        utilities = np.sort(point.problem.loss_as_typed, axis=None)
        if point.measure.sign > 0 or not threshold_probability(point.problem):
            return False
        if point.problem.loss.any(axis=1).all() or not np.allclose(
            utilities * (1 - point.value), [-point.value, 0, 0, 1 - point.value]
        ):
            return False
    return True


def decision_curve(varied: Input, points: list[DecisionCurvePoint]) -> Chart:
    measure, problem = points[0].measure, points[0].problem
    x = np.array([point.value for point in points])
    is_threshold = bool(points[0].reported.policies) and is_net_benefit(points)
    x_label = "threshold probability" if is_threshold else varied.name
    if is_threshold or varied.is_probability:
        x_label = PercentAxis(x_label)
    today = Mark(f"now {figures(x_label, [varied.value], DIGITS)[0]}", varied.value, "now")
    marks = [today] if x[0] <= today.x <= x[-1] else []
    verdicts = [verdict for point in points if (verdict := point.reported.policies)]
    if not verdicts:
        curve = Curve("these decisions", x, np.array([point.expected_loss for point in points]))
        title = f"Mean {phrases.expected(measure)} against {varied.name}"
        return Chart(title, x_label, phrases.axis(measure), [curve], marks=marks)

    names = list(verdicts[0].actions)
    ours, *always, _ = measure.sign * np.array([verdict.losses for verdict in verdicts]).T
    title = f"Mean realised {measure.word} against {varied.name}"
    y_label = phrases.axis(measure, f"realised {measure.word}")
    if is_threshold:
        title, y_label = "Decision curve", "net benefit"
        for action, losses in enumerate(problem.loss):
            names[1 + action] += " (treat all)" if losses.any() else " (treat none)"
    if points[0].at_prior:
        title += ", reweighted to the prior"
    # Treating all plunges at high thresholds, and would flatten the rest if it were followed.
    matter = np.array([ours, np.min(always, axis=0)])
    edge = matter.max() + (_MARGIN * np.ptp(matter) or np.inf)
    curves = [Curve(names[0], x, measure.sign * ours)]
    for action in phrases.leading(np.min(always - ours, axis=1), _MOST_BASELINES):
        if (always[action] <= edge).any():
            curves.append(Curve(names[1 + action], x, measure.sign * always[action]))
    losses = measure.sign * np.array([curve.y for curve in curves])
    low, high = sorted(measure.sign * np.array([losses.min(), min(losses.max(), edge)]))
    return Chart(title, x_label, y_label, curves, marks=marks, y_range=(low, high))


def calibration_curve(calibration: Calibration) -> Chart:
    x, y = np.array([(each.predicted, each.observed) for each in calibration.bins]).T
    ends = np.array([0.0, 1.0])
    return Chart(
        "Calibration",
        PercentAxis(f"predicted probability of {calibration.state or 'the likeliest state'}"),
        PercentAxis("observed share"),
        [Curve("these scores", x, y, "points"), Curve("calibrated", ends, ends, "dashed")],
    )
