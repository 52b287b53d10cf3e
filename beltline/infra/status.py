"""How far a running plant has got."""

from typing import Any

from beltline.bus.progress import lag, outage_survived_min
from beltline.bus.topics import Bus
from beltline.infra.disk import disk_warning
from beltline.schemas.plant import Plant
from beltline.store.database import connect_to_tables, sql

PATIENCE_S = 10  # with Kafka: someone waits at the terminal


def status(plant: Plant) -> dict[str, Any]:
    with connect_to_tables(plant.services.database) as connection:
        lines = {row.pop("line"): row for row in connection.execute(sql("line_status"))}
        (letters,) = connection.execute("SELECT count(*) FROM dead_letters")
    bus = Bus.of(plant.services)
    return {
        "lag": lag(bus, PATIENCE_S),
        "outage_survived_min": outage_survived_min(bus),
        "lines": lines,
        "dead_letters": letters["count"],
        "disk_warning": disk_warning(plant),
    }
