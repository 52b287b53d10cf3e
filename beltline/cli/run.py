from pathlib import Path

import click

from beltline.cli._options import plant_file
from beltline.cli._signals import stop_on_signal

# Each module has `run(plant, stop)`.
ROLES = {
    "producer": "beltline.producers.files",
    "worker": "beltline.streams.worker",
    "sink": "beltline.consumers.sink",
    "alerts": "beltline.consumers.alerts",
    "planner": "beltline.optimiser.job",
    "retention": "beltline.consumers.retention",
    "page": "beltline.dashboards.page",
}


@click.command()
@click.argument("role", type=click.Choice(list(ROLES)))
@plant_file
@click.option("--line", help="For a producer: the line whose folder it watches.")
@click.option(
    "--monitor",
    metavar="[HOST:]PORT",
    help="Answer /healthz and /metrics there, on loopback unless a host is given.",
)
def command(role: str, plant_path: Path, line: str | None, monitor: str | None) -> None:
    """Run one role, for systemd, compose or Kubernetes."""
    from importlib import import_module

    import psycopg

    from beltline.errors import BeltlineError
    from beltline.infra.health import Pulse, feed_watchdog, serve_monitor
    from beltline.schemas.plant import read_plant

    if (role == "producer") != (line is not None):
        raise click.UsageError("A producer needs --line, and no other role takes it.")
    stop = Pulse()
    stop_on_signal(stop)
    feed_watchdog(stop)
    if monitor:
        serve_monitor(role, stop, monitor)
    try:
        import_module(ROLES[role]).run(read_plant(plant_path), stop, *([line] if line else []))
    except psycopg.OperationalError as error:
        raise BeltlineError(f"The database failed: {error}") from error
