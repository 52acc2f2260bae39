"""`--set`, `sensitivity`, `risk` and `check` on trees. A setting is checked against an edit."""

import numpy as np
import pytest
import yaml
from pytest import approx

import bayesdec_cli as bayesdec

LAWSUIT, DRILLING = bayesdec.example("lawsuit"), bayesdec.example("drilling")
THREE_WAYS = "tree: {chance: {a: {p: 0.5, payoff: 1}, b: {p: 0.3, payoff: 10}, c: {p: 0.2}}}"
TWO_TESTS = """
events:
  ill: {prior: {yes: 0.3, no: rest}}
  first: {given: ill, likelihood: &test LIKELIHOOD}
  second: {given: ill, likelihood: *test}
tree:
  observe: first
  then:
    observe: second
    then: {decide: {treat: -20, wait: {observe: ill, then: {yes: -50, no: 0}}}}
"""
AS_TABLE = TWO_TESTS.replace("LIKELIHOOD", "{up: [0.8, 0.1], down: rest}")
AS_RATES = TWO_TESTS.replace("LIKELIHOOD", "{detects: yes, sensitivity: 0.8, specificity: 0.9}")
SAME_COIN = """
parameters: {q: 0.3}
tree:
  decide:
    stay: 25
    toss: {chance: {win: {p: &p P, chance: {win: {p: *p, payoff: 100}, lose: {p: rest}}},
                    lose: {p: rest}}}
"""


