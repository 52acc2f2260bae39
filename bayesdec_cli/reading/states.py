"""A states problem, from its sections."""

from functools import partial
from typing import Any

import numpy as np

from bayesdec_cli.errors import Faults
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.policies import Policy
from bayesdec_cli.model.states import StatesProblem, Test
from bayesdec_cli.names import Names
from bayesdec_cli.reading.layout import matrix_cells, order_of
from bayesdec_cli.reading.likelihoods import read_likelihood, read_tests
from bayesdec_cli.reading.losses import read_loss
from bayesdec_cli.reading.matrix_files import resolve
from bayesdec_cli.reading.nodes import Matrix, Node, Scalar
from bayesdec_cli.reading.policies import read_policy
from bayesdec_cli.reading.probabilities import complete, one_column, read_probabilities
from bayesdec_cli.reading.scope import Scope
from bayesdec_cli.reading.state_names import read_names


def read_states_problem(
    fields: dict[str, Node], scope: Scope, states: Names, common: dict[str, Any]
) -> StatesProblem:
    if "likelihood" in fields and "tests" in fields:
        raise fields["tests"].error("'tests' stands in place of 'likelihood'; keep one of them")
    if "observations" in fields and "likelihood" not in fields:
        raise fields["observations"].error("'observations' names the rows of a 'likelihood'")
    loss_key = "utility" if common["utility"] else "loss"
    likelihood, loss = None, None
    tests: tuple[Test, ...] = ()
    with Faults() as faults:
        with faults.step():
            scope.section = "prior"
            prior = _read_prior(fields["prior"], scope, states)
        with faults.step():
            if node := fields.get("likelihood"):
                scope.section = "likelihood"
                observations = read_names(fields.get("observations"), scope, "observation")
                same = node, states.names, observations and observations.names
                likelihood = scope.reusing(
                    same, partial(read_likelihood, node, scope, states, observations)
                )
            if "tests" in fields:
                tests = read_tests(fields["tests"], scope, states)
        with faults.step():
            scope.section = "loss"
            actions = read_names(fields.get("actions"), scope, "action")
            if loss_key in fields:
                rows = fields.get("rows")
                loss = read_loss(loss_key, fields[loss_key], rows, scope, states, actions)
    policies: dict[str, Policy] = {}
    problem = StatesProblem(
        **common,
        states=states,
        prior=prior,
        likelihood=likelihood,
        tests=tests,
        loss_table=loss,
        policies=policies,
    )
    scope.section = "policies"
    with Faults() as faults:
        for key, policy in (
            fields["policies"].as_entries("'policies'") if "policies" in fields else ()
        ):
            with faults.step():
                policies[key.text] = read_policy(key, policy, scope, problem)
    return problem


def _read_prior(node: Node, scope: Scope, states: Names) -> Array:
    node = resolve(node, scope, states)
    if node.says("uniform"):
        table = one_column(node, states, np.full((len(states), 1), scope.convert(1) / len(states)))
    elif isinstance(node, Scalar):
        raise node.error(
            f"the prior must be a list, a mapping by state, a file or 'uniform', not {node.kind}"
        )
    elif isinstance(node, Matrix):
        if node.values.ndim > 1 and 1 not in node.values.shape:
            raise node.error("a prior needs one row or one column of probabilities")
        across = node.values.ndim == 1 or node.values.shape[1] > 1
        named = node.column_names if across else node.row_names
        order = order_of(node, named, node.values.size, states, "value")
        rows, columns = ([0], order) if across else (order, [0])
        values, cells, _ = matrix_cells(node, scope, rows, columns, probability=True)
        cells = None if cells is None else cells.reshape(-1, 1)
        table = one_column(node, states, values.reshape(-1, 1), cells)
    else:
        table = read_probabilities(node, scope, states, "the prior")
    scope.tables["prior"] = table
    settings = scope.cell_settings.get("prior", ())
    return complete(table, scope, "the prior probabilities", settings)[:, 0]
