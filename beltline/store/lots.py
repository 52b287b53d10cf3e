"""Deliveries and bales, and what a line saw in its deliveries."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from math import inf
from typing import NamedTuple

from beltline.errors import InputError
from beltline.schemas.planner import Planner
from beltline.store.database import Connection, sql

KINDS = ("delivery", "bale")


@dataclass(frozen=True)
class Lot:
    line: str
    kind: str
    name: str
    started_at: datetime
    ended_at: datetime | None = None
    supplier: str | None = None
    pile: str | None = None
    weighed_kg: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"A lot is a delivery or a bale, not {self.kind!r}.")
        if not 0 < len(self.name.strip()) <= 200:
            raise InputError("A lot needs a name of 1 to 200 characters.")
        if self.ended_at is not None and self.ended_at <= self.started_at:
            raise InputError(f"The {self.kind} {self.name!r} must end after it starts.")
        if self.weighed_kg is not None and not 0 < self.weighed_kg < inf:
            raise InputError(f"The {self.kind} {self.name!r} must weigh more than nothing.")


class Seen(NamedTuple):
    """In one delivery, or with no `lot`, lately outside any."""

    lot: str | None
    pile: str | None
    weighed_kg: float | None
    last_seen: datetime
    mass_kg: dict[str, float]  # by material


def save_lots(connection: Connection, lots: Iterable[Lot]) -> None:
    """Add lots, or correct those of the same name: all of them, or none."""
    with connection.transaction():
        connection.execute("LOCK TABLE lots IN SHARE ROW EXCLUSIVE MODE")
        for lot in lots:
            if not connection.execute(sql("lot_save"), asdict(lot)).fetchone():
                raise InputError(
                    f"{lot.line} already has a {lot.kind} {lot.name!r}, at another time. Choose "
                    "another name, or take that one away with `beltline lot remove`."
                )
        if clash := connection.execute(sql("lot_overlap")).fetchone():
            remedy = "Correct their times." if clash["ended_at"] else "End the first."
            raise InputError(
                f"On {clash['line']}, the {clash['kind']} {clash['name']!r} would overlap "
                f"{clash['next_name']!r}. {remedy} Nothing was saved."
            )


def end_lot(
    connection: Connection, line: str, kind: str, at: datetime, weighed_kg: float | None = None
) -> Lot:
    under_way = list_lots(connection, line, only_open=True)
    for lot in under_way:
        if lot.kind == kind:
            ended = replace(
                lot, ended_at=at, weighed_kg=lot.weighed_kg if weighed_kg is None else weighed_kg
            )
            save_lots(connection, [ended])
            return ended
    others = (f" To end the {lot.kind} {lot.name!r}, give --kind {lot.kind}." for lot in under_way)
    raise InputError(f"No {kind} is under way on {line}.{''.join(others)}")


def remove_lot(connection: Connection, line: str, kind: str, name: str) -> None:
    """What the line measured stays."""
    statement = "DELETE FROM lots WHERE (line, kind, name) = (%s, %s, %s)"
    if not connection.execute(statement, [line, kind, name]).rowcount:
        raise InputError(f"{line} has no {kind} {name!r}.")


def list_lots(
    connection: Connection,
    line: str | None = None,
    *,
    only_open: bool = False,
    most: int | None = None,
) -> list[Lot]:
    """The newest first."""
    rows = connection.execute(sql("lot_list"), {"line": line, "only_open": only_open, "most": most})
    return [Lot(**row) for row in rows]


def seen_on_line(
    connection: Connection, settings: Planner, now: datetime
) -> tuple[datetime | None, list[Seen]]:
    """The time through which the scrap line is complete, and what it saw before then."""
    statement = "SELECT complete_through FROM line_progress WHERE line = %s"
    progress = connection.execute(statement, [settings.line]).fetchone()
    if not progress or not (through := progress["complete_through"]):
        return None, []
    through = min(through, now)
    bounds = {
        "line": settings.line,
        "feeds": settings.feeds,
        "through": through,
        "window": timedelta(seconds=settings.window_s),
        "since": min(
            through - timedelta(seconds=settings.window_s),
            now - 2 * timedelta(seconds=settings.stale_after_s),
        ),
    }
    return through, [Seen(**row) for row in connection.execute(sql("lot_seen"), bounds)]
