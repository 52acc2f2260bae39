"""Numbers as spreadsheets format them."""

from io import BytesIO

import numpy as np
import pytest

from bayesdec_cli.files.tables import read_table


def read(cells, delimiter=",", size=1 << 16, beside="a"):
    """Each cell's value, or else what is wrong with it."""
    rows = [f"x{delimiter}y", *(f'"{cell}"{delimiter}"{beside}"' for cell in cells)]
    table = read_table(BytesIO("\n".join(rows).encode()), "t.csv", ["x"], size=size)
    return [
        value if np.isfinite(value) else table.numerals.fault(text)
        for batch in table.batches()
        for value, text in zip(batch.numbers([0])[0], batch.text([0])[0], strict=True)
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "expected",
    [
        {"$1,000.50": 1000.5, "$2,000": 2000, "($250)": -250, " $ -   ": 0, "-$5": -5},
        {"1.250 €": 1250, "1.000,50 €": 1000.5, "−2,5 €": -2.5, "- €": 0},
        {"1 000,5": 1000.5, "2\u202f000": 2000, "3\xa0000\xa0000": 3e6, "7,1 %": 0.071},
        {"CHF 1'000.50": 1000.5, "2’000": 2000},
        {"1,250": 1250, "1,250,000": 1250000, "12,34,567": 1234567},
        {"1.250": 1250, "0,5": 0.5},
        {"(250)": -250, "-": 0, "(5%)": -0.05},
    ],
)
def test_formatted_numbers(expected, delimiter):
    assert read(expected, delimiter) == list(expected.values())


@pytest.mark.parametrize(
    ("cells", "delimiter", "cause"),
    [
        (["980", "1,250"], ",", "thousands"),
        (["1.250", "2,500"], ",", "thousands"),
        (["980", "1.250"], ";", "thousands"),
        (["980 €", "1.250 €"], "\t", "thousands"),
        (["$980", "$1,250"], ";", "thousands"),
        (["1,000.5", "2.000,5"], ",", "keep to one mark"),
        (["$5", "5 €"], ",", "keep to one currency"),
        (["5", "-"], ",", "0 or a missing value"),
        (["5", "1,23,4"], ",", "not a finite number"),
        (["5", "(-5)"], ",", "not a finite number"),
    ],
)
def test_what_the_file_does_not_settle(cells, delimiter, cause):
    assert cause in read(cells, delimiter)[-1]


def test_another_column_may_settle_the_mark():
    assert read(["1.250"], "\t", beside="1.000,50") == [1250]
    assert read(["1.250"], "\t", beside="1,2") == [1.25]


def test_a_later_batch_cannot_change_the_mark():
    first, *_, last = read(["1.250"] * 200 + ["1.000,50"], size=64)
    assert first == 1.25
    assert "keep to one mark" in last


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'.", "\u202f,"])
def test_any_amount_comes_back(marks):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=200) * 10.0 ** rng.integers(0, 9, size=200)).round(2)
    typed = [f"{abs(x):,.2f} €".translate(str.maketrans(",.", marks)) for x in values]
    cells = [f"({text})" if x < 0 else text for x, text in zip(values, typed, strict=True)]
    assert read(cells, ";", size=512) == values.tolist()
