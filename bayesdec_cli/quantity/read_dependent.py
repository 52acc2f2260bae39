"""An unknown whose distribution has other unknowns in its parameters."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, combinations, islice
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import fold, listing
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.families import Gamma, Laplace, Normal, StudentT, Uniform
from bayesdec_cli.distributions.quantiles import Quantile
from bayesdec_cli.distributions.read import KINDS, read_distribution
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import is_rest
from bayesdec_cli.quantity.definitions import Definition, Definitions
from bayesdec_cli.quantity.predictive import predictive
from bayesdec_cli.sample.existence import NEGLIGIBLE
from bayesdec_cli.sample.importance import survey
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns, auxiliary_name

_MOST_PAIRS = 10  # of parameters whose order is checked


class _Form(NamedTuple):
    """A family as `value`, a formula of its parameters and of X, its standard member."""

    value: str
    shapes: tuple[str, ...] = ()  # the parameters of X
    member: Callable[..., Distribution] | None = None  # X, where they are plain numbers
    quantile: str = ""  # X's quantile function, if that is not the family's own


_MODE = "(mode - low) / (high - low)"
_BETA_SIZE = "(mean * (1 - mean) / sd^2 - 1)"
_LOG_VARIANCE = "log(1 + (sd / mean)^2)"
_NORMAL = (), lambda: Normal(0, 1)
_FORMS = {
    "normal": [_Form("mean + sd * X", *_NORMAL), _Form("mean + sqrt(variance) * X", *_NORMAL)],
    "laplace": [_Form("mean + scale * X", (), lambda: Laplace(0, 1))],
    "student-t": [_Form("mean + scale * X", ("df",), lambda df: StudentT(df, 0, 1))],
    "uniform": [_Form("low + (high - low) * X", (), lambda: Uniform(0, 1))],
    "lognormal": [
        _Form("exp(meanlog) * exp(sdlog * X)", *_NORMAL),
        _Form(f"mean * exp(sqrt({_LOG_VARIANCE}) * X - {_LOG_VARIANCE} / 2)", *_NORMAL),
    ],
    "exponential": [_Form("X / rate", (), lambda: Gamma(1, 1))],
    "gamma": [
        _Form("X / rate", ("shape",), lambda shape: Gamma(shape, 1)),
        _Form("X * scale", ("shape",), lambda shape: Gamma(shape, 1)),
        _Form("X * sd^2 / mean", ("(mean / sd)^2",)),
    ],
    "beta": [
        _Form("X", ("alpha", "beta")),
        _Form("X", (f"mean * {_BETA_SIZE}", f"(1 - mean) * {_BETA_SIZE}")),
    ],
    "triangular": [_Form("low + (high - low) * X", (_MODE,))],
    "pert": [
        _Form("low + (high - low) * X", (f"1 + 4 * {_MODE}", f"5 - 4 * {_MODE}"), None, "beta")
    ],
    "poisson": [_Form("X", ("mean",))],
    "binomial": [_Form("X", ("trials", "p"))],
    "negative-binomial": [_Form("X", ("mean", "size"))],
}
_ENDS = {"from": "low", "min": "low", "to": "high", "max": "high"}


class Dependent:
    """Reads one. `formula_of` reads a cell as a formula of the file's unknowns."""

    def __init__(
        self,
        name: str,
        scope: Scope,
        definitions: Definitions,
        formula_of: Callable[[Node], Formula],
    ) -> None:
        self.name, self.scope, self.definitions = name, scope, definitions
        self.formula_of = formula_of

    def read(self, prior: Node, cells: Sequence[Node], parents: Beliefs) -> Definition:
        """`cells` are those with unknowns in them. `parents` has every marginal in closed form."""
        typed = {name for cell in cells for name in parse_formula(cell.as_text("a number")).names}
        uncertain = {
            name: self.definitions.expand(Formula.name(name))
            for name in sorted(typed - self.scope.parameters.values.keys())
        }
        parameters = [self.definitions.expand(self.formula_of(cell)) for cell in cells]
        pairs = islice(combinations(parameters, 2), _MOST_PAIRS)
        gaps = [Formula.of("-", *pair) for pair in pairs]
        self._try_extremes(prior, uncertain, [*parameters, *gaps, _sum(parameters)], parents)
        formula = self.definitions.expand(self._formula(prior))
        family, body = _family(prior)
        if family == "mixture":
            return Definition(formula, f"a mixture that depends on {listing(uncertain)}")
        given = self._parameters(body) if family in _FORMS else {}
        if family == "beta" and "sd" in given:  # Its widest sd goes by its mean.
            room = self.definitions.expand(parse_formula(_BETA_SIZE).expand(given))
            self._try_extremes(prior, uncertain, [room], parents)
        entries = (
            f"{key.text} {cell.as_text('a number')}" for key, cell in body.as_entries(family)
        )
        text = f"{family}({', '.join(entries)})"
        return Definition(formula, text, predictive(family, given, parents))

    def _try_extremes(
        self, prior: Node, uncertain: Mapping[str, Formula], probes: list[Formula], parents: Beliefs
    ) -> None:
        """Have the usual reader check the distribution where each probe is least and greatest."""
        bases = self.definitions.bases(uncertain)
        unknowns = Unknowns({name: parents[name] for name in bases})
        scores, weights = survey(max(len(bases), 1))
        columns = unknowns.values(scores[: len(bases)])
        values = {name: each.array(columns) + 0 * weights for name, each in uncertain.items()}
        rows = [row for each in probes for row in _extremes(each.array(columns), weights)]
        parameters = self.scope.parameters
        for row in dict.fromkeys([None, *rows]):
            point = {name: float(x[row or 0]) for name, x in values.items()}
            self.scope.parameters = parameters._replace(values={**parameters.values, **point})
            try:
                if not isinstance(read_distribution(prior, self.scope), Distribution):
                    raise prior.error("an unknown is one number, so its 'mean' cannot be a list")
            except BayesdecError as error:
                if row is None and not any(char.isdigit() for char in error.message):
                    raise  # a fault in the keys, whatever the values are
                where = listing(f"{name} can be {x:.6g}" for name, x in point.items())
                raise BayesdecError(f"{error.message} ({where})", error.location) from None
            finally:
                self.scope.parameters = parameters

    def _parameters(self, body: Node) -> dict[str, Formula]:
        keys = ((fold(key.text), cell) for key, cell in body.as_entries("a distribution"))
        return {_ENDS.get(key, key): self.formula_of(cell) for key, cell in keys}

    def _formula(self, node: Node) -> Formula:
        family, body = _family(node)
        if family == "mixture":
            parts = body.as_list("a mixture")
            cells = (part.get("weight") for part in parts)
            weights = [self.formula_of(cell) if cell else Formula.number(1.0) for cell in cells]
            return self._one_of(list(map(self._formula, parts)), weights)
        entries = body.as_entries(family)
        if family == "discrete":
            chances = {key: self.formula_of(cell) for key, cell in entries if not is_rest(cell)}
            rest = Formula.of("-", 1.0, _sum(list(chances.values())))
            values = [self.formula_of(key) for key, _ in entries]
            return self._one_of(values, [chances.get(key, rest) for key, _ in entries])
        if family == "percentiles":
            levels = {float(key.text.strip("% ")) / 100: cell for key, cell in entries}
            low, median, high = (self.formula_of(levels[level]) for level in sorted(levels))
            z = Formula.of("/", self._fresh(Normal(0, 1)), NormalDist().inv_cdf(max(levels)))
            sides = Formula.of("-", median, low), Formula.of("-", high, median)
            return Formula.of("+", median, Formula.of(Quantile(family), z, *sides))
        given = self._parameters(body)
        form = next((each for each in _FORMS.get(family, ()) if _keys(each) == given.keys()), None)
        if form is None:
            raise node.error(f"a {family} distribution cannot depend on other unknowns")
        shapes = [parse_formula(text).expand(given) for text in form.shapes]
        if form.member and not any(shape.names for shape in shapes):
            standard = self._fresh(form.member(*(float(shape.array({})) for shape in shapes)))
        else:
            z = self._fresh(Normal(0, 1))
            standard = Formula.of(Quantile(form.quantile or family), z, *shapes)
        return parse_formula(form.value).expand({**given, "X": standard})

    def _one_of(self, values: list[Formula], weights: list[Formula]) -> Formula:
        """One of the values, picked by their relative weights."""
        *edges, total = accumulate(weights, _add)
        pick, found = Formula.of("*", self._fresh(Uniform(0, 1)), total), values[-1]
        for value, edge in reversed(list(zip(values, edges, strict=False))):
            taken = Formula.of("<=", pick, edge)
            otherwise = Formula.of("*", Formula.of("-", 1.0, taken), found)
            found = _add(Formula.of("*", taken, value), otherwise)
        return found

    def _fresh(self, distribution: Distribution) -> Formula:
        auxiliary = self.definitions.auxiliary
        name = auxiliary_name(self.name, len(auxiliary))
        auxiliary[name] = self.scope.files.once(name, lambda: distribution, distribution.notation)
        return Formula.name(name)


def _family(node: Node) -> tuple[str, Node]:
    return next((kind, body) for kind in KINDS if (body := node.get(kind)))


@lru_cache
def _keys(form: _Form) -> set[str]:
    texts = (form.value, *form.shapes)
    return {name for text in texts for name in parse_formula(text).names} - {"X"}


def _add(left: Formula, right: Formula) -> Formula:
    return Formula.of("+", left, right)


def _sum(terms: list[Formula]) -> Formula:
    return reduce(_add, terms)


def _extremes(values: Array, weights: Array) -> Iterator[int]:
    """The points that leave a negligible probability below and above them. NaN is above."""
    order = np.argsort(values + 0 * weights)
    for side in (order, order[::-1]):
        yield int(side[np.searchsorted(weights[side].cumsum(), NEGLIGIBLE)])
