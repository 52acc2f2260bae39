"""The Python API, as a notebook uses it."""

import pickle
from dataclasses import FrozenInstanceError
from html.parser import HTMLParser

import polars as pl
import pytest
from matplotlib.figure import Figure

import bayesdec_cli as bayesdec
from bayesdec_cli.core.record import plain
from bayesdec_cli.files.loading import examples

GAMBLE = {"prior": {"win": 0.25, "lose": 0.75}, "utility": {"bet": [100, -20], "pass": 0}}


@pytest.fixture(scope="module", params=examples().values(), ids=examples())
def solution(request):
    return bayesdec.solve(request.param)


def test_each_json_field_is_an_attribute(solution):
    fields = solution.to_dict()
    assert fields.pop("problem") == solution.problem.name
    assert {key: plain(getattr(solution, key)) for key in fields} == fields
    assert type(solution) is getattr(bayesdec, type(solution).__name__)


def test_results_and_their_problems_pickle(solution):
    copy = pickle.loads(pickle.dumps(solution))
    assert str(copy) == str(solution)
    assert bayesdec.check(copy.problem).valid


def test_a_result_gives_its_report_and_its_table(solution, shell):
    path = solution.problem.file
    assert shell.out(f"solve {path}").startswith(str(solution).partition("\n\nNote:")[0])
    table = pl.read_csv(shell.out(f"solve {path} --format csv").encode(), infer_schema=False)
    assert solution.to_frame().shape == table.shape


def test_a_utility_keeps_its_sign():
    result = bayesdec.solve(GAMBLE)
    assert (result.action, result.bayes_utility, result.evpi) == ("bet", 10, 15)
    assert result.without_data.expected_utility == {"bet": 10, "pass": 0}
    assert bayesdec.risk(GAMBLE, "random").policies[0].bayes_utility == 5
    assert result.to_frame()["expected_utility"].to_list() == [10, 0]


def test_a_loss_has_no_utility_and_a_result_cannot_be_changed():
    result = bayesdec.solve({"prior": [0.5, 0.5], "loss": [[1, 3]]})
    with pytest.raises(AttributeError, match=r"it has .*bayes_risk"):
        _ = result.bayes_utility
    with pytest.raises(FrozenInstanceError):
        result.bayes_risk = 0


def test_notes_travel_with_the_result():
    result = bayesdec.solve({"prior": [0.333] * 3, "loss": "zero-one"})
    assert "rescaled" in result.notes[0]
    assert result.to_dict()["notes"] == list(result.notes)


def test_names_stay_text_in_html():
    name = "<script>alert(1)</script> & $x$"
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(bayesdec.solve(GAMBLE | {"utility": {name: [1, 2], "b": 0}})._repr_html_())
    assert "table" in tags
    assert "script" not in tags
    assert name in texts


def test_a_plot_is_a_figure_that_a_notebook_can_show():
    figure = bayesdec.solve(GAMBLE).plot()
    assert isinstance(figure, Figure)
    assert figure._repr_png_().startswith(b"\x89PNG")
