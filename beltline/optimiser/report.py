"""A plan's files: charges, a crane list and a report."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from beltline.formats.page import write_page
from beltline.formats.sheets import write_csv
from beltline.optimiser.account import Account, fixed_account, week_account
from beltline.optimiser.documents import FixedDocument
from beltline.optimiser.fixed_recipe import count_heats
from beltline.optimiser.plan import Plan
from beltline.optimiser.words import at_most

CHARGES, CRANE_LIST, REPORT = "charges.csv", "crane_list.html", "report.html"
WORTH_UNITS = {"cost": "over its price", "energy": "kWh saved", "co2": "t of CO₂ saved"}


def _clear(out: Path) -> None:
    """An earlier plan's charges must not pass for those of a week that has none."""
    out.mkdir(parents=True, exist_ok=True)
    for name in (CHARGES, CRANE_LIST, REPORT):
        (out / name).unlink(missing_ok=True)


def write_week(plan: Plan, out: Path, **page: object) -> dict[str, Any]:
    """Returns the plan in short. `page` may hold `simulated`, and why the plan is `stale`."""
    account = week_account(plan)
    context = _context(account) | page
    _clear(out)
    if "heats" in account.tables:
        from beltline.optimiser import charts

        heats, charges, elements = (account.tables[n] for n in ("heats", "charges", "elements"))
        whole = charges.assign(grabs=charges.grabs.map("{:g}".format).astype(object))
        write_csv(out / CHARGES, whole[["heat", "pile", "grabs"]])
        recipes: dict[str, list[Any]] = {heat: [] for heat in heats.heat}
        for row in charges.itertuples():
            recipes[str(row.heat)].append(row)
        classes = {pile.name: pile.scrap_class for pile in plan.week.piles}
        write_page(
            out / CRANE_LIST,
            "optimiser/templates/crane_list.html",
            recipes=recipes,
            classes=classes,
            **context,
        )
        if len(charges):
            context["mix_chart"] = charts.mix(heats, charges, account.tables["piles"])
        if len(elements):
            context["elements_chart"] = charts.elements(heats, elements)
    unit = WORTH_UNITS[plan.week.furnace.objective]
    context |= {"week": plan.week, "worth_unit": unit, "at_most": at_most}
    write_page(out / REPORT, "optimiser/templates/week.html", **context)
    purchases = [asdict(repair) | {"by": str(repair.by)} for repair in plan.repairs if repair.by]
    return account.totals | {"worth_per_t": plan.worth_per_t, "purchases": purchases}


def write_fixed(inputs: FixedDocument, out: Path, **page: object) -> dict[str, Any]:
    plan = count_heats(inputs.recipes)
    account = fixed_account(inputs.recipes, plan, inputs.quality, inputs.notes)
    _clear(out)
    write_page(out / REPORT, "optimiser/templates/fixed_recipe.html", **_context(account) | page)
    conflicts = [list(plan.conflict)] if plan.conflict else []
    return account.totals | {"heats": plan.heats, "smallest_conflicts": conflicts}


def _context(account: Account) -> dict[str, Any]:
    tables = {name: t.astype(object).where(t.notna(), None) for name, t in account.tables.items()}
    return {"plan": account.totals} | {name: t.to_dict("records") for name, t in tables.items()}
