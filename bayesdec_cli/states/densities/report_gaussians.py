"""Discriminant functions for multivariate normals."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.distributions.multinormal import Discriminant
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Lines, Sheet, left_out
from bayesdec_cli.output.numbers import number
from bayesdec_cli.states import report as states
from bayesdec_cli.states.densities.gaussians import GaussianSolution

_MOST_DIMENSIONS = 6


def report(solution: GaussianSolution) -> Iterator[Block]:
    actions, few = solution.problem.actions, solution.gaussians.dimension <= _MOST_DIMENSIONS
    rule = f"At each point, choose the action with the best {phrases.expected(solution)}."
    if len(used := np.flatnonzero(solution.action_probability)) == 1:
        rule = f"Choose {actions.label(used[0])}, almost whatever is observed."
    elif solution.boundary and few:
        boundary, above, below = solution.boundary
        rule = (
            f"Choose {actions.label(above)} where {polynomial(boundary)} > 0, "
            f"and {actions.label(below)} elsewhere."
        )
    yield Answer(f"{rule} {states.worth(solution)}")
    if solution.discriminants and few:
        lines = [f"  {state}: {polynomial(d)}" for state, d in solution.discriminants.items()]
        yield Lines("Discriminants: log prior + log density", lines[:MOST_ROWS])
        yield from left_out(len(lines), "states")
    elif solution.discriminants:
        yield Aside("The discriminants are too long to show; --json has them.")
    yield from states.closing(solution)
    if solution.standard_error is not None:
        error = number(solution.standard_error, 2)
        yield Aside(
            f"The {phrases.bayes_risk(solution)} is simulated; its standard error is {error}."
        )
    yield Aside("--observed takes a point, with commas between its numbers, and gives its action.")


def polynomial(terms: Discriminant) -> str:
    quadratic, linear, constant = terms
    found = [
        (
            quadratic[i, j] * (1 if i == j else 2),
            f" x{i + 1}^2" if i == j else f" x{i + 1} x{j + 1}",
        )
        for i, j in zip(*np.triu_indices(len(linear)), strict=True)
    ]
    found += [(value, f" x{i}") for i, value in enumerate(linear, 1)]
    shown = [
        f"{'-' if v < 0 else '+'} {number(abs(v), 6)}{name}"
        for v, name in [*found, (constant, "")]
        if v
    ]
    text = " ".join(shown).replace(" 1 x", " x") or "+ 0"
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def sheet(solution: GaussianSolution) -> Sheet:
    blind = solution.signed(solution.without_data.expected_loss)
    rows = zip(solution.problem.actions, solution.action_probability, blind, strict=True)
    return Sheet(["action", "probability", f"{solution.key('expected_loss')}_without_data"], rows)
