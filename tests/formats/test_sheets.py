import csv
import gzip
import re

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from beltline.errors import InputError
from beltline.formats.sheets import numbers, read_sheet, times, write_csv
from beltline.text import read_bytes

CLEAN = "pile,price,note\nSüd,300.5,wet\nP2,-0.25,\nP3,1250,5 € a t\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def sheet_of(tmp_path):
    def read(text, expected=(), encoding="utf-8"):
        (tmp_path / "x.csv").write_bytes(text.encode(encoding))
        return read_sheet(tmp_path / "x.csv", expected)

    return read


@pytest.mark.parametrize("expected", [(), ("pile", "price")])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (CLEAN.replace(",", "|"), "utf-8"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace("300.5", '"300,5"'), "utf-8"),
        ("Yard, week 9\n\n" + CLEAN.replace("\n", "\n\n"), "utf-8"),
        (EUROPEAN, "cp1252"),
        ("sep=;\n" + EUROPEAN, "utf-8"),
        ("Yard, week 9;;;\n;;;\n" + EUROPEAN.replace("\n", ";\n") + ";;;\n", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(sheet_of, text, encoding, expected):
    sheet = sheet_of(text, expected, encoding)
    assert list(sheet) == ["pile", "price", "note"]
    assert sheet["pile"].tolist() == ["Süd", "P2", "P3"]
    assert sheet["note"].tolist() == ["wet", "", "5 € a t"]
    assert numbers(sheet, "price").tolist() == [300.5, -0.25, 1250]


def test_expected_names_find_the_header_and_give_the_spelling(sheet_of):
    sheet = sheet_of("Made by,Ann\n PILE ,cu PCT\nP1,NA\n", ["pile", "Cu_pct", "optional"])
    assert sheet.to_dict("index") == {3: {"pile": "P1", "Cu_pct": "NA"}}


def test_empty_last_cells_do_not_make_decimal_commas_the_separator(sheet_of):
    assert list(sheet_of("a;b;c\nx;1,5;\nx;1,5;\nx;1,5;y\nx;1,5;\nx;1,5;y\n")) == ["a", "b", "c"]


def test_one_column_keeps_its_spaces(sheet_of):
    assert sheet_of("scrap class\nlight rust\ndark rust\n").shape == (2, 1)


def test_a_workbook_reads_as_its_csv(tmp_path):
    book = openpyxl.Workbook()
    page = book.create_sheet()
    for row in (["Week 9"], [], ["start", "t"], [pd.Timestamp("2024-02-01 06:00"), 1.234]):
        page.append(row)
    book.save(tmp_path / "x.xlsx")
    sheet = read_sheet(tmp_path / "x.xlsx")
    assert numbers(sheet, "t").to_dict() == {4: 1.234}
    assert times(sheet, "start").tolist() == [pd.Timestamp("2024-02-01 06:00")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n \n", "empty"),
        ("a,b\n1,2\n1,2,5\n3,4\n", "row 3: 3 cells"),
        ("a,A\n1,2\n", "2 columns are named 'a'"),
        ('a,b\n1,"2\n3,4\n5,6\n', "row 2.*quote"),
        ("\0\1\2", "CSV and Excel"),
        ("PK\3\4 and no more", "CSV and Excel"),
    ],
)
def test_a_broken_table_is_refused(sheet_of, text, message):
    with pytest.raises(InputError, match=message):
        sheet_of(text, ["a"])


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    (tmp_path / "x.gz").write_bytes(gzip.compress(bytes(2**20 + 1)))
    with pytest.raises(InputError, match="more than 1 MiB"):
        read_bytes(tmp_path / "x.gz", 1)


