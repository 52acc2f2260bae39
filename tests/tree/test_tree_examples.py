"""The bundled examples give the figures of the books that they credit."""

import pytest
from pytest import approx

import bayesdec_cli as bayesdec


@pytest.mark.parametrize(
    ("name", "action", "payoffs"),
    [
        ("lawsuit", "counter", [2, 4.63]),
        ("drilling", "sound", [22.5, 20]),
        ("used-car", "fuel and electrics", [28, 32.6, 32.87, 32.67]),
    ],
)
def test_trees(shell, name, action, payoffs):
    found = shell.json("solve -", bayesdec.example(name))
    assert found["action"] == action
    assert list(found["expected_utility"].values()) == approx(payoffs, abs=0.005)


def test_the_payoff_table(shell):
    criteria = shell.json("solve -", bayesdec.example("condominiums"))["criteria"]
    assert [(each["action"], each["value"]) for each in criteria.values()] == [
        *(("large", 20), ("small", 7)),
        *(("medium", 6), ("medium", 9.5)),
    ]


def test_the_party(shell):
    found = shell.json("solve -", bayesdec.example("party"))
    without = found["without_data"]["certain_equivalent"]
    assert list(without.values()) == approx([25.7, 40.6, 45.8], abs=0.1)
    assert [found["evsi"], found["evpi"]] == approx([8.8, 20.3], abs=0.05)