@pytest.mark.parametrize(
    ("text", "settings", "old", "new"),
    [
        (LAWSUIT, "tree.settle=6", "settle: 2", "settle: 6"),
        (LAWSUIT, "tree.Settle.payoff=6", "settle: 2", "settle: 6"),
        (LAWSUIT, "tree.settle.cost=1", "settle: 2", "settle: 1"),
        (LAWSUIT, "tree.decide.quit=9", "settle: 2", "settle: 2\n    quit: 9"),
        (LAWSUIT, "tree.counter.accepted.p=0.4", "0.17", "0.4"),
        (LAWSUIT, "tree.decide.counter.chance.accepted=7", "0.17, payoff: 5", "0.17, payoff: 7"),
        (LAWSUIT, "tree.counter.countered.refuse.upheld.payoff=1", "10.3", "1"),
        (LAWSUIT, "tree.counter.refused.upheld.cost=2", "10.3", "8.3"),
        (DRILLING, "tree.skip.drill.wet=150", "wet: 120", "wet: 150"),
        (DRILLING, "tree.sound.closed.drill.cost=60", "cost: 70", "cost: 60"),
        (DRILLING, "tree.skip.cost=5", "skip: *choice", "skip: {<<: *choice, cost: 5}"),
        (
            DRILLING,
            "events.oil.prior.dry=0",
            "0.5, wet: 0.3, soaking: 0.2",
            "0, wet: .6, soaking: .4",
        ),
        (DRILLING, "events.seismic.likelihood.closed.wet=0.5", "0.1, 0.3,", "0.1, 0.5,"),
        (DRILLING, "events.seismic.likelihood.closed=[0,0,0.1]", "0.1, 0.3, 0.5", "0, 0, 0.1"),
        (
            DRILLING,
            "events.seismic.likelihood.open.wet=0.9 events.seismic.likelihood.closed.wet=0",
            "0.3, 0.5]\n      open: [0.3, 0.4",
            "0, 0.5]\n      open: [0.3, 0.9",
        ),
        (AS_TABLE, "events.second.likelihood.up.yes=0.6", "0.8", "0.6"),
        (AS_TABLE, "events.first.likelihood.up=[0.6,0.2]", "0.8, 0.1", "0.6, 0.2"),
        (AS_RATES, "events.second.likelihood.sensitivity=0.6", "0.8", "0.6"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_setting_is_the_same_as_editing_the_file(shell, text, settings, old, new):
    options = "".join(f" --set {each}" for each in settings.split())
    found = shell.json(f"solve - --exact{options}", text)
    assert found == shell.json("solve - --exact", text.replace(old, new))
    assert found != shell.json("solve - --exact", text)


@pytest.mark.parametrize(
    ("settings", "value"),
    [
        ("--set tree.a.p=0.75", 0.75 + 0.15 * 10),
        ("--set tree.a.p=0.1 --set tree.b.p=0.8", 0.1 + 0.8 * 10),
        ("--set tree.a.p=0.3 --set tree.b.p=0.5", 0.3 + 0.5 * 10),
    ],
)
def test_the_other_branches_make_room_in_proportion(shell, settings, value):
    assert shell.json(f"solve - {settings}", THREE_WAYS)["bayes_utility"] == approx(value)


def test_an_input_varies_from_where_the_settings_left_it(shell):
    (found,) = shell.json("sensitivity - --set tree.a.p=0.3 --vary tree.b.p", THREE_WAYS)["inputs"]
    assert found["value"] == approx(0.42)
    for point in found["curve"]:
        p = point["value"]
        assert point["bayes_utility"] == approx(10 * p + (1 - p) * 0.3 / 0.58)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve - --set tree.sund.cost=1", "did you mean sound?"),
        ("solve - --set tree.sound=5", "set tree.sound.cost or tree.sound.payoff"),
        ("solve - --set tree.sound.closed=5", "no branch or key 'closed' under tree.sound"),
        ("solve - --set events.oil.prior.damp=0.1", "no result 'damp'"),
        ("solve - --set events.oli.prior.dry=1", "did you mean oil?"),
        ("solve - --set events.oil.prior.dry=1.5", "sum to 1.5"),
        ("sensitivity - --vary tree.sound", "give tree.sound.cost"),
        ("sensitivity - --vary tree.skip.dril.wet", "did you mean drill?"),
        ("risk - --policy always-drill", "use sound or skip"),
    ],
)
def test_a_wrong_path_says_what_there_is(shell, line, message):
    assert message in shell.error(line, DRILLING)


def test_each_number_is_tried_once(shell):
    inputs = shell.json("sensitivity -", LAWSUIT)["inputs"]
    assert sorted(each["value"] for each in inputs) == [0, 0.17, 0.2, 0.5, 0.5, 2, 3, 5, 5, 10.3]
    assert all(each["exhaustive"] for each in inputs)
    assert (inputs[0]["name"], inputs[0]["switches"]) == ("tree.settle", [approx(4.6348)])


def test_a_branch_may_have_the_name_of_a_key(shell):
    text = "tree: {cost: 1, decide: {cost: 2, v1.5: {payoff: 3}}}"
    found = {each["name"]: each["value"] for each in shell.json("sensitivity -", text)["inputs"]}
    assert found == {"tree.cost": 1, "tree.decide.cost": 2, "tree.decide.v1.5.payoff": 3}


@pytest.mark.parametrize(("p", "name"), [("0.3", "tree.toss.win.p"), ("q", "q")])
def test_a_probability_that_comes_twice_on_a_path_is_not_linear(shell, p, name):
    (found,) = shell.json(f"sensitivity - --vary {name}", SAME_COIN.replace("P", p))["inputs"]
    assert found["switches"] == [approx(0.5)]


def test_switches_agree_with_solving_at_each_value(rng):
    problem = yaml.safe_load(bayesdec.example("used-car"))
    problem["events"]["car"]["prior"] = {"peach": rng.uniform(0.3, 0.9), "lemon": "rest"}
    problem["tree"]["decide"]["steering"]["cost"] = rng.uniform(0, 12)
    problem["tree"]["decide"]["transmission"]["cost"] = rng.uniform(0, 12)
    name = rng.choice(
        [
            *("events.car.prior.peach", "events.first.likelihood.fault.peach"),
            *("events.second.likelihood.lemon.fine.fault", "tree.steering.buy.lemon"),
        ]
    )
    (found,) = bayesdec.sensitivity(problem, str(name)).to_dict()["inputs"]
    assert found["resolution"] is None
    for interval in found["intervals"]:
        for value in np.interp([1e-4, 0.5, 1 - 1e-4], [0, 1], [interval["from"], interval["to"]]):
            there = bayesdec.load(problem, settings={name: float(value)})
            assert bayesdec.solve(there).action == interval["decision"]


def test_always_fixes_the_first_decision_only(shell):
    scores = shell.json("risk - --policy always-skip --policy always-sound", DRILLING)["policies"]
    assert [each["regret"] for each in scores] == approx([2.5, 0])
    assert "does not start with a decision" in shell.error("risk - --policy random", THREE_WAYS)


def test_a_random_choice_is_a_gamble(shell):
    text = "utility_function: log(x)\ntree: {decide: {a: 4, b: 9}}"
    (score,) = shell.json("risk - --policy random", text)["policies"]
    assert score["bayes_certain_equivalent"] == approx(6)


def test_check_points_out_what_cannot_matter(shell):
    text = """
    events:
      cause: {prior: {a: 1, b: 0}}
      sign: {given: cause, likelihood: {up: [1, 0.5], down: rest}}
      spare: {prior: {a: 0.5, b: 0.5}}
    tree: {decide: {look: {observe: sign, then: {up: 5, down: 1}}, rest: 2, quit: 0}}
    """
    found = shell.json("check -", text)
    assert (found["unused_events"], found["impossible"]) == (["spare"], ["sign=down"])
    assert found["dominated"] == {"quit": "rest"}


def test_the_known_numbers_of_an_uncertain_tree_can_vary(shell):
    text = """
    unknowns: {q: {prior: {beta: {alpha: 3, beta: 1}}}}
    events: {sale: {prior: {hit: q, flop: 1 - q}}, rival: {prior: {in: 0.5, out: rest}}}
    tree:
      decide:
        bank: 30
        launch: {observe: sale, then: {flop: 0, hit: {observe: rival, then: {in: 0, out: 100}}}}
    """
    (found,) = shell.json("sensitivity - --vary events.rival.prior.in", text)["inputs"]
    assert found["switches"] == [approx(1 - 30 / 75)]
    assert "not one number" in shell.error("sensitivity - --vary events.sale.prior.hit", text)
