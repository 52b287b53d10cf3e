"""Why a week has no plan, and what would give it one, in the plant's words."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from beltline.optimiser.solver.problem import Problem, Reals, Rules
from beltline.optimiser.solver.recipes import first_recipes
from beltline.optimiser.solver.relaxation import any_recipe
from beltline.optimiser.solver.repairs import Repair
from beltline.optimiser.week import Heat, Week
from beltline.optimiser.words import listed, spoken

STEPS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 2, 4)


@dataclass(frozen=True)
class Limit:
    """One rule for a heat, with the way to ease it by a share of itself."""

    words: str
    ease: Callable[[Rules, float], Rules]
    repair: Callable[[float], str]
    weight: float = 1  # how much more it hurts to ease than the others


def heat_conflict(week: Week, heats: list[Heat], rules: Rules) -> tuple[str, list[Repair]]:
    """For heats that are proven to have no recipe, whatever the stock."""
    needed, eased = [], rules
    for limit in _limits(week, heats[0]):
        if any_recipe(without := limit.ease(eased, 1e3))[1]:
            eased = without
        else:
            needed.append(limit)
    repairs = []
    for limit in needed:
        enough = (s for s in STEPS if len(first_recipes(limit.ease(rules, s), rules.liquid_t)))
        if step := next(enough, None):
            repairs.append((step * limit.weight, Repair(limit.repair(step))))
    names = listed([heat.name for heat in heats], 4)
    meets = listed([limit.words for limit in needed] or ["its rules"])
    words = f"No recipe for {heats[0].grade} ({names}) meets {meets}."
    if not repairs:
        return words, [Repair(f"Take {names} off the schedule.")]
    return words, [min(repairs, key=lambda repair: repair[0])[1]]


def _limits(week: Week, heat: Heat) -> list[Limit]:
    furnace = week.furnace
    blocked = np.array([pile.name in heat.blocked for pile in week.piles])
    unblocked = np.array([int(pile.max_t_per_heat / pile.grab_t) for pile in week.piles])

    def element(place: int, name: str, pct: float) -> Limit:
        only = np.eye(len(week.grades[heat.grade]))[place] * (pct or 0.01)
        return Limit(
            f"the limit of {pct:g}% {name}",
            lambda r, s: r._replace(room=r.room + only * s * r.tap_min_t),
            lambda s: f"Allow {pct + only[place] * s:.5g}% {name} in {heat.grade}.",
        )

    limits = [
        Limit(
            "the most of each pile in a heat",
            lambda r, s: r._replace(most=(r.most * (1 + s)).astype(np.int64)),
            lambda s: f"Raise each pile's max_t_per_heat by {s:.0%}.",
            weight=3,
        ),
        Limit(
            f"the limit of {furnace.max_piles_per_heat} piles",
            lambda r, s: r._replace(most_piles=min(int(r.most_piles * (1 + s)), len(r.most))),
            lambda s: f"Allow {int(furnace.max_piles_per_heat * (1 + s))} piles in a heat.",
        ),
        Limit(
            f"the baskets' {furnace.baskets_m3:g} m³",
            lambda r, s: r._replace(baskets_m3=r.baskets_m3 * (1 + s)),
            lambda s: f"Allow {furnace.baskets_m3 * (1 + s):g} m³ in the baskets.",
        ),
        *(element(i, *limit) for i, limit in enumerate(week.grades[heat.grade].items())),
        Limit(
            f"a tap of {furnace.tap_min_t:g} to {furnace.tap_max_t:g} t",
            lambda r, s: r._replace(tap_min_t=max(r.tap_min_t * (1 - s), 0.01)),
            lambda s: f"Allow a tap of {furnace.tap_min_t * (1 - s):g} t.",
            weight=10,
        ),
    ]
    if heat.blocked:
        unblock = Limit(
            f"the block on {listed(list(heat.blocked))}",
            lambda r, s: r._replace(most=np.where(blocked, unblocked, r.most)),
            lambda s: f"Unblock {listed(list(heat.blocked))}.",
        )
        limits.insert(-1, unblock)
    return limits


def stock_conflict(week: Week, problem: Problem, scarce: Reals) -> list[str]:
    """`scarce` is positive, day by pile, where a tonne more would lessen the shortfall."""
    conflict = []
    days, piles = np.nonzero(scarce > 1e-6)
    if len(days):
        last, piles = days.max(), np.unique(piles)
        names = listed([f"{week.piles[p].name} ({week.piles[p].scrap_class})" for p in piles])
        conflict.append(
            f"The {(problem.day <= last).sum()} heats up to {spoken(week.date_of(last))} need more "
            f"than the {problem.arrivals_t[: last + 1, piles].sum():,.0f} t that "
            + ("the yard holds by then." if len(piles) == len(week.piles) else f"is in {names}.")
        )
    if least := [f"{pile.min_use_t:g} t of {pile.name}" for pile in week.piles if pile.min_use_t]:
        conflict.append(f"The heats must use at least {listed(least)}.")
    return conflict or ["The stock does not cover the heats in whole grabs."]
