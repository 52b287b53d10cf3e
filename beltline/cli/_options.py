"""Arguments, options and types that several commands share."""

from functools import partial
from pathlib import Path

import click

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

plant_file = click.argument("plant_path", metavar="PLANT.toml", type=PATH)
capture_file = click.argument("capture_path", metavar="CAPTURE", type=PATH)
out_folder = click.option("--out", required=True, type=FOLDER, help="The folder to write to.")
laser_nm = click.option(
    "--laser-nm", type=float, metavar="NM", help="Turn an axis in nanometres into Raman shift."
)
ranges_nm = partial(
    click.option, "--range", "ranges_nm", multiple=True, type=(float, float), metavar="LOW HIGH"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
