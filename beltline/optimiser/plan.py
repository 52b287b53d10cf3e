"""From a week to its plan, or to the proof that it has none."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from beltline.errors import BeltlineError
from beltline.optimiser.check import broken_rules
from beltline.optimiser.solver.assignment import assign
from beltline.optimiser.solver.conflicts import heat_conflict, stock_conflict
from beltline.optimiser.solver.dive import Pool
from beltline.optimiser.solver.problem import Grabs, Problem, Pulse, Rules, problem_of
from beltline.optimiser.solver.recipes import every_recipe, first_recipes
from beltline.optimiser.solver.relaxation import Relaxation, any_recipe, relax
from beltline.optimiser.solver.repairs import Repair, merged, repaired, stock_repairs
from beltline.optimiser.week import Charge, Week

MOST_REPAIR_TRIALS = 3


@dataclass(frozen=True)
class Plan:
    week: Week
    status: Literal["optimal", "feasible", "infeasible"]
    recipes: dict[str, dict[str, int]] = field(default_factory=dict)  # grabs by heat and pile
    gap: float | None = None  # no plan is better by more than this share
    worth_per_t: dict[str, float] = field(default_factory=dict)  # of more stock, over its price
    conflict: list[str] = field(default_factory=list)
    repairs: list[Repair] = field(default_factory=list)

    def charges(self) -> list[Charge]:
        """Started heats and planned ones, in order of time."""
        grab_t = {pile.name: pile.grab_t for pile in self.week.piles}
        charges = list(self.week.started)
        for heat in self.week.heats if self.recipes else ():
            mass_t = {pile: n * grab_t[pile] for pile, n in self.recipes[heat.name].items()}
            charges.append(Charge(heat=heat, mass_t=mass_t, state="planned"))
        return sorted(charges, key=lambda charge: charge.heat.start)


def plan_week(week: Week, pulse: Pulse = lambda: None) -> Plan:
    if not week.heats:
        return Plan(week, "optimal", gap=0)
    problem = problem_of(week)
    pools = _pools(problem, pulse)
    if not all(len(pool.recipes) for pool in pools):
        return _without_recipes(week, problem, pools)

    relaxed, grabs, exact = _search(problem, pools, pulse)
    if repairs := stock_repairs(week, problem, grabs, exact=exact):
        if not exact:
            repairs = _tried(week, repairs, pulse)
        if not (relaxed.infeasible or exact):
            raise BeltlineError(
                "Stock is so tight that no plan in whole grabs was found, though one may exist. "
                f"This gives one: {' '.join(repair.words for repair in repairs)}"
            )
        conflict = stock_conflict(week, problem, relaxed.scarce * relaxed.infeasible)
        return Plan(week, "infeasible", conflict=conflict, repairs=repairs)

    names = [pile.name for pile in week.piles]
    recipes = {
        heat.name: {name: count for name, count in zip(names, row, strict=True) if count}
        for heat, row in zip(week.heats, grabs.tolist(), strict=True)
    }
    if broken := broken_rules(week, recipes):
        raise BeltlineError(f"The plan failed its check and is withheld: {'; '.join(broken[:5])}")
    value = float((problem.cost(problem.tariff) * grabs).sum())
    gap = max(value - relaxed.bound, 0) / (abs(value) or 1)
    if exact and not (problem.change_pays and problem.planned.any()):
        gap = 0
    worth = dict(zip(names, (relaxed.worth[0].clip(0) * problem.unit).tolist(), strict=True))
    return Plan(week, "optimal" if gap < 1e-7 else "feasible", recipes, gap, worth)


def _search(problem: Problem, pools: list[Pool], pulse: Pulse) -> tuple[Relaxation, Grabs, bool]:
    """The last says whether the grabs are exact: the best plan, or proof that all overdraw."""
    relaxed = relax(problem, pulse)
    if relaxed.infeasible and not all(pool.complete for pool in pools):
        # Rounding would otherwise turn a few orders into a grab or two for every pile.
        dearer = np.where(relaxed.bought_t > 1e-6, 1, 3)
        problem = replace(problem, penalty_per_t=problem.penalty_per_t * dearer)
    grabs, exact = assign(problem, pools, relaxed.surcharge, pulse)
    if exact and not relaxed.infeasible and not problem.in_stock(grabs):
        # With nothing to save by it, is overdrawing still the best?
        free = replace(problem, fixed=0 * problem.fixed, metered=0 * problem.metered)
        grabs, exact = assign(free, pools, 0 * relaxed.surcharge, pulse)
        exact &= not problem.in_stock(grabs)
    return relaxed, grabs, exact


def _tried(week: Week, repairs: list[Repair], pulse: Pulse) -> list[Repair]:
    """Repairs, enlarged until the search also finds a plan when it starts afresh with them."""
    for _ in range(MOST_REPAIR_TRIALS):
        problem = problem_of(mended := repaired(week, repairs))
        _, grabs, exact = _search(problem, _pools(problem, pulse), pulse)
        if not (more := stock_repairs(mended, problem, grabs, exact=exact)):
            break
        repairs = merged(week, repairs + more)
    return repairs


def _pools(problem: Problem, pulse: Pulse) -> list[Pool]:
    return [_pool(problem, rules, pulse) for rules in problem.rules]


def _pool(problem: Problem, rules: Rules, pulse: Pulse) -> Pool:
    pulse()
    if (recipes := every_recipe(rules)) is not None:
        return Pool(recipes, complete=True)
    if len(recipes := first_recipes(rules, problem.cost(problem.tariff.mean()))):
        return Pool(recipes, complete=False)
    recipe, none_exists = any_recipe(rules)
    return Pool(recipes if recipe is None else recipe[None], complete=none_exists)


def _without_recipes(week: Week, problem: Problem, pools: list[Pool]) -> Plan:
    conflict, repairs, unsolved = [], [], ""
    for index, (rules, pool) in enumerate(zip(problem.rules, pools, strict=True)):
        heats = [week.heats[heat] for heat in np.flatnonzero(problem.rules_of == index)]
        if len(pool.recipes):
            continue
        unsolved = heats[0].grade
        if pool.complete:
            words, remedies = heat_conflict(week, heats, rules)
            conflict.append(words)
            repairs += [repair for repair in remedies if repair not in repairs]
    if not conflict:
        raise BeltlineError(f"No recipe for {unsolved} was found, though one may exist.")
    return Plan(week, "infeasible", conflict=conflict, repairs=repairs)
