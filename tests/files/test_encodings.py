"""The encodings of the tables that a problem names."""

import pytest

LOSS = "prior: [0.5, 0.5]\nloss: loss.csv\n"


@pytest.mark.parametrize(
    ("name", "saved", "key"),
    [
        ("prüfen", "cp1252", ""),
        ("ждать", "utf-8", ""),
        ("ждать", "utf-16", ""),
        ("ждать", "cp1251", "encoding: cp1251"),
        ("ждать", "utf-8-sig", "encoding: cp1251"),
        ("表示", "shift_jis", "encoding: Shift-JIS"),
    ],
)
def test_names_in_tables(shell, name, saved, key):
    shell.write("loss.csv", f",u,v\n{name},1,1\nother,2,2\n".encode(saved))
    assert shell.json("solve -", LOSS + key)["without_data"]["action"] == name
    shell.write("draws.csv", f"{name}\n1\n2\n3\n".encode(saved))
    problem = f"draws: draws.csv\nloss: {{go: '`{name}`', stay: 5}}\n{key}"
    assert shell.json("solve -", problem)["expected_loss"]["go"] == pytest.approx(2)


def test_an_unknown_encoding_is_located(shell):
    assert "<stdin>:3:11: there is no encoding" in shell.error("solve -", f"{LOSS}encoding: ansi2")
