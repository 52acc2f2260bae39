"""Tables with no prior."""

import pickle

import pytest

import bayesdec_cli as bayesdec

# Anderson, Sweeney and Williams' condominium developer.
CONDOS = "states: [strong, weak]\npayoff: {small: [8, 7], medium: [14, 5], large: [20, -9]}\n"
TEST = "{detects: strong, sensitivity: 0.9, specificity: 0.8}"


def test_the_textbooks_choices_and_regrets(shell):
    answer = shell.json("solve -", CONDOS)
    assert {key: (each["action"], each["value"]) for key, each in answer["criteria"].items()} == {
        "optimistic": ("large", 20),
        "pessimistic": ("small", 7),
        "minimax_regret": ("medium", 6),
        "equally_likely": ("medium", 9.5),
    }
    assert answer["regret"]["large"] == {"strong": 0, "weak": 16}
    assert shell.json("solve - --exact", CONDOS)["criteria"]["equally_likely"]["value"] == "19/2"


@pytest.mark.parametrize("word", ["payoff", "cost"])
def test_each_criterion_is_its_definition(rng, word):
    table = rng.integers(-4, 5, rng.integers(1, 6, 2)).tolist()
    best, worst = (max, min) if word == "payoff" else (min, max)
    ideal = [best(column) for column in zip(*table, strict=True)]
    scores = {
        "optimistic": (best, [best(row) for row in table]),
        "pessimistic": (best, [worst(row) for row in table]),
        "minimax_regret": (
            min,
            [max(abs(x - y) for x, y in zip(row, ideal, strict=True)) for row in table],
        ),
        "equally_likely": (best, [sum(row) / len(row) for row in table]),
    }
    # In tenths, so that ties have to survive rounding.
    result = bayesdec.solve({word: [[x / 10 for x in row] for row in table]})
    for name, found in pickle.loads(pickle.dumps(result)).criteria.items():
        pick, each = scores[name]
        chosen = [f"a{row}" for row, score in enumerate(each, 1) if score == pick(each)]
        assert [found.action, *found.ties] == chosen
        assert found.value == pytest.approx(pick(each) / 10)


def test_the_report_has_both_names_and_the_working(shell):
    report = shell.out("solve - --explain --plot", CONDOS)
    assert report.startswith("There is no prior")
    for text in ("optimistic (maximax)", "pessimistic (maximin)", "7 - (-9) = 16", "(14 + 5) / 2"):
        assert text in report
    assert "optimistic (minimin)" in shell.out("solve -", CONDOS.replace("payoff", "cost"))
    assert "large,20.0,-9.0,16.0,5.5,optimistic,0.0,16.0" in shell.out(
        "solve - --format csv", CONDOS
    )


def test_a_random_choice_can_beat_every_pure_one_at_its_worst(shell):
    # The value of a 2 x 2 game with no saddle point is (ad - bc) / (a + d - b - c).
    found = shell.json("risk -", "payoff: [[3, -1], [-2, 4]]")["policies"]
    assert [each["worst"] for each in found] == pytest.approx([1, -1, -2])
    assert "The worst is -2." in shell.out("risk - --explain", "payoff: [[3, -1], [-2, 4]]")


def test_the_minimax_rule_is_the_same_with_a_prior_or_without(shell):
    text = f"{CONDOS}likelihood: {TEST}\n"
    without, given = (
        shell.json("risk - --policy minimax", text + prior)["policies"][0]
        for prior in ("", "prior: [0.9, 0.1]")
    )
    assert without["risk_by_state"] == pytest.approx(given["risk_by_state"])
    assert without["bayes_utility"] is None


@pytest.mark.parametrize("command", ["solve", "check", "risk", "posterior", "sensitivity"])
@pytest.mark.parametrize(
    "more", [f"likelihood: {TEST}", f"tests: {{a: {{likelihood: {TEST}}}}}", "risk_tolerance: 5"]
)
def test_a_forgotten_prior_gets_no_answer(shell, command, more):
    assert "'prior'" in shell.error(f"{command} -", CONDOS + more)


def test_decide_needs_a_prior_only_where_it_uses_one(shell):
    shell.write("p.yaml", f"{CONDOS}likelihood: {TEST}")
    rows = "p,seen\n0.8,positive\n0.1,negative\n"
    lines = shell.out("decide p.yaml --probability strong=p", rows).splitlines()
    assert [line.split(",")[2] for line in lines[1:]] == ["large", "small"]
    for options in ("--observed seen", "--probability strong=p --trained-prior strong=0.5"):
        assert "needs a 'prior'" in shell.error(f"decide p.yaml {options}", rows)


def test_a_prior_can_be_added_from_the_command_line(shell):
    found = shell.json("sensitivity - --set prior=uniform --vary prior.strong", CONDOS)
    assert found["inputs"][0]["switches"] == pytest.approx([0.25, 0.7])
