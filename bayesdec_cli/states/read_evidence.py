"""`--observed`: results of a table or of tests, and points for densities."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.files.formulas import parse_numbers
from bayesdec_cli.states.problem import Evidence, LikelihoodTable, StatesProblem


def read_evidence(problem: StatesProblem, observed: Sequence[str]) -> Evidence:
    typed = Counter(observed)
    likelihood = problem.likelihood
    runs = [0] * len(problem.tests)
    labels, rows = [], []
    for text, count in typed.items():
        if problem.tests:
            index, result = split_test(problem, text)
            test = problem.tests[index]
            runs[index] += count
            label, row = _result(test.likelihood, result)
            label = f"{test.name}={label}"
        elif isinstance(likelihood, LikelihoodTable):
            label, row = _result(likelihood, text)
        elif likelihood:
            row = np.array(parse_numbers(text, {}, likelihood.dimension))
            label = text.strip()
        else:
            raise nothing_to_observe(problem)
        labels.append(label)
        rows.append(row)
    check_runs(problem, runs)
    return Evidence(labels, np.array(list(typed.values())), np.array(rows), tuple(runs))


def nothing_to_observe(problem: StatesProblem) -> BayesdecError:
    return problem.error("--observed needs a 'likelihood' or 'tests', and this problem has neither")


def split_test(problem: StatesProblem, text: str) -> tuple[int, str]:
    """The test and the rest of `TEST=...`. A problem's only test need not be named."""
    name, equals, rest = text.partition("=")
    if len(problem.tests) == 1 and not equals:
        return 0, text
    if not equals:
        tests = listing(problem.test_names, "or")
        raise BayesdecError(f"say which test '{text}' is from, as in TEST={text}, with {tests}")
    return problem.test_names.index(name), rest


def check_runs(problem: StatesProblem, runs: Sequence[int]) -> None:
    for test, count in zip(problem.tests, runs, strict=True):
        if count > test.repeat:
            raise problem.error(
                f"test {test.name} is observed {counted(count, 'time')}, but its 'repeat' is "
                f"{test.repeat}; raise that with --set tests.{test.name}.repeat={count}",
                *("tests", test.name),
            )


def _result(table: LikelihoodTable, text: str) -> tuple[str, Array]:
    index = table.observations.index(text)
    return table.observations[index], table.probabilities[index]
