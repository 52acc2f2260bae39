"""What the commands do with a search problem."""

from typing import TYPE_CHECKING, ClassVar

from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.result import Result, Solution
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.template import Binding
from bayesdec_cli.kind import Kind, Options

if TYPE_CHECKING:
    from bayesdec_cli.search.problem import SearchProblem


class Search(Kind["SearchProblem"]):
    name = "search"
    marks = ("map",)
    keys = ("map", "location", "terrain", "budget", "searched")
    refusals: ClassVar = {
        "observed": "--observed is for states problems; in a search problem, what was seen goes "
        "under 'searched'"
    }

    def solve(self, problem: "SearchProblem", options: Options) -> Solution:
        raise NotImplementedError

    def posterior(self, problem: "SearchProblem", options: Options) -> Result:
        raise NotImplementedError

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> "SearchProblem":
        from bayesdec_cli.search.read import read_search_problem

        return read_search_problem(fields, binding.scope, common)
