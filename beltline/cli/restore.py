from pathlib import Path

import click

from beltline.cli._options import EXISTING_FILE, plant_file


@click.command()
@plant_file
@click.argument("file", type=EXISTING_FILE)
def command(plant_path: Path, file: Path) -> None:
    """Fill a stopped plant's empty database from a backup."""
    from beltline.infra.backup import restore
    from beltline.infra.plant import local_services
    from beltline.infra.service import claimed
    from beltline.schemas.plant import read_plant

    with claimed("this plant", read_plant(plant_path).data), local_services(plant_path) as plant:
        restore(plant, file)
    click.echo("Restored. Once started, the plant adds what Kafka holds from later.", err=True)
