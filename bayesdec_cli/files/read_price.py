"""`cost_effectiveness`: the parameter that prices a unit of effect."""

from dataclasses import replace

from bayesdec_cli.core.names import Names
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.scope import Scope


def with_price(problem: Problem, node: Node, scope: Scope) -> Problem:
    """Call it once the rest of the file is read, so that the scope has seen every formula."""
    names = Names("parameter", scope.parameters.values)
    price = names[names.index(node.as_text("the name of a parameter"), node.location)]
    if not problem.has_loss:
        return problem
    problem.refuse_attitude("'cost_effectiveness' compares average costs and effects")
    degrees, word = scope.parameters.degrees_in(price), problem.measure.word
    used = [each for formulas in scope.uses.values() for each in formulas if each.degree(degrees)]
    if not used:
        raise node.error(f"the {word} does not use {price}, so no action has an effect to price")
    for formula in used:
        if formula.degree(degrees) > 1:
            example = "{} * effect - cost" if problem.measure.sign < 0 else "cost - {} * effect"
            raise node.error(
                f"'cost_effectiveness' needs a {word} that is linear in {price}, such as "
                f"{example.format(price)}, and '{formula.text}' is not"
            )
    return replace(problem, price=price)
