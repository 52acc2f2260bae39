"""How named actions, estimates and posteriors are shown."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice

from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.core.result import Diagnostics
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import number, percent, position, probability
from bayesdec_cli.output.panels import Panel
from bayesdec_cli.output.risks import RisksView
from bayesdec_cli.output.view import View
from bayesdec_cli.quantity import explain
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.quantity.data import Flat
from bayesdec_cli.quantity.estimates import Estimates
from bayesdec_cli.quantity.plot import belief_charts, losses_chart
from bayesdec_cli.quantity.problem import NamedActions, QuantityProblem, Unknown
from bayesdec_cli.quantity.summaries import ModeRemarks, Summaries, Summary, spread, summary

_CLEARLY_MORE = 1e-4  # a difference between chances of being best that is worth a remark
_CLEAR_LEAD = 0.75  # a chance of being best below which the answer says "only"
_NEARLY_SURE = 0.999  # above this, a simulated chance has too few misses to be told from 1
_MOST_SENTENCES = 2  # in the answer of `posterior`
_NEXT_COUNT = {
    "poisson": "{{poisson: {{mean: {}}}}}",
    "binomial": "{{binomial: {{trials: 100, p: {}}}}}",
}
_ERROR_OF_THE_GAP = (
    " The error of the gap is the standard error of the difference from the best action."
)


class ActionsView(View[ActionsSolution]):
    def report(self) -> Iterator[Block]:
        solution = self.result
        yield Answer(self._answer())
        columns = {
            "chance of being best": list(map(probability, solution.probability_best.values())),
            "regret": [phrases.money(solution.measure, x) for x in solution.regret.values()],
        }
        gap = ""
        if any(solution.difference_error.values()):
            errors = [
                phrases.money(solution.measure, x, 2) for x in solution.difference_error.values()
            ]
            errors[solution.choice] = "-"
            columns["error of the gap"] = errors
            gap = _ERROR_OF_THE_GAP
        yield from phrases.actions_table("Each action", solution, **columns)
        evpi = phrases.with_unit(solution.measure, number(solution.evpi))
        if not math.isnan(solution.evpi):
            yield f"Knowing every unknown before choosing would be worth {evpi} (the EVPI)."
        if solution.draws:
            yield Aside(f"From {phrases.draws(solution)}.{gap}")
        elif solution.points:
            yield Aside(f"From {counted(solution.points, 'quasi-random point')}.{gap}")

    def _answer(self) -> str:
        solution, chances = self.result, self.result.probability_best
        answer = phrases.caution(solution) + self._choice()
        if rivals := listing(solution.close_rivals):
            answer += (
                f" Its lead over {rivals} is within simulation error, so it could be reversed."
            )
        often, own = max(chances, key=chances.__getitem__), chances[solution.action]
        if often not in solution.ties and chances[often] > own + _CLEARLY_MORE:
            how = "allowing for risk" if solution.measure.attitude else "on average"
            answer += (
                f" It is the best {how}, though {often} is more often best "
                f"({percent(chances[often])} against {percent(own)})."
            )
        return answer

    def _choice(self) -> str:
        """The action with how sure it is and what is at stake, and then its expected loss."""
        solution = self.result
        choice = f"choose {solution.actions.label(solution.choice)}"
        figures = phrases.choose(solution).removeprefix(choice)
        if len(solution.actions) == 1:
            return phrases.sentence(choice + figures)
        chance = solution.probability_best[solution.action]
        if chance < _CLEAR_LEAD and not solution.ties:
            choice += f", though its chance of being best is only {percent(chance)}"
        else:
            shown = f"over {percent(_NEARLY_SURE)}" if chance > _NEARLY_SURE else percent(chance)
            choice += f": its chance of being best is {shown}"
        if math.isfinite(regret := solution.regret[solution.action]):
            what = "regret, allowing for risk," if solution.measure.attitude else "expected regret"
            choice += f", and its {what} is {phrases.amount(solution.measure, regret)}"
        return phrases.sentence(choice + figures)

    def sheet(self) -> Sheet:
        solution = self.result
        columns = {
            "action": solution.actions,
            solution.measure.key("expected_loss"): solution.losses,
            "best": solution.best,
            "probability_best": solution.probability_best.values(),
            "regret": solution.regret.values(),
            "standard_error": solution.standard_error.values(),
            "difference_error": solution.difference_error.values(),
        }
        return Sheet(list(columns), zip(*columns.values(), strict=True))

    def working(self) -> Iterator[Block]:
        problem = self.result.problem
        assert isinstance(problem, QuantityProblem)
        assert isinstance(problem.loss, NamedActions)
        yield from explain.beliefs(problem.unknowns, problem.definitions)
        yield from explain.expected_losses(problem.loss, self.result)

    def panels(self) -> Iterable[Panel]:
        return [losses_chart(self.result)]


class EstimatesView(View[Estimates]):
    def report(self) -> Iterator[Block]:
        solution, loss = self.result, self.result.loss
        shown = dict(islice(solution.estimates.items(), MOST_ROWS))
        rows = []
        for name, each in shown.items():
            belief = solution.beliefs[name]
            place = partial(position, spread=spread(belief))
            ends = map(place, belief.interval(0.95))
            rows.append([name, place(each.estimate), number(each.expected_loss), *ends])
        answer = f"Under {loss.name} loss, the best estimate of each unknown is {loss.summary}."
        if len(shown) == 1:
            ((name, only),) = shown.items()
            answer = f"Estimate {name} as {rows[0][1]}, which is {loss.summary}."
            if only.expected_loss is not None:
                amount = phrases.amount(solution.measure, only.expected_loss)
                answer += f" Its expected {loss.name} loss is {amount}."
        yield Answer(phrases.caution(solution) + answer)
        yield from _rates(shown, solution.problem.unknowns)
        header = ["unknown", "estimate", "expected loss", "2.5%", "97.5%"]
        yield Table("Each estimate, beside the central 95% of the belief", header, rows)
        yield from left_out(len(solution.estimates), "unknowns")
        yield from _remarks(shown, solution)

    def sheet(self) -> Sheet:
        estimates = self.result.estimates.items()
        rows = ([name, each.estimate, each.expected_loss] for name, each in estimates)
        return Sheet(["unknown", "estimate", "expected_loss"], rows)

    def working(self) -> Iterator[Block]:
        yield from explain.beliefs(self.result.problem.unknowns, self.result.problem.definitions)
        yield from explain.estimates(self.result)

    def panels(self) -> Iterable[Panel]:
        estimates = {name: each.estimate for name, each in self.result.estimates.items()}
        return belief_charts(self.result.beliefs, self.result.problem.unknowns, estimates)


class SummariesView(View[Summaries]):
    def report(self) -> Iterator[Block]:
        result, level = self.result, percent(self.result.level)
        shown = dict(islice(result.unknowns.items(), MOST_ROWS))
        count = len(result.unknowns)
        answer = f"There are {count:,} unknowns, each with its {level} interval below."
        # A derived figure, such as a lift, is what the other unknowns are there for.
        leading = list(shown) if count <= _MOST_SENTENCES else self._derived
        if 0 < len(leading) <= _MOST_SENTENCES:
            answer = " ".join(map(self._sentence, leading))
        yield Answer(phrases.caution(result) + answer)
        for name, each in shown.items():
            if name in result.models:
                yield explain.prior_to_posterior(name, result.models[name], each)
            elif name in result.definitions.by_name:
                yield explain.definition(name, result.definitions.by_name[name])
        yield self._table(shown)
        yield from left_out(count, "unknowns")
        yield from _remarks(shown, result)

    @property
    def _derived(self) -> list[str]:
        return [name for name in self.result.unknowns if name in self.result.definitions.by_name]

    def _sentence(self, name: str) -> str:
        figures, width = self.result.unknowns[name], spread(self.result.beliefs[name])
        median, low, high = (position(x, width) for x in (figures.median, *figures.interval))
        level = percent(self.result.level)
        return f"The median of {name} is {median}, and its {level} interval is {low} to {high}."

    def _table(self, shown: Mapping[str, Summary]) -> Table:
        """Where there are data, the prior has a row of its own, and the MLE a column."""
        result = self.result
        has_data = any(unknown.data for unknown in result.models.values())

        def row(label: str, figures: Summary, belief: Belief) -> list[str]:
            place = partial(position, spread=spread(belief))
            mle = "-" if figures.mle is None or math.isnan(figures.mle) else place(figures.mle)
            centres = map(place, (figures.mode, figures.median, figures.mean))
            ends = map(place, figures.interval)
            return [label, *([mle] if has_data else []), *centres, number(figures.sd), *ends]

        rows = []
        for name, figures in shown.items():
            if name in result.models and result.models[name].data:
                prior = result.models[name].prior
                if not isinstance(prior, Flat):  # which has no figures of its own
                    rows.append(row(f"{name}, prior", summary(prior, result.level), prior))
            rows.append(row(name, figures, result.beliefs[name]))
        ends = [percent((1 + side * result.level) / 2) for side in (-1, 1)]
        header = ["unknown", *(["MLE"] if has_data else []), "MAP", "median", "mean", "sd", *ends]
        return Table("The posterior", header, rows)

    def sheet(self) -> Sheet:
        rows = (
            [name, each.mean, each.sd, each.median, each.mode, *each.interval, each.mle]
            for name, each in self.result.unknowns.items()
        )
        return Sheet(["unknown", "mean", "sd", "median", "mode", "low", "high", "mle"], rows)

    def working(self) -> Iterable[Block]:
        return explain.beliefs(self.result.models, self.result.definitions)

    def panels(self) -> Iterable[Panel]:
        beliefs = self.result.beliefs
        derived_first = {name: beliefs[name] for name in [*self._derived, *beliefs]}
        return belief_charts(derived_first, self.result.models)


class QuantityRisksView(RisksView):
    def working(self) -> Iterable[Block]:
        assert isinstance(self.result.problem, QuantityProblem)
        return explain.beliefs(self.result.problem.unknowns, self.result.problem.definitions)


def _rates(estimated: Iterable[str], unknowns: Mapping[str, Unknown]) -> Iterator[Block]:
    """Who stocks a quantile of the rate of demand, and not of demand, stocks too little."""
    data = {name: unknowns[name].data for name in estimated if name in unknowns}
    kinds = {name: each.kind for name, each in data.items() if each and each.kind in _NEXT_COUNT}
    if kinds:
        first = next(iter(kinds))
        subject = "The estimate" if len(kinds) == 1 else "Each estimate"
        yield (
            f"{subject} of {listing(kinds)} is of the rate, not of the next count, which varies "
            "more. For that, estimate an unknown that depends on the rate, such as "
            f"count: {{prior: {_NEXT_COUNT[kinds[first]].format(first)}}}."
        )


def _remarks(modes: Mapping[str, ModeRemarks], diagnostics: Diagnostics) -> Iterator[Block]:
    for name, mode in modes.items():
        if mode.mode_note:
            yield f"The mode of {name} is {mode.mode_note}."
    kernels = {name: mode.bandwidth for name, mode in modes.items() if mode.bandwidth}
    if widths := listing(f"{number(width, 3)} for {name}" for name, width in kernels.items()):
        yield Aside(f"The mode is that of a Gaussian kernel density, with bandwidth {widths}.")
    if diagnostics.draws:
        yield Aside(f"From {phrases.draws(diagnostics)}.")
