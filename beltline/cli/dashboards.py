from pathlib import Path

import click

from beltline.cli._options import FOLDER, PATH


@click.command()
@click.argument("plant_path", metavar="[PLANT.toml]", type=PATH, required=False)
@click.option("--out", type=FOLDER, help="A folder for files.")
@click.option("--push", metavar="URL", help="A Grafana to send them to, with GRAFANA_TOKEN.")
@click.option("--database", help="Its address as Grafana sees it. By default, the plant's.")
def command(
    plant_path: Path | None, out: Path | None, push: str | None, database: str | None
) -> None:
    """Make Grafana's dashboards, data source and alert rules.

    The plant file adds its time zone, its materials' colours and its alerts' delays.
    """
    from beltline.dashboards import provisioning
    from beltline.schemas.plant import read_plant

    if not (out or push):
        raise click.UsageError("Give --out, --push or both.")
    plant = read_plant(plant_path) if plant_path else None
    database = database or (plant and plant.services.database) or "host=localhost"
    if out:
        provisioning.write_files(out, plant, database)
        click.echo(
            f"Wrote {out}. Mount it as {provisioning.MOUNTED_AT}, and have a superuser run its "
            "reader.sql."
        )
    if push:
        provisioning.push(push, plant, database)
        click.echo("Grafana has the dashboards and the alert rules.")
