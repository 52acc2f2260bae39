"""A test that is positive or negative, in each of the ways that clinicians quote one."""

import numpy as np

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, read_each
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import StateTable

_RATES = ("sensitivity", "specificity")
_RATIOS = ("lr_positive", "lr_negative")
COUNTS = ("tp", "fn", "fp", "tn")
_MARKS = ("detects", *_RATES, *_RATIOS)
YES_OR_NO_KEYS = (*_MARKS, "counts")


def is_yes_or_no(node: Node) -> bool:
    if not isinstance(node, Mapping):
        return False
    counts = node.get("counts")  # which alone might be the name of an observation
    return any(fold(key) in _MARKS for key in node.keys) or bool(counts and counts.get("tp"))


def read_yes_or_no(node: Node, scope: Scope, states: Names, declared: Names | None) -> StateTable:
    """`detects` may list several states."""
    what = "a yes-or-no test"
    fields = node.fields(what, ["detects"], YES_OR_NO_KEYS[1:])
    detected = _read_detected(fields.pop("detects"), states)
    forms = {_RATES: _from_rates, _RATIOS: _from_ratios, ("counts",): _from_counts}
    given = [keys for keys in forms if fields.keys() & keys]
    if len(given) != 1:
        raise node.error(
            f"{what} takes just one of: 'sensitivity' and 'specificity'; 'lr_positive' and "
            "'lr_negative'; or 'counts'"
        )
    node.fields(what, given[0], ["detects"])
    sensitivity, specificity = forms[given[0]](fields, scope)
    if_ill = np.array([[scope.convert(sensitivity)], [scope.convert(1 - sensitivity)]])
    if_well = np.array([[scope.convert(1 - specificity)], [scope.convert(specificity)]])
    values = np.where(detected, if_ill, if_well)
    results = Names("result", ("positive", "negative"), declared.descriptions if declared else {})
    if declared and not results.are(declared):
        raise node.error("this test's results are positive and negative; remove 'observations'")
    table = StateTable(node, results, states, values, probabilities=True)
    if given[0] == _RATES:  # Each state has one rate, and the rest.
        rest = Scalar("rest", node.place)
        columns = [
            (fields[_RATES[0]], rest) if ill else (rest, fields[_RATES[1]]) for ill in detected
        ]
        table.rounds = [
            {(row, at): cells[row] for at, cells in enumerate(columns) for row in (0, 1)}
        ]
    return table


def _read_detected(detects: Node, states: Names) -> list[bool]:
    named = [detects] if isinstance(detects, Scalar) else detects.as_list("'detects'")
    found = {states.index(state.as_text("a state"), state.location) for state in named}
    if len(found) == len(states):
        another = "add another to the prior, as in 'well: rest'"
        mend = "leave one out" if len(states) > 1 else another
        raise detects.error(f"this detects every state; {mend}")
    return [state in found for state in range(len(states))]


def _from_rates(fields: dict[str, Node], scope: Scope) -> list[Number]:
    read_each(_RATES, lambda key: scope.probability(fields[key], f"the {key}"))
    return [_as_typed(fields[key], scope, key) for key in _RATES]


def _from_ratios(fields: dict[str, Node], scope: Scope) -> list[Number]:
    """LR+ = sensitivity / (1 - specificity) and LR- = (1 - sensitivity) / specificity, solved."""
    read_each(_RATIOS, lambda key: scope.real(fields[key], f"'{key}'", least=0))
    positive, negative = (_as_typed(fields[key], scope, key) for key in _RATIOS)
    if not min(positive, negative) < 1 < max(positive, negative):
        raise fields["lr_negative" if positive > 1 else "lr_positive"].error(
            f"no test has the likelihood ratios {float(positive):g} and {float(negative):g}: "
            "'lr_positive' should be above 1, and 'lr_negative' below 1"
        )
    if positive < 1:
        message = "a positive result here counts against what it detects; are the ratios swapped?"
        scope.note(fields["lr_positive"], message)
    false_positive_rate = (1 - negative) / (positive - negative)
    return [positive * false_positive_rate, 1 - false_positive_rate]


def _from_counts(fields: dict[str, Node], scope: Scope) -> list[Number]:
    """The share of the ill among those counted is the study's, and so is not taken as a prior."""
    cells = fields["counts"].fields("'counts'", COUNTS)
    read_each(COUNTS, lambda key: scope.whole(cells[key], f"the count '{key}'"))

    def share(right: str, wrong: str, rate: str) -> Number:
        hits, misses = (_as_typed(cells[key], scope, key) for key in (right, wrong))
        if not hits + misses:
            raise cells[right].error(f"{right} and {wrong} are both 0, which leaves no {rate}")
        return hits / (hits + misses)

    return [share("tp", "fn", "sensitivity"), share("tn", "fp", "specificity")]


def _as_typed(node: Node, scope: Scope, key: str) -> Number:
    """A fraction where it can be, so that 1 - 99.9% loses no digits."""
    return scope.number(node, key) if scope.exact else scope.value(node, key)
