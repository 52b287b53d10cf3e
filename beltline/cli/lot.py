import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from beltline.cli._lots import any_kind, line, name, opened
from beltline.cli._options import EXISTING, PATH, as_json, plant_file

if TYPE_CHECKING:
    from beltline.schemas.plant import Plant
    from beltline.store.database import Connection
    from beltline.store.lots import Lot

kind = click.option(
    "--kind", type=click.Choice(["delivery", "bale"]), default="delivery", show_default=True
)
at = click.option("--at", help="On the plant's clock, as '2027-03-01 14:30'. By default, now.")
supplier = click.option("--supplier")
pile = click.option("--pile", help="The pile that a delivery of scrap goes to.")
weighed = click.option("--weighed-kg", type=float, help="Its mass on a scale.")


@click.group()
def command() -> None:
    """Mark deliveries and bales: stretches of one line's time."""


@command.command()
@plant_file
@line
@name
@kind
@at
@supplier
@pile
@weighed
def start(plant_path: Path, at: str | None, **fields: Any) -> None:
    """A lot is coming onto the line."""
    from beltline.store.lots import Lot

    with opened(plant_path) as (plant, connection):
        _save(plant, connection, [Lot(started_at=_time(plant, at, "--at"), **fields)])


@command.command()
@plant_file
@line
@kind
@at
@weighed
def end(plant_path: Path, line: str, kind: str, at: str | None, weighed_kg: float | None) -> None:
    """The lot that is on the line has passed."""
    from beltline.store.lots import end_lot

    with opened(plant_path) as (plant, connection):
        plant.line(line)
        click.echo(
            _in_words(plant, end_lot(connection, line, kind, _time(plant, at, "--at"), weighed_kg))
        )


@command.command()
@plant_file
@line
@name
@kind
@click.option("--start", help="On the plant's clock, as '2027-03-01 14:30'.")
@click.option("--end")
@click.option("--capture", type=EXISTING, help="Take the times from this capture, once it is sent.")
@supplier
@pile
@weighed
def add(
    plant_path: Path, start: str | None, end: str | None, capture: Path | None, **fields: Any
) -> None:
    """Mark a lot afterwards, or correct one."""
    from beltline.store.lots import Lot

    if (start or end) if capture else not (start and end):
        raise click.UsageError("Give either --start and --end, or --capture.")
    with opened(plant_path) as (plant, connection):
        if capture:
            from beltline.quality.captured import captured_times

            times = captured_times(connection, plant, fields["line"], fields["kind"], capture)
        else:
            times = _time(plant, start, "--start"), _time(plant, end, "--end")
        lot = Lot(started_at=times[0], ended_at=times[1], **fields)
        _save(plant, connection, [lot])
        _warn_if_unseen(plant, connection, lot)


@command.command("import")
@plant_file
@click.argument("table", type=PATH)
def import_(plant_path: Path, table: Path) -> None:
    """Add or correct lots from a CSV or xlsx table.

    Columns: line, name, start, end; and if known: kind, supplier, pile, weighed_kg.
    """
    from beltline.optimiser.lots import read_lots

    with opened(plant_path) as (plant, connection):
        _save(plant, connection, read_lots(table, plant))


@command.command()
@plant_file
@line
@name
@any_kind
def remove(plant_path: Path, line: str, name: str, kind: str | None) -> None:
    """Take a lot's mark away. What the line measured stays."""
    from beltline.quality.lots import find_lot
    from beltline.store.lots import remove_lot

    with opened(plant_path) as (_, connection):
        remove_lot(connection, line, find_lot(connection, line, name, kind).kind, name)


@command.command("sorted")
@plant_file
@line
@name
@click.argument("fractions", metavar="MATERIAL=KG...", nargs=-1, required=True)
@any_kind
def sorted_(plant_path: Path, line: str, name: str, fractions: list[str], kind: str | None) -> None:
    """Fit the model's confusions to a lot that was sorted and weighed."""
    from beltline.quality.lots import find_lot
    from beltline.quality.models import adopt_sorted_lot
    from beltline.quality.seen import Stretch

    try:
        sorted_kg = {material: float(kg) for material, kg in (f.rsplit("=", 1) for f in fractions)}
    except ValueError:
        raise click.UsageError("Give each fraction as MATERIAL=KG, such as PP=371.5.") from None
    if len(sorted_kg) < len(fractions):
        raise click.UsageError("A material is given twice. Add its masses up.")
    with opened(plant_path) as (plant, connection):
        stretch = Stretch.of(find_lot(connection, line, name, kind), plant)
        adopt_sorted_lot(connection, plant, name, stretch, sorted_kg)
    click.echo(f"The shares of {line} are now corrected by {name}.")


@command.command()
@plant_file
@line
def unsort(plant_path: Path, line: str) -> None:
    """Go back to the model's confusions from training."""
    from beltline.quality.models import forget_sorted_lot

    with opened(plant_path) as (plant, connection):
        forget_sorted_lot(connection, plant, line)


@command.command("list")
@plant_file
@click.option("--line")
@click.option(
    "--last", type=click.IntRange(1, 10**9), default=50, show_default=True, help="How many."
)
@as_json
def list_(plant_path: Path, line: str | None, last: int, as_json: bool) -> None:
    """Show the newest lots."""
    from beltline.store.lots import list_lots

    with opened(plant_path) as (plant, connection):
        if line is not None:
            plant.line(line)
        lots = list_lots(connection, line, most=last)
    if as_json:
        click.echo(json.dumps({"lots": list(map(asdict, lots))}, default=datetime.isoformat))
    else:
        click.echo("\n".join(_in_words(plant, lot) for lot in lots) or "There are no lots.")


def _save(plant: "Plant", connection: "Connection", lots: "list[Lot]") -> None:
    from beltline.optimiser.lots import checked_piles
    from beltline.store.lots import save_lots

    for lot in lots:
        plant.line(lot.line)
    save_lots(connection, lots := checked_piles(lots, plant))
    click.echo(_in_words(plant, lots[0]) if len(lots) == 1 else f"Saved {len(lots)} lots.")


def _warn_if_unseen(plant: "Plant", connection: "Connection", lot: "Lot") -> None:
    """Most likely its times are from another clock, and a certificate cannot be taken back."""
    from beltline.quality.seen import Stretch, measured_part

    if not measured_part(connection, Stretch.of(lot, plant)):
        click.echo(
            f"Warning: {lot.line} has no data from that time ({plant.time_zone.key}), so far. "
            "`beltline status` shows when its last data is from.",
            err=True,
        )


def _time(plant: "Plant", text: str | None, option: str) -> datetime:
    if text is None:
        return datetime.now(UTC)
    import pandas as pd

    from beltline.errors import InputError
    from beltline.formats.sheets import times

    try:
        return times(pd.DataFrame({option: [text]}), option, plant.time_zone)[0].to_pydatetime()
    except InputError as error:
        raise click.BadParameter(str(error).partition(": ")[2], param_hint=option) from None


def _in_words(plant: "Plant", lot: "Lot") -> str:
    start, end = (plant.clock(time) if time else "now" for time in (lot.started_at, lot.ended_at))
    parts = [
        f"{lot.line}: {lot.kind} {lot.name}, {start} to {end}",
        lot.supplier and f"from {lot.supplier}",
        lot.pile and f"for {lot.pile}",
        lot.weighed_kg and f"{lot.weighed_kg:,.0f} kg",
    ]
    return ", ".join(str(part) for part in parts if part)
