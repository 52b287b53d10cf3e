"""A week as arrays, counted in grabs. Piles run along the last axis."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beltline.optimiser.week import Furnace, Heat, Pile, Week

Reals = NDArray[np.float64]
Grabs = NDArray[np.int64]
Pulse = Callable[[], None]  # called every so often in a search, which it may end by raising
SLACK = 1e-8  # for rounding errors, in every rule
DEAR = 200  # times a pile's price: scrap is bought only where nothing else will do


class Rules(NamedTuple):
    """What one heat's recipe must meet. A tuple, so that Numba takes it."""

    liquid_t: Reals
    volume_m3: Reals
    most: Grabs
    excess: Reals  # element by pile: what a grab brings beyond the limit, in % x t
    margin: Reals  # element by pile: margins add as squares
    room: Reals  # by element: what excess and margin may reach; below zero after a dirty heel
    tap_min_t: float
    tap_max_t: float
    baskets_m3: float
    most_piles: int

    def allow(self, recipes: Grabs) -> NDArray[np.bool_]:
        liquid_t = recipes @ self.liquid_t
        over = recipes @ self.excess.T + np.sqrt(recipes**2 @ self.margin.T**2) - self.room
        allowed: NDArray[np.bool_] = (
            (liquid_t >= self.tap_min_t - SLACK)
            & (liquid_t <= self.tap_max_t + SLACK)
            & (recipes @ self.volume_m3 <= self.baskets_m3 + SLACK)
            & ((recipes > 0).sum(axis=1) <= self.most_piles)
            & (recipes <= self.most).all(axis=1)
            & (over <= SLACK).all(axis=1)
        )
        return allowed


@dataclass(frozen=True)
class Problem:
    rules: list[Rules]
    rules_of: Grabs  # by heat, as are the next three
    day: Grabs
    tariff: Reals
    planned: Grabs  # the last plan's recipes; zeros where it had none
    fixed: Reals  # the objective for one grab is (fixed + tariff * metered) * unit
    metered: Reals
    unit: float  # makes a grab cost about 1, whichever the objective
    change_pays: float  # as a share of a heat's cost
    grab_t: Reals
    penalty_per_t: Reals  # for scrap that is not in stock
    arrivals_t: Reals  # day by pile
    min_use_t: Reals

    def cost(self, tariff: Reals | float) -> Reals:
        """Of one grab from each pile."""
        cost: Reals = self.fixed + np.multiply.outer(tariff, self.metered)
        return cost

    def short_t(self, grabs: Grabs) -> Reals:
        """How far these grabs overdraw the stock, day by pile; negative where some is left."""
        used_t = np.zeros_like(self.arrivals_t)
        np.add.at(used_t, self.day, grabs * self.grab_t)
        return (used_t - self.arrivals_t).cumsum(axis=0)

    def unused_t(self, grabs: Grabs) -> Reals:
        """How far these grabs fall short of each pile's least use."""
        unused_t: Reals = self.min_use_t - grabs.sum(axis=0) * self.grab_t
        return unused_t

    def merit(self, grabs: Grabs) -> float:
        """What the search makes least: cost, less a bonus for kept recipes, plus penalties."""
        costs = (self.cost(self.tariff) * grabs).sum(axis=1)
        costs -= self.change_pays * np.abs(costs) * (grabs == self.planned).all(axis=1)
        lacking_t = self.short_t(grabs).max(axis=0).clip(0) + self.unused_t(grabs).clip(0) / 2
        return float(costs.sum() + lacking_t @ self.penalty_per_t)

    def in_stock(self, grabs: Grabs) -> bool:
        return bool(max(self.short_t(grabs).max(), self.unused_t(grabs).max()) <= SLACK)

    def heats_by(self, key: Callable[[int], Hashable]) -> list[Grabs]:
        """Heats that share their rules, their day and the key."""
        groups = defaultdict(list)
        for heat, (rules, day) in enumerate(zip(self.rules_of, self.day, strict=True)):
            groups[rules, day, key(heat)].append(heat)
        return [np.array(heats) for heats in groups.values()]


