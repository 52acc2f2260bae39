"""What the commands do with a quantity problem."""

from typing import TYPE_CHECKING, ClassVar

from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.result import Result, Solution
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.template import Binding
from bayesdec_cli.kind import Kind, Options

if TYPE_CHECKING:
    from bayesdec_cli.quantity.problem import QuantityProblem


class Quantity(Kind["QuantityProblem"]):
    name = "quantity"
    marks = ("unknowns", "draws")
    keys = ("unknowns", "draws", "weights", "estimate")
    refusals: ClassVar = {
        "observed": "--observed is for states problems; in a quantity problem, what was seen goes "
        "under 'data'",
        "steps": "--steps is for a search whose loss is 'miss', such as {miss: {radius: 5}}",
    }

    def solve(self, problem: "QuantityProblem", options: Options) -> Solution:
        raise NotImplementedError

    def posterior(self, problem: "QuantityProblem", options: Options) -> Result:
        raise NotImplementedError

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> "QuantityProblem":
        from bayesdec_cli.quantity.read import read_quantity_problem

        return read_quantity_problem(binding.root, fields, binding.scope, common)
