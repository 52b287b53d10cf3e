import json
from datetime import datetime
from pathlib import Path

import click

from beltline.cli._options import as_json, plant_file
from beltline.cli._terminal import printable


@click.group()
def command() -> None:
    """List and replay dead letters.

    They are the messages and files that could not be measured.
    """


@command.command("list")
@plant_file
@click.option("--last", type=click.IntRange(1), default=50, show_default=True)
@as_json
def list_letters(plant_path: Path, last: int, as_json: bool) -> None:
    """Show the latest dead letters, with their reasons."""
    from beltline.schemas.plant import read_plant
    from beltline.store.database import connect_to_tables, sql

    plant = read_plant(plant_path)
    with connect_to_tables(plant.services.database) as connection:
        letters = connection.execute(sql("latest_dead_letters"), [last]).fetchall()
    if as_json:
        click.echo(json.dumps({"dead_letters": letters}, default=datetime.isoformat))
        return
    if not letters:
        click.echo("There are no dead letters.")
    for letter in letters:
        story = (printable(letter[part]) for part in ("source", "reason"))
        click.echo("  ".join([plant.clock(letter["time"]), *story]))


@command.command()
@plant_file
def replay(plant_path: Path) -> None:
    """Send the dead messages through again, once their cause is put right."""
    from beltline.bus.replay import replay_dead_letters
    from beltline.bus.topics import Bus
    from beltline.schemas.plant import read_plant

    count = replay_dead_letters(Bus.of(read_plant(plant_path).services))
    click.echo(f"Replayed {count} messages.", err=True)
