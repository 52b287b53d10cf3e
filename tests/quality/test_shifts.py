from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.errors import InputError
from beltline.quality.shifts import last_shift, shift_on
from beltline.schemas.plant import Plant

PLANT = Plant(time_zone="Europe/Vienna", lines={"a": {"target": "PE", "raman": {"model": "m"}}})


@pytest.mark.parametrize(
    ("day", "hours"), [("2026-03-28", 7), ("2026-10-24", 9), ("2026-06-01", 8)]
)
def test_a_night_shift_crosses_midnight_and_clock_changes(day, hours):
    shift = shift_on(PLANT, date.fromisoformat(day), "Night")
    assert shift.until - shift.since == timedelta(hours=hours)


@given(st.datetimes(datetime(2026, 3, 27), datetime(2026, 3, 31), timezones=st.just(UTC)))  # noqa: DTZ001
def test_shifts_follow_each_other_without_a_gap(now):
    last = last_shift(PLANT, now)
    assert last.until <= now < last.until + timedelta(hours=8)
    assert last_shift(PLANT, last.since).until == last.since


def test_a_shift_that_does_not_exist_is_named():
    with pytest.raises(InputError, match="early, late, night"):
        last_shift(PLANT, datetime.now(UTC), "day")
