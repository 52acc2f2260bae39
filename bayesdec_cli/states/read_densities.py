"""A likelihood that gives each state a distribution."""

from bayesdec_cli.core.errors import Faults
from bayesdec_cli.core.names import Names
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.multinormal import Gaussians
from bayesdec_cli.distributions.read import read_distribution, require_alike
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import row_cells
from bayesdec_cli.states.densities.likelihood import Densities


def read_densities(node: Node, scope: Scope, states: Names) -> Densities | Gaussians:
    cells = row_cells(node, states, "the likelihood")
    found = []
    with Faults() as faults:
        for cell in cells:
            with faults.step():
                found.append(read_distribution(cell, scope))
    require_alike(cells, found, [f"state {name}" for name in states])
    if blends := [each for each in found if isinstance(each, list)]:
        return Gaussians(blends)
    return Densities([each for each in found if isinstance(each, Distribution)])
