from pathlib import Path

import click

from beltline.cli._options import EXISTING, plant_file


@click.command()
@plant_file
@click.argument("line")
@click.argument("model", required=False, type=EXISTING)
@click.option("--previous", is_flag=True, help="Go back to the model before.")
@click.option("--new-sensor", is_flag=True, help="It need not cover the bands of the last data.")
def command(
    plant_path: Path, line: str, model: Path | None, previous: bool, new_sensor: bool
) -> None:
    """Put a model on a line. Running workers take it with their next message."""
    from beltline.models.swapping import swap_model
    from beltline.producers.memory import Memory
    from beltline.schemas.plant import read_plant

    if previous == (model is not None):
        raise click.UsageError("Give either a MODEL or --previous.")
    plant = read_plant(plant_path)
    settings = plant.line(line)
    digest = swap_model(line, settings, model, None if new_sensor else Memory(plant, line).axis())
    click.echo(f"{line} has the model {digest}.", err=True)
