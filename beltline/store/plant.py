"""The plant file, as far as queries need it."""

from beltline.schemas.plant import Plant
from beltline.store.database import Connection, migrate, sql


def prepare(connection: Connection, plant: Plant) -> None:
    """Bring the database up to date with this Beltline and with the plant file."""
    migrate(connection)
    with connection.transaction():
        connection.execute(sql("set_plant"), [plant.name, plant.time_zone.key, plant.simulated])
        for name, line in sorted(plant.lines.items()):
            basis = "mass" if line.scanner else "count"
            connection.execute(sql("set_line"), [name, line.targets, basis])
