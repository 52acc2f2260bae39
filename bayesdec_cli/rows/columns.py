"""Which column of a table holds what, for `decide`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, counted, fold, listing
from bayesdec_cli.files.formulas import parse_numbers
from bayesdec_cli.files.tables import DataTable
from bayesdec_cli.states.problem import LikelihoodTable, NoPriorProblem, StatesProblem
from bayesdec_cli.states.read_evidence import check_runs, nothing_to_observe, split_test

SLACK = 0.02 + 1e-12  # how far from 1 rounded probabilities may sum


class RowOptions(NamedTuple):
    """The options of `decide` that say what the columns mean."""

    probability: Mapping[str, str] = {}
    observed: Sequence[str] = ()
    trained_prior: Mapping[str, str] = {}
    parameters: Mapping[str, str] = {}
    truth: str | None = None
    labels: Mapping[str, str] = {}


class Observation(NamedTuple):
    """The columns of one observation: a result of `table`, or else a point."""

    columns: list[str]
    table: LikelihoodTable | None


class RowColumns:
    """The options, checked against the problem before any row is read."""

    def __init__(self, problem: StatesProblem, options: RowOptions) -> None:
        self.problem, self.options = problem, options
        states = problem.states
        self.probability = _by_position(states, options.probability.items(), "--probability")
        self.by_default = not (options.probability or options.observed)
        if self.by_default:
            self.probability = dict(enumerate(states))
        if isinstance(problem, NoPriorProblem) and (options.trained_prior or not self.probability):
            option = (
                "--trained-prior" if options.trained_prior else "--observed without --probability"
            )
            raise problem.missing_prior(option)
        self.observations = self._observations()
        self.correction = self._correction() if options.trained_prior else None
        self.parameters = {
            self._parameter(name): column for name, column in options.parameters.items()
        }
        self.labels = {fold(value): states.index(state) for value, state in options.labels.items()}

    @property
    def numeric(self) -> list[str]:
        points = [column for columns, table in self.observations if not table for column in columns]
        return [*self.probability.values(), *points, *self.parameters.values()]

    @property
    def wanted(self) -> list[str]:
        observed = [column for each in self.observations for column in each.columns]
        return list(dict.fromkeys([*self.numeric, *observed, *filter(None, [self.options.truth])]))

    def locate(self, table: DataTable) -> dict[str, int]:
        present = set(map(fold, table.names))
        if self.by_default and (
            missing := [s for s in self.problem.states if fold(s) not in present]
        ):
            if not "".join(missing).isascii():
                table.require_readable_names()
            raise table.error(
                f"there is no column for state {listing(missing, 'or')}; say where the belief is, "
                "with --probability STATE=COLUMN or --observed COLUMN. The columns are "
                f"{listing(table.names)}"
            )
        return {name: table.column(name) for name in self.wanted}

    def refuse_idle(self, paths: Iterable[str], option: str = "--set") -> None:
        """Changing a number that the rows override is surely a slip."""
        for path in paths:
            if self._parameter_at(path) in self.parameters:
                raise BayesdecError(f"{option} and --parameter both give {path}; keep one")
            if self.sections_of(path) == {"prior"} and self.probability and self.correction is None:
                raise BayesdecError(
                    "the rows hold the belief, so setting the prior changes nothing; to correct "
                    "them to it, say what they assume with --trained-prior"
                )

    def sections_of(self, path: str) -> set[str]:
        """The parts of the file that change with a parameter, or with the value at a path."""
        if name := self._parameter_at(path):
            return set(self.problem.origin.sections_using(name))
        return {fold(path).partition(".")[0]}

    def _parameter_at(self, path: str) -> str | None:
        parameters = Names("parameter", self.problem.parameters.values)
        index = parameters.find(path.removeprefix("parameters."))
        return None if index is None else parameters[index]

    def _observations(self) -> list[Observation]:
        problem, likelihood = self.problem, self.problem.likelihood
        found, runs = [], [0] * len(problem.tests)
        for text in self.options.observed:
            if problem.tests:
                test, column = split_test(
                    problem, text if "=" in text or len(runs) == 1 else f"{text}={text}"
                )
                runs[test] += 1
                found.append(Observation([column], problem.tests[test].likelihood))
            elif isinstance(likelihood, LikelihoodTable):
                found.append(Observation([text], likelihood))
            elif likelihood is None:
                raise nothing_to_observe(problem)
            else:
                columns = text.split(",") if likelihood.dimension > 1 else [text]
                if len(columns) != likelihood.dimension:
                    wanted = counted(likelihood.dimension, "column")
                    raise BayesdecError(
                        f"--observed {text} should name {wanted}, with commas between"
                    )
                found.append(Observation(columns, None))
        check_runs(problem, runs)
        return found

    def _correction(self) -> Array:
        """What turns a belief under the trained prior into one under the file's."""
        if not self.probability:
            raise BayesdecError("--trained-prior corrects probabilities, so it needs --probability")
        given = _by_position(
            self.problem.states, self.options.trained_prior.items(), "--trained-prior"
        )
        values = {
            state: parse_numbers(text, self.problem.parameters.values, 1)[0]
            for state, text in given.items()
        }
        trained = np.array(
            [values.get(s, 1 - sum(values.values())) for s in range(len(self.problem.states))]
        )
        if trained.min() <= 0 or abs(trained.sum() - 1) > SLACK:
            shown = ", ".join(f"{p:g}" for p in trained)
            raise BayesdecError(
                f"--trained-prior must give each state more than 0, and sum to 1; it gives {shown}"
            )
        return np.asarray(self.problem.prior / trained)

    def _parameter(self, name: str) -> str:
        known = Names("parameter", self.problem.parameters.values)
        name = known[known.index(name, self.problem.origin.locate("parameters"))]
        sections = self.problem.origin.sections_using(name).keys() - {"policies", "cost"}
        if sections != {"loss"}:
            fault = (
                f"the {min(sections - {'loss'})} uses {name}"
                if sections
                else f"it does not use {name}"
            )
            raise self.problem.error(
                f"only the {self.problem.measure.word} can differ by row, and {fault}",
                "parameters",
                name,
            )
        return name


def _by_position(states: Names, pairs: Iterable[tuple[str, str]], option: str) -> dict[int, str]:
    """One state may be left out, and gets the rest."""
    found: dict[int, str] = {}
    for state, value in pairs:
        if found.setdefault(states.index(state), value) != value:
            raise BayesdecError(f"{option} gives state {state} twice")
    missing = [name for index, name in enumerate(states) if index not in found]
    if found and len(missing) > 1:
        raise BayesdecError(
            f"{option} can leave out one state, but it leaves out {listing(missing)}"
        )
    return found
