"""The kinds of problem. A file is of the first kind whose mark it has."""

from typing import Any

from bayesdec_cli.core.problem import Problem
from bayesdec_cli.kind import Kind
from bayesdec_cli.quantity.kind import Quantity
from bayesdec_cli.search.kind import Search
from bayesdec_cli.states.kind import NoPrior, States
from bayesdec_cli.tree.kind import Tree, UncertainTreeKind

KINDS: tuple[Kind[Any], ...] = (
    Tree(),
    UncertainTreeKind(),
    Search(),
    Quantity(),
    States(),
    NoPrior(),
)


def kind_of(problem: Problem) -> Kind[Any]:
    return next(kind for kind in KINDS if kind.name == problem.kind)
