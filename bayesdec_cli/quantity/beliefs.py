"""The belief about each name, and about all of them together."""

from collections.abc import Iterable, Sequence

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.result import Diagnostics
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.point_losses import ZeroOne
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.updating import posterior_of
from bayesdec_cli.sample.draws import Draws, DrawSource, diagnose
from bayesdec_cli.sample.unknowns import Beliefs


def independent_beliefs(problem: QuantityProblem, variables: Iterable[str] = ()) -> Beliefs:
    """With the marginal of any of the `variables` that stands for itself."""
    defined = problem.definitions.by_name
    return {
        **{name: posterior_of(problem, name) for name in problem.unknowns},
        **problem.definitions.auxiliary,
        **{
            name: each for name in variables if name in defined and (each := defined[name].marginal)
        },
    }


def beliefs_of(problem: QuantityProblem) -> dict[str, Belief]:
    """The posterior of each name that is estimated."""
    names = problem.estimated
    if not problem.draws:
        return {name: belief_of(problem, name) for name in names}
    columns, weights, *_ = draws_of(problem, problem.draws, names)
    bandwidth = problem.loss.bandwidth if isinstance(problem.loss, ZeroOne) else None
    return {name: Points(columns[name], weights, bandwidth=bandwidth) for name in names}


def belief_of(problem: QuantityProblem, name: str, given: Beliefs | None = None) -> Belief:
    """`given` has the beliefs about the independent unknowns, if more has been learned of them."""
    if name in problem.unknowns:
        return given[name] if given else posterior_of(problem, name)
    from bayesdec_cli.sample.existence import UndefinedError
    from bayesdec_cli.sample.marginal import marginal

    formula = problem.definitions.jointly([name], in_full=[name] if given else [])[name]
    beliefs = given or independent_beliefs(problem, formula.names)
    if formula.names and not formula.symbol:
        return beliefs[formula.names[0]]
    try:
        found = marginal(formula, beliefs)
    except UndefinedError as error:
        raise _no_value(problem, name, problem.definitions.where(error.point)) from None
    if isinstance(problem.loss, ZeroOne) and problem.loss.bandwidth:
        return Points(found.values, found.weights, bandwidth=problem.loss.bandwidth)
    return found


def diagnostics_of(problem: QuantityProblem) -> Diagnostics:
    """Of the columns that are estimated."""
    if not problem.draws:
        return Diagnostics()
    return diagnose(draws_of(problem, problem.draws, problem.estimated), problem.estimated)


def draws_of(problem: QuantityProblem, source: DrawSource, names: Sequence[str]) -> Draws:
    """With a column for each name, whether the source has it or it is a formula of those there."""
    definitions = problem.definitions
    draws = source.fetch(definitions.bases(names) or source.variables()[:1])
    columns = dict(draws.columns)
    for name in filter(definitions.by_name.__contains__, names):
        formula = definitions.by_name[name].formula
        columns[name] = formula.array(draws.columns) + np.zeros(draws.size)
        for row in np.flatnonzero(~(abs(columns[name]) < limits.LOSS))[:1]:
            where = definitions.where({base: columns[base][row] for base in formula.names})
            raise _no_value(problem, name, f" at draw {row + 1:,}{where}")
    return draws._replace(columns=columns)


def _no_value(problem: QuantityProblem, name: str, where: str) -> BayesdecError:
    section = "derived" if problem.definitions.by_name[name].derived else "unknowns"
    return problem.error(f"{name} has no finite value{where}", section, name)
