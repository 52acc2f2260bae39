"""What a reader sees in a plot, found by measuring it."""

import json
from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text

import bayesdec_cli as bayesdec
from bayesdec_cli.output.characters import to_characters
from bayesdec_cli.output.image import to_figure
from bayesdec_cli.output.panels import Band, Bars, Chart, Curve, Mark

# Clemen and Reilly's Eagle Airlines. Buying pays 9,975 today, and -10,025 at a capacity of 0.4.
EAGLE = {
    "parameters": {"hours": 800, "capacity": 0.5, "running": 245},
    "ranges": {"capacity": [0.4, 0.6], "running": [230, 260], "hours": [500, 1000]},
    "tree": {
        "decide": {"buy": "hours * (162.5 + 250 * capacity - running) - 24025", "invest": 4200}
    },
}
X = np.linspace(0, 1, 5)


def texts(artists):
    return [each.get_text().strip() for each in artists if each.get_text()]


def box(text):
    return Text.get_window_extent(text)  # without the line that leads to it


def assert_legible(figure):
    figure.draw_without_rendering()
    labels = list(figure.texts)
    for axes in figure.axes:
        labels += [child for child in axes.get_children() if isinstance(child, Text)]
        labels += axes.get_legend().texts if axes.get_legend() else []
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
            labels += [axis.label, *(label for at, label in ticks if low <= at <= high)]
    boxes = [(label.get_text(), box(label)) for label in labels if label.get_text()]
    assert [(s, t) for (s, a), (t, b) in combinations(boxes, 2) if a.overlaps(b)] == []
    assert [text for text, each in boxes if each.x0 < 0 or each.x1 > figure.bbox.x1] == []


def test_a_tornado_has_both_swings_with_the_inputs_at_their_ends():
    figure = bayesdec.sensitivity(EAGLE).plot()
    axes = figure.axes[0]
    spans = [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in axes.patches]
    assert spans[:2] == [pytest.approx((4200, 29975)), pytest.approx((-10025, 29975))]
    assert texts(axes.texts)[:8] == ["0.4", "0.6"] * 2 + ["260", "230"] * 2
    assert texts(axes.get_legend().texts) == [
        "re-decided",
        "today's policy held",
        "now: 9,975",
    ]
    assert_legible(figure)


def test_so_has_a_tornado_in_the_terminal(shell):
    lines = shell.out("sensitivity - --plot", json.dumps(EAGLE)).splitlines()
    again, held = lines[lines.index("capacity: 0.4 to 0.6, now 0.5") + 1 :][:2]
    assert again.split()[::2][:2] == held.split()[::2][:2] == ["0.4", "0.6"]
    assert again.endswith(" 4,200 to 29,975")
    assert held.endswith("-10,025 to 29,975")
    assert again.index("│") == held.index("│")


def test_the_default_picture_shades_where_the_decision_changes():
    # Buying falls to 4,200 at 28,225 / 42.5 hours, which is 17% below today's.
    figure = bayesdec.sensitivity({key: EAGLE[key] for key in ("parameters", "tree")}).plot()
    axes = figure.axes[0]
    row = texts(axes.get_yticklabels()).index("hours\nnow 800")
    (bar,) = (bar for bar in axes.patches if bar.get_center()[1] == row)
    assert (bar.get_x(), bar.get_x() + bar.get_width()) == pytest.approx((28225 / 34000 - 1, -1))
    assert_legible(figure)


def test_lines_have_no_gaps_at_switches_and_today_is_marked(shell):
    shell.example("work-up")
    figure = bayesdec.sensitivity("work-up.yaml", "prior.ill").plot()
    (axes,) = figure.axes
    assert all(np.isfinite(line.get_ydata()).all() for line in axes.lines)
    assert "now 15%" in texts(axes.texts)
    assert texts(axes.get_xticklabels())[-1] == "100%"
    assert_legible(figure)


@pytest.mark.parametrize(("high", "marks"), [(4, ["now 1", "best 2"]), (2, ["now 1"])])
def test_the_best_value_is_marked_if_it_is_inside_the_range(high, marks):
    problem = {"parameters": {"x": 1}, "tree": {"decide": {"go": "x * (4 - x)", "stop": -1}}}
    assert texts(bayesdec.sensitivity(problem, {"x": (0, high)}).plot().axes[0].texts) == marks


@pytest.mark.parametrize("seed", range(4))
def test_no_mark_runs_through_the_label_of_another(seed):
    places = np.random.default_rng(seed).beta(0.5 + seed, 2, 7)
    marks = [Mark(f"mark at {x:.4f}", x) for x in places]
    figure = to_figure("", [Chart("title", "x", "y", [Curve("a", X, X)], marks=marks)])
    assert_legible(figure)
    labels = [text for text in figure.axes[0].texts if text.get_text()]
    assert len(labels) == len(marks)
    for a, b in combinations(labels, 2):
        lower, upper = sorted([a, b], key=lambda text: text.xyann[1])
        assert not box(lower).containsx(figure.axes[0].transData.transform(upper.xy)[0])


def test_crowded_bars_stay_legible():
    values = np.random.default_rng(0).uniform(1e5, 1e6, (8, 3))
    groups = [f"an observation {n}" for n in range(8)]
    assert_legible(to_figure("", [Bars("title", "loss", groups, "abc", values, values < 2e5)]))


def test_counts_have_whole_ticks():
    counts = np.arange(1.0, 4)
    (axes,) = to_figure("", [Chart("title", "n", "y", [Curve("a", counts, counts)])]).axes
    assert list(axes.get_xticks()) == [1, 2, 3]


def test_an_action_keeps_its_colour_and_symbol_and_none_is_a_star():
    curves = [Curve(f"a{n}", X, X + n) for n in range(12)]
    first = Chart("first", "x", "y", curves)
    second = Chart("second", "x", "y", [curves[2]], [Band("a2", 0, 1)])
    above, below = to_figure("", [first, second]).axes
    assert above.lines[2].get_color() == below.lines[0].get_color()
    words = to_characters([first, second]).split()
    symbols = {(word, words[at - 1]) for at, word in enumerate(words) if word[0] == "a"}
    assert len(symbols) == len({symbol for _, symbol in symbols}) == 12
    assert "*" not in "".join(words)


def test_long_names_leave_room_for_the_labels_of_a_tornado():
    a, b = "the_price_of_a_seat_on_a_scheduled_flight", "b"
    problem = {
        "parameters": {a: 0.0002, b: 2e6},
        "ranges": {a: [0.0001234, 0.0004321], b: [1234567, 7654321]},
        "tree": {"decide": {"go": f"1e4 * {a} + b / 1e6", "stop": 0}},
    }
    assert_legible(bayesdec.sensitivity(problem).plot())
