from pathlib import Path

import click

from beltline.cli._options import PATH, plant_file


@click.command()
@plant_file
@click.argument("file", type=PATH)
def command(plant_path: Path, file: Path) -> None:
    """Copy a running plant's database into FILE."""
    from beltline.infra.backup import back_up
    from beltline.schemas.plant import read_plant

    back_up(read_plant(plant_path), file)
    click.echo(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).", err=True)
