"""`risk_tolerance` and `utility_function`."""

from bayesdec_cli.core.attitude import Attitude, Exponential, UtilityFunction
from bayesdec_cli.core.names import suggestion
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.scope import Scope


def read_attitude(root: Node, fields: dict[str, Node], scope: Scope) -> Attitude:
    key = root.one_of("a problem", fields, Exponential.key, UtilityFunction.key)
    node, scope.section = fields[key], key
    if scope.exact:
        raise node.error(f"with a '{key}', the answers are not fractions; leave out --exact")
    return _exponential(node, scope) if key == Exponential.key else _function(node, scope)


def _exponential(node: Node, scope: Scope) -> Exponential:
    if not (tolerance := scope.real(node, "'risk_tolerance'")):
        raise node.error(
            "'risk_tolerance' cannot be 0: give an amount above 0 to avoid risk, or below 0 to "
            "seek it, or leave the key out to be neutral"
        )
    return Exponential(tolerance)


def _function(node: Node, scope: Scope) -> UtilityFunction:
    formula, parameters = scope.formula(node, "'utility_function'"), scope.parameters.values
    if "x" in parameters:
        raise node.error("x is the total payoff in a utility function; rename the parameter x")
    for name in formula.names:
        if name != "x" and name not in parameters:
            hint = suggestion(name, parameters) or "; call the total payoff x, as in log(500 + x)"
            raise node.error(f"'{name}' is neither x nor a parameter{hint}")
    if "x" not in formula.names:
        raise node.error("a utility function is a formula of x, the total payoff: log(500 + x)")
    numbers = {name: float(value) for name, value in parameters.items()}
    return UtilityFunction(formula.substitute(numbers), node.location)
