from pathlib import Path

import click

plant_file = click.argument("plant_path", metavar="PLANT.toml", type=click.Path(path_type=Path))
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
