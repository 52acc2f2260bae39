"""Trees as they are typed, and what is said of their faults."""

import pytest

COIN = "events: {coin: {prior: {heads: 0.5, tails: 0.5}}}\n"
WAGER = "events: {bet: {prior: {win: 0.5, loss: 0.5}}}\n"
SCREENING = """
events:
  health: {prior: {ill: 0.1, well: rest}}
  test: {given: health, likelihood: {detects: ill, sensitivity: 0.9, specificity: 0.8}}
tree:
  observe: test
  then:
    decide:
      treat: {cost: $20}
      wait: {observe: health, then: {ill: {cost: $100}, "*": 0}}
"""


def chance(*probabilities):
    branches = (f"b{index}: {{p: {p}}}" for index, p in enumerate(probabilities))
    return f"tree: {{chance: {{{', '.join(branches)}}}}}"


def test_a_tree_of_costs_that_starts_with_chance(shell):
    # A positive has the chance 0.09 + 0.18, and is treated; 0.01 are ill and missed.
    found = shell.json("solve - --exact", SCREENING)
    assert found["bayes_risk"] == "32/5"
    assert "action" not in found
    assert shell.out("solve - --exact --format csv", SCREENING).splitlines() == [
        "at,action,probability",
        "positive,treat,27/100",
        "negative,wait,73/100",
    ]
    assert "the expected cost is $6.4" in " ".join(shell.out("solve -", SCREENING).split())


@pytest.mark.parametrize(("word", "best"), [("utility", "a"), ("loss", "b")])
def test_an_amount_may_be_a_utility_or_a_loss(shell, word, best):
    text = f"tree: {{decide: {{a: {{{word}: 2}}, b: {{{word}: 1}}}}}}"
    assert f"Choose {best}. Its expected {word} is" in shell.out("solve -", text)
    assert shell.json(f"solve - --set tree.b.{word}=3", text)["action"] != best
    assert "below 2," in shell.out(f"sensitivity - --vary tree.b.{word}=0:5 --brief", text)


@pytest.mark.parametrize("path", ["tree.loss", "tree.loss.payoff", "tree.loss.utility"])
def test_a_branch_may_be_called_loss(shell, path):
    text = WAGER + "tree: {observe: bet, then: {win: 10, loss: -2}}"
    assert shell.json("solve -", text)["bayes_utility"] == 4
    assert shell.json(f"solve - --set {path}=-4", text)["bayes_utility"] == 3


@pytest.mark.parametrize(
    ("first", "is_noted"),
    [
        ("{cost: 100}", True),
        ("{cost: 100, payoff: 300}", False),
        ("{cost: 100, decide: {sell: 300}}", False),
    ],
)
def test_a_bare_number_among_costs_gets_a_note(shell, first, is_noted):
    found = shell.json("solve -", f"tree: {{decide: {{a: {first}, b: 150}}}}")
    assert ("a bare number is a payoff" in str(found)) == is_noted


def test_a_branch_of_chance_implies_the_only_choice_that_leads_to_it(shell):
    found = shell.json("solve - --observed countered", shell.out("example lawsuit"))
    assert (found["observed"], found["action"]) == (["counter", "countered"], "refuse")


def test_an_event_seen_earlier_is_known(shell):
    again = "{observe: coin, then: {heads: 1, tails: 100}}"
    found = shell.json(
        "solve -", f"{COIN}tree: {{observe: coin, then: {{heads: {again}, tails: 0}}}}"
    )
    assert found["bayes_utility"] == 0.5


def test_a_total_that_cannot_occur_needs_no_utility(shell):
    tree = "tree: {chance: {ruin: {p: 0, payoff: -9}, fine: {p: 1, payoff: 4}}}"
    found = shell.json("solve -", f"utility_function: sqrt(x)\n{tree}")
    assert found["bayes_certain_equivalent"] == pytest.approx(4)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (chance(0.5, 0.6), 1, "sum to 1.1"),
        (chance(-0.5, 1.5), 1, "from 0 to 1"),
        (chance(1.5, "rest"), 1, "leaves no 'rest'"),
        (chance("rest", "rest"), 1, "only one"),
        (chance(30, 70), 1, "percentages"),
        ("tree:\n  chance:\n    a: {p: 1}\n    b: 2", 4, "b is a branch of 'chance'"),
        ("tree:\n  decide:\n    a: {p: 1}", 3, "only for a branch of 'chance'"),
        ("tree: {a: 1, b: 2}", 1, "if a and b are branches"),
        ("tree: {decide: {a: 1}, chance: {a: {p: 1}}}", 1, "not both"),
        ("tree: {decide: [a, b]}", 1, "must be a mapping"),
        ("tree: {payoff: 1, utility: 2}", 1, "not both"),
        ("tree: {decision: {a: 1}}", 1, "write 'decide'"),
        (COIN + "tree: {chance: coin}", 2, "write 'observe: coin'"),
        (COIN + "tree: {observe: coin, decide: {a: 1}}", 2, "goes under 'then'"),
        (WAGER + "tree: {observe: bet, then: {wim: 1, loss: 2}}", 2, "did you mean win"),
        ("tree: {then: 1}", 1, "goes with 'observe'"),
        ("tree: {decide: {a: 1e200}}", 1, "too large"),
        ("tree: 1\nloss: [1]", 2, "on its branches"),
        ("tree: {observe: coin, then: 1}", 1, "under 'events'"),
        (COIN + "tree: {observe: con, then: 1}", 2, "coin"),
        (COIN + "tree: {observe: coin}", 2, "needs 'then'"),
        (COIN + "tree: {observe: coin, then: {heads: 1}}", 2, "what follows tails"),
        (COIN + "tree: {observe: coin, then: {heads: 1, tail: 2}}", 2, "did you mean tails"),
        ("tree: 1\nevents: {a: {likelihood: {x: 1}}}", 2, "under 'given'"),
        ("tree: 1\nevents: {a: {prior: {x: 0.5, y: 0.4}}}", 2, "sum to 0.9"),
        (
            "tree: 1\nevents: {a: {given: b, likelihood: 1}, b: {given: a, likelihood: 1}}",
            2,
            "in a circle",
        ),
        ("tree: {decide: {a: 1, b: -9}}\nutility_function: log(x)", 2, "undefined at x = -9"),
        ("tree: -5\nutility_function: log(x)", 2, "undefined at x = -5"),
        ("tree: {decide: {a: 1, b: 2}}\nutility_function: -x", 2, "must rise"),
        pytest.param("tree: " + "{decide: {a: " * 600 + "1" + "}}" * 600, 1, "1,000", id="deep"),
        ("tree: 1\nname: " + "[" * 60 + "]" * 60, 2, "the limit is 50"),
    ],
)
def test_a_fault_is_located(shell, text, line, words):
    message = " ".join(shell.error("solve -", text).split())
    assert f"<stdin>:{line}:" in message
    assert words in message
