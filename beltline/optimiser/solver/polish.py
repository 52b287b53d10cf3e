"""Better recipes for single heats, given what the others take."""

import numpy as np

from beltline.optimiser.solver.problem import Grabs, Problem, Reals
from beltline.optimiser.solver.recipes import search

PASSES = 6
TRIES = 8


def polish(problem: Problem, grabs: Grabs) -> Grabs:
    """Uses up what rounding left over, and moves heats off piles that it overdrew."""
    grabs = grabs.copy()
    short_t = problem.short_t(grabs)
    for seed in range(PASSES):
        settled, changed = set(), False
        for heat in np.argsort(-problem.day, kind="stable"):
            key = (problem.rules_of[heat], problem.day[heat], grabs[heat].tobytes())
            if key in settled:
                continue
            others_t = short_t.copy()
            others_t[problem.day[heat] :] -= grabs[heat] * problem.grab_t
            recipes = _candidates(problem, heat, grabs[heat], others_t, seed)
            costs = _costs(problem, heat, recipes, others_t)
            if costs.min() < costs[0] - 1e-6:
                grabs[heat], short_t, changed = recipes[costs.argmin()], others_t, True
                short_t[problem.day[heat] :] += grabs[heat] * problem.grab_t
            else:
                settled.add(key)
        if not changed or (seed and short_t.max() <= 1e-7):
            break
    return grabs


def _candidates(problem: Problem, heat: int, recipe: Grabs, others_t: Reals, seed: int) -> Grabs:
    """The present recipe comes first."""
    rules, cost = problem.rules[problem.rules_of[heat]], problem.cost(problem.tariff[heat])
    left = (1e-9 - others_t[problem.day[heat] :].max(axis=0) / problem.grab_t).clip(0).astype(int)
    trials = [(cost, left)]
    if (overdrawn := recipe > left).any():
        penalty, bought = problem.penalty_per_t * problem.grab_t, others_t.max(axis=0) > 0
        # Take less of those piles: from what is left elsewhere, or from piles bought anyway.
        trials.append((cost + overdrawn * penalty, np.where(overdrawn, rules.most, left)))
        most = np.where(bought, rules.most, np.maximum(left, recipe))
        trials.append((cost + (bought | overdrawn) * penalty, most))
    capped = ((rules._replace(most=np.minimum(rules.most, m)), prices) for prices, m in trials)
    found = np.vstack([search(within, prices, recipe, TRIES, seed) for within, prices in capped])
    return np.vstack([recipe, found[rules.allow(found)]])


def _costs(problem: Problem, heat: int, recipes: Grabs, others_t: Reals) -> Reals:
    day, mass_t = problem.day[heat], recipes * problem.grab_t
    costs = recipes @ problem.cost(problem.tariff[heat])
    costs -= problem.change_pays * np.abs(costs) * (recipes == problem.planned[heat]).all(axis=1)
    short_t = np.maximum(others_t[day:].max(axis=0) + mass_t, others_t[:day].max(axis=0, initial=0))
    unused_t = problem.min_use_t - (others_t[-1] + problem.arrivals_t.sum(axis=0) + mass_t)
    total: Reals = costs + (short_t + unused_t.clip(0) / 2) @ problem.penalty_per_t
    return total
