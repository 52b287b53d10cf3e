"""The model of Gursch et al. (eqs 2 to 7): each steel's mix is fixed, and heats are counted."""

from dataclasses import dataclass, field
from itertools import combinations
from math import inf, isclose
from pathlib import Path
from typing import Annotated, Self

from ortools.linear_solver import pywraplp
from pydantic import Field, ValidationError, model_validator

from beltline.errors import BeltlineError
from beltline.optimiser.week import Amount, Share
from beltline.schemas.planner import Percent
from beltline.schemas.settings import Positive, Settings
from beltline.schemas.settings_file import LIMIT_MIB, mistakes
from beltline.text import read_text

MOST_TRIED_TOGETHER = 3  # a larger conflict has no rule to spare, but may not be the smallest


class Scrap(Settings):
    capacity_t: Amount
    element_pct: dict[str, Percent]


class Steel(Settings):
    furnace_t: Positive
    ratio_pct: dict[str, Percent]
    limit_pct: dict[str, Percent]
    energy_kwh_per_t: dict[str, Amount]

    @property
    def charge_t(self) -> dict[str, float]:
        """One heat, by scrap class (eqs 3 and 4)."""
        return {name: self.furnace_t * pct / 100 for name, pct in self.ratio_pct.items() if pct}

    @property
    def energy_kwh(self) -> float:
        return sum(mass_t * self.energy_kwh_per_t[name] for name, mass_t in self.charge_t.items())


class FixedRecipes(Settings):
    min_use_fraction: Share
    scrap: Annotated[dict[str, Scrap], Field(min_length=1, max_length=20)]
    steels: Annotated[dict[str, Steel], Field(min_length=1, max_length=100)]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        for name, steel in self.steels.items():
            if not isclose(total := sum(steel.ratio_pct.values()), 100, abs_tol=0.011):
                raise ValueError(f"steels.{name}.ratio_pct adds up to {total:g}, not 100")
            for used in steel.charge_t:
                if used not in self.scrap:
                    raise ValueError(f"steels.{name} uses {used}, which is not under scrap")
                if used not in steel.energy_kwh_per_t:
                    raise ValueError(f"steels.{name}.energy_kwh_per_t lacks {used}")
                if lacking := sorted(steel.limit_pct.keys() - self.scrap[used].element_pct):
                    raise ValueError(f"scrap.{used}.element_pct lacks {', '.join(lacking)}")
        return self

    def content_pct(self, steel: Steel, element: str) -> float:
        charge = steel.charge_t.items()
        return sum(t * self.scrap[c].element_pct[element] for c, t in charge) / steel.furnace_t


@dataclass(frozen=True)
class StockRule:
    """Bounds on the use of one scrap class."""

    name: str
    scrap: str
    least_t: float
    most_t: float
    words: str


@dataclass(frozen=True)
class FixedPlan:
    heats: dict[str, int] = field(default_factory=dict)
    energy_kwh: float | None = None
    conflict: dict[str, str] = field(default_factory=dict)  # each rule's name, and its words

    @property
    def status(self) -> str:
        return "infeasible" if self.conflict else "optimal"


def read_fixed_recipes(path: Path) -> FixedRecipes:
    try:
        return FixedRecipes.model_validate_json(read_text(path, LIMIT_MIB))
    except ValidationError as error:
        raise mistakes(path, error) from None


def count_heats(recipes: FixedRecipes) -> FixedPlan:
    """The heats of least energy, or a smallest set of rules that cannot all hold."""
    # Every steel is made at least once and its mix is fixed, so eq. 5 holds always or never.
    for name, steel in recipes.steels.items():
        for element, limit in steel.limit_pct.items():
            if (content := recipes.content_pct(steel, element)) > limit + 1e-9:
                words = f"The mix for {name} holds {content:.4g}% {element}; {limit:g}% is allowed."
                return FixedPlan(conflict={f"eq5:{name}:{element}": words})

    rules = _stock_rules(recipes)
    heats = _solve(recipes, rules)
    if heats is None:
        return FixedPlan(conflict={r.name: r.words for r in _smallest_conflict(recipes, rules)})
    return FixedPlan(heats, sum(n * recipes.steels[s].energy_kwh for s, n in heats.items()))


def _stock_rules(recipes: FixedRecipes) -> list[StockRule]:
    most, least = [], []
    for name, scrap in recipes.scrap.items():
        words = f"Only {scrap.capacity_t:,.0f} t of {name} is in stock."
        most.append(StockRule(f"eq2:{name}", name, -inf, scrap.capacity_t, words))
        least_t = recipes.min_use_fraction * scrap.capacity_t
        words = f"At least {least_t:,.0f} t of {name} must be used."
        least.append(StockRule(f"eq6:{name}", name, least_t, inf, words))
    return most + least


def _solve(recipes: FixedRecipes, rules: list[StockRule]) -> dict[str, int] | None:
    solver = pywraplp.Solver.CreateSolver("SCIP")
    heats = {name: solver.IntVar(1, inf, "") for name in recipes.steels}
    rows = [solver.Constraint(rule.least_t, rule.most_t) for rule in rules]
    for name, steel in recipes.steels.items():
        solver.Objective().SetCoefficient(heats[name], steel.energy_kwh)
        for rule, row in zip(rules, rows, strict=True):
            row.SetCoefficient(heats[name], steel.charge_t.get(rule.scrap, 0))
    exact = pywraplp.MPSolverParameters()
    exact.SetDoubleParam(exact.RELATIVE_MIP_GAP, 0)
    solver.SetTimeLimit(60_000)
    status = solver.Solve(exact)
    if status == solver.INFEASIBLE:
        return None
    if status != solver.OPTIMAL:
        raise BeltlineError("The solver could not count the heats within a minute.")
    return {name: round(count.solution_value()) for name, count in heats.items()}


def _smallest_conflict(recipes: FixedRecipes, rules: list[StockRule]) -> list[StockRule]:
    needed = rules
    for rule in rules:
        if _solve(recipes, others := [r for r in needed if r is not rule]) is None:
            needed = others
    for size in range(1, min(len(needed), MOST_TRIED_TOGETHER + 1)):
        for some in combinations(rules, size):
            if _solve(recipes, list(some)) is None:
                return list(some)
    return needed
