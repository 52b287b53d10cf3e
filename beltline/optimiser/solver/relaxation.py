"""The week with fractions of grabs. It bounds the cost from below, and can prove infeasibility."""

from dataclasses import dataclass
from math import inf

import numpy as np
from ortools.linear_solver import pywraplp

from beltline.optimiser.solver.problem import Grabs, Problem, Pulse, Reals, Rules
from beltline.optimiser.solver.stock_rows import StockRows, linear_programme, solution, solve

MOST_ROUNDS = 30
STALLED = 1e-4
CLOSE = 2e-3  # of a margin: a tangent that cuts off less is not worth a row


class Mix:
    """One recipe as variables, under every rule that is linear. Margins come as tangents."""

    def __init__(self, solver: pywraplp.Solver, rules: Rules, *, whole: bool = False) -> None:
        self.solver, self.rules = solver, rules
        self.grabs = [solver.Var(0, float(most), whole, "") for most in rules.most]
        self._row(rules.liquid_t, rules.tap_min_t, rules.tap_max_t)
        self._row(rules.volume_m3, -inf, rules.baskets_m3)
        self._row(1 / np.maximum(rules.most, 1), -inf, rules.most_piles)
        for element in range(len(rules.room)):
            self._add_tangent(element, np.ones(len(self.grabs)) / np.sqrt(rules.most_piles))
        if whole:
            used = [solver.BoolVar("") for _ in self.grabs]
            solver.Add(sum(used) <= rules.most_piles)
            for variable, is_used in zip(self.grabs, used, strict=True):
                solver.Add(variable <= variable.ub() * is_used)

    def _row(self, weights: Reals, low: float, high: float) -> None:
        row = self.solver.Constraint(float(low), float(high))
        for variable, weight in zip(self.grabs, weights.tolist(), strict=True):
            row.SetCoefficient(variable, weight)

    def _add_tangent(self, element: int, slope: Reals) -> None:
        rules = self.rules
        self._row(rules.excess[element] + slope * rules.margin[element], -inf, rules.room[element])

    def tighten(self, grabs: Reals, close: float = CLOSE) -> bool:
        """Cut off these grabs if they break a margin, and say whether they did."""
        rules, broke = self.rules, False
        for element, margins in enumerate(rules.margin * grabs):
            slope = _slope(margins, rules.most_piles)
            margin = slope @ margins
            if rules.excess[element] @ grabs + margin * (1 - close) > rules.room[element] + 1e-8:
                self._add_tangent(element, slope)
                broke = True
        return broke


def _slope(margins: Reals, most_piles: int) -> Reals:
    """A tangent to the k-support norm: the root of summed squares, as k piles at best achieve it.

    Any slope whose k largest entries have unit length bounds the margin of a recipe of k piles
    from below. The plain norm would let the relaxation spread its risk over the whole yard.
    """
    tails = np.sort(margins).cumsum()[::-1][:most_piles]
    slope: Reals = np.maximum(margins, (tails / np.arange(most_piles, 0, -1)).min())
    return slope / (np.linalg.norm(np.sort(slope)[-most_piles:]) or 1)


@dataclass(frozen=True)
class Relaxation:
    bound: float
    infeasible: bool  # proven
    worth: Reals  # of a tonne more, day by pile
    surcharge: Reals
    scarce: Reals  # like `worth`, for the least shortfall
    bought_t: Reals  # by pile


def relax(problem: Problem, pulse: Pulse = lambda: None) -> Relaxation:
    """Each heat's rules must have a recipe; only stock may be lacking."""
    solver = linear_programme()
    stock = StockRows(solver, problem)
    mixes: list[Mix] = []
    for heats in problem.heats_by(lambda heat: None):
        first = heats[0]
        for tariff, count in _ends(problem.tariff[heats]):
            mixes.append(mix := Mix(solver, problem.rules[problem.rules_of[first]]))
            for pile, cost in enumerate(problem.cost(tariff)):
                solver.Objective().SetCoefficient(mix.grabs[pile], count * cost)
                stock.draw(mix.grabs[pile], problem.day[first], pile, count)

    bound = _converge(solver, mixes, pulse)
    worth, surcharge = stock.worth(), stock.surcharge()
    bought_t = solution(stock.bought).sum(axis=0)
    if stock.shortfall_t() > 1e-6:  # a high price is no proof, so ask for the least shortfall
        for mix in mixes:
            for variable in mix.grabs:
                solver.Objective().SetCoefficient(variable, 0)
        _converge(solver, mixes, pulse)
    return Relaxation(bound, stock.shortfall_t() > 1e-4, worth, surcharge, stock.worth(), bought_t)


def _ends(tariffs: Reals) -> list[tuple[float, float]]:
    """Heats as shares at their lowest and highest tariff, with the same mean.

    Each heat can be split so at no change in cost, and the programme stops growing with the heats.
    """
    low, high = tariffs.min(), tariffs.max()
    if low == high:
        return [(low, len(tariffs))]
    at_high = ((tariffs - low) / (high - low)).sum()
    return [(low, len(tariffs) - at_high), (high, at_high)]


def _converge(solver: pywraplp.Solver, mixes: list[Mix], pulse: Pulse) -> float:
    """Every round gives a true bound, so they stop once it hardly rises."""
    bounds = [solve(solver)]
    while len(bounds) < MOST_ROUNDS:
        pulse()
        if len(bounds) > 3 and bounds[-1] - bounds[-3] < STALLED * abs(bounds[-1]):
            break
        if not sum(map(Mix.tighten, mixes, solution([mix.grabs for mix in mixes]))):
            break
        bounds.append(solve(solver))
    return bounds[-1]


def any_recipe(rules: Rules) -> tuple[Grabs | None, bool]:
    """A recipe for one heat by branch and bound, and whether it is proven that none exists."""
    solver = pywraplp.Solver.CreateSolver("SCIP")
    solver.SetSolverSpecificParametersAsString("limits/nodes = 5000\nnumerics/feastol = 1e-9")
    mix = Mix(solver, rules, whole=True)
    for _ in range(4 * MOST_ROUNDS):
        if (status := solver.Solve()) not in (solver.OPTIMAL, solver.FEASIBLE):
            return None, status == solver.INFEASIBLE
        recipe = solution([mix.grabs]).round().astype(np.int64)
        if not mix.tighten(recipe[0].astype(float), close=0):
            return recipe[0] if rules.allow(recipe)[0] else None, False
    return None, False
