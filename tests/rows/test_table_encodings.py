"""A table that does not name its encoding is still read as it was typed."""

import pytest

from bayesdec_cli.files import tables

SIGNS = list("äößéÉñçø€£±½µ°–“…™×²abcXY_")


def first_column(path):
    with tables.open_table(path, ["p"]) as table:
        return [cell for batch in table.batches() for cell in batch.text([0])[0]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_need_not_look_like_words(shell, rng, encoding):
    header, *names = ("".join(rng.choice(SIGNS, 3)) + "é" for _ in range(4))
    text = f"{header},p\n" + "".join(f"{name},1\n" for name in names)
    assert first_column(shell.write("t.csv", text.encode(encoding))) == names


def test_a_character_across_the_end_of_the_sample_is_still_utf8(shell, monkeypatch):
    monkeypatch.setattr(tables, "_SAMPLE_BYTES", len("name,p\nK") + 1)
    assert first_column(shell.write("t.csv", "name,p\nKöln,1\n")) == ["Köln"]
