"""A yard folder or workbook: the furnace, piles, grades and schedule."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path

from dateutil import parser

from beltline.errors import InputError
from beltline.formats.layout import fold
from beltline.formats.sheets import read_sheet, tabs
from beltline.optimiser.week import Furnace, Heat, Pile
from beltline.optimiser.words import listed
from beltline.optimiser.yard.records import Records, read_records
from beltline.optimiser.yard.sums import added, distinct, terms_in
from beltline.optimiser.yard.table import Source, Table, find_table, is_workbook
from beltline.schemas.settings_file import read_toml

MOST_PILES, MOST_GRADES, MOST_HEATS, MOST_DAYS, MOST_ELEMENTS = 100, 500, 5000, 45, 30
MOST_SIZE = 15_000
MOST_GRABS = 1000  # in a heat
LIMIT = "_max_pct"
NEEDED = (
    "price_per_t", "stock_t", "grab_t", "density_t_m3", "max_t_per_heat", "yield", "lime_t_per_t",
    "energy_kwh_per_t", "co2_t_per_t",
)  # fmt: skip
OPTIONAL = ("daily_delivery_t", "coal_t_per_t", "min_use_t")


@dataclass(frozen=True)
class Yard:
    zone: tzinfo
    furnace: Furnace
    piles: list[Pile]
    grades: dict[str, dict[str, float]]
    heats: list[Heat]  # in order of time
    records: Records
    notes: list[str]

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def midnight(self, day: date) -> datetime:
        return at_offset(datetime.combine(day, time(), self.zone), self.zone)


def read_yard(folder: Path, zone: tzinfo | None = None) -> Yard:
    """Days run by the clocks of `zone`; without one, by the clock that the schedule is in."""
    notes: list[str] = []
    furnace = _furnace((folder.parent if is_workbook(folder) else folder) / "furnace.toml")
    elements, grades = _grades(_needed(folder, "grades"), notes)
    piles = _piles(_needed(folder, "piles"), elements, furnace, notes)
    zone, heats = _heats(_needed(folder, "heats"), list(grades), zone, notes)
    for grade in sorted({heat.grade for heat in heats}):
        if unlimited := [element for element in elements if element not in grades[grade]]:
            notes.append(f"{grade} has no limit for {listed(unlimited)}.")
    if (size := len({(heat.start.date(), heat.grade) for heat in heats}) * len(piles)) > MOST_SIZE:
        raise InputError(
            f"{folder}: piles times grades a day, over all days, come to {size:,}; the limit is "
            f"{MOST_SIZE:,}. Plan fewer days at once."
        )
    return Yard(
        zone, furnace, piles, grades, heats, read_records(folder, piles, zone, notes), notes
    )


def pile_names(folder: Path) -> list[str]:
    return list(Table(_needed(folder, "piles"), ["pile"], MOST_PILES).names("pile").values())


def _needed(yard: Path, name: str) -> Source:
    if not yard.exists():
        raise InputError(f"{yard} does not exist.")
    if source := find_table(yard, name):
        return source
    if is_workbook(yard):
        titles = listed([tab.title for tab in tabs(yard)])
        raise InputError(f"{yard} has no sheet named {name}. It has {titles}.")
    raise InputError(
        f"{yard} has no {name}.csv or {name}.xlsx. If the tables are the sheets of one workbook, "
        "name that in place of the folder."
    )


def _furnace(path: Path) -> Furnace:
    if not path.exists():
        raise InputError(f"{path.parent} has no {path.name}, which a yard needs by its tables.")
    return read_toml(path, Furnace)


def _grades(path: Source, notes: list[str]) -> tuple[list[str], dict[str, dict[str, float]]]:
    header = list(read_sheet(path, ["grade"]).columns)
    columns = [name for name in header if fold(name.replace(" ", "_")).endswith(LIMIT)]
    for name in header:
        if name not in columns and any(word in fold(name) for word in ("pct", "%", "max")):
            raise InputError(f"{path}: {name!r} looks like a limit. Limits are named as Cu{LIMIT}.")
    if len(columns) > MOST_ELEMENTS:
        raise InputError(f"{path} has {len(columns)} elements; the limit is {MOST_ELEMENTS}.")
    table = Table(path, ["grade", *columns], MOST_GRADES)
    if not table.rows:
        raise InputError(f"{path} lists no grades.")
    limits = {name[: -len(LIMIT)]: table.amounts(name, 100, optional=True) for name in columns}
    notes += table.unused()
    return list(limits), {
        grade: {element: pct[row] for element, pct in limits.items() if row in pct}
        for row, grade in table.names("grade", unique=True).items()
    }


def _piles(path: Source, limited: list[str], furnace: Furnace, notes: list[str]) -> list[Pile]:
    terms = terms_in(path, limited)
    elements = distinct(terms)
    parts = ("pct", "sd", "recovery")
    needed = [*NEEDED, *(f"{element}_{part}" for element in elements for part in parts[:2])]
    optional = [*OPTIONAL, *(f"{element}_recovery" for element in elements)]
    table = Table(path, ["pile", "scrap_class", *needed, *optional], MOST_PILES)
    columns = {name: table.numbers(name, optional=name in optional) for name in needed + optional}
    classes, piles = table.names("scrap_class"), []
    for row, name in table.names("pile", unique=True).items():
        cells = {column: values[row] for column, values in columns.items() if row in values}
        contents = {
            element: {p: cells.pop(f"{element}_{p}") for p in parts if f"{element}_{p}" in cells}
            for element in elements
        }
        cells["metal_yield"] = cells.pop("yield")
        pile = table.record(
            row, Pile, name=name, scrap_class=classes[row], elements=contents, **cells
        )
        if pile.grab_t * pile.metal_yield * MOST_GRABS < furnace.tap_max_t:
            raise table.error(row, "grab_t", f"a heat would take over {MOST_GRABS} such grabs")
        sums = {each: added(pile.elements[term] for term in terms[each]) for each in limited}
        piles.append(pile.model_copy(update={"elements": sums}))
    if not piles:
        raise InputError(f"{path} lists no piles.")
    if (
        any(pile.coal_t_per_t for pile in piles)
        and "coal_price_per_t" not in furnace.model_fields_set
    ):
        raise InputError(f"{path} gives coal, so furnace.toml needs coal_price_per_t.")
    notes += table.unused()
    return piles


def _heats(
    path: Source, grades: list[str], zone: tzinfo | None, notes: list[str]
) -> tuple[tzinfo, list[Heat]]:
    table = Table(path, ["heat", "start", "grade", "tariff_per_kwh"], MOST_HEATS)
    names, grade = table.names("heat", unique=True), table.choices("grade", grades)
    start, tariff = table.times("start", zone or UTC), table.numbers("tariff_per_kwh")
    if not names:
        raise InputError(f"{path} lists no heats.")
    rows = sorted(table.rows, key=start.__getitem__)
    if start[rows[-1]] - start[rows[0]] > timedelta(days=MOST_DAYS):
        problem = f"is over {MOST_DAYS} days after row {rows[0]}, the limit for a schedule"
        raise table.error(rows[-1], "start", problem)
    zone = zone or timezone(parser.parse(table.names("start")[rows[0]]).utcoffset() or timedelta())
    notes += table.unused()
    return zone, [
        table.record(
            row, Heat, name=names[row], start=at_offset(start[row], zone), grade=grade[row],
            tariff_per_kwh=tariff[row], follows=grade[before],
        )
        for row, before in zip(rows, [rows[0], *rows], strict=False)
    ]  # fmt: skip


def at_offset(moment: datetime, zone: tzinfo) -> datetime:
    """On the zone's clock, at a fixed offset: times in a zone misorder as its clocks change."""
    return datetime.fromisoformat(moment.astimezone(zone).isoformat())
