"""Each action's cost and effect, from loss = cost - price × effect, solved at two prices."""

import math
from dataclasses import replace
from functools import partial

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.result import Solution, Verdict
from bayesdec_cli.cost_effectiveness.frontier import frontier
from bayesdec_cli.cost_effectiveness.report import CostEffectivenessView, Priced
from bayesdec_cli.kind import Options
from bayesdec_cli.kinds import kind_of

# The second price is this many times any cost, so that the costs do not blur the effects.
_FAR = 2**30
# How far a loss may be off its line: by rounding, or by simulation.
_ROUNDING, _SIMULATION = 1e-9, 1e-3  # of its size
_STANDARD_ERRORS = 6


def with_frontier(solution: Solution, options: Options) -> Solution:
    """The solution, with its `frontier` and a view that shows it."""
    problem, price = solution.problem, solution.problem.price
    assert price
    assert solution.view
    if not isinstance(solution.as_actions, Verdict):
        raise problem.error(
            "'cost_effectiveness' compares actions that are chosen now: named actions, the first "
            "branches of a tree, or the rows of a table with a prior and nothing left to observe",
            "cost_effectiveness",
        )
    today = problem.parameters.values[price]
    free = _at_price(solution, options, 0)
    costs = free.alternatives
    largest = max(abs(float(amount)) for amount in (1, today, *costs.values()))
    scale = 2 ** math.ceil(math.log2(largest))  # A power of 2 multiplies without rounding.
    far = _at_price(solution, options, high := _FAR * scale)
    effects = {name: (costs[name] - far.alternatives[name]) / high for name in costs}

    # The best of several lines is a line only if it is one between its ends, so one look will do.
    between = solution.as_actions if today else _at_price(solution, options, scale)
    for name, loss in between.alternatives.items():
        if not _is_on_line(loss, costs[name], (today or scale) * effects[name], between):
            raise problem.error(
                f"the expected {problem.measure.word} of {name} is not linear in {price}, so it "
                "has no one cost and effect; if a later choice depends on the price, make each "
                "whole strategy a first choice",
                "cost_effectiveness",
            )
    view = partial(CostEffectivenessView, solution.view, Priced(free, far, high))
    return replace(solution, frontier=frontier(costs, effects), view=view)


def _at_price(solution: Solution, options: Options, value: int) -> Solution:
    problem, kind = solution.problem, kind_of(solution.problem)
    try:
        priced = problem.origin.vary(f"parameters.{problem.price}", value)
        return (kind.solve(priced, options) if options.observed else kind.choose(priced)).as_actions
    except BayesdecError as error:
        raise problem.error(
            f"{problem.price} must be a price, which may be any amount, but at {value:g} "
            f"{error.message}",
            "cost_effectiveness",
        ) from None


def _is_on_line(loss: Number, cost: Number, worth: Number, solution: Solution) -> bool:
    size, errors = abs(float(cost)) + abs(float(worth)), solution.difference_errors
    slack = _ROUNDING * size
    if errors:
        slack = _SIMULATION * size + _STANDARD_ERRORS * max(errors.values())
    return abs(float(loss - (cost - worth))) <= slack
