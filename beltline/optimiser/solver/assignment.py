"""A whole-grab recipe for each heat. Work is limited by counts, never by the clock, so the same
week always gives the same plan.
"""

from collections import Counter

import numpy as np
from ortools.linear_solver import pywraplp

from beltline.optimiser.solver.dive import Dive, Pool
from beltline.optimiser.solver.master import Column, Group, Master, groups_of
from beltline.optimiser.solver.polish import polish
from beltline.optimiser.solver.problem import Grabs, Problem, Pulse, Reals

ROUNDS = 12
TRIES = 40
MOST_COLUMNS = 2000  # of the MILP
GOOD_ENOUGH = 5e-4  # above the master's bound


def assign(
    problem: Problem, pools: list[Pool], surcharge: Reals, pulse: Pulse
) -> tuple[Grabs, bool]:
    """Grabs, heat by pile, and whether no others are better. They overdraw stock if they must."""
    groups = groups_of(problem)
    dive = Dive(master := Master(problem, groups), pools, pulse)
    for index, group in enumerate(groups):
        dive.offer(index, group.cost + surcharge[group.day], np.inf, 3 * TRIES)
    listed = all(pool.complete for pool in pools)
    bound, converged = dive.generate(100 if listed else ROUNDS, TRIES)
    prices = master.prices()
    value = dive.run(TRIES // 4)
    counts, proven = +dive.fixed, value - bound < 1e-7

    if not proven and (listed or value - bound > GOOD_ENOUGH * abs(bound)):
        pulse()
        columns = _promising(groups, pools, prices, value - bound)
        milp = Master(problem, groups, whole=True)
        milp.add([*counts, *columns[:MOST_COLUMNS]])
        counts, proven = _branch(milp, counts, value, nodes=500 if listed else 1)
        proven &= len(columns) <= MOST_COLUMNS

    priced_exactly = all(np.ptp(problem.tariff[group.heats]) == 0 for group in groups)
    exact = proven and listed and converged and priced_exactly
    grabs = _by_heat(problem, groups, counts)
    if exact:
        return grabs, True
    starts = [grabs]
    if any(group.planned for group in groups):  # so a replan is never worse than standing still
        starts.append(grabs.copy())
        for group in groups:
            kept = [h for h in group.heats if tuple(problem.planned[h].tolist()) in group.planned]
            starts[1][kept] = problem.planned[kept]
    return min((polish(problem, start) for start in starts), key=problem.merit), False


def _promising(
    groups: list[Group], pools: list[Pool], prices: list[tuple[Reals, float]], gap: float
) -> list[Column]:
    """By reduced cost, best first. A recipe whose own exceeds the gap is in no better plan."""
    scored = []
    for index, (group, (cost, to_beat)) in enumerate(zip(groups, prices, strict=True)):
        recipes = np.unique(pools[group.rules].recipes, axis=0)
        reduced = recipes @ cost - to_beat
        for place in np.argsort(reduced)[: MOST_COLUMNS + 1]:
            if reduced[place] <= gap + 1e-6:
                scored.append((reduced[place], Column(index, tuple(recipes[place].tolist()))))
    return [column for _, column in sorted(scored)]


def _branch(
    milp: Master, start: Counter[Column], to_beat: float, nodes: int
) -> tuple[Counter[Column], bool]:
    solver = milp.solver
    solver.SetHint(list(milp.columns.values()), [float(start[column]) for column in milp.columns])
    solver.SetSolverSpecificParametersAsString(
        f"limits/totalnodes = {nodes}\nseparating/maxroundsroot = 5\npresolving/maxrounds = 0\n"
        "presolving/maxrestarts = 0\nbranching/pscost/priority = 100000"
    )
    exact = pywraplp.MPSolverParameters()
    exact.SetDoubleParam(exact.RELATIVE_MIP_GAP, 0)
    status = solver.Solve(exact)
    if status in (solver.OPTIMAL, solver.FEASIBLE) and solver.Objective().Value() < to_beat - 1e-7:
        start = Counter({column: round(heats) for column, heats in milp.counts().items()})
    return start, status == solver.OPTIMAL


def _by_heat(problem: Problem, groups: list[Group], counts: Counter[Column]) -> Grabs:
    """Within a group, heats keep their recipes; of the rest, the dearest power melts the least."""
    recipes: list[Counter[tuple[int, ...]]] = [Counter() for _ in groups]
    for column, heats in counts.items():
        recipes[column.group][column.recipe] += heats
    grabs = np.zeros_like(problem.planned)
    for group, left in zip(groups, recipes, strict=True):
        changed = []
        for heat in group.heats:
            if left[recipe := tuple(problem.planned[heat].tolist())] > 0:
                left[recipe] -= 1
                grabs[heat] = recipe
            else:
                changed.append(heat)
        if changed:
            changed.sort(key=lambda heat: -problem.tariff[heat])
            grabs[changed] = sorted(left.elements(), key=lambda r: float(problem.metered @ r))
    return grabs
