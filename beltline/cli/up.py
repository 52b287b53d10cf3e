from pathlib import Path

import click

from beltline.cli._options import plant_file
from beltline.cli._signals import stop_on_signal

DISK_CHECK_S = 10


@click.command()
@plant_file
def command(plant_path: Path) -> None:
    """Run every role on this machine, until Ctrl-C.

    Kafka and PostgreSQL are started too, unless the plant file names others.
    """
    from beltline.infra.disk import disk_warning
    from beltline.infra.plant import running_plant

    with running_plant(plant_path) as running:
        stop = stop_on_signal()
        click.echo(f"The live page is at {running.plant.page.url}", err=True)
        while not stop.wait(DISK_CHECK_S):
            if warning := disk_warning(running.plant):
                click.echo(warning, err=True)
