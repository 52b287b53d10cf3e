from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from beltline.errors import InputError
from beltline.optimiser.yard.folder import read_yard
from beltline.optimiser.yard.ledger import read_week, week_at
from tests.yards import HOUR, MONDAY, edit, small_yard


@pytest.fixture
def yard(tmp_path):
    return small_yard(tmp_path)


def test_tables_saved_by_spreadsheets_give_the_same_week(yard):
    clean = read_week(yard)
    pd.read_csv(yard / "piles.csv").to_excel(yard / "Piles.xlsx", index=False)
    (yard / "piles.csv").unlink()
    heats = pd.read_csv(yard / "heats.csv", parse_dates=["start"])[::-1]
    heats = heats.assign(grade=heats.grade.str.lower()).rename(columns=str.upper)
    text = heats.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", index=False)
    (yard / "heats.csv").write_text(f"Week 2\n\n{text};;;\n", "utf-8-sig")
    assert read_week(yard) == clean


@pytest.mark.parametrize(
    ("table", "row", "cells", "message"),
    [
        (
            "piles",
            "P02",
            {"yield": 95},
            "row 3, column yield: .* less than or equal to 1, but is 95",
        ),
        ("piles", "P01", {"Cu_sd": ""}, "row 2, column Cu_sd: expected a number"),
        ("piles", "P01", {"Cu_pct": -1}, "row 2, column Cu_pct"),
        ("piles", "P01", {"grab_t": 0.02}, "over 1000 such grabs"),
        ("piles", None, {"coal_t_per_t": 0.01}, "needs coal_price_per_t"),
        ("grades", None, {"Ni_max_pct": 0.3}, "no column 'Ni_pct'"),
        ("grades", None, {"Mn_min_pct": 0.3}, "'Mn_min_pct' looks like a limit"),
        ("heats", "H002", {"grade": "S999"}, "row 3, column grade: 'S999' is not one of B500B"),
        (
            "heats",
            "H002",
            {"start": "2031-01-07 06:00+00:00"},
            "row 3, column start: is over 45 days",
        ),
        ("heats", "h001", {"grade": "B500B"}, "row 14, column heat: 'h001' is also in row 2"),
    ],
)
def test_a_mistake_is_named_by_its_cell(yard, table, row, cells, message):
    edit(yard, table, row, **cells)
    with pytest.raises(InputError, match=message):
        read_week(yard)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("furnace.toml", "tap_min_t = 100\nheel = 3", "heel: is not a key"),
        ("heats.xlsx", "", "has both heats.csv and heats.xlsx"),
        ("counts.csv", "pile,time,stock_t\nP99,2030-01-07,5", "'P99' is not one of P01"),
        ("charged.csv", "heat,pile,tonnes\nH001,P01,5", "either grabs or mass_t"),
    ],
)
def test_a_wrong_file_is_named(yard, name, text, message):
    (yard / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_week(yard)


def test_an_empty_limit_and_an_unknown_column_are_noted(yard):
    edit(yard, "grades", "B500B", Sn_max_pct="")
    edit(yard, "piles", least_use_t=40)
    week = read_week(yard)
    assert list(week.grades["B500B"]) == ["Cu"]
    assert week.notes == (
        "The column 'least_use_t' of piles.csv is not used.",
        "B500B has no limit for Sn.",
    )


def test_days_run_by_the_plants_clock_across_its_change(tmp_path):
    zone = ZoneInfo("Europe/Vienna")
    start = MONDAY.replace(month=10, day=26, hour=21)  # 23:00 on the eve of a day of 25 hours
    yard = read_yard(small_yard(tmp_path, start, heats=28, every=HOUR), zone)
    week = week_at(yard, start)
    assert [week.day_of(heat) for heat in week.heats] == [0] + [1] * 25 + [2, 2]
    assert sorted(week.heats, key=lambda heat: heat.start) == list(week.heats)


def as_workbook(yard):
    with pd.ExcelWriter(yard / "Week 2.xlsx") as book:
        pd.DataFrame({"note": ["Not a table of the yard"]}).to_excel(book, sheet_name="Notes")
        for table in list(yard.glob("*.csv")):
            pd.read_csv(table).to_excel(book, sheet_name=table.stem.title(), index=False)
            table.unlink()
    return yard / "Week 2.xlsx"


def test_the_sheets_of_one_workbook_give_the_same_week(yard):
    (yard / "counts.csv").write_text("pile,time,stock_t\nP01,2030-01-07,5")
    clean = read_week(yard)
    assert read_week(as_workbook(yard)) == clean
    with pytest.raises(InputError, match="name that in place of the folder"):
        read_week(yard)


def test_a_mistake_in_a_workbook_is_named_by_its_sheet(yard):
    edit(yard, "piles", "P01", Cu_pct=-1)
    with pytest.raises(InputError, match=r"Week 2\.xlsx, sheet Piles, row 2, column Cu_pct"):
        read_week(as_workbook(yard))
    (yard / "grades.csv").write_text("grade\nB500B")
    with pytest.raises(InputError, match=r"no sheet named piles\. It has Notes and Grades"):
        read_week(as_workbook(yard))


def test_a_limited_sum_is_added_up_from_its_elements_unless_it_has_columns(yard):
    edit(yard, "grades", None, **{"cu + Ni_max_pct": 0.9})
    edit(yard, "piles", None, Ni_pct=0.2, Ni_sd=0.04, Ni_recovery=0.5)
    (yard / "analyses.csv").write_text("heat,Cu_pct,Ni_pct\nH1,0.25,0.5\nH2,0.25,")
    found = read_yard(yard)
    copper, both = (found.piles[0].elements[name] for name in ("Cu", "cu + Ni"))
    assert (both.pct, both.sd) == pytest.approx((copper.pct + 0.1, copper.sd + 0.02))
    assert found.records.analyses == {"h1": {"Cu": 0.25, "cu + Ni": 0.75}, "h2": {"Cu": 0.25}}
    edit(yard, "piles", None, **{"cu + Ni_pct": 0.7, "cu + Ni_sd": 0.01})
    assert read_yard(yard).piles[0].elements["cu + Ni"].pct == 0.7
