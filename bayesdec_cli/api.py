"""The Python API: a function for each command. Bad input raises `BayesdecError`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.result import Check, Result, Risks, Solution
from bayesdec_cli.files.loading import example_text, read_template
from bayesdec_cli.files.settings import Setting
from bayesdec_cli.kind import Options
from bayesdec_cli.kinds import KINDS, kind_of

if TYPE_CHECKING:
    from bayesdec_cli.information.result import ValueOfInformation
    from bayesdec_cli.rows.decisions import Decider
    from bayesdec_cli.rows.summary import RowSummary

    class AnyResult(Result):
        """Its fields depend on the file, which a type checker cannot see."""

        def __getattr__(self, name: str) -> Any: ...

    class AnySolution(Solution, AnyResult): ...


__all__ = [
    "check",
    "decide",
    "example",
    "load",
    "posterior",
    "risk",
    "sensitivity",
    "solve",
    "summarise",
    "value",
]

R = TypeVar("R", bound=Result)
Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Texts: TypeAlias = str | float | Iterable[Any]
Pairs: TypeAlias = Mapping[Any, Any] | None


def load(
    source: Source, *, settings: Mapping[str, Any] | None = None, exact: bool = False
) -> Problem:
    """Read a problem from a file, from `-`, or from a mapping, which may hold arrays and frames.

    `settings` are those of `--set`. With `exact`, a table problem is held in fractions.
    """
    if not isinstance(source, str | os.PathLike | Mapping):
        raise BayesdecError(f"a problem is a path or a mapping, not {type(source).__name__}")
    changes = [Setting.of(path, value) for path, value in (settings or {}).items()]
    return read_template(source, KINDS, exact=exact).bind(changes)


def solve(
    problem: Problem | Source, *, observed: Texts = (), steps: int | None = None
) -> "AnySolution":
    """The best action, policy, plan, estimate or search point, and its expected loss."""
    problem = _with_loss(problem)
    options = _options(problem, Options(_texts(observed), steps))
    solution = kind_of(problem).solve(problem, options)
    if problem.price:
        from bayesdec_cli.cost_effectiveness.analysis import with_frontier

        solution = with_frontier(solution, options)
    return cast("AnySolution", finished(solution))


def posterior(
    problem: Problem | Source, *, observed: Texts = (), level: float = 0.95
) -> "AnyResult":
    """Inference alone. `level` is the probability inside an unknown's central interval."""
    if not 0 < level < 1:
        raise BayesdecError(f"the level must be between 0 and 1, such as 0.95, not {level:g}")
    problem = _loaded(problem)
    options = _options(problem, Options(_texts(observed), level=level))
    return cast("AnyResult", finished(kind_of(problem).posterior(problem, options)))


def risk(problem: Problem | Source, policies: Texts = ()) -> Risks:
    """The Bayes risk and regret of each policy, spelt as for `--policy`."""
    problem = _with_loss(problem)
    return finished(kind_of(problem).risk(problem, _texts(policies)))


def sensitivity(
    problem: Problem | Source,
    vary: str | Iterable[str] | Mapping[str, Iterable[Any] | None] = (),
    *,
    against: str | Mapping[str, Iterable[Any] | None] | None = None,
) -> "AnyResult":
    """When the answer would change. `vary` gives names, or (low, high[, step]) for each.

    `against` gives a second input in the same way, for the best decision over a grid of the two.
    """
    from bayesdec_cli.files.ranges import parse_range
    from bayesdec_cli.sensitivity_analysis.analysis import analyse

    problem = _with_loss(problem)
    problem = kind_of(problem).for_sensitivity(problem)
    given = (
        each if isinstance(each, Mapping) else dict.fromkeys(_texts(each))
        for each in (vary, against or ())
    )
    ranges, others = (
        {name: parse_range(problem, name, span) for name, span in each.items()} for each in given
    )
    if others:
        from bayesdec_cli.sensitivity_analysis.report_two_way import TwoWayView
        from bayesdec_cli.sensitivity_analysis.two_way import two_way

        return cast("AnyResult", finished(TwoWayView.of(two_way(problem, ranges, others))))
    return cast("AnyResult", finished(analyse(problem, ranges)))


def value(problem: Problem | Source, *, of: Texts = ()) -> "ValueOfInformation":
    """What it is worth to know more. Each of `of` is a name, or a list of names learnt together."""
    from bayesdec_cli.information.analysis import analyse
    from bayesdec_cli.information.report import ValueView

    given = [of] if isinstance(of, str) or not isinstance(of, Iterable) else of
    groups = [each if isinstance(each, str) else _texts(each) for each in given]
    return finished(ValueView.of(analyse(_with_loss(problem), groups)))


