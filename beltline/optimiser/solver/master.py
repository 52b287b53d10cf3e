"""The master problem: how many heats of each group get each recipe, within stock."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ortools.linear_solver import pywraplp

from beltline.optimiser.solver.problem import Grabs, Problem, Reals
from beltline.optimiser.solver.stock_rows import StockRows, linear_programme

MOST_GROUPS = 100  # beyond this, a day's heats of one grade are priced at their mean tariff
Recipe = tuple[int, ...]


@dataclass(frozen=True)
class Group:
    """Heats that can swap recipes freely."""

    heats: Grabs
    rules: int
    day: int
    cost: Reals
    planned: Counter[Recipe]  # in the last plan, and still within the rules


class Column(NamedTuple):
    group: int
    recipe: Recipe
    kept: bool = False  # given to a heat that had it in the last plan


def groups_of(problem: Problem) -> list[Group]:
    alike = problem.heats_by(lambda heat: problem.tariff[heat])
    if len(alike) > MOST_GROUPS:
        alike = problem.heats_by(lambda heat: None)
    groups = []
    for heats in alike:
        rules, planned = problem.rules_of[heats[0]], problem.planned[heats]
        still_good = Counter(map(tuple, planned[problem.rules[rules].allow(planned)].tolist()))
        cost = problem.cost(problem.tariff[heats].mean())
        groups.append(Group(heats, rules, problem.day[heats[0]], cost, still_good))
    return groups


class Master:
    def __init__(self, problem: Problem, groups: list[Group], *, whole: bool = False) -> None:
        self.problem, self.groups, self.whole = problem, groups, whole
        self.solver = pywraplp.Solver.CreateSolver("SCIP") if whole else linear_programme()
        self.stock = StockRows(self.solver, problem)
        self.rows = [self.solver.Constraint(len(g.heats), len(g.heats)) for g in groups]
        self.columns: dict[Column, pywraplp.Variable] = {}
        self.add(Column(i, r, kept=True) for i, group in enumerate(groups) for r in group.planned)

    def add(self, columns: Iterable[Column]) -> int:
        known = len(self.columns)
        for column in columns:
            if column in self.columns:
                continue
            group = self.groups[column.group]
            cost, most = float(group.cost @ column.recipe), inf
            if column.kept:
                cost -= self.problem.change_pays * abs(cost)
                most = group.planned[column.recipe]
            self.columns[column] = variable = self.solver.Var(0, most, self.whole, "")
            self.solver.Objective().SetCoefficient(variable, cost)
            self.rows[column.group].SetCoefficient(variable, 1)
            for pile, grabs in enumerate(column.recipe):
                if grabs:
                    self.stock.draw(variable, group.day, pile, grabs)
        return len(self.columns) - known

    def counts(self) -> dict[Column, float]:
        values = ((column, variable.solution_value()) for column, variable in self.columns.items())
        return {column: value for column, value in values if value > 1e-6}

    def prices(self) -> list[tuple[Reals, float]]:
        """For each group: the cost of grabs with scarcity, and what a new recipe must beat."""
        surcharge = self.stock.surcharge()
        pairs = zip(self.groups, self.rows, strict=True)
        return [(group.cost + surcharge[group.day], row.dual_value()) for group, row in pairs]
