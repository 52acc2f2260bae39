"""The best of some named actions, each a formula of the unknowns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.record import Json, by_name, plain
from bayesdec_cli.core.result import Diagnostics, Result, Verdict
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.quantity.problem import NamedActions, QuantityProblem
from bayesdec_cli.quantity.updating import posterior_of
from bayesdec_cli.sample.corners import corners
from bayesdec_cli.sample.draws import Draws, batches

_RESOLUTION = 1e-13  # values nearer than this, relatively, tie
_MOST_UNRESOLVED = 1e-3


class Comparison(NamedTuple):
    """The expected losses, with their standard errors and those of their leads over the best."""

    verdict: Verdict
    standard_error: Array
    difference_error: Array


class PerfectInformation(NamedTuple):
    """What comes of taking the best action at every point. `size` is 0 for an exact sum."""

    probability_best: Array
    evpi: float
    probability_best_error: float
    evpi_error: float
    size: int


class ActionsSolution(Result):
    kind = "actions"
    problem: QuantityProblem

    def __init__(self, problem: QuantityProblem, named: NamedActions) -> None:
        self.problem, self.named = problem, named
        names = {**problem.parameters.as_arrays(), **named.variables}
        formulas = [formula.substitute(names) for formula in named.formulas]
        self.formulas = [
            Formula.of("negate", f) if problem.measure.sign < 0 else f for f in formulas
        ]
        self.used = list(dict.fromkeys(named.variables.values()))
        self.diagnostics: Diagnostics | None = None
        if problem.draws:
            comparison, self.perfect, self.diagnostics = self._from_draws()
        else:
            self.beliefs = {name: posterior_of(problem, name) for name in problem.unknowns}
            comparison = self._from_unknowns()
        self.verdict, self.standard_error, self.difference_error = comparison

    @property
    def probability_best(self) -> Array:
        return self.perfect.probability_best

    @property
    def evpi(self) -> float:
        return self.perfect.evpi

    @property
    def behind(self) -> Array:
        return np.where(self.verdict.best, 0, self.verdict.expected_loss - self.verdict.least)

    @property
    def regret(self) -> Array:
        return self.evpi + self.behind

    @property
    def close_rivals(self) -> list[int]:
        """The actions that are behind by under two standard errors of the difference."""
        close = ~(self.behind >= 2 * self.difference_error)
        close[self.verdict.choice] = False
        return np.flatnonzero(close).tolist()

    @property
    def too_close_to_call(self) -> bool:
        unsound = self.diagnostics is not None and not self.diagnostics.sound
        return bool(self.close_rivals or (unsound and len(self.formulas) > 1))

    def sample(self) -> Draws:
        """Weighted points that stand for the belief."""
        if self.problem.draws:
            return self.problem.draws.fetch(self.used)
        from bayesdec_cli.sample.importance import BLOCK
        from bayesdec_cli.sample.quasirandom import normal_points
        from bayesdec_cli.sample.unknowns import Unknowns

        unknowns = Unknowns({name: self.beliefs[name] for name in self.used})
        return Draws(unknowns.values(normal_points(0, BLOCK, unknowns.dimension, 0)), None)

    def losses(self, draws: Draws) -> Array:
        """The loss of each action at each point, of shape (actions, points)."""
        losses = np.empty((len(self.formulas), draws.size))
        for row, formula in zip(losses, self.formulas, strict=True):
            row[:] = formula.array(draws.columns)
        return losses

    @contextmanager
    def _blaming(self, action: int) -> Iterator[None]:
        from bayesdec_cli.sample.existence import UndefinedError

        try:
            yield
        except UndefinedError as error:
            raise self._undefined(action, error.message) from None

    def _undefined(self, action: int, reason: str) -> Exception:
        name, key = self.named.actions[action], self.problem.measure.word
        return self.problem.error(
            f"the expected {key} of {name} does not exist: {reason}", key, name
        )

    def _from_unknowns(self) -> Comparison:
        from bayesdec_cli.sample.expectations import expect
        from bayesdec_cli.sample.quasirandom import replicate_error

        found = []
        for action, formula in enumerate(self.formulas):
            with self._blaming(action):
                found.append(expect(formula, self.beliefs))
        replicates, least, magnitude = map(np.array, zip(*found, strict=True))
        expected = np.array([each.mean for each in found])
        verdict = Verdict(self.named.actions, expected, best_actions(expected, magnitude))
        noise = np.where(least[:, None] > 0, replicates - expected[:, None], 0)
        same = (replicates == replicates[verdict.choice]).all(axis=1)
        lead = np.hypot(replicate_error(noise - noise[verdict.choice]), least)
        lead = np.where(same, 0, np.hypot(lead, least[verdict.choice]))
        return Comparison(verdict, np.hypot(replicate_error(noise), least), lead)

    @cached_property
    def perfect(self) -> PerfectInformation:
        from bayesdec_cli.sample.importance import adapt
        from bayesdec_cli.sample.quasirandom import TARGET_ERROR
        from bayesdec_cli.sample.unknowns import Unknowns, average

        unknowns = Unknowns({name: self.beliefs[name] for name in self.used})
        chosen = self.formulas[self.verdict.choice]

        def figures(draws: Draws) -> Array:
            losses = self.losses(draws)
            losses[:, ~(abs(losses) < limits.LOSS).all(axis=0)] = 0  # too rare to count
            return np.vstack([losses[self.verdict.choice] - losses.min(axis=0), _wins(losses)])

        def at(z: Array, weights: Array | None = None) -> Array:
            return figures(Draws(unknowns.values(z), None))

        if every := unknowns.every_combination():
            evpi, *wins = figures(every) @ every.weights
            return PerfectInformation(np.array(wins), float(evpi), 0.0, 0.0, 0)
        margins = [Formula.of("-", chosen, rival) for rival in self.formulas if rival != chosen]
        margins += [side.margin for formula in self.formulas for side in corners(formula)]
        events = [unknowns.event(each) for each in dict.fromkeys(margins) if each.names]
        found = average(at, adapt(lambda z: at(z)[0], events, unknowns.dimension), 0.0)
        error = math.hypot(found.error[1:].max(), self._unresolved())
        if error > 2 * TARGET_ERROR:
            self.problem.notes.append(
                f"the chance of being best is simulated, to within about {2 * error:.1g}"
            )
        evpi_error = max(float(found.error[0]), math.ulp(0))
        return PerfectInformation(
            found.mean[1:], float(found.mean[0]), error, evpi_error, found.size
        )

    def _unresolved(self) -> float:
        """The chance that two unknowns are both so near an end that floats cannot order them."""
        chances = sorted(
            (_chance_at_ends(belief), name)
            for name in self.used
            if isinstance(belief := self.beliefs[name], Distribution) and not belief.discrete
        )
        chance = chances[-1][0] * sum(p for p, _ in chances[:-1]) if chances else 0.0
        if chance > _MOST_UNRESOLVED:
            (_, first), (_, second) = chances[-2:]
            raise self.problem.error(
                f"{first} and {second} are often both too near the end of their range to be told "
                "apart; give them less extreme priors, such as a beta with alpha and beta of 0.5",
                *("unknowns", second, "prior"),
            )
        return chance

    def _from_draws(self) -> tuple[Comparison, PerfectInformation, Diagnostics]:
        assert self.problem.draws
        count = len(self.formulas)
        unseen = [(a, side) for a, formula in enumerate(self.formulas) for side in corners(formula)]
        first: list[Mapping[str, Array]] = []

        def figures(draws: Draws, first_row: int) -> Array:
            losses = self.losses(draws)
            if not -limits.LOSS < losses.min() <= losses.max() < limits.LOSS:
                action, row = np.argwhere(~(abs(losses) < limits.LOSS))[0]
                raise self._no_value(action, draws, row, first_row)
            first[:] = first or [draws.columns]
            unseen[:] = [(a, s) for a, s in unseen if not (s.margin.array(draws.columns) > 0).any()]
            return np.vstack([losses, _wins(losses), losses.min(axis=0)])

        found = batches(self.problem.draws.blocks(self.used), figures, count)
        expected, wins = found.mean[:count], found.mean[count:-1]
        spread = np.sqrt(found.squares.sum(axis=1) / found.weights.sum())
        best = best_actions(expected, abs(found.origin[:count]) + spread)
        verdict = Verdict(self.named.actions, expected, best)
        # An event that no draw reached may yet have a chance of about one draw's.
        missed = np.zeros(count)
        for action, side in unseen:
            jump = side.jump(self.formulas[action], first[0]) / found.effective_size
            missed[action] = math.hypot(missed[action], jump)
        rows, chosen = found.sums[:count], found.sums[verdict.choice]

        def errors(sums: Sequence[Array] | Array, formulas: Sequence[Formula]) -> Array:
            pairs = zip(sums, formulas, strict=True)
            return np.array([found.error(row) if f.names else 0.0 for row, f in pairs])

        leads = [Formula.of("-", each, self.formulas[verdict.choice]) for each in self.formulas]
        lead = np.hypot(errors(rows - chosen, leads), np.hypot(missed, missed[verdict.choice]))
        lead[[each == self.formulas[verdict.choice] for each in self.formulas]] = 0
        regret = chosen - found.sums[-1]
        evpi = 0.0 if not regret.any() and wins[verdict.choice] else verdict.least - found.mean[-1]
        perfect = PerfectInformation(wins, max(evpi, 0), math.nan, found.error(regret), found.size)
        error = np.hypot(errors(rows, self.formulas), missed)
        return Comparison(verdict, error, lead), perfect, found.diagnostics()

    def _no_value(self, action: int, draws: Draws, row: int, first_row: int) -> Exception:
        names = self.formulas[action].names
        values = ", ".join(f"{name} is {draws.columns[name][row]:.6g}" for name in names)
        place = f"at draw {first_row + row + 1:,}" + f", where {values}" * bool(values)
        return self._undefined(action, f"it has no finite value {place}")

    def fields(self, brief: bool) -> Json:
        actions, perfect = self.named.actions, self.perfect
        fields = self.verdict.fields(self) | {
            "probability_best": by_name(actions, self.probability_best),
            "regret": by_name(actions, self.regret),
            "standard_error": by_name(actions, self.standard_error),
            "difference_error": by_name(actions, self.difference_error),
            "evpi": plain(self.evpi),
            "evpi_error": plain(perfect.evpi_error),
            "too_close_to_call": self.too_close_to_call,
        }
        if perfect.size and not self.diagnostics:
            fields["probability_best_error"] = perfect.probability_best_error
        return fields | diagnostic_fields(self.diagnostics)


def _wins(losses: Array) -> Array:
    """Actions that tie at a point share it."""
    best = best_actions(losses.T).T
    return np.asarray(best / best.sum(axis=0, dtype=np.int32))


def _chance_at_ends(belief: Distribution) -> float:
    low, high = belief.low, belief.high
    below = belief.cdf(low + max(_RESOLUTION * abs(low), 1e-300)) if math.isfinite(low) else 0
    above = belief.sf(high - _RESOLUTION * abs(high)) if math.isfinite(high) else 0
    return float(below + above)
