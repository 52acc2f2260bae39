"""A sheet of a workbook is read as its CSV would be."""

import csv
import datetime

import openpyxl
import pytest
import xlsxwriter
from click.testing import CliRunner

from bayesdec_cli import api
from bayesdec_cli.commands.main import main
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.files.sheets import read_sheet
from bayesdec_cli.files.tables import open_table

LOSS = [[None, "s1", "s2"], ["go", 0, 12], ["stay", 8, 2]]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(tmp_path):
    def save(top=0, left=0, title=None, **sheets):
        options = {"default_date_format": "yyyy-mm-dd", "nan_inf_to_errors": True}
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", options) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                if title:
                    sheet.merge_range(0, left, 0, left + 2, title)
                for index, row in enumerate(rows):
                    sheet.write_row(top + index, left, row)
        return tmp_path / "book.xlsx"

    return save


def column_of(path):
    with open_table(path) as table:
        return [x for batch in table.batches() for x in batch.numbers([0])[0].tolist()]


@pytest.mark.parametrize(("top", "left", "title"), [(0, 0, None), (4, 2, None), (2, 1, "Losses")])
def test_a_table_may_lie_anywhere_below_a_title(save, tmp_path, top, left, title):
    save(top, left, title, Notes=[["hello"]], Loss=[*LOSS, [], ["Total", 8, 14]])
    (tmp_path / "p.yaml").write_text("prior: [0.6, 0.4]\nloss: book.xlsx#Loss")
    assert api.solve(api.load("p.yaml")).bayes_risk == pytest.approx(0.4 * 12)


def test_every_digit_is_kept(save):
    values = [0.1234567890123456, 1e-12, -3e-300, 1e20, 1.234, 7]
    assert column_of(save(Draws=[["x"], *([x] for x in values)])) == values


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (float("inf"), "#DIV/0!"),
        (float("nan"), "#NUM!"),
        (datetime.date(2020, 10, 12), "2020-10-12"),
        (datetime.time(12, 30), "12:30"),
        ("1,250", "thousands"),  # The 0.5 beside it is a true number, so it shows no mark.
    ],
)
def test_a_cell_that_is_no_number_is_located(save, cell, shown):
    with pytest.raises(BayesdecError, match=rf"book.xlsx:5:4: .*{shown}"):
        read_sheet(save(2, 1, Loss=[*LOSS[:2], ["stay", 0.5, cell]]), None, None)


def test_true_is_not_one(save):
    assert str(column_of(save(Draws=[["x"], [2], [True]]))) == "[2.0, nan]"


@pytest.mark.parametrize("cell", [True, datetime.date(2020, 10, 12), float("inf")])
def test_a_slip_does_not_make_a_header_of_the_first_row(save, tmp_path, cell):
    save(Loss=[[1, cell], [3, 4]])
    (tmp_path / "p.yaml").write_text("prior: [0.6, 0.4]\nloss: book.xlsx")
    with pytest.raises(BayesdecError, match=r"book\.xlsx:1:2"):
        api.load("p.yaml")


def test_a_label_merged_down_its_rows_is_in_each(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("C2", ["won", 1, 0, 1])
        sheet.write("B2", "arm")
        sheet.merge_range("B3:B4", "old")
        sheet.write("B5", "new")
    with open_table(tmp_path / "book.xlsx") as table:
        assert next(table.batches()).text([0])[0].to_list() == ["old", "old", "new"]


def test_a_true_number_is_never_taken_for_thousands(save):
    assert str(column_of(save(Draws=[["x"], ["1.000,50 €"], [1.234]]))) == "[nan, 1.234]"


def test_a_formula_needs_its_saved_value(save):
    path = save(Draws=[["x"], [1], ["=A2+1"]])  # xlsxwriter saves a 0 in its place
    with pytest.raises(BayesdecError, match="cell A3 has a formula with no saved value"):
        column_of(path)
    openpyxl.load_workbook(path).save(path)  # and openpyxl saves nothing
    with pytest.raises(BayesdecError, match="cell A3 has a formula with no saved value"):
        column_of(path)
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write("A1", "x")
        book.worksheets()[0].write_formula("A2", "=1+1", None, 2)
    assert column_of(path) == [2]


@pytest.mark.parametrize("name", ["book.xlsx", "book.xlsx#Cost"])
def test_the_sheets_are_listed(save, tmp_path, name):
    save(Loss=LOSS, PSA=[["x"], [1]])
    with pytest.raises(BayesdecError, match="has Loss and PSA"):
        column_of(tmp_path / name)


def test_decide_writes_csv_and_spares_the_workbook(save, tmp_path):
    rows = [["id", "p"], ["007", 0.1], ["a, b", 0.9]]
    path = save(1, 1, Loss=LOSS, Rows=rows)
    saved = path.read_bytes()
    (tmp_path / "p.yaml").write_text("prior: [0.6, 0.4]\nloss: book.xlsx#Loss")
    command = ["decide", "p.yaml", "book.xlsx#Rows", "--probability", "s2=p"]
    written = csv.reader(CliRunner().invoke(main, command).stdout.splitlines())
    assert [row[:3] for row in written][1:] == [["007", "0.1", "go"], ["a, b", "0.9", "stay"]]
    for more in (["book.xlsx"], ["book.xlsx#Out"], ["book.xlsx", "--summary"]):
        assert CliRunner().invoke(main, [*command, "--output", *more]).exit_code == 2
    assert path.read_bytes() == saved
