"""Invented weeks planned on one core, beside the direct MILP given ten times as long.

    python benchmarks/planner.py [--no-direct]

Each week runs in a process of its own. Times are CPU seconds from tables to checked plan, with
the search already compiled; memory is the process's peak.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from math import inf
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from ortools.linear_solver import pywraplp
from threadpoolctl import threadpool_limits

from beltline.optimiser.check import broken_rules
from beltline.optimiser.plan import plan_week
from beltline.optimiser.solver.problem import problem_of
from beltline.optimiser.solver.relaxation import Mix
from beltline.optimiser.solver.stock_rows import StockRows, solution
from beltline.optimiser.yard.ledger import read_week
from beltline.simulator.yard import write_yard

START = datetime(2030, 1, 7, tzinfo=UTC)
PLENTY = (2.0, 1.4, 1.05)  # supply over demand


def direct(week, seconds, *, summed):
    """One integer for each heat and pile, in SCIP. Returns the cost of a valid plan, if any.

    Margins are not linear. They are either summed, which is safe, or cut off as they are broken.
    """
    problem, solver = problem_of(week), pywraplp.Solver.CreateSolver("SCIP")
    stock, mixes = StockRows(solver, problem), []
    for day in stock.bought:
        for variable in day:
            variable.SetUb(0)
    for index, day, tariff in zip(problem.rules_of, problem.day, problem.tariff, strict=True):
        rules = problem.rules[index]
        if summed:
            rules = rules._replace(excess=rules.excess + rules.margin, margin=0 * rules.margin)
        mixes.append(mix := Mix(solver, rules, whole=True))
        for pile, cost in enumerate(problem.cost(tariff)):
            solver.Objective().SetCoefficient(mix.grabs[pile], cost)
            stock.draw(mix.grabs[pile], day, pile, 1)
    solver.SetSolverSpecificParametersAsString("timing/clocktype = 1")  # CPU time
    deadline, best = time.process_time() + seconds, inf
    while (left := deadline - time.process_time()) > 0:
        solver.SetTimeLimit(int(1000 * left * (1 if summed else 0.5)) + 1)
        if (status := solver.Solve()) == solver.INFEASIBLE:
            break
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            continue
        grabs = solution([mix.grabs for mix in mixes]).round()
        if not sum(mix.tighten(row, close=0) for mix, row in zip(mixes, grabs, strict=True)):
            best = (problem.cost(problem.tariff) * grabs).sum()
            break
    return best


def measure(heats, plenty, seed, compare):
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        write_yard(folder, START, heats=2, piles=8)
        plan_week(read_week(folder))
        every = timedelta(days=7) / heats
        write_yard(
            folder, START, heats=heats, every=every, piles=20, grades=12, plenty=plenty, seed=seed
        )
        began = time.process_time()
        plan = plan_week(week := read_week(folder))
        seconds = time.process_time() - began
        memory_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        assert not broken_rules(week, plan.recipes)
        line = f"{heats:5} {plenty:6} {seconds:7.1f} {memory_mb:6.0f} {plan.gap:8.2%}"
        if compare:
            problem = problem_of(week)
            grabs = [[plan.recipes[h.name].get(p.name, 0) for p in week.piles] for h in week.heats]
            ours = (problem.cost(problem.tariff) * np.array(grabs)).sum()
            for summed in (False, True):
                cost = direct(week, 10 * seconds, summed=summed)
                line += f"{'no plan' if cost == inf else f'{cost / ours - 1:+.2%}':>14}"
        return line


if __name__ == "__main__":
    print("heats plenty seconds     MB      gap  direct, cuts  direct, sums")
    for heats in (168, 1680):
        for seed, plenty in enumerate(PLENTY):
            compare = heats == 168 and "--no-direct" not in sys.argv
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                print(process.submit(measure, heats, plenty, seed, compare).result(), flush=True)
