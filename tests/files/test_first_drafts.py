"""A first draft of a textbook problem is solved, or its error gives the form that was meant."""

import pytest

TABLE = "payoff: {drill: [700, -100], sell: [90, 90]}\n"


@pytest.mark.parametrize("pair", ["0.25, dry: .75", "25%, dry: rest", "1/4, dry: 3/4"])
def test_probabilities_under_states_are_not_ignored(shell, pair):
    assert "call them 'prior'" in shell.error("solve -", f"states: {{oil: {pair}}}\n{TABLE}")


def test_states_may_be_described_by_other_numbers(shell):
    assert "no prior" in shell.out("solve -", "states: {oil: 500, dry: 0}\n" + TABLE)


def test_ln_is_the_natural_logarithm(shell):
    text = "prior: [.25, .75]\npayoff: {go: [80000, 100000]}\nutility_function: ln(x)"
    found = shell.json("solve -", text)["bayes_certain_equivalent"]
    assert found == pytest.approx(80000**0.25 * 100000**0.75)


def test_quadratic_loss_gives_the_mean(shell):
    text = "unknowns: {p: {prior: {beta: {alpha: 9, beta: 5}}}}\nloss: quadratic"
    assert "Estimate p as 0.6429" in shell.out("solve -", text)


OIL = "prior: {oil: 1/4, dry: 3/4}\n"
RATE = "unknowns: {r: {prior: flat, data: {poisson: %s}}}"
DEMAND = "unknowns: {d: {prior: {normal: {mean: 100, sd: 20}}}}\n"


@pytest.mark.parametrize(
    ("text", "form"),
    [
        (OIL + TABLE + "likelihood: {good: [.6, .2], bad: rest, cost: 30}", "tests: {NAME: {cost"),
        (OIL + TABLE + "likelihood: {good: [.6, .2], bad: rest}\ncost: 30", "tests: {NAME: {cost"),
        (OIL + TABLE + "utility: ln(x + 200)", "'utility_function'"),
        (OIL + "actions: {drill: [700, -100]}", "call this table 'payoff' or 'loss'"),
        (OIL + "payoff: min(action, state)", "a value for each state (oil and dry)"),
        (OIL + "likelihood: {binomial: {trials: 9, p: [.1, .2]}}", "{oil: {binomial: ...}, ...}"),
        (RATE % "{counts: [3, 5]}", "give totals"),
        (RATE % "{events: [3, 5]}", "give totals"),
        (RATE % "[3, 5]", "give totals"),
        (DEMAND + "payoff: 5 * min(order, d) - 2 * order", "{linear: {under: 3, over: 2}}"),
        (DEMAND + "loss: (a - d)^2", "loss: squared"),
        (DEMAND + "loss: {under: 3, over: 2}", "loss: {linear: {under"),
        (OIL + TABLE + "utility: x^0.5", "'utility_function'"),
        ("states: [a, b]\nloss: {go: [1, 2], Probability: [.2, .8]}", "the problem's 'prior'"),
        ("unknowns: {d: {normal: {mean: 0, sd: 1}}}", "d: {prior: {normal: ...}}"),
        ("unknowns: {r: {prior: {gamma: {alpha: 2, beta: 1}}}}", "'shape' for alpha"),
        ("tree: {chance: {dry: 0.5, wet: {p: 0.5, payoff: 9}}}", "{p: 0.3} or"),
    ],
)
def test_the_error_gives_the_form_that_was_meant(shell, text, form):
    assert form in shell.error("solve -", text)


def test_a_spreadsheet_row_of_probabilities_is_not_an_action(shell):
    shell.write("t.csv", ",oil,dry\ndrill,700,-100\nsell,90,90\nProbability,0.25,0.75\n")
    assert "t.csv:4: 'probability' is not an action" in shell.error("solve -", "payoff: t.csv")


def test_a_bet_may_be_on_over_or_under(shell):
    text = DEMAND + "payoff: {over: d > 90, under: d < 90}"
    assert "Choose over" in shell.out("solve -", text)


def test_an_indented_risk_tolerance_is_not_an_action(shell):
    text = "prior: [0.5, 0.5]\npayoff:\n  bet: [90, -40]\n  risk_tolerance: 100"
    assert "<stdin>:4:19: 'risk_tolerance' is not an action" in shell.error("solve -", text)
