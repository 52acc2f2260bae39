"""The Python API: a function for each command. Bad input raises `BayesdecError`."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model.problem import Problem
from bayesdec_cli.model.states import LikelihoodTable, StatesProblem
from bayesdec_cli.reading.loading import example_text, read_template
from bayesdec_cli.reading.settings import Setting
from bayesdec_cli.solver.dispatch import solve_problem
from bayesdec_cli.solver.result import Result
from bayesdec_cli.solver.table import TablePosterior

if TYPE_CHECKING:
    from bayesdec_cli.analysis.check import Check
    from bayesdec_cli.analysis.decisions import Decider
    from bayesdec_cli.analysis.fragility import Fragility
    from bayesdec_cli.analysis.row_summary import RowSummary
    from bayesdec_cli.analysis.scores import Risks
    from bayesdec_cli.analysis.sensitivity import Sensitivity
    from bayesdec_cli.model.evidence import Evidence

Texts: TypeAlias = str | float | Iterable[Any]
Pairs: TypeAlias = Mapping[Any, Any] | None


def load(
    source: str | os.PathLike[str] | Mapping[str, Any],
    *,
    settings: Mapping[str, Any] | None = None,
    exact: bool = False,
) -> Problem:
    """Read a problem from a file, from `-`, or from a mapping, which may hold numpy arrays.

    `settings` are those of `--set`. With `exact`, a table problem is held in fractions.
    """
    changes = [Setting.of(path, value) for path, value in (settings or {}).items()]
    return read_template(source, exact=exact).bind(changes)


def solve(problem: Problem, *, observed: Texts = (), steps: int | None = None) -> Result:
    """The best action, policy, plan, estimate or search point, and its expected loss."""
    if not problem.has_loss:
        raise problem.missing_loss()
    if steps is not None:
        from bayesdec_cli.solver.search_steps import SearchSteps

        if _texts(observed):
            raise problem.error("--steps is for a search and --observed for states; drop one")
        return SearchSteps(problem, steps)
    if seen := _evidence(problem, observed):
        from bayesdec_cli.solver.observed import ObservedSolution

        return ObservedSolution(*seen)
    return solve_problem(problem)


def posterior(problem: Problem, *, observed: Texts = (), level: float = 0.95) -> Result:
    """Inference alone. `level` is the probability inside an unknown's central interval."""
    if seen := _evidence(problem, observed):
        from bayesdec_cli.solver.observed import ObservedPosterior

        return ObservedPosterior(*seen)
    if not isinstance(problem, StatesProblem):
        from bayesdec_cli.solver.summaries import Summaries

        return Summaries(problem, level)
    if isinstance(problem.likelihood, LikelihoodTable):
        return TablePosterior(problem, problem.likelihood)
    if len(problem.tests) == 1:
        return TablePosterior(problem, problem.tests[0].likelihood)
    if problem.tests or problem.likelihood:
        form = "TEST=RESULT" if problem.tests else "VALUE"
        raise problem.error(f"say what was seen, with --observed {form}")
    raise problem.error("there is no 'likelihood' to learn from, so the posterior is the prior")


def risk(problem: Problem, policies: Texts = ()) -> "Risks":
    """The Bayes risk and regret of each policy, spelt as for `--policy`."""
    if not problem.has_loss:
        raise problem.missing_loss()
    if isinstance(problem, StatesProblem):
        from bayesdec_cli.analysis.policies import score_policies

        return score_policies(problem, _texts(policies))
    from bayesdec_cli.analysis.proposals import score_proposals

    return score_proposals(problem, _texts(policies))


def sensitivity(
    problem: Problem, vary: str | Iterable[str] | Mapping[str, tuple[Any, Any] | None] = ()
) -> "Sensitivity | Fragility":
    """When the answer would change. `vary` gives names, or a (low, high) range for each."""
    from bayesdec_cli.analysis.sensitivity import analyse
    from bayesdec_cli.reading.formulas import parse_numbers

    if not problem.has_loss:
        raise problem.missing_loss()
    ranges: dict[str, tuple[float, float] | None] = {}
    for name, span in (vary if isinstance(vary, Mapping) else dict.fromkeys(_texts(vary))).items():
        ends = [parse_numbers(str(end), problem.parameters.values, 1)[0] for end in span or ()]
        ranges[name] = (ends[0], ends[1]) if ends else None
    return analyse(problem, ranges)


def decide(
    problem: Problem,
    rows: Any,
    *,
    probability: Pairs = None,
    observed: Texts = (),
    trained_prior: Pairs = None,
    parameters: Pairs = None,
    posterior: bool = False,
    prefix: str = "",
) -> Any:
    """The best action for each row.

    `rows` is an array with a column for each state, as `predict_proba` gives, or a mapping of
    columns; either gives arrays `action`, `expected_loss` and `posterior`. A pandas or polars
    data frame comes back with columns added.
    """
    from bayesdec_cli.analysis.frames import decide_rows

    decider = _decider(
        problem,
        observed,
        None,
        probability=probability,
        trained_prior=trained_prior,
        parameters=parameters,
    )
    return decide_rows(decider, rows, posterior=posterior, prefix=prefix)


def summarise(
    problem: Problem, rows: Any, *, observed: Texts = (), truth: str | None = None, **pairs: Pairs
) -> "RowSummary":
    """`decide --summary`. `pairs` are the mappings that `decide` takes, and `labels`."""
    from bayesdec_cli.analysis.frames import decide_blocks
    from bayesdec_cli.analysis.row_summary import RowSummary

    if not isinstance(truth, str | None):
        raise BayesdecError("truth is the name of a column; give the rows as a mapping of columns")
    decider = _decider(problem, observed, truth, **pairs)
    return RowSummary(decider, decide_blocks(decider, rows))


def check(problem: Problem) -> "Check":
    """Dominated actions, impossible observations and unused parameters."""
    from bayesdec_cli.analysis.check import Check

    return Check(problem)


def example(name: str) -> str:
    """The text of a bundled problem."""
    return example_text(name)


def _decider(problem: Problem, observed: Texts, truth: str | None, **pairs: Pairs) -> "Decider":
    from bayesdec_cli.analysis.decisions import Decider
    from bayesdec_cli.model.rows import RowOptions

    texts = {}
    for option, given in pairs.items():
        if not isinstance(given, Mapping | None):
            raise BayesdecError(f"{option} must be a mapping by name, such as {{'fraud': ...}}")
        texts[option] = {str(name): str(value) for name, value in (given or {}).items()}
    return Decider(problem, RowOptions(observed=_texts(observed), truth=truth, **texts))


def _texts(values: Texts) -> list[str]:
    """One value or several, as they would be typed. An inner sequence is a point."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [",".join(_texts(value)) for value in values]


def _evidence(problem: Problem, observed: Texts) -> "tuple[StatesProblem, Evidence] | None":
    if not (texts := _texts(observed)):
        return None
    if not isinstance(problem, StatesProblem):
        section = "searched" if problem.kind == "search" else "data"
        raise problem.error(
            f"--observed is for states problems; in a {problem.kind} problem, what was seen goes "
            f"under '{section}'"
        )
    from bayesdec_cli.reading.evidence import read_evidence

    return problem, read_evidence(problem, texts)
