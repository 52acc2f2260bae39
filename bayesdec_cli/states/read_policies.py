"""Policies, as a file names them and as `--policy` spells them."""

from collections import Counter
from itertools import pairwise

import numpy as np

from bayesdec_cli.core.arrays import Array, as_numbers, normalised
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, fold, listing
from bayesdec_cli.core.policies import KEYWORDS, always, unknown_policy
from bayesdec_cli.files.formulas import parse_numbers
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, Source
from bayesdec_cli.files.probabilities import complete, read_probabilities
from bayesdec_cli.files.scope import Files, Scope
from bayesdec_cli.states.problem import (
    CutPoints,
    LikelihoodTable,
    NoDataRule,
    Plan,
    Policy,
    Rule,
    StatesProblem,
)

_OTHERS = "*"


def parse_policy(text: str, problem: StatesProblem) -> Policy:
    """A policy from the command line, other than those that need solving for."""
    if (index := Names("policy", problem.policies).find(text)) is not None:
        return list(problem.policies.values())[index]
    if fold(text) == "random":
        return NoDataRule(normalised(as_numbers([1] * len(problem.actions), exact=problem.exact)))
    if action := always(text):
        return NoDataRule(_certain(problem.actions.index(action), problem))
    before, equals, _ = text.partition("=")
    if equals and not before.endswith("<"):
        return _parse_rule(text, problem)
    if "<" in text or ">" in text:
        return _parse_cut_points(text, problem)
    known = [*KEYWORDS, *problem.policies, *(f"always-{name}" for name in problem.actions)]
    raise unknown_policy(text, known)


def read_policy(key: Scalar, node: Node, scope: Scope, problem: StatesProblem) -> Policy:
    """One of a file's `policies`."""
    named = always(key.text)
    if fold(key.text) in KEYWORDS or (named and problem.actions.lookup(named) is not None):
        raise key.error(f"'{key.text}' already means something to --policy; choose another name")
    if isinstance(node, Scalar):
        if (action := problem.actions.lookup(node.text)) is not None:
            return NoDataRule(_certain(action, problem))
        with node.blamed():
            return parse_policy(node.text, problem)
    if problem.tests and node.get(_OTHERS) is None:
        return _read_guideline(node, problem)
    return _read_rule(Mapping(node.as_entries("a policy"), node.place), scope, problem)


def _certain(action: int, problem: StatesProblem) -> Array:
    return as_numbers(1 * (np.arange(len(problem.actions)) == action), exact=problem.exact)


def _parse_rule(text: str, problem: StatesProblem) -> Policy:
    place = (Source(f"--policy {text}"), None, None)
    entries: list[tuple[Scalar, Node]] = []
    for part in text.split(","):
        observation, _, action = part.rpartition("=")
        if not observation.strip():
            raise Scalar(part, place).error(f"'{part}' should read OBSERVATION=ACTION")
        entries.append((Scalar(observation.strip(), place), Scalar(action, place)))
    return _read_rule(Mapping(entries, place), Scope(None, Files(), exact=problem.exact), problem)


def _read_rule(node: Mapping, scope: Scope, problem: StatesProblem) -> Policy:
    if node.keys == [_OTHERS]:
        return NoDataRule(_read_choice(node.entries[0][1], scope, problem))
    if not isinstance(table := problem.likelihood, LikelihoodTable):
        mend = "give cut points such as low<17<high" if table else "use always-ACTION"
        if problem.tests:
            mend = "write a guideline under 'policies'"
        raise node.error(f"a rule needs a likelihood table, and this problem has none; {mend}")
    branches = _branches(node, table)
    choices = {id(branch): _read_choice(branch, scope, problem) for branch in branches if branch}
    return Rule(np.array([choices.get(id(each), _certain(0, problem)) for each in branches]))


def _branches(node: Mapping, table: LikelihoodTable) -> list[Node | None]:
    """What a mapping says for each result, with `*` for those that it does not name."""
    results, possible = table.observations, table.probabilities.any(axis=1)
    found = node.by_name(Names(results.noun, (*results, _OTHERS), results.descriptions))
    branches = [found.get(index, found.get(len(results))) for index in range(len(results))]
    if missing := [results[i] for i in np.flatnonzero(possible) if branches[i] is None]:
        raise node.error(
            f"this policy does not say what to do after {listing(missing, 'or')}; "
            f"name every {results.noun}, or cover the rest with *"
        )
    return branches


def _read_choice(node: Node, scope: Scope, problem: StatesProblem) -> Array:
    """An action, or a probability for each of several."""
    if isinstance(node, Scalar):
        return _certain(problem.actions.index(node.text, node.location), problem)
    named = [problem.actions.index(k.text, k.location) for k, _ in node.as_entries("a choice")]
    actions = Names("action", (problem.actions[i] for i in named), problem.actions.descriptions)
    table = read_probabilities(node, scope, actions, "this choice")
    choice = _certain(0, problem) * 0
    choice[named] = complete(table, scope, "the probabilities of the actions")[:, 0]
    return choice


def _parse_cut_points(text: str, problem: StatesProblem) -> CutPoints:
    from bayesdec_cli.states.densities.likelihood import Densities

    if not isinstance(problem.likelihood, Densities):
        raise BayesdecError(f"cut points such as '{text}' need one distribution for each state")
    parts = text.split("<")
    if len(parts) % 2 == 0 or "=" in text or ">" in text:
        raise BayesdecError(f"'{text}' should read ACTION<NUMBER<ACTION, and so on")
    cuts = [parse_numbers(part, problem.parameters.values, 1)[0] for part in parts[1::2]]
    if any(left >= right for left, right in pairwise(cuts)):
        raise BayesdecError(f"the cut points in '{text}' must rise from left to right")
    for cut in cuts:
        if cut in problem.likelihood.listed:
            raise BayesdecError(f"the value {cut:g} lies on the cut in '{text}'; cut beside it")
        if problem.likelihood.counted and cut.is_integer():
            raise BayesdecError(
                f"a count of {cut:g} lies on the cut in '{text}'; "
                f"cut at {cut - 0.5:g} or {cut + 0.5:g}"
            )
    return CutPoints(np.array(cuts), np.array([problem.actions.index(p) for p in parts[::2]]))


def _read_guideline(root: Node, problem: StatesProblem) -> Plan:
    """Nested `{test, then}`, as the steps of a plan."""
    width = max(len(test.likelihood.observations) for test in problem.tests)
    steps: list[list[int]] = []

    def add_step(node: Node, run: Counter[int]) -> int:
        position, step = len(steps), [-1] * (2 + width)
        steps.append(step)
        if node.get("action"):
            node = node.fields("a step", ["action"])["action"]
        if isinstance(node, Scalar):
            step[1] = problem.actions.index(node.text, node.location)
            return position
        fields = node.fields("a step of a guideline", ["test", "then"])
        name, then = fields["test"], fields["then"]
        step[0] = problem.test_names.index(name.as_text("'test'"), name.location)
        test = problem.tests[step[0]]
        if run[step[0]] >= test.repeat:
            raise name.error(f"this runs {test.name} more often than its 'repeat', {test.repeat}")
        branches = _branches(Mapping(then.as_entries("'then'"), then.place), test.likelihood)
        after = run + Counter([step[0]])
        reached = {each: add_step(each, after) for each in dict.fromkeys(branches) if each}
        step[2 : 2 + len(branches)] = [reached[each] if each else -1 for each in branches]
        return position

    add_step(root, Counter())
    table = np.array(steps)
    return Plan(table[:, 0], table[:, 1], table[:, 2:])
