"""The optional tables of a yard folder, which say what has happened. Times are in UTC."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from beltline.formats.layout import fold
from beltline.optimiser.week import Pile
from beltline.optimiser.yard.sums import distinct, terms_in
from beltline.optimiser.yard.table import Source, Table, find_table

MOST_ROWS = 200_000
MOST_T = 1e7


class Count(NamedTuple):
    pile: str
    time: datetime
    stock_t: float


class Delivery(NamedTuple):
    pile: str
    due: datetime
    mass_t: float
    arrived: datetime | None


class Block(NamedTuple):
    pile: str
    start: datetime | None
    end: datetime | None

    def covers(self, time: datetime) -> bool:
        return (self.start is None or self.start <= time) and (self.end is None or time < self.end)


class Charged(NamedTuple):
    heat: str
    mass_t: dict[str, float]
    time: datetime | None


@dataclass
class Records:
    counts: list[Count] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    charged: dict[str, Charged] = field(default_factory=dict)  # by folded heat name, as the next
    analyses: dict[str, dict[str, float]] = field(default_factory=dict)  # percent by element


def read_records(folder: Path, piles: list[Pile], zone: tzinfo, notes: list[str]) -> Records:
    names, records = [pile.name for pile in piles], Records()

    def table_of(name: str, *columns: str) -> Table | None:
        if (path := find_table(folder, name)) is None:
            return None
        table = Table(path, columns, MOST_ROWS)
        notes.extend(table.unused())
        return table

    if table := table_of("counts", "pile", "time", "stock_t"):
        time, stock_t = table.times("time", zone), table.amounts("stock_t", MOST_T)
        for row, pile in table.choices("pile", names).items():
            records.counts.append(Count(pile, time[row], stock_t[row]))
    if table := table_of("deliveries", "pile", "due", "mass_t", "arrived"):
        due, mass_t = table.times("due", zone), table.amounts("mass_t", MOST_T)
        arrived = table.times("arrived", zone, optional=True)
        for row, pile in table.choices("pile", names).items():
            records.deliveries.append(Delivery(pile, due[row], mass_t[row], arrived.get(row)))
    if table := table_of("blocked", "pile", "start", "end"):
        start, end = (table.times(column, zone, optional=True) for column in ("start", "end"))
        for row, pile in table.choices("pile", names).items():
            if row in start and row in end and end[row] <= start[row]:
                raise table.error(row, "end", "is not after the start")
            records.blocks.append(Block(pile, start.get(row), end.get(row)))
    if table := table_of("charged", "heat", "pile", "grabs", "mass_t", "time"):
        records.charged = _charged(table, piles, zone)
    if source := find_table(folder, "analyses"):
        records.analyses = _analyses(source, list(piles[0].elements), notes)
    return records


def _analyses(source: Source, limited: list[str], notes: list[str]) -> dict[str, dict[str, float]]:
    terms = terms_in(source, limited)
    columns = {element: f"{element}_pct" for element in distinct(terms)}
    table = Table(source, ["heat", *columns.values()], MOST_ROWS)
    notes += table.unused()
    pct = {element: table.amounts(name, 100, optional=True) for element, name in columns.items()}
    return {
        fold(heat): {
            name: sum(pct[term][row] for term in each)
            for name, each in terms.items()
            if all(row in pct[term] for term in each)
        }
        for row, heat in table.names("heat", unique=True).items()
    }


def _charged(table: Table, piles: list[Pile], zone: tzinfo) -> dict[str, Charged]:
    grab_t = {pile.name: pile.grab_t for pile in piles}
    pile_of, time = table.choices("pile", grab_t), table.times("time", zone, optional=True)
    grabs, weighed_t = (table.amounts(c, MOST_T, optional=True) for c in ("grabs", "mass_t"))
    charged: dict[str, Charged] = {}
    for row, heat in table.names("heat").items():
        if row not in grabs and row not in weighed_t:
            raise table.error(row, "grabs", "give either grabs or mass_t")
        pile, known = pile_of[row], charged.get(fold(heat), Charged(heat, {}, None))
        mass_t = weighed_t[row] if row in weighed_t else grabs[row] * grab_t[pile]
        known.mass_t[pile] = known.mass_t.get(pile, 0) + mass_t
        charged[fold(heat)] = known._replace(time=known.time or time.get(row))
    return charged
