"""A plan in figures, as the report shows them and the database holds them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from beltline.formats.layout import fold
from beltline.optimiser.fixed_recipe import FixedPlan, FixedRecipes
from beltline.optimiser.plan import Plan
from beltline.optimiser.risk import bad_heat_chance
from beltline.optimiser.solver.problem import co2_t_per_t, contents, cost_per_t
from beltline.optimiser.week import COPPER, Charge, Quality, Week
from beltline.optimiser.words import listed

AT_LIMIT = 0.98


@dataclass(frozen=True)
class Account:
    totals: dict[str, Any]
    tables: dict[str, pd.DataFrame]  # piles; with a plan also heats, charges, elements and stock


def week_account(plan: Plan) -> Account:
    week, charges = plan.week, plan.charges()
    totals: dict[str, Any] = {
        "model": "week",
        "status": plan.status,
        "binding": [],
        "conflict": plan.conflict,
        "repairs": [repair.words for repair in plan.repairs],
        "notes": list(week.notes),
    }
    tables = {"piles": _piles(plan)}
    if plan.status == "infeasible" or not charges:
        return Account(totals, tables)

    tables |= _heats(week, charges)
    tables["stock"] = _stock(week, charges)
    heats = tables["heats"]
    chance = heats.bad_heat_chance[heats.state == "planned"]
    totals |= {
        name: float(heats[name].sum()) for name in ("cost", "energy_kwh", "co2_t", "liquid_t")
    }
    totals |= {
        "heats": len(heats),
        "gap": plan.gap,
        "bad_heat_chance": float(chance.mean()) if len(chance) else None,
        "binding": _binding(plan, tables),
    }
    return Account(totals, tables)


def _heats(week: Week, charges: list[Charge]) -> dict[str, pd.DataFrame]:
    furnace, piles, heats = week.furnace, week.piles, [charge.heat for charge in charges]
    mass_t = np.array([[charge.mass_t.get(pile.name, 0.0) for pile in piles] for charge in charges])
    liquid_t = mass_t @ [pile.metal_yield for pile in piles]
    energy_kwh = mass_t @ [pile.energy_kwh_per_t for pile in piles]
    names = np.array([heat.name for heat in heats], object)

    mean, sd = contents(week)
    shape, bath_t = (len(heats), len(mean)), (liquid_t[:, None] + furnace.heel_t).clip(1e-9)
    limit, heel = np.full(shape, np.nan), np.zeros(shape)
    for row, heat in enumerate(heats):
        for element, pct in week.grades.get(heat.grade, {}).items():
            at = row, week.elements.index(element)
            limit[at] = pct
            if furnace.heel_t:
                heel[at] = furnace.heel_t * week.heel_pct(heat, element)
    expected = (mass_t @ mean.T + heel) / bath_t
    margin = furnace.margin_sd * np.sqrt(mass_t**2 @ sd.T**2) / bath_t

    used, limited = np.nonzero(mass_t), np.nonzero(~np.isnan(limit))
    columns: dict[str, dict[str, Any]] = {
        "heats": {
            "heat": names,
            "start": pd.Series([heat.start for heat in heats], dtype=object),
            "grade": [heat.grade for heat in heats],
            "state": [charge.state for charge in charges],
            "scrap_t": mass_t.sum(axis=1),
            "liquid_t": liquid_t,
            "volume_m3": mass_t @ [1 / pile.density_t_m3 for pile in piles],
            "lime_t": mass_t @ [pile.lime_t_per_t for pile in piles],
            "coal_t": mass_t @ [pile.coal_t_per_t for pile in piles],
            "cost": mass_t @ [cost_per_t(furnace, pile) for pile in piles]
            + energy_kwh * [heat.tariff_per_kwh for heat in heats],
            "energy_kwh": energy_kwh,
            "co2_t": mass_t @ [co2_t_per_t(furnace, pile) for pile in piles],
            "bad_heat_chance": bad_heat_chance(week, mass_t, limit * bath_t - heel),
        },
        "charges": {
            "heat": names[used[0]],
            "pile": [piles[pile].name for pile in used[1]],
            "grabs": (mass_t / [pile.grab_t for pile in piles])[used].round(2),
            "mass_t": mass_t[used].round(6),
        },
        "elements": {
            "heat": names[limited[0]],
            "element": np.array(week.elements, object)[limited[1]],
            "expected_pct": expected[limited],
            "with_margin_pct": (expected + margin)[limited],
            "limit_pct": limit[limited],
        },
    }
    return {name: pd.DataFrame(table) for name, table in columns.items()}


def _stock(week: Week, charges: list[Charge]) -> pd.DataFrame:
    used_t: dict[tuple[str, int], float] = {}
    for charge in charges:
        for pile, mass_t in charge.mass_t.items() if charge.state == "planned" else ():
            key = pile, week.day_of(charge.heat)
            used_t[key] = used_t.get(key, 0) + mass_t
    stock = pd.DataFrame(
        {
            "pile": pile,
            "day": week.date_of(day),
            "arrived_t": t,
            "used_t": used_t.get((pile, day), 0.0),
        }
        for pile, arrivals_t in week.arrivals_t.items()
        for day, t in enumerate(arrivals_t)
    )
    left_t = (stock.arrived_t - stock.used_t).groupby(stock.pile).cumsum()
    return stock.assign(left_t=left_t.round(6).clip(lower=0))


def _piles(plan: Plan) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "pile": pile.name,
            "scrap_class": pile.scrap_class,
            **_measured(plan.week.quality.get(pile.name, Quality(note="declared"))),
            "copper_pct": next(
                (c.pct for e, c in pile.elements.items() if fold(e) in COPPER), None
            ),
            "metal_yield": pile.metal_yield,
            "lime_t_per_t": pile.lime_t_per_t,
            "energy_kwh_per_t": pile.energy_kwh_per_t,
            "worth_per_t": plan.worth_per_t.get(pile.name),
        }
        for pile in plan.week.piles
    )


def _measured(quality: Quality) -> dict[str, Any]:
    dirt = {
        f"{kind}_pct".replace("copper", "loose_copper"): pct for kind, pct in quality.dirt_pct or ()
    }
    return {"source": quality.note, "seen_kg": quality.seen_kg, **dirt}


def _binding(plan: Plan, tables: dict[str, pd.DataFrame]) -> list[str]:
    """Limits that open heats stand at, as nearly as whole grabs let them."""
    week, furnace = plan.week, plan.week.furnace
    heats, elements = (tables[n][tables[n].heat.isin(plan.recipes)] for n in ("heats", "elements"))
    reached = Counter(elements.element[elements.with_margin_pct >= AT_LIMIT * elements.limit_pct])
    reached["Basket volume"] = int((heats.volume_m3 >= AT_LIMIT * furnace.baskets_m3).sum())
    recipes = plan.recipes.values()
    reached["The number of piles"] = sum(len(r) == furnace.max_piles_per_heat for r in recipes)
    for pile in week.piles:
        full = (
            r.get(pile.name, -np.inf) + 1 > pile.max_t_per_heat / pile.grab_t + 1e-9
            for r in recipes
        )
        reached[f"The share of {pile.name}"] = sum(full)
    binding = [
        f"{name} is at its limit in {n} of {len(heats)} heats."
        for name, n in reached.most_common()
        if n
    ]
    if scarce := [pile for pile, worth in plan.worth_per_t.items() if worth > 1e-6]:
        binding.append(f"Stock limits {listed(scarce, 20)}.")
    used_t = tables["stock"].groupby("pile").used_t.sum()
    if forced := [
        p.name for p in week.piles if p.min_use_t and used_t[p.name] < p.min_use_t + p.grab_t
    ]:
        binding.append(f"No more than the least use is taken of {listed(forced)}.")
    return binding


def fixed_account(
    recipes: FixedRecipes, plan: FixedPlan, quality: dict[str, Quality], notes: list[str]
) -> Account:
    totals = {
        "model": "fixed recipe",
        "status": plan.status,
        "heats": sum(plan.heats.values()) or None,
        "energy_kwh": plan.energy_kwh,
        "gap": 0.0 if plan.heats else None,
        "binding": [],
        "conflict": list(plan.conflict.values()),
        "repairs": [],
        "notes": notes,
    }
    rows: dict[str, list[dict[str, Any]]] = {
        "piles": [],
        "heats": [],
        "charges": [],
        "elements": [],
    }
    for name, scrap in recipes.scrap.items():
        copper = next((pct for e, pct in scrap.element_pct.items() if fold(e) in COPPER), None)
        measured = _measured(quality.get(name, Quality(note="declared")))
        rows["piles"].append({"pile": name, "scrap_class": name, "copper_pct": copper, **measured})
    for name, count in plan.heats.items():
        steel = recipes.steels[name]
        rows["heats"].append({
            "heat": name, "grade": name, "state": "planned", "repeats": count,
            "scrap_t": steel.furnace_t, "energy_kwh": steel.energy_kwh,
        })  # fmt: skip
        rows["charges"] += [
            {"heat": name, "pile": p, "mass_t": t} for p, t in steel.charge_t.items()
        ]
        for element, limit in steel.limit_pct.items():
            pct = recipes.content_pct(steel, element)
            rows["elements"].append({
                "heat": name, "element": element, "expected_pct": pct, "with_margin_pct": pct,
                "limit_pct": limit,
            })  # fmt: skip
    return Account(totals, {name: pd.DataFrame(table) for name, table in rows.items() if table})
