"""Lots as people give them: in a table, and with the name of a pile."""

import logging
from dataclasses import replace
from pathlib import Path

from beltline.errors import InputError
from beltline.formats.layout import fold
from beltline.optimiser.fixed_recipe import read_fixed_recipes
from beltline.optimiser.yard.folder import pile_names
from beltline.optimiser.yard.table import Table, is_yard
from beltline.schemas.plant import Plant
from beltline.store.lots import KINDS, Lot

log = logging.getLogger(__name__)

COLUMNS = ("line", "name", "start", "end", "kind", "supplier", "pile", "weighed_kg")
MOST_LOTS = 100_000


def read_lots(path: Path, plant: Plant) -> list[Lot]:
    table = Table(path, COLUMNS, MOST_LOTS)
    line, name = table.choices("line", plant.lines), table.names("name")
    kind = (
        table.choices("kind", KINDS) if "kind" in table.sheet else dict.fromkeys(name, "delivery")
    )
    start, end = (table.times(column, plant.time_zone) for column in ("start", "end"))
    supplier, pile = (
        table.sheet[c].to_dict() if c in table.sheet else {} for c in ("supplier", "pile")
    )
    weighed_kg = table.numbers("weighed_kg", optional=True)
    lots: dict[tuple[str, str, str], Lot] = {}
    for row in table.rows:
        if (key := (line[row], kind[row], name[row])) in lots:
            raise table.error(row, "name", f"{name[row]!r} is in the table twice")
        try:
            lots[key] = Lot(
                *key,
                start[row],
                end[row],
                supplier.get(row) or None,
                pile.get(row) or None,
                weighed_kg.get(row),
            )
        except InputError as error:
            raise InputError(f"{path}, row {row}: {error}") from None
    for note in table.unused():
        log.warning(note)
    return list(lots.values())


def checked_piles(lots: list[Lot], plant: Plant) -> list[Lot]:
    """Deliveries on the scrap line must name piles of the yard, and take the yard's spelling."""
    settings = plant.planner
    if settings is None or not any(lot.pile and lot.line == settings.line for lot in lots):
        return lots
    yard = settings.yard
    names = pile_names(yard) if is_yard(yard) else list(read_fixed_recipes(yard).scrap)
    spelling = {fold(name): name for name in names}
    checked = []
    for lot in lots:
        if lot.pile and lot.line == settings.line:
            if fold(lot.pile) not in spelling:
                raise InputError(
                    f"{lot.name}: {yard} has no pile {lot.pile!r}. It has {', '.join(names)}."
                )
            lot = replace(lot, pile=spelling[fold(lot.pile)])
        checked.append(lot)
    return checked
