"""The plant file, as far as queries need it."""

from psycopg.types.json import Jsonb

from beltline.schemas.plant import Plant
from beltline.store.database import Connection, migrate, sql


def prepare(connection: Connection, plant: Plant) -> None:
    """Bring the database up to date with this Beltline and with the plant file."""
    migrate(connection)
    with connection.transaction():
        alerts = Jsonb(plant.alerts.model_dump(exclude={"webhook"}))
        connection.execute(
            sql("set_plant"), [plant.name, plant.time_zone.key, plant.simulated, alerts]
        )
        for name, line in sorted(plant.lines.items()):
            basis = "mass" if line.scanner else "count"
            specification = line.specification and line.specification.model_dump_json()
            connection.execute(sql("set_line"), [name, line.targets, basis, specification])
        connection.execute("UPDATE lines SET retired = line <> ALL (%s)", [list(plant.lines)])
