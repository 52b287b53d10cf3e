import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from beltline.cli._lots import any_kind, line, name, opened
from beltline.cli._options import FOLDER, as_json, plant_file

out = click.option(
    "--out",
    type=FOLDER,
    default="reports",
    show_default=True,
    help="A folder for the page and its CSV.",
)


@click.group()
def command() -> None:
    """Write a lot's certificate or a shift report."""


@command.command()
@plant_file
@line
@name
@any_kind
@click.option("--revise", "why", metavar="WHY", help="Issue a new revision, for this reason.")
@click.option("--revision", type=click.IntRange(1), help="Write an earlier revision again.")
@click.option(
    "--wait",
    "wait_s",
    type=click.IntRange(0, 86_400),
    default=30,
    show_default=True,
    help="Seconds to wait for results in flight.",
)
@out
@as_json
def lot(plant_path: Path, revision: int | None, out: Path, as_json: bool, **which: Any) -> None:
    """Issue a lot's certificate. Once it is issued, it is written again unchanged."""
    from beltline.consumers.reports import certify, write_certificate

    with opened(plant_path) as (plant, connection):
        revisions = certify(connection, plant, **which)
        page = write_certificate(connection, revisions, revision, out)
    written = revisions[(revision or 0) - 1]
    if as_json:
        click.echo(json.dumps({"page": str(page), "revision": written.revision} | written.document))
    else:
        click.echo(f"{written.document['verdict'].capitalize()}. {written.document['reason']}")
        click.echo(f"Wrote {page}, with a CSV beside it.")


@command.command()
@plant_file
@click.argument("name", required=False)
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), help="On which it starts.")
@out
def shift(plant_path: Path, name: str | None, day: datetime | None, out: Path) -> None:
    """Report on a shift: by default, the last that ended."""
    from beltline.consumers.reports import write_shift_report
    from beltline.quality.shifts import last_shift, shift_on

    with opened(plant_path) as (plant, connection):
        if day is None:
            shifts = [last_shift(plant, datetime.now(UTC), name)]
        else:
            shifts = [
                shift_on(plant, day.date(), each) for each in ([name] if name else plant.shifts)
            ]
        for each in shifts:
            click.echo(
                f"Wrote {write_shift_report(connection, plant, each, out)}, with a CSV beside it."
            )
