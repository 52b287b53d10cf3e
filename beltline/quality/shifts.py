"""Shifts, on the plant's clock."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from beltline.errors import InputError
from beltline.schemas.plant import Plant


@dataclass(frozen=True)
class Shift:
    name: str
    day: date  # on which it starts
    since: datetime  # UTC, so that a difference is right across a clock change
    until: datetime


def shift_on(plant: Plant, day: date, name: str) -> Shift:
    for shift in _shifts(plant, day):
        if shift.name.casefold() == name.casefold():
            return shift
    raise InputError(f"There is no shift {name!r}. The shifts are: {', '.join(plant.shifts)}.")


def last_shift(plant: Plant, now: datetime, name: str | None = None) -> Shift:
    """The latest that has ended."""
    days = [now.astimezone(plant.time_zone).date() - timedelta(back) for back in (2, 1, 0)]
    names = [name] if name else plant.shifts
    shifts = [shift_on(plant, day, each) for day in days for each in names]
    return [shift for shift in shifts if shift.until <= now][-1]


def _shifts(plant: Plant, day: date) -> list[Shift]:
    starts = [
        datetime.combine(each, start, plant.time_zone).astimezone(UTC)
        for each in (day, day + timedelta(1))
        for start in plant.shifts.values()
    ]
    return [Shift(name, day, *starts[n : n + 2]) for n, name in enumerate(plant.shifts)]