def test_a_table_past_the_limit_of_cells_is_refused(sheet_of, monkeypatch):
    monkeypatch.setattr("beltline.formats.sheets.MOST_CELLS", 9)
    assert len(sheet_of(CLEAN)) == 3
    with pytest.raises(InputError, match="or 9 cells"):
        sheet_of(CLEAN + "P4,1,\n")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234|0,5", [1.234, 0.5]),
        ("1.234|0.5", [1.234, 0.5]),
        ("1,234|2,345.5", [1234, 2345.5]),
        ("1.234|2.345,5|1.000.000", [1234, 2345.5, 1e6]),
        ("1 234,5|1'234.5|−1,5E-1", [1234.5, 1234.5, -0.15]),
    ],
)
def test_other_cells_settle_what_a_mark_means(sheet_of, cells, values):
    sheet = sheet_of("a;b\n" + "".join(f"x;{cell}\n" for cell in cells.split("|")))
    assert numbers(sheet, "b").tolist() == values


@pytest.mark.parametrize("cell", ["1,234", "1.234", "", "nan", "1e999", "5%", "1_0", "1,23,4"])
def test_a_doubtful_number_is_refused_with_its_place(sheet_of, cell):
    with pytest.raises(InputError, match=rf"x\.csv, row 4, column b: .*'{re.escape(cell)}'"):
        numbers(sheet_of(f"a;b\nx;7\n\nx;{cell}\n"), "b")


def test_blanks_may_have_a_value_and_columns_must_exist(sheet_of):
    sheet = sheet_of("a,b\nx,\ny,1.234\n")
    assert numbers(sheet, "b", blank=0).tolist() == [0, 1.234]
    with pytest.raises(InputError, match=r"no column 'c'\. It has: a, b"):
        numbers(sheet, "c")


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01 15:00"],
        ["2024/02/01 15:00:00"],
        ["2024-02-01T14:00Z", "2024-07-01T14:00+02:00"],
        ["2024-02-01 15:00 UTC+01:00"],
        ["01.02.2024 15:00"],
        ["1 Feb 2024 15:00"],
        ["01/02/2024 15:00", "13/02/2024", "2024-02-01"],
        ["2/1/24 3:00 PM", "2/13/24"],
    ],
)
def test_times_come_back_in_utc(sheet_of, cells):
    sheet = sheet_of("a;b\n" + "".join(f"x;{cell}\n" for cell in cells))
    assert str(times(sheet, "b", "Europe/Berlin").iloc[0]) == "2024-02-01 14:00:00+00:00"


@pytest.mark.parametrize(
    ("cell", "zone", "message"),
    [
        ("01/02/2024", None, "ambiguous"),
        ("01 02 2024", None, "ambiguous"),
        ("2024-10-27 02:30", "Europe/Berlin", "change of the clocks"),
        ("2024-03-31 02:30", "Europe/Berlin", "change of the clocks"),
        ("2024-03-01 02:30Z", None, "an offset, or none"),
        ("2024-03-01 02:30 CST", None, "not a date"),
        ("14:30", None, "not a date"),
        ("45352", None, "not a date"),
        ("24-03-01", None, "not a date"),
        ("0001-01-01 00:00", "Europe/Berlin", "not a date"),
        ("2024-03-01T06:" + "9" * 30, None, "not a date"),
        ("240301", None, "not a date"),
        ("", None, "not a date"),
    ],
)
def test_a_doubtful_time_is_refused_with_its_place(sheet_of, cell, zone, message):
    with pytest.raises(InputError, match=f"row 3, column b: '{cell}' .*{message}"):
        times(sheet_of(f"a,b\nx,2024-01-01\nx,{cell}\n"), "b", zone)


@given(st.lists(st.text("=+-@'\" \t\r\n,;|1aé", max_size=8), min_size=1, max_size=4))
@example(["=1+1", "'=1", " @a ", "a;=1", "-1.5", "a\tb\tc"])
def test_written_text_is_no_formula_and_reads_back(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(path, pd.DataFrame({"=name": cells, "mass": -1.5}))
    assert read_sheet(path).to_dict("list") == {"=name": cells, "mass": ["-1.5"] * len(cells)}
    for separator in ",;\t":
        with path.open(newline="", encoding="utf-8") as file:
            shown = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
        assert not [cell for cell in shown if re.match(r"\s*([=@]|[+-](?!1))", cell)]