def co2_t_per_t(furnace: Furnace, pile: Pile) -> float:
    return pile.co2_t_per_t + furnace.coal_co2_t_per_t * pile.coal_t_per_t


def cost_per_t(furnace: Furnace, pile: Pile) -> float:
    """All but the electricity."""
    return (
        pile.price_per_t
        + furnace.lime_price_per_t * pile.lime_t_per_t
        + furnace.coal_price_per_t * pile.coal_t_per_t
        + furnace.co2_price_per_t * co2_t_per_t(furnace, pile)
    )


def contents(week: Week) -> tuple[Reals, Reals]:
    """The mean and spread of what reaches the steel, element by pile."""
    table = [[pile.elements[element] for pile in week.piles] for element in week.elements]
    shape = (len(table), len(week.piles))
    return (
        np.reshape([c.pct * c.recovery for row in table for c in row], shape),
        np.reshape([c.sd * c.recovery for row in table for c in row], shape),
    )


def problem_of(week: Week) -> Problem:
    piles, furnace = week.piles, week.furnace
    grab_t = np.array([pile.grab_t for pile in piles])
    energy_kwh = grab_t * [pile.energy_kwh_per_t for pile in piles]
    fixed, metered = {
        "cost": (grab_t * [cost_per_t(furnace, pile) for pile in piles], energy_kwh),
        "energy": (energy_kwh, 0 * grab_t),
        "co2": (grab_t * [co2_t_per_t(furnace, pile) for pile in piles], 0 * grab_t),
    }[furnace.objective]
    tariff = np.array([heat.tariff_per_kwh for heat in week.heats])
    unit = float(np.mean(np.abs(fixed) + np.abs(metered) * np.abs(tariff).max())) or 1.0
    prices = np.array([pile.price_per_t for pile in piles])

    rules: list[Rules] = []
    known: dict[Hashable, int] = {}
    rules_of = []
    for heat in week.heats:
        heel = [week.heel_pct(heat, e) for e in week.grades[heat.grade] if furnace.heel_t]
        if (key := (heat.grade, heat.blocked, *heel)) not in known:
            known[key] = len(rules)
            rules.append(_rules(week, heat, grab_t))
        rules_of.append(known[key])

    return Problem(
        rules=rules,
        rules_of=np.array(rules_of),
        day=np.array([week.day_of(heat) for heat in week.heats]),
        tariff=tariff,
        planned=np.array([[h.planned_grabs.get(p.name, 0) for p in piles] for h in week.heats]),
        fixed=fixed / unit,
        metered=metered / unit,
        unit=unit,
        change_pays=week.change_pays_pct / 100,
        grab_t=grab_t,
        penalty_per_t=DEAR * (prices / (np.abs(prices).mean() or 1)).clip(0.1) / grab_t.mean(),
        arrivals_t=np.array([week.arrivals_t[pile.name] for pile in piles]).T,
        min_use_t=np.array([pile.min_use_t for pile in piles]),
    )


def _rules(week: Week, heat: Heat, grab_t: Reals) -> Rules:
    furnace, limits = week.furnace, week.grades[heat.grade]
    liquid_t = grab_t * [pile.metal_yield for pile in week.piles]
    most_t = [0 if pile.name in heat.blocked else pile.max_t_per_heat for pile in week.piles]
    mean, sd = (table[[week.elements.index(e) for e in limits]] for table in contents(week))
    limit = np.array(list(limits.values()), float)
    return Rules(
        liquid_t=liquid_t,
        volume_m3=grab_t / [pile.density_t_m3 for pile in week.piles],
        most=(np.minimum(most_t / grab_t, furnace.tap_max_t / liquid_t) + 1e-10).astype(np.int64),
        excess=mean * grab_t - np.outer(limit, liquid_t),
        margin=furnace.margin_sd * sd * grab_t,
        room=furnace.heel_t * (limit - [week.heel_pct(heat, element) for element in limits]),
        tap_min_t=float(furnace.tap_min_t),
        tap_max_t=float(furnace.tap_max_t),
        baskets_m3=float(furnace.baskets_m3),
        most_piles=min(furnace.max_piles_per_heat, len(week.piles)),
    )
