from pathlib import Path

import click

from beltline.cli._options import FOLDER


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def command(folder: Path) -> None:
    """Write simulated captures and a yard, to try commands on."""
    from beltline.errors import InputError
    from beltline.simulator.samples import write_samples

    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Choose a new folder.")
    write_samples(folder)
    click.echo(f"Wrote simulated data to {folder}: training, bale and yard.", err=True)
