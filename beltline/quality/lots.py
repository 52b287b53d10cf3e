"""Keeps each lot's verdict up to date."""

from beltline.errors import InputError
from beltline.quality.assessment import Assessment, assess
from beltline.quality.seen import Stretch
from beltline.schemas.plant import Plant
from beltline.store.database import Connection, sql
from beltline.store.lots import Lot

AT_A_TIME = 20  # so that a large import does not hold up the alerts


def lots_named(connection: Connection, line: str, name: str, kind: str | None) -> list[Lot]:
    return [Lot(**row) for row in connection.execute(sql("lot_find"), [line, name, kind])]


def find_lot(connection: Connection, line: str, name: str, kind: str | None = None) -> Lot:
    lots = lots_named(connection, line, name, kind)
    if not lots:
        raise InputError(f"{line} has no {kind or 'lot'} {name!r}. `beltline lot list` shows them.")
    if len(lots) > 1:
        raise InputError(f"{line} has both a delivery and a bale {name!r}. Choose with --kind.")
    return lots[0]


def judge_lot(connection: Connection, plant: Plant, lot: Lot) -> Assessment:
    """Assess it afresh, and store the verdict."""
    (clock,) = connection.execute("SELECT now() AS judged_at")
    found = assess(connection, plant, Stretch.of(lot, plant))
    purity = vars(found.purity) if found.purity else dict.fromkeys(("share", "low", "high", "raw"))
    row = vars(lot) | vars(found.stretch) | vars(found) | purity | clock
    connection.execute(sql("set_verdict"), row | {"verdict": found.verdict.value})
    return found


def judge_due_lots(connection: Connection, plant: Plant) -> None:
    """Those that have ended and have no verdict, wait, or have since got more data."""
    connection.execute(sql("reopen_verdicts"))
    due = connection.execute(sql("lots_due"), [list(plant.lines), AT_A_TIME]).fetchall()
    for row in due:
        judge_lot(connection, plant, Lot(**row))
