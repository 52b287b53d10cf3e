"""Column generation, and a dive from its fractions of heats to whole ones."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from math import inf

import numpy as np

from beltline.optimiser.solver.master import Column, Group, Master
from beltline.optimiser.solver.problem import Grabs, Pulse, Reals
from beltline.optimiser.solver.recipes import search
from beltline.optimiser.solver.stock_rows import solve

OFFERED = 3  # recipes, to a group in a round
LEFT_OPEN = 2  # heats of each group, which take up the rounding of the others
CANDIDATES = 6
HARMLESS = 0.03  # a rise in cost, in grabs


@dataclass
class Pool:
    """The recipes known for one set of rules."""

    recipes: Grabs
    complete: bool


class Dive:
    def __init__(self, master: Master, pools: list[Pool], pulse: Pulse) -> None:
        self.master, self.problem, self.pools, self.pulse = master, master.problem, pools, pulse
        self.fixed: Counter[Column] = Counter()
        self.open = [len(group.heats) for group in master.groups]
        self.left_t = self.problem.arrivals_t.cumsum(axis=0)
        self.seeds = count()

    def offer(self, index: int, cost: Reals, to_beat: float, tries: int) -> int:
        """Add a group's cheapest recipes at these prices to the master, and count the new ones."""
        group = self.master.groups[index]
        pool, rules = self.pools[group.rules], self.problem.rules[group.rules]
        costs = pool.recipes @ cost
        if self.fixed:
            rules = rules._replace(most=np.minimum(rules.most, self._in_stock(group)))
            costs[(pool.recipes > rules.most).any(axis=1)] += 1e9
        best = pool.recipes[np.argsort(costs)[:OFFERED]]
        if not pool.complete:
            found = search(rules, cost, best[0], tries, next(self.seeds))
            found = found[rules.allow(found) & (found @ cost < costs.min() + HARMLESS)]
            found = np.unique(found[(found != best[0]).any(axis=1)], axis=0)
            found = found[np.argsort(found @ cost)[:OFFERED]]
            pool.recipes, best = np.vstack([pool.recipes, found]), np.vstack([best, found])
        best = best[best @ cost < to_beat - 1e-7]
        return self.master.add(Column(index, tuple(recipe)) for recipe in best.tolist())

    def generate(self, rounds: int, tries: int) -> tuple[float, bool]:
        """The master's optimum, and whether the last round found nothing to better it."""
        for _ in range(rounds):
            self.pulse()
            value = solve(self.master.solver)
            prices = enumerate(self.master.prices())
            if not sum(self.offer(i, *price, tries) for i, price in prices if self.open[i]):
                return value, True
        return solve(self.master.solver), False

    def run(self, tries: int) -> float:
        """Fix heats from the first day on: what one leaves, a later one can use."""
        groups, value = self.master.groups, solve(self.master.solver)
        for step in count(1):
            counts = self.master.counts()
            for column, heats in counts.items():
                whole = int(heats + 1e-6) - self.fixed[column]
                if (spare := min(whole, self.open[column.group] - LEFT_OPEN)) > 0:
                    self._fix(column, spare)
            shares = {c: n - self.fixed[c] for c, n in counts.items() if n > self.fixed[c] + 1e-6}
            if not any(self.open):
                break
            order = sorted(shares, key=lambda c: (groups[c.group].day, -shares[c]))
            fitting = (c for c in order if (c.recipe <= self._in_stock(groups[c.group])).all())
            candidates = [c for c, _ in zip(fitting, range(CANDIDATES), strict=False)]
            value = self._fix_best(candidates or order[:1], value, tries)
            if step % 10 == 0:
                value, _ = self.generate(1, tries)
        return solve(self.master.solver)

    def _fix_best(self, candidates: list[Column], before: float, tries: int) -> float:
        """Fix the first that does no harm, or else the one that does least."""
        best, least = candidates[0], inf
        for column in candidates:
            self._fix(column, 1)
            if (value := solve(self.master.solver)) < before + HARMLESS:
                return value
            self._fix(column, -1)
            if value < least:
                best, least = column, value
        self._fix(best, 1)
        return self.generate(2, tries)[0]

    def _fix(self, column: Column, heats: int) -> None:
        day = self.master.groups[column.group].day
        self.fixed[column] += heats
        self.open[column.group] -= heats
        self.left_t[day:] -= heats * self.problem.grab_t * column.recipe
        self.master.columns[column].SetLb(self.fixed[column])

    def _in_stock(self, group: Group) -> Grabs:
        """The grabs that a heat can take without leaving a fixed one short."""
        left = np.maximum(self.left_t[group.day :].min(axis=0), 0) / self.problem.grab_t
        grabs: Grabs = (left + 1e-9).astype(np.int64)
        return grabs
