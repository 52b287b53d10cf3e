import json
from pathlib import Path
from typing import Any

import click

from beltline.cli._options import EXISTING, as_json, out_folder
from beltline.errors import InputError

NO_PLAN = 3


@click.command()
@click.argument("yard", type=EXISTING)
@out_folder
@click.option(
    "--id",
    "number",
    type=click.IntRange(1, 2**62),
    help="With a plant file: an earlier stored plan.",
)
@click.option("--again", is_flag=True, help="With a plant file: solve the stored inputs anew.")
@as_json
def command(yard: Path, out: Path, number: int | None, again: bool, as_json: bool) -> None:
    """Plan furnace charges.

    YARD is a folder of tables, an .xlsx workbook of them, or a fixed-recipe JSON file. Given a
    plant file instead, it writes out the plan in force there. The exit status is 3 if no plan is
    possible.
    """
    from beltline.optimiser.yard.table import is_yard

    if yard.suffix.lower() == ".toml" and yard.name != "furnace.toml":
        summary = _stored(yard, out, number, again)
    elif number or again:
        raise click.UsageError("--id and --again need a plant file.")
    elif is_yard(yard):
        summary = _week(yard, out)
    elif yard.suffix.lower() == ".json":
        summary = _fixed(yard, out)
    else:
        raise InputError(
            f"{yard} is not a yard folder or workbook, a .json of fixed recipes or a plant file."
        )
    click.echo(json.dumps(summary) if as_json else _in_words(summary, out))
    if summary["status"] == "infeasible":
        raise SystemExit(NO_PLAN)


def _fixed(path: Path, out: Path) -> dict[str, Any]:
    from beltline.optimiser.documents import FixedDocument
    from beltline.optimiser.fixed_recipe import read_fixed_recipes
    from beltline.optimiser.report import write_fixed

    return write_fixed(FixedDocument(recipes=read_fixed_recipes(path)), out)


def _week(folder: Path, out: Path) -> dict[str, Any]:
    from beltline.optimiser.plan import plan_week
    from beltline.optimiser.report import write_week
    from beltline.optimiser.yard.ledger import read_week

    return write_week(plan_week(read_week(folder)), out)


def _stored(path: Path, out: Path, number: int | None, again: bool) -> dict[str, Any]:
    from beltline.optimiser.documents import FixedDocument, plan_from
    from beltline.optimiser.plan import plan_week
    from beltline.optimiser.report import write_fixed, write_week
    from beltline.schemas.plant import read_plant
    from beltline.store.database import connect_to_tables
    from beltline.store.plans import read_plan

    plant = read_plant(path)
    with connect_to_tables(plant.services.database) as connection:
        if (stored := read_plan(connection, number)) is None:
            raise InputError(f"There is no plan {number}." if number else "No plan is stored yet.")
    page = {"simulated": plant.simulated, "stale": stored.stale_reason}
    about = {"id": stored.id, "stale": stored.stale_reason}
    if stored.model != "week":
        return write_fixed(FixedDocument.model_validate_json(stored.document), out, **page) | about
    plan = plan_from(stored.document)
    if again:
        first, plan = plan, plan_week(plan.week)
        about["reproduced"] = (plan.status, plan.recipes) == (first.status, first.recipes)
    return write_week(plan, out, **page) | about


def _in_words(summary: dict[str, Any], out: Path) -> str:
    from beltline.optimiser.words import at_most

    if summary["status"] == "infeasible":
        lines = ["No plan is possible.", *summary["conflict"], *summary["repairs"]]
    elif summary["model"] != "week":
        heats = ", ".join(f"{count} of {steel}" for steel, count in summary["heats"].items())
        lines = [f"Heats: {heats}. They take {summary['energy_kwh']:,.0f} kWh."]
    else:
        lines = [
            f"{summary['heats']} heats cost {summary['cost']:,.0f}.",
            f"The proven gap is {at_most(summary['gap'])}.",
            *summary["binding"],
        ]
    if summary.get("stale"):
        lines.append(f"This plan is stale. {summary['stale']}")
    if "reproduced" in summary:
        lines.append(f"Solved again, it is {'the same' if summary['reproduced'] else 'different'}.")
    return "\n".join([*lines, *summary["notes"], f"See {out / 'report.html'}"])
