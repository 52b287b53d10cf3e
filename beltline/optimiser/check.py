"""The rules once more, in plain arithmetic that shares nothing with the solver."""

from collections import Counter
from math import hypot

from beltline.optimiser.week import Heat, Pile, Week

TOLERANCE = 1e-6


def broken_rules(week: Week, recipes: dict[str, dict[str, int]]) -> list[str]:
    """`recipes` holds grabs by heat and pile."""
    piles = {pile.name: pile for pile in week.piles}
    broken = []
    used_t: Counter[tuple[str, int]] = Counter()
    for heat in week.heats:
        charge = [(piles[p], n * piles[p].grab_t) for p, n in recipes.get(heat.name, {}).items()]
        excesses = _excesses(week, heat, charge).items()
        broken += [f"{heat.name}: {rule}" for rule, excess in excesses if not excess <= TOLERANCE]
        used_t.update({(pile.name, week.day_of(heat)): mass_t for pile, mass_t in charge})
    for pile in week.piles:
        arrived_t = taken_t = 0.0
        for day, mass_t in enumerate(week.arrivals_t[pile.name]):
            arrived_t, taken_t = arrived_t + mass_t, taken_t + used_t[pile.name, day]
            if taken_t > arrived_t + TOLERANCE:
                broken.append(f"{pile.name}: stock on {week.date_of(day)}")
        if week.heats and taken_t < pile.min_use_t - TOLERANCE:
            broken.append(f"{pile.name}: least use")
    return broken


def _excesses(week: Week, heat: Heat, charge: list[tuple[Pile, float]]) -> dict[str, float]:
    furnace = week.furnace
    liquid_t = sum(pile.metal_yield * t for pile, t in charge)
    excesses = {
        "tap weight": max(furnace.tap_min_t - liquid_t, liquid_t - furnace.tap_max_t),
        "basket volume": sum(t / pile.density_t_m3 for pile, t in charge) - furnace.baskets_m3,
        "piles per heat": len(charge) - furnace.max_piles_per_heat,
    }
    for pile, t in charge:
        most_t = 0 if pile.name in heat.blocked else pile.max_t_per_heat
        excesses[f"tonnes of {pile.name}"] = max(t - most_t, -t)
    for element, limit in week.grades[heat.grade].items():
        parts = [(pile.elements[element], t) for pile, t in charge]
        content = sum(c.recovery * c.pct * t for c, t in parts)
        content += furnace.margin_sd * hypot(*(c.recovery * c.sd * t for c, t in parts))
        if furnace.heel_t:
            content += furnace.heel_t * week.heel_pct(heat, element)
        excesses[element] = content - limit * (liquid_t + furnace.heel_t)
    return excesses
