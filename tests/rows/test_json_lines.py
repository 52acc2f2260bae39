"""JSON Lines cut into columns, against Python's own reader."""

import json
from io import BytesIO

import pytest

from bayesdec_cli.files.tables import read_table

VALUES = ["1.10", "-0", "1E+5", "12345678901234567890123", "true", "null", '"null"', '""', '"007"']
VALUES += ['"a,\\"k1\\": 2"', '" \\\\"', '"\\u00e9\\n\\/"', '"é: }"', '"\\u0000"']


@pytest.mark.parametrize("width", [1, 17])
@pytest.mark.parametrize("space", ["", " "])
@pytest.mark.parametrize("extra", ['"a"', '"\\ud83d\\ude00"'])
def test_every_value_keeps_its_text(rng, width, space, extra):
    rows = [
        "{" + f",{space}".join(f'"k{i}":{space}{cell}' for i, cell in enumerate(cells)) + "}"
        for cells in rng.choice([*VALUES, extra], (60, width))
    ]
    (batch,) = read_table(BytesIO("\r\n".join(rows).encode()), "rows").batches()
    expected = [json.loads(row, parse_int=str, parse_float=str).values() for row in rows]
    assert batch.frame().rows() == [tuple("true" if x is True else x for x in r) for r in expected]


@pytest.mark.parametrize("slip", ["01", ".5", "+1", "1.", "yes"])
def test_a_value_that_is_not_json_is_a_fault(slip):
    text = f'{{"id":1,"p":0.5}}\n{{"id":{slip},"p":0.5}}\n'
    (batch,) = read_table(BytesIO(text.encode()), "rows").batches()
    batch.frame()
    assert list(batch.faults) == [1]
