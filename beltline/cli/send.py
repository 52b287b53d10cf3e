from pathlib import Path

import click

from beltline.cli._options import EXISTING, plant_file


@click.command()
@plant_file
@click.argument("line")
@click.argument("files", nargs=-1, required=True, type=EXISTING)
def command(plant_path: Path, line: str, files: tuple[Path, ...]) -> None:
    """Send captures or Raman files to a line.

    A file that is sent again fills its gaps, and adds nothing else.
    """
    from beltline.producers.files import send_files
    from beltline.schemas.plant import read_plant

    send_files(read_plant(plant_path), line, files)
