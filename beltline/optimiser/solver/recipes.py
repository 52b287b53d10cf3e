"""Whole-grab recipes for one heat: all of them in a small yard, else cheap ones by local search."""

import numpy as np

from beltline.optimiser.solver.problem import SLACK, Grabs, Reals, Rules
from beltline.spectra.arrays import compiled

MOST_LISTED = 50_000  # part-filled baskets
BROKEN = 1e4  # what a broken rule adds to a cost, for each unit of breach; a grab costs up to 1
MOST_VARIED = 6  # piles whose counts change in one step
DETOUR = 0.004  # of a heat's cost: how far uphill the search will go


def every_recipe(rules: Rules) -> Grabs | None:
    """Every recipe that the rules allow, or None if there are too many to list."""
    recipes = np.zeros((1, 0), np.int64)
    for pile, most in enumerate(rules.most):
        if len(recipes) * (most + 1) > MOST_LISTED:
            return None
        counts = np.tile(np.arange(most + 1), len(recipes))
        recipes = np.column_stack([recipes.repeat(most + 1, axis=0), counts])
        recipes = recipes[
            (recipes @ rules.liquid_t[: pile + 1] <= rules.tap_max_t + SLACK)
            & ((recipes > 0).sum(axis=1) <= rules.most_piles)
        ]
    return recipes[rules.allow(recipes)]


def first_recipes(rules: Rules, cost: Reals) -> Grabs:
    """Some recipes that the rules allow, from a search that starts with an even mix."""
    start = np.zeros_like(rules.most)
    cleanest = np.argsort(rules.excess.sum(axis=0) + 1e9 * (rules.most == 0))[: rules.most_piles]
    start[cleanest] = np.ceil(rules.tap_min_t / len(cleanest) / rules.liquid_t[cleanest])
    found = search(rules, cost, start, 300, 0)
    return np.unique(found[rules.allow(found)], axis=0)


@compiled()
def search(rules: Rules, cost: Reals, start: Grabs, tries: int, seed: int) -> Grabs:
    """A local optimum for each try, some of which may break the rules.

    A try moves scrap to a pile drawn at random, and then settles the counts.
    """
    np.random.seed(seed)
    cost = cost / max(np.abs(cost).max(), 1e-9)
    found = np.zeros((tries, len(cost)), np.int64)
    here, best = start.copy(), np.inf
    for attempt in range(tries):
        grabs = found[attempt]
        for pile in range(len(cost)):
            grabs[pile] = min(here[pile], rules.most[pile])
        for _ in range(min(attempt, np.random.randint(1, 3))):
            _shake(rules, grabs)
        before, score = np.inf, _step(rules, cost, grabs, 1, np.inf)
        while score < before:
            before, score = score, _step(rules, cost, grabs, 1, score)
        if score < best + DETOUR * abs(best):
            score = _step(rules, cost, grabs, 2, score)
        if score < best + DETOUR * abs(best) * np.random.random():
            here, best = grabs, min(best, score)
    return found


@compiled()
def _shake(rules: Rules, grabs: Grabs) -> None:
    source, target = np.random.randint(len(grabs)), np.random.randint(len(grabs))
    used = 0
    for pile in range(len(grabs)):
        if grabs[pile]:
            used += 1
            if np.random.randint(used) == 0:
                source = pile
    must_empty = used >= rules.most_piles and not grabs[target]
    moved = grabs[source] if must_empty else np.random.randint(grabs[source] + 1)
    grabs[source] -= moved
    gained = max(int(moved * rules.liquid_t[source] / rules.liquid_t[target] + 0.5), 1)
    grabs[target] = min(grabs[target] + gained, rules.most[target])


@compiled()
def _step(rules: Rules, cost: Reals, grabs: Grabs, reach: int, score: float) -> float:
    """Move to the best counts within reach, if they beat the score. One pile makes up the tap."""
    piles = np.zeros(len(grabs), np.int64)
    used = 0
    for pile in range(len(grabs)):
        if grabs[pile]:
            place = np.random.randint(used + 1)
            piles[used], piles[place] = piles[place], pile
            used += 1
    if not used:
        return score
    last, varied = piles[0], min(used, MOST_VARIED)
    trial, low, high = grabs.copy(), grabs.copy(), grabs.copy()
    spent = liquid_t = 0.0
    for place in range(1, used):
        pile = piles[place]
        if place < varied:
            trial[pile] = low[pile] = max(grabs[pile] - reach, 0)
            high[pile] = min(grabs[pile] + reach, rules.most[pile])
        spent += cost[pile] * trial[pile]
        liquid_t += rules.liquid_t[pile] * trial[pile]

    while True:
        fewest = int(np.ceil((rules.tap_min_t - SLACK - liquid_t) / rules.liquid_t[last]))
        fewest = min(max(fewest, 0), rules.most[last])
        for count in range(fewest, min(fewest + 1, rules.most[last]) + 1):
            total = spent + cost[last] * count
            if total < score - 1e-9:
                trial[last] = count
                total += BROKEN * _breach(rules, trial, piles, used, (score - total) / BROKEN)
                if total < score - 1e-9:
                    score = total
                    for place in range(used):
                        grabs[piles[place]] = trial[piles[place]]
        for place in range(1, varied):  # on to the next counts, as an odometer turns
            pile = piles[place]
            change = 1 if trial[pile] < high[pile] else low[pile] - trial[pile]
            trial[pile] += change
            spent += cost[pile] * change
            liquid_t += rules.liquid_t[pile] * change
            if change == 1:
                break
        else:
            return score


@compiled(inline="always")
def _breach(rules: Rules, grabs: Grabs, piles: Grabs, used: int, enough: float) -> float:
    """How far a recipe is outside the rules. Stops counting at `enough`."""
    liquid_t = volume_m3 = 0.0
    for place in range(used):
        liquid_t += rules.liquid_t[piles[place]] * grabs[piles[place]]
        volume_m3 += rules.volume_m3[piles[place]] * grabs[piles[place]]
    breach = max(rules.tap_min_t - liquid_t, liquid_t - rules.tap_max_t, 0.0)
    breach += max(volume_m3 - rules.baskets_m3, 0.0)
    for element in range(len(rules.room)):
        if breach > enough:
            break
        excess = variance = 0.0
        for place in range(used):
            pile = piles[place]
            excess += rules.excess[element, pile] * grabs[pile]
            variance += (rules.margin[element, pile] * grabs[pile]) ** 2
        breach += max(excess + np.sqrt(variance) - rules.room[element], 0.0)
    return breach
