from pathlib import Path

import click

from beltline.cli._options import EXISTING, plant_file


@click.command()
@plant_file
@click.argument("line")
@click.argument("model", required=False, type=EXISTING)
@click.option("--previous", is_flag=True, help="Go back to the model before.")
def command(plant_path: Path, line: str, model: Path | None, previous: bool) -> None:
    """Put a model on a line. Running workers take it with their next message."""
    from beltline.models.swapping import swap_model
    from beltline.schemas.plant import read_plant

    if previous == (model is not None):
        raise click.UsageError("Give either a MODEL or --previous.")
    digest = swap_model(line, read_plant(plant_path).line(line), model)
    click.echo(f"{line} has the model {digest}.", err=True)
