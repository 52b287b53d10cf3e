import json
from datetime import datetime
from pathlib import Path

import click

from beltline.cli._options import as_json, plant_file


@click.command()
@plant_file
@as_json
def command(plant_path: Path, as_json: bool) -> None:
    """Show lag, last data, gaps and dead letters, by line."""
    from beltline.infra.status import status
    from beltline.schemas.plant import read_plant

    plant = read_plant(plant_path)
    found = status(plant)
    if as_json:
        click.echo(json.dumps(found, default=datetime.isoformat))
        return

    def local(time: datetime | None) -> str:
        return plant.clock(time) if time else "never"

    click.echo(
        "Messages waiting: " + ", ".join(f"{name} {count}" for name, count in found["lag"].items())
    )
    for name, line in found["lines"].items():
        click.echo(
            f"{name}: last data {local(line['last_data'])}, complete through "
            f"{local(line['complete_through'])}, {line['gaps']} gaps "
            f"({line['missing_rows']} rows), "
            f"{line['runs_cut_off']} runs cut off, {line['dead_letters']} dead letters"
        )
    if found["outage_survived_min"] is not None:
        minutes = found["outage_survived_min"]
        click.echo(f"At this rate the workers could be away for {minutes:,.0f} min without loss.")
    if found["dead_letters"]:
        click.echo(f"{found['dead_letters']} dead letters in all: see `beltline letters list`.")
    if found["disk_warning"]:
        click.echo(found["disk_warning"])
