"""Stock by pile and day, as rows of a linear programme that may buy what it lacks."""

from math import inf

import numpy as np
from ortools.linear_solver import pywraplp

from beltline.errors import BeltlineError
from beltline.optimiser.solver.problem import Problem, Reals


def linear_programme() -> pywraplp.Solver:
    """A solver that starts each solve from the basis of the last."""
    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.SetSolverSpecificParametersAsString(  # penalties make large duals, and large residuals
        "use_preprocessing: false solution_feasibility_tolerance: 1e-4"
    )
    return solver


def solve(solver: pywraplp.Solver) -> float:
    """The optimum of a programme that always has one."""
    if solver.Solve() != solver.OPTIMAL:
        raise BeltlineError("The solver failed. Check the tables for numbers in the wrong unit.")
    return float(solver.Objective().Value())


def solution(variables: list[list[pywraplp.Variable]]) -> Reals:
    return np.array([[variable.solution_value() for variable in row] for row in variables])


class StockRows:
    def __init__(self, solver: pywraplp.Solver, problem: Problem) -> None:
        self.grab_t, penalty = problem.grab_t, problem.penalty_per_t
        self.balances = [[solver.Constraint(-inf, t) for t in day] for day in problem.arrivals_t]
        self.least = [solver.Constraint(t or -inf, inf) for t in problem.min_use_t]

        def relief(row: pywraplp.Constraint, sign: int, cost: float) -> pywraplp.Variable:
            variable = solver.NumVar(0, inf, "")
            row.SetCoefficient(variable, sign)
            solver.Objective().SetCoefficient(variable, cost)
            return variable

        self.bought = [  # a little cheaper each day, so as late as will do
            [relief(row, -1, p * (1 - day * 1e-5)) for row, p in zip(rows, penalty, strict=True)]
            for day, rows in enumerate(self.balances)
        ]
        self.unused = [relief(row, 1, p / 2) for row, p in zip(self.least, penalty, strict=True)]
        for today, tomorrow in zip(self.balances, self.balances[1:], strict=False):
            for row, next_row in zip(today, tomorrow, strict=True):
                next_row.SetCoefficient(relief(row, 1, 0), -1)

    def draw(self, variable: pywraplp.Variable, day: int, pile: int, grabs: float) -> None:
        """Each unit of the variable takes this many grabs."""
        mass_t = float(grabs * self.grab_t[pile])
        self.balances[day][pile].SetCoefficient(variable, mass_t)
        if self.least[pile].lb() > 0:
            self.least[pile].SetCoefficient(variable, mass_t)

    def shortfall_t(self) -> float:
        return float(solution([*self.bought, self.unused]).sum())

    def worth(self) -> Reals:
        """Of one more tonne, day by pile."""
        return -np.array([[row.dual_value() for row in rows] for rows in self.balances])

    def surcharge(self) -> Reals:
        """What scarcity adds to the cost of a grab, day by pile."""
        per_t: Reals = self.worth() - [row.dual_value() for row in self.least]
        return per_t * self.grab_t
