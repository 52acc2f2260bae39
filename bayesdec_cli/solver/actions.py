"""The best of some named actions, each a formula of the unknowns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model import quasirandom
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.quantities import Draws, NamedActions, QuantityProblem
from bayesdec_cli.solver.chain_error import standard_error
from bayesdec_cli.solver.expectations import direct_expectation
from bayesdec_cli.solver.result import Json, Result, by_name, plain
from bayesdec_cli.solver.sampling import Sampler, sampler_for
from bayesdec_cli.solver.updating import posterior_of
from bayesdec_cli.solver.verdict import Verdict, best_actions

_BLOCK = 1 << 14  # rows at a time: few enough to stay in the processor's cache
_BATCHES = 1 << 14
_MOST_WORK = 1 << 26  # points x (unknowns + actions)


class _Tally(NamedTuple):
    """Weighted sums over each batch of draws, which is the last axis."""

    weight: Array
    least: Array  # of each draw's best action
    loss: Array
    wins: Array

    @classmethod
    def joined(cls, parts: Sequence["_Tally"]) -> "_Tally":
        return cls(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))

    def merged(self, starts: Array) -> "_Tally":
        return _Tally(*(np.add.reduceat(each, starts, axis=-1) for each in self))

    def mean(self, sums: Array) -> Array:
        return np.asarray(sums.sum(axis=-1) / self.weight.sum())


class ActionsSolution(Result):
    """`gap_error` is the standard error of the winner's lead over the `runner_up`."""

    kind = "actions"
    problem: QuantityProblem

    def __init__(self, problem: QuantityProblem, named: NamedActions) -> None:
        self.problem, self.named = problem, named
        self.parameters = problem.parameters.as_arrays()
        used = list(dict.fromkeys(named.variables.values()))
        self.size = 0  # of the sample; 0 where the sum is exact
        exact = np.full(len(named.actions), np.nan)
        if problem.draws:
            tally = self._average(problem.draws.blocks(used))
        else:
            beliefs = {name: posterior_of(problem, name) for name in problem.unknowns}
            sampler = sampler_for(*((name, beliefs[name]) for name in used))
            tally, exact = self._integrate(sampler)

        simulated = tally.mean(tally.loss)
        expected = np.where(np.isnan(exact), simulated, exact)
        self.verdict = Verdict(
            named.actions, expected, best_actions(expected, tally.mean(abs(tally.loss)))
        )
        best = self.verdict.choice
        self.probability_best = tally.mean(tally.wins)
        self.evpi = self._evpi(tally)
        self.regret = self.evpi + np.where(self.verdict.best, 0, expected - expected[best])

        noise = np.where(np.isnan(exact)[:, None], tally.loss, 0)
        self.standard_error = np.array(
            [standard_error(row, tally.weight) if row.any() else 0.0 for row in noise]
        )
        self.runner_up = next(
            (int(a) for a in np.argsort(expected, kind="stable") if not self.verdict.best[a]), None
        )
        self.gap_error = 0.0
        if self.runner_up is not None and noise.any():
            self.gap_error = standard_error(noise[self.runner_up] - noise[best], tally.weight)

    def _evpi(self, tally: _Tally) -> float:
        """EVPI = E[L_a - min L] - (E[L_a] - E[L_best]), whichever action a is.

        In a simulation the steadiest a is taken, which keeps any heavy tail out of it.
        """
        shortfall, action = tally.loss - tally.least, self.verdict.choice
        if shortfall[action].any() and not self.problem.draws:
            action = int((shortfall / tally.weight).std(axis=1).argmin())
        behind = self.verdict.expected_loss[action] - self.verdict.least
        return max(float(tally.mean(shortfall[action]) - behind), 0)

    @property
    def too_close_to_call(self) -> bool:
        if self.runner_up is None:
            return False
        return bool(
            self.verdict.expected_loss[self.runner_up] - self.verdict.least < 2 * self.gap_error
        )

    @property
    def sample(self) -> Draws:
        """Weighted points that stand for the belief."""
        draws = self.problem.draws
        return draws.fetch(list(self.named.variables.values())) if draws else self._sample

    def losses(self, columns: Mapping[str, Any], size: int, first: int = 0) -> Array:
        """The loss of each action at each draw, of shape (actions, draws)."""
        values = self._values(columns)
        losses = np.empty((len(self.named.actions), size))
        for row, formula in zip(losses, self.named.formulas, strict=True):
            row[:] = formula.array(values)
        if not -limits.LOSS < losses.min() <= losses.max() < limits.LOSS:
            action, draw = np.argwhere(~(abs(losses) < limits.LOSS))[0]
            names = [
                name for name in self.named.formulas[action].names if name in self.named.variables
            ]
            where = ", ".join(f"{name} is {values[name][draw]:.6g}" for name in names)
            place = f" at draw {first + draw + 1:,}" if self.problem.draws else ""
            raise self._error(
                action,
                f"does not exist: it has no finite value{place}" + f", where {where}" * bool(where),
            )
        return np.asarray(self.signed(losses))

    def _values(self, columns: Mapping[str, Any]) -> dict[str, Any]:
        return self.parameters | {
            name: columns[each] for name, each in self.named.variables.items()
        }

    def _error(self, action: int, reason: str) -> BayesdecError:
        name, key = self.named.actions[action], self.problem.loss_key
        return self.problem.error(f"the expected {key} of {name} {reason}", key, name)

    def _tally(self, draws: Draws, batch: int, first: int = 0) -> _Tally:
        parts = []
        block = batch * max(1, _BLOCK // batch)
        for start in range(0, draws.size, block):
            rows, size = slice(start, start + block), min(block, draws.size - start)
            losses = self.losses(
                {name: x[rows] for name, x in draws.columns.items()}, size, first + start
            )
            best = best_actions(losses.T).T
            sums = [
                np.ones(size),
                losses.min(axis=0),
                losses,
                best / best.sum(axis=0, dtype=np.int32),
            ]
            if draws.weights is not None:
                sums = [each * draws.weights[rows] for each in sums]
            parts.append(_Tally(*sums).merged(np.arange(0, size, batch)))
        return _Tally.joined(parts)

    def _average(self, blocks: Iterable[Draws]) -> _Tally:
        """A tally whose batches are of about one size, though the number of draws is not known."""
        parts, starts = [], []
        for draws in blocks:
            batch = max(1, (self.size + draws.size) // _BATCHES)
            parts.append(self._tally(draws, batch, self.size))
            starts.append(self.size + np.arange(0, draws.size, batch))
            self.size += draws.size
        groups = np.concatenate(starts) // batch
        return _Tally.joined(parts).merged(np.flatnonzero(np.diff(groups, prepend=-1)))

    def _integrate(self, sampler: Sampler) -> tuple[_Tally, Array]:
        """A tally with a batch for each replicate, and the expected losses that are exact."""
        if every := sampler.every_combination():
            self._sample = every
            tally = self._tally(every, every.size)
            return tally, tally.mean(tally.loss)
        self._sample = sampler.sample(0, _BLOCK, 0)
        exact = np.array(
            [self._direct(action, sampler) for action in range(len(self.named.actions))]
        )
        spread = self.losses(self.sample.columns, _BLOCK).std(axis=1)
        tolerance = np.where(
            np.isnan(exact) & (spread > 0), quasirandom.TARGET_ERROR * spread, np.inf
        )
        totals: list[Any] = [0] * len(_Tally._fields)
        cost = quasirandom.REPLICATES * (len(sampler.beliefs) + len(exact))
        done, goal = 0, _BLOCK
        while done < goal:
            seeds = range(quasirandom.REPLICATES)
            parts = [
                self._tally(sampler.sample(done, done + _BLOCK, seed), _BLOCK) for seed in seeds
            ]
            totals = [
                total + part for total, part in zip(totals, _Tally.joined(parts), strict=True)
            ]
            tally, done = _Tally(*totals), done + _BLOCK
            wins, losses = (
                quasirandom.standard_error((x / tally.weight).T) for x in (tally.wins, tally.loss)
            )
            error = wins.max()
            firm = error <= quasirandom.TARGET_ERROR and (losses <= tolerance).all()
            if done == goal and not firm and 2 * goal * cost <= _MOST_WORK:
                goal *= 2
        if error > 2 * quasirandom.TARGET_ERROR:
            self.problem.notes.append(
                f"the chance of being best is simulated, to within about {2 * error:.1g}"
            )
        self.chance_error = float(error)
        self.size = done * quasirandom.REPLICATES
        return tally, exact

    def _direct(self, action: int, sampler: Sampler) -> float:
        beliefs = {name: sampler.beliefs[each] for name, each in self.named.variables.items()}
        try:
            found = direct_expectation(
                self.named.formulas[action], beliefs, self._values(self.sample.columns)
            )
        except BayesdecError as error:
            raise self._error(action, error.message) from None
        return float(self.signed(found))

    def fields(self, brief: bool) -> Json:
        actions = self.named.actions
        return self.verdict.fields(self) | {
            "probability_best": by_name(actions, self.probability_best),
            "regret": by_name(actions, self.regret),
            "standard_error": by_name(actions, self.standard_error),
            "evpi": plain(self.evpi),
            **(
                {"probability_best_error": self.chance_error}
                if self.size and not self.problem.draws
                else {}
            ),
            "too_close_to_call": self.too_close_to_call,
            **({"draws": self.size} if self.problem.draws else {}),
        }
