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
