"""Shell completion of names, from the problem file that is already on the command line."""

import os
from collections.abc import Callable, Iterable

import click

import bayesdec_cli as bayesdec

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def _from_file(names: Callable[[str, str], Iterable[str]]) -> Completer:
    """A file that is missing or faulty offers nothing, and a pipe is never waited on."""

    def complete(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
        # While an option still lacks its value, click leaves the arguments in `args`.
        typed = [ctx.params.get("file"), *(ctx.params.get("files") or ()), *ctx.args]
        file = next((each for each in typed if isinstance(each, str)), "")
        try:
            found = set(names(file, start)) if os.path.isfile(file) else set()
        except bayesdec.BayesdecError:
            return []
        return sorted(name for name in found if name.startswith(start) and name.isprintable())

    return complete


def _input_names(file: str, start: str) -> list[str]:
    problem = bayesdec.load(file)
    found, _ = problem.origin.inputs(problem)
    return [each.name for each in found]


def _paths(file: str, start: str) -> list[str]:
    """The inputs, and the keys one level below what has been typed."""
    from bayesdec_cli.files.loading import read_template
    from bayesdec_cli.files.nodes import Mapping
    from bayesdec_cli.files.settings import step_into
    from bayesdec_cli.kinds import KINDS

    template = read_template(file, KINDS, exact=False)
    node, parent = template.root, start.rpartition(".")[0]
    rest = parent
    while rest and (found := step_into(node, rest)):
        _, _, node, rest = found
    keys = node.keys if isinstance(node, Mapping) and not rest else []
    below = [f"{parent}.{key}" for key in keys] if parent else template.keys
    return [*below, *_input_names(file, start)]


def _learnable_names(file: str, start: str) -> list[str]:
    """Each follows the names of its group that have been typed."""
    from bayesdec_cli.kinds import kind_of

    problem = bayesdec.load(file)
    if not problem.has_loss:
        return []
    group, comma, _ = start.rpartition(",")
    return [group + comma + name for name in kind_of(problem).learnable(problem).names]


inputs = _from_file(_input_names)
paths = _from_file(_paths)
learnable = _from_file(_learnable_names)


def example_names(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    from bayesdec_cli.files.loading import examples

    return [name for name in examples() if name.startswith(start)]
