import random
from itertools import combinations

import pytest
from rich.cells import cell_len

from bayesdec_cli.core.record import Measure
from bayesdec_cli.output.image import to_figure
from bayesdec_cli.output.profile import profile_bars
from bayesdec_cli.output.trees import (
    MOST_BRANCHES,
    MOST_NODES,
    Branch,
    Node,
    Tree,
    omissions,
    outline,
    rollback_working,
    unfold,
)

DOLLARS = Measure("payoff", "$")
NAMES = [
    "a",
    "drill",
    "W" * 40,
    "wait for the regulator's second opinion " * 3,
    "试验结果",
    "$x_1$",
]


def grown(seed, depth, width):
    """A tree whose nodes are made only when they are asked for."""

    def describe(route):
        rng = random.Random(f"{seed}{route}")
        value, label, note = rng.uniform(-1, 1) * 1e8, *rng.choices(["", "", "", *NAMES], k=2)
        if len(route) == depth or (route and route[-1] and rng.random() < 0.4):
            return Node("end", value, (), label, note)
        is_chance = rng.random() < 0.5
        branches = [
            Branch(
                rng.choice(NAMES),
                (*route, index),
                1 / width if is_chance else None,
                rng.choice([0, -1_250_000]),
                not is_chance and index == 0,
            )
            for index in range(width)
        ]
        return Node("chance" if is_chance else "decision", value, branches, label, note)

    return Tree(unfold((), describe), DOLLARS, [(1e6 * n, 0.02) for n in range(50)])


def nodes(node):
    return [node, *(each for branch in node.branches for each in nodes(branch.to))]


def wager():
    toss = [Branch("win", Node("end", 90), 0.25, 100), Branch("lose", Node("end", -10), 0.75)]
    bet = Branch("bet", Node("chance", 15, toss), amount=-10, chosen=True)
    return Tree(Node("decision", 15, [bet, Branch("pass", Node("end", 0))]), DOLLARS)


SHAPES = [(0, 0, 1), (1, 3, 3), (2, 200, 1), (3, 200, 2), (4, 2, 500)]


@pytest.mark.parametrize("shape", SHAPES)
def test_labels_neither_overlap_nor_leave_the_figure(shape):
    figure = to_figure("A long title " * 12, [grown(*shape)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)  # on missing characters
        boxes = [text.get_window_extent() for text in figure.texts if text.get_text()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    if shape[-1] < MOST_BRANCHES:  # The first node keeps its branches, whatever room they take.
        assert all(figure.get_size_inches() <= (20, 12.5))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_outline_fits_a_terminal(shape):
    tree = grown(*shape)
    assert len(nodes(tree.root)) <= MOST_NODES
    assert max(map(cell_len, next(outline(tree)).lines)) <= 80


def test_a_small_tree_shows_every_figure():
    assert next(outline(wager())).lines == [
        "            prob.  payoff  value",
        "□ start                      $15",
        "├─○ bet*             -$10    $15",
        "│ ├─◁ win    0.25    $100    $90",
        "│ └─◁ lose   0.75           -$10",
        "└─◁ pass                      $0",
    ]
    assert omissions(wager().root) == ""


def test_the_working_runs_from_the_ends_to_the_start():
    assert next(rollback_working(wager())).lines == [
        "  ○ bet: 0.25 × 90 + 0.75 × (-10) = 15",
        "  □ start: the greatest of 15 (bet) and 0 (pass) is 15, so choose bet",
    ]


def test_a_large_tree_unfolds_only_its_policy():
    def describe(place):
        if place == "sure":
            return Node("end", 1)
        if place == "start":
            return Node("decision", 1, [Branch("on", "toss"), Branch("stop", "sure", chosen=True)])
        return Node("chance", 0, [Branch("heads", "toss", 0.5), Branch("tails", "toss", 0.5)])

    root = unfold("start", describe)
    assert [(branch.to.left_out, branch.to.branches) for branch in root.branches] == [
        (2, []),
        (0, []),
    ]
    assert "only the best policy. It leaves out 2 branches" in omissions(root)


def test_a_tree_that_is_cut_again_still_counts_what_it_left_out():
    wide = unfold(0, lambda n: Node("chance", 0, [] if n else [Branch("", 1, 0.01)] * 100))
    assert unfold(wide, lambda node: node).left_out == 100 - MOST_BRANCHES


def test_a_wide_node_keeps_its_likeliest_branches():
    branches = [Branch(str(n), n, n / 5050) for n in range(1, 101)]
    root = unfold(0, lambda n: Node("end", n) if n else Node("chance", 67, branches))
    assert [branch.to.value for branch in root.branches] == list(range(101 - MOST_BRANCHES, 101))
    assert "probability 0.2246. It leaves out 88 branches" in omissions(root)  # 1134 / 5050


def test_a_long_tail_is_one_bar_of_the_profile():
    bars = profile_bars(wager()._replace(profile=[(n, 0.9 * 0.1**n) for n in range(40)]))
    assert bars.groups[:2] == ["$0", "$1"]
    assert bars.groups[-1].endswith(" to $39")
    assert bars.values.sum() == pytest.approx(1)
