"""What the decisions on many rows come to, and how they did against the truth."""

from collections.abc import Iterable

from bayesdec_cli.core.names import listing
from bayesdec_cli.core.problem import Input
from bayesdec_cli.core.record import Detail, by_name
from bayesdec_cli.core.result import Result
from bayesdec_cli.rows.calibration import Calibration, CalibrationTally
from bayesdec_cli.rows.curve import CurveTally, DecisionCurvePoint
from bayesdec_cli.rows.decisions import Decided, Decider
from bayesdec_cli.rows.tally import Performance, Tally
from bayesdec_cli.states.problem import StatesProblem


class RowSummary(Performance, Result):
    """`confusion` and `calibration` need the true states, and `curve` an input to vary."""

    problem: Detail[StatesProblem]
    rows: int
    errors: int
    confusion: dict[str, dict[str, int]] | None = None
    calibration: Calibration | None = None
    varied: Detail[Input | None] = None
    curve: list[DecisionCurvePoint] | None = None


def summarise(
    decider: Decider,
    batches: Iterable[Decided],
    curve: CurveTally | None = None,
    *,
    keep_errors: bool = False,
) -> RowSummary:
    problem, options = decider.problem, decider.columns.options
    tally, scores = Tally(decider), CalibrationTally(decider)
    rows, errors = 0, 0
    for decided in batches:
        if not keep_errors:
            decided.require_no_faults()
        rows, errors = rows + len(decided.rows.belief), errors + len(decided.rows.faults)
        tally.add(decided.rows, decided.decisions)
        if options.truth:
            scores.add(decided)
        if curve:
            curve.add(decided, keep_errors=keep_errors)
    notes = []
    if options.truth and options.trained_prior and tally.missing_states and rows > errors:
        missing = listing(tally.missing_states, "or")
        notes.append(f"no row is truly {missing}, so the rows cannot be reweighted to the prior")
    by_action = zip(problem.actions, tally.confusion, strict=True)
    return RowSummary(
        **vars(tally.performance()),
        problem=problem,
        notes=tuple(notes),
        rows=rows,
        errors=errors,
        confusion={a: by_name(problem.states, n) for a, n in by_action} if options.truth else None,
        calibration=scores.calibration(tally.prior_weights),
        varied=curve.input if curve else None,
        curve=curve.points() if curve else None,
    )
