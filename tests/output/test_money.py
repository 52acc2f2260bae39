"""Payoffs and costs, typed and printed as money."""

import pytest

import bayesdec_cli as bayesdec

DRILL = """
prior: {oil: 0.25, dry: 0.75}
likelihood: {good: [0.6, 0.2], bad: rest}
payoff:
  drill: [$700000, -$100000]
  sell: $90,000
"""


def test_money_reads_as_money(shell):
    # Hillier and Lieberman's Goferbroke: 100,000 without the survey, and 153,000 with it.
    report = shell.out("solve - --explain --plot", DRILL)
    assert "expected payoff is $153,000, against $100,000" in " ".join(report.split())
    assert "$14,286" in report
    for command in ("solve - --explain", "risk - --explain", "sensitivity - --vary prior.oil"):
        text = shell.out(command, DRILL).lower()
        assert not any(word in text for word in ("utility", "risk", "loss"))
    assert shell.json("solve -", DRILL)["bayes_utility"] == pytest.approx(153_000)


@pytest.mark.parametrize(
    ("unit", "amount", "shown"),
    [
        ("$", 53_375_000, "$53,375,000"),
        ("£ a patient", -22.5, "-£22.50 a patient"),
        ("$ million", 4.635, "$4.635 million"),
        ("$M", 36, "$36M"),
        ("days", 12_000, "12,000 days"),
    ],
)
def test_a_unit_is_printed_as_people_write_it(unit, amount, shown):
    result = bayesdec.solve({"unit": unit, "prior": [1], "cost": {"a": amount}})
    assert f"Its expected cost is {shown}." in str(result)
    assert result.bayes_risk == amount


def test_axes_are_in_money(shell):
    figure = bayesdec.solve(shell.write("drill.yaml", DRILL)).plot()
    figure.draw_without_rendering()
    assert "$200,000" in [label.get_text() for label in figure.axes[0].get_yticklabels()]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("[$700,000, -$100,000]", "write [$700000, -$100000]"),
        ("[$1,500]", "write [$1500]"),
        ("[$5, £5]", "another amount is in $"),
        ("1.500,00 €", "comma"),
        ("€1,500", "comma"),
    ],
)
def test_amounts_that_could_be_misread_are_refused(shell, row, words):
    assert words in shell.error("solve -", f"prior: [0.5, 0.5]\npayoff:\n  a: {row}")
