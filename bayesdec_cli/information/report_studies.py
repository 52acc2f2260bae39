"""The studies' part of the report and the plots of `value`."""

from collections.abc import Iterator, Mapping

import numpy as np

from bayesdec_cli.core.record import Measure
from bayesdec_cli.information.studies import Study, StudySize
from bayesdec_cli.output.blocks import Block, Chosen, Sheet, Table
from bayesdec_cli.output.numbers import number
from bayesdec_cli.output.panels import Chart, Curve, Mark
from bayesdec_cli.output.phrases import amount, axis, in_total, money

_CLEAR = 2  # standard errors
_PLOTTED = 12  # times the best size, past which a plot would squeeze the peak against its axis


def advice(studies: Mapping[str, Study], measure: Measure) -> str:
    """Whether to run a study, and how large, or to decide now."""
    name, study = max(studies.items(), key=lambda each: each[1].best.net)
    best, size = study.best, _size(study.best)
    if len(study.design.observe) > 1:
        size += " for each unknown"
    if best.net <= 0 and not any(each.best.evsi for each in studies.values()):
        return "Decide now: no study is found to be worth anything."
    worth = _total(measure, best, best.population * best.evsi)
    terms = f"worth {worth}" + (f" and costs {_total(measure, best, best.cost)}" * bool(best.cost))
    if best.net <= 0:
        text = f"Decide now: no study pays. The nearest, {name} at a size of {size}, is {terms}."
    else:
        text = f"Run {name}, at a size of {size}. It is {terms}"
        text += f", a net gain of {_total(measure, best, best.net)}." if best.cost else "."
        if not best.cost and not study.design.population:
            text += " No 'cost' is set against that."
        elif len(study.curve) > 1 and _is_best(study, study.curve[-1]):
            text += " That is the largest size tried, and a larger may be better."
    if abs(best.net) < _CLEAR * best.population * best.standard_error:
        text += " Whether it pays is within simulation error."
    return text


def tables(studies: Mapping[str, Study], measure: Measure) -> Iterator[Block]:
    for name, study in studies.items():
        curve = study.curve
        columns = {"EVSI": [money(measure, each.evsi) for each in curve]}
        if any(each.standard_error for each in curve):
            columns["std. error"] = [money(measure, each.standard_error, 2) for each in curve]
        if any(each.population != 1 for each in curve):
            columns["population"] = [number(each.population) for each in curve]
        if any(each.cost for each in curve):
            columns["cost"] = [money(measure, each.cost) for each in curve]
        columns["net value"] = [money(measure, each.net) for each in curve]
        if study.best.net > 0:
            at = [each.size for each in curve].index(study.best.size)
            columns["net value"][at] = Chosen(columns["net value"][at])
        rows = list(zip(map(_size, curve), *columns.values(), strict=True))
        title = f"Study {name}, of {', '.join(study.design.observe)}"
        yield Table(title, ["size", *columns], rows, words=())


def sheet(studies: Mapping[str, Study]) -> Sheet:
    header = ["study", "size", "evsi", "standard_error", "population", "cost", "net", "best"]
    rows = (
        [
            name,
            at.size,
            at.evsi,
            at.standard_error,
            at.population,
            at.cost,
            at.net,
            _is_best(study, at),
        ]
        for name, study in studies.items()
        for at in study.curve
    )
    return Sheet(header, rows)


def charts(studies: Mapping[str, Study], measure: Measure) -> Iterator[Chart]:
    """For each study: what it is worth to the whole population, its cost, and the difference."""
    for name, study in studies.items():
        best, curve = study.best, study.curve
        if best.net > 0 and not _is_best(study, curve[0]) and isinstance(study.design.sizes, range):
            curve = [each for each in curve if each.size <= _PLOTTED * best.size]
        size, evsi, people, cost, net = np.transpose(
            [(each.size, each.evsi, each.population, each.cost, each.net) for each in curve]
        )
        is_one = (people == 1).all()
        total, unit = ("EVSI", measure) if is_one else ("population × EVSI", in_total(measure))
        lines = [Curve(total, size, people * evsi, "line" if len(size) > 1 else "points")]
        if cost.any():
            style = lines[0].style
            lines.append(Curve("net value", size, net, style))
            lines.append(Curve("cost", size, cost, "dashed" if style == "line" else style))
        marks = [Mark(f"best: {_size(best)}", best.size)] if best.net > 0 else []
        yield Chart(f"Study {name}", "size", axis(unit, "value"), lines, marks=marks)


def _is_best(study: Study, entry: StudySize) -> bool:
    return entry.size == study.best.size


def _size(entry: StudySize) -> str:
    return f"{entry.size:,.13g}"


def _total(measure: Measure, entry: StudySize, value: float) -> str:
    return amount(measure if entry.population == 1 else in_total(measure), value)
