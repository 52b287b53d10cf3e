from pathlib import Path
from typing import Any

import click

from beltline.cli._options import EXISTING, capture_file, out_folder


@click.command()
@capture_file
@click.option("--model", "model_path", type=EXISTING, required=True, help="A trained classifier.")
@out_folder
@click.option("--whole-frame", is_flag=True, help="Treat every pixel as material.")
@click.option("--split/--no-split", default=True, help="Without it, a region is one object.")
@click.option("--plant", type=EXISTING, help="Take sizes and masses from here.")
@click.option("--line", help="The line in the plant file.")
@click.option(
    "--pixel-mm",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    show_default=True,
    help="The side of a square pixel, without --plant.",
)
@click.option(
    "--melt-flow",
    type=EXISTING,
    metavar="MODEL",
    help="Grade the PP, in place of the line's own melt flow model.",
)
@click.option("--spectra", is_flag=True, help="Also write each object's median spectrum.")
def command(capture_path: Path, model_path: Path, out: Path, **options: Any) -> None:
    """Find and name the objects in a capture."""
    from beltline.api import analyse, load_model

    shares = analyse(capture_path, load_model(model_path), out, **options)
    click.echo(f"{shares.objects.sum()} objects. See {out / 'report.html'}", err=True)