def decide(
    problem: Problem | Source,
    rows: Any,
    *,
    states: Iterable[Any] | None = None,
    probability: Pairs = None,
    observed: Texts = (),
    trained_prior: Pairs = None,
    parameters: Pairs = None,
    posterior: bool = False,
    losses: bool = False,
    prefix: str = "",
) -> Any:
    """The best action for each row.

    `rows` is an array with a column for each state, as `predict_proba` gives, or a mapping of
    columns; either gives arrays `action`, `expected_loss`, `posterior` and, if asked, `losses`. A
    data frame comes back with columns added. `states` labels the columns of an array, as `classes_`
    does, and an action that is named after a state comes back as that label.
    """
    from bayesdec_cli.rows.frames import decide_rows

    decider = _decider(
        problem,
        observed,
        None,
        losses=losses,
        probability=probability,
        trained_prior=trained_prior,
        parameters=parameters,
    )
    return decide_rows(decider, rows, states, posterior=posterior, prefix=prefix)


def summarise(
    problem: Problem | Source,
    rows: Any,
    *,
    states: Iterable[Any] | None = None,
    probability: Pairs = None,
    observed: Texts = (),
    trained_prior: Pairs = None,
    parameters: Pairs = None,
    truth: str | Iterable[Any] | None = None,
    labels: Pairs = None,
    vary: str | Mapping[str, Iterable[Any] | None] | None = None,
) -> "RowSummary":
    """`decide --summary`. `truth` is the name of a column, or the true states themselves.

    `vary` gives one input its (low, high[, step]), or names one that has a range in the file.
    """
    from bayesdec_cli.rows.curve import curve_for
    from bayesdec_cli.rows.frames import TRUTH, summarise_rows
    from bayesdec_cli.rows.report import SummaryView

    column, values = (truth, None) if isinstance(truth, str | None) else (TRUTH, truth)
    decider = _decider(
        problem,
        observed,
        column,
        probability=probability,
        trained_prior=trained_prior,
        parameters=parameters,
        labels=labels,
    )
    curve = curve_for(
        decider, vary if isinstance(vary, Mapping) else dict.fromkeys(_texts(vary or ()))
    )
    return finished(SummaryView.of(summarise_rows(decider, rows, states, values, curve)))


def check(problem: Problem | Source) -> Check:
    """Dominated actions, impossible observations and unused parameters."""
    from bayesdec_cli.output.check import CheckView

    problem = _loaded(problem)
    if problem.price:
        solve(problem)  # Only solving shows whether each action has one cost and one effect.
    if problem.has_loss and kind_of(problem).has_studies(problem):
        value(problem)  # Only then does a study meet the range of what it observes.
    problem.origin.ranges(problem)
    return finished(CheckView.of(kind_of(problem).check(problem)))


def example(name: str) -> str:
    """The text of a bundled problem."""
    return example_text(name)


def _decider(
    problem: Problem | Source,
    observed: Texts,
    truth: str | None,
    *,
    losses: bool = False,
    **pairs: Pairs,
) -> "Decider":
    from bayesdec_cli.rows.columns import RowOptions
    from bayesdec_cli.rows.decisions import Decider

    texts = {}
    for option, given in pairs.items():
        if not isinstance(given, Mapping | None):
            raise BayesdecError(f"{option} must be a mapping by name, such as {{'fraud': ...}}")
        texts[option] = {str(name): str(value) for name, value in (given or {}).items()}
    options = RowOptions(observed=_texts(observed), truth=truth, **texts)
    return Decider(_loaded(problem), options, losses=losses)


def _texts(values: Texts) -> list[str]:
    """One value or several, as they would be typed. An inner sequence is a point."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [",".join(_texts(value)) for value in values]


def _loaded(problem: Problem | Source) -> Problem:
    return problem if isinstance(problem, Problem) else load(problem)


def _with_loss(problem: Problem | Source) -> Problem:
    if not (problem := _loaded(problem)).has_loss:
        raise problem.missing_loss()
    return problem


def _options(problem: Problem, options: Options) -> Options:
    for name, reason in kind_of(problem).refusals.items():
        if getattr(options, name) not in ([], getattr(Options(), name)):
            raise problem.error(reason)
    return options


def finished(result: R) -> R:
    """The way out: the sign and the names of the user's file, and the reader's notes too."""
    notes = tuple(dict.fromkeys([*result.problem.notes, *result.notes]))
    return replace(result, notes=notes).in_terms_of(result.problem.measure)
