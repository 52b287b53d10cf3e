"""How far a running plant has got."""

from typing import Any

from beltline.bus import progress
from beltline.bus.topics import Bus
from beltline.infra.disk import disk_warning
from beltline.schemas.plant import Plant
from beltline.store.database import connect_to_tables, sql


def lag(plant: Plant) -> dict[str, int]:
    """The messages that wait in each topic."""
    return progress.lag(Bus.of(plant.services))


def status(plant: Plant) -> dict[str, Any]:
    with connect_to_tables(plant.services.database) as connection:
        lines = {row.pop("line"): row for row in connection.execute(sql("line_status"))}
        (letters,) = connection.execute("SELECT count(*) FROM dead_letters")
    return {
        "lag": lag(plant),
        "outage_survived_min": progress.outage_survived_min(Bus.of(plant.services)),
        "lines": lines,
        "dead_letters": letters["count"],
        "disk_warning": disk_warning(plant),
    }
