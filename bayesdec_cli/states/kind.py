"""What the commands do with a states problem."""

from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.core.problem import Common, Problem
from bayesdec_cli.core.result import Result, Solution
from bayesdec_cli.files.nodes import Mapping, Node
from bayesdec_cli.files.template import Binding
from bayesdec_cli.kind import Kind, Options

if TYPE_CHECKING:
    from bayesdec_cli.files.inputs import Inputs
    from bayesdec_cli.states.problem import StatesProblem


class States(Kind["StatesProblem"]):
    name = "states"
    marks = ("prior",)
    keys = ("prior", "states", "actions", "observations", "likelihood", "tests", "rows", "policies")
    has_fractions = True
    refusals: ClassVar = {
        "steps": "--steps is for a search whose loss is 'miss', such as {miss: {radius: 5}}"
    }

    def solve(self, problem: "StatesProblem", options: Options) -> Solution:
        raise NotImplementedError

    def posterior(self, problem: "StatesProblem", options: Options) -> Result:
        raise NotImplementedError

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> "StatesProblem":
        from bayesdec_cli.states.read import read_states_problem

        return read_states_problem(fields, binding.scope, _states(binding), common)

    def inputs(self, binding: Binding, problem: Problem) -> "Inputs":
        from bayesdec_cli.states.read_inputs import StatesInputs

        return StatesInputs(binding.root, binding.scope, problem)

    def table_at(self, keys: tuple[str, ...], node: Node, rest: str) -> str | None:
        from bayesdec_cli.states.read_likelihoods import YES_OR_NO_KEYS, is_densities, is_yes_or_no

        in_test = len(keys) == 3 and keys[0] == "tests" and fold(keys[2]) == "likelihood"
        if in_test or keys == ("likelihood",):
            if is_densities(node) or (is_yes_or_no(node) and fold(rest) in YES_OR_NO_KEYS):
                return None
        elif keys not in (("prior",), ("loss",), ("utility",)):
            return None
        return f"tests.{keys[1]}.likelihood" if in_test else keys[0]


def _states(binding: Binding) -> Names:
    """A new prior does not reorder the states, on which every list in the file depends."""
    from bayesdec_cli.states.read import find_states

    binding.scope.section = "states"
    before, prior = binding.template.root, binding.root.get("prior")
    if prior is not before.get("prior") and not binding.root.get("states"):
        with suppress(BayesdecError):
            states = find_states(before, binding.scope)
            if not isinstance(prior, Mapping) or states.are(prior.keys):
                return states
    return find_states(binding.root, binding.scope)
