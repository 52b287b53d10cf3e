"""How far a running plant has got."""

from typing import Any

from beltline.bus.topics import Bus, backlog
from beltline.schemas.plant import Plant
from beltline.store.database import connect, sql


def lag(plant: Plant) -> dict[str, int]:
    """The messages that wait in each topic."""
    bus = Bus.of(plant.services)
    with bus.admin() as admin:
        return {
            "strips": backlog(admin, bus.workers, bus.strips),
            "spectra": backlog(admin, bus.workers, bus.spectra),
            "results": backlog(admin, bus.sinks, bus.results),
        }


def status(plant: Plant) -> dict[str, Any]:
    with connect(plant.services.database) as connection:
        lines = {row.pop("line"): row for row in connection.execute(sql("line_status"))}
        letters = connection.execute(sql("latest_dead_letters")).fetchall()
    return {"lag": lag(plant), "lines": lines, "latest_dead_letters": letters}
