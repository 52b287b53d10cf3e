from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from beltline.schemas.plant import Plant
    from beltline.store.database import Connection

line = click.argument("line")
name = click.argument("name")
any_kind = click.option(
    "--kind",
    type=click.Choice(["delivery", "bale"]),
    help="If the line has one of each by this name.",
)


@contextmanager
def opened(path: Path) -> "Iterator[tuple[Plant, Connection]]":
    from beltline.schemas.plant import read_plant
    from beltline.store.database import connect, migrate

    plant = read_plant(path)
    with connect(plant.services.database) as connection:
        migrate(connection)
        yield plant, connection
