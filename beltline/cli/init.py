from pathlib import Path

import click

from beltline.cli._options import FOLDER


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def command(folder: Path) -> None:
    """Write a commented plant file to start from."""
    from importlib.resources import files

    from beltline.errors import InputError

    path = folder / "plant.toml"
    if path.exists():
        raise InputError(f"{path} exists already. Choose another folder, or move it away.")
    for name in ("models", "inbox/packaging"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    path.write_bytes(files("beltline.schemas").joinpath("plant.example.toml").read_bytes())
    click.echo(f"Wrote {path}. Edit it, train its model, then run `beltline up {path}`.", err=True)
