"""The posterior of each number, in a few figures."""

from typing import NamedTuple

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import Json, plain
from bayesdec_cli.core.result import Result
from bayesdec_cli.distributions.belief import Belief, Mode
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.estimates import mode_fields
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.updating import beliefs_of, diagnostics_of
from bayesdec_cli.search.problem import SearchProblem
from bayesdec_cli.search.solve import position_diagnostics


class Summary(NamedTuple):
    mean: float
    sd: float
    median: float
    mode: Mode
    interval: list[float]

    @classmethod
    def of(cls, belief: Belief, level: float) -> "Summary":
        median, interval = float(belief.quantile(0.5)), belief.interval(level).tolist()
        return cls(belief.mean, belief.sd, median, belief.mode, interval)


class Summaries(Result):
    """`diagnostics` is None unless the belief is a sample."""

    kind = "summaries"

    def __init__(self, problem: Problem, level: float) -> None:
        if not 0 < level < 1:
            raise BayesdecError(f"the level must be between 0 and 1, such as 0.95, not {level:g}")
        self.problem, self.level = problem, level
        self.unknowns = problem.unknowns if isinstance(problem, QuantityProblem) else {}
        if isinstance(problem, QuantityProblem):
            self.beliefs = beliefs_of(problem)
            self.diagnostics = diagnostics_of(problem)
        else:
            assert isinstance(problem, SearchProblem)
            self.beliefs = _coordinates(problem)
            self.diagnostics = position_diagnostics(problem.belief)
        self.summaries = {name: Summary.of(each, level) for name, each in self.beliefs.items()}

    def prior_summary(self, name: str) -> Summary:
        return Summary.of(self.unknowns[name].prior, self.level)

    def fields(self, brief: bool) -> Json:
        unknowns = {name: self._entry(name) for name in self.summaries}
        return {"level": self.level, "unknowns": unknowns} | diagnostic_fields(self.diagnostics)

    def _entry(self, name: str) -> Json:
        belief, summary = self.beliefs[name], self.summaries[name]
        figures = summary._asdict() | {"mode": summary.mode.value}
        entry = {key: plain(value) for key, value in figures.items()} | mode_fields(belief)
        if isinstance(belief, Distribution) and belief.notation:
            entry["distribution"] = belief.notation
        if name in self.unknowns and (data := self.unknowns[name].data):
            entry |= {"prior": self.unknowns[name].prior.notation, "mle": plain(data.mle)}
        return entry


def _coordinates(problem: SearchProblem) -> dict[str, Belief]:
    belief, bandwidth = problem.belief, problem.loss.bandwidth if problem.loss else None
    if belief.marginals:
        return dict(zip("xy", belief.marginals, strict=True))
    return {
        name: Points(
            values, belief.weights, discrete=belief.source == "raster", bandwidth=bandwidth
        )
        for name, values in (("x", belief.x), ("y", belief.y))
    }
