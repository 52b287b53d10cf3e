"""Changes that give an infeasible week a plan."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from math import ceil

from beltline.optimiser.solver.problem import SLACK, Grabs, Problem
from beltline.optimiser.week import Pile, Week
from beltline.optimiser.words import spoken

SPARE_GRABS = 2


@dataclass(frozen=True)
class Repair:
    words: str
    pile: str | None = None
    mass_t: int = 0  # to buy by that day; with no day, to take off the pile's least use
    by: date | None = None


def _of_pile(pile: Pile, mass_t: int, by: date | None) -> Repair:
    if by is None:
        words = f"Lower the least use of {pile.name} by {min(mass_t, pile.min_use_t):,g} t."
    else:
        words = f"Buy {mass_t:,} t of {pile.scrap_class} for {pile.name} by {spoken(by)}."
    return Repair(words, pile.name, mass_t, by)


def stock_repairs(week: Week, problem: Problem, grabs: Grabs, *, exact: bool) -> list[Repair]:
    """What makes these grabs a plan. Unless they are exact, a little more leaves room to search."""
    repairs = []
    shortfalls = zip(week.piles, problem.short_t(grabs).T, problem.unused_t(grabs), strict=True)
    for pile, short_t, unused_t in shortfalls:
        spare_t = (0 if exact else SPARE_GRABS * pile.grab_t) - SLACK
        if short_t.max() > SLACK:
            by = week.date_of((short_t > SLACK).argmax())
            repairs.append(_of_pile(pile, ceil(short_t.max() + spare_t), by))
        if unused_t > SLACK:
            repairs.append(_of_pile(pile, ceil(unused_t + spare_t), None))
    return sorted(repairs, key=lambda repair: -repair.mass_t)


def merged(week: Week, repairs: list[Repair]) -> list[Repair]:
    """One purchase for each pile, by the first day that any was needed."""
    piles, alike = {pile.name: pile for pile in week.piles}, defaultdict(list)
    for repair in repairs:
        alike[str(repair.pile), bool(repair.by)].append(repair)
    return [
        _of_pile(
            piles[pile],
            sum(r.mass_t for r in same),
            min((r.by for r in same if r.by), default=None),
        )
        for (pile, _), same in alike.items()
    ]


def repaired(week: Week, repairs: list[Repair]) -> Week:
    arrivals_t = {pile: list(days) for pile, days in week.arrivals_t.items()}
    least_t = {pile.name: pile.min_use_t for pile in week.piles}
    for repair in repairs:
        if repair.pile and repair.by:
            arrivals_t[repair.pile][(repair.by - week.first_day).days] += repair.mass_t
        elif repair.pile:
            least_t[repair.pile] = max(least_t[repair.pile] - repair.mass_t, 0)
    piles = tuple(pile.model_copy(update={"min_use_t": least_t[pile.name]}) for pile in week.piles)
    return week.model_copy(update={"arrivals_t": arrivals_t, "piles": piles})
