"""What a line saw in a stretch of time, to the strip. Shares are from 0 to 1."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from beltline.errors import InputError
from beltline.schemas.plant import Plant
from beltline.store.database import Connection, sql
from beltline.store.lots import Lot

ROUNDING_S = 0.02  # less missing time than this is the clocks' doing


@dataclass(frozen=True)
class Stretch:
    """At the sensor."""

    line: str
    since: datetime
    until: datetime

    @classmethod
    def of(cls, lot: Lot, plant: Plant) -> Self:
        if lot.ended_at is None:
            raise InputError(
                f"The {lot.kind} {lot.name!r} is still on the belt. End it with `beltline lot end`."
            )
        delay = plant.line(lot.line).lot_delay(lot.kind)
        return cls(lot.line, lot.started_at - delay, lot.ended_at - delay)


@dataclass(frozen=True)
class Share:
    """With its 90% interval, which an unregistered model lacks."""

    share: float
    low: float | None
    high: float | None
    raw: float


def one_row(connection: Connection, name: str, values: Any = None) -> dict[str, Any]:
    return connection.execute(sql(name), values).fetchall()[0]


def tallies(connection: Connection, stretch: Stretch) -> str:
    """A `tally[]`, to be handed back to SQL."""
    return str(one_row(connection, "lot_tallies", vars(stretch))["seen"])


def share_of(connection: Connection, line: str, seen: str, materials: list[str]) -> Share | None:
    statement = "SELECT * FROM share_of(%s, %s, %s)"
    (row,) = connection.execute(statement, [line, seen, materials])
    return None if row["share"] is None else Share(**row)


def measured_part(connection: Connection, stretch: Stretch) -> float:
    """Of the time in which the belt was not known to stand still."""
    row = one_row(connection, "lot_time", vars(stretch))
    missing_s = (stretch.until - stretch.since).total_seconds() - row["covered_s"]
    missing_s = missing_s * (missing_s > ROUNDING_S) + row["unmeasured_s"]
    moving_s = max(row["covered_s"] - row["unmeasured_s"] - row["stopped_s"], 0)
    return float(moving_s / (moving_s + missing_s)) if missing_s else 1.0


def in_flight(connection: Connection, stretch: Stretch) -> bool:
    """Whether more of it may still be on its way to the database."""
    return bool(one_row(connection, "lot_in_flight", vars(stretch))["in_flight"])
