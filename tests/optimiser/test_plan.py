from collections import Counter
from itertools import product
from math import hypot, inf

import numpy as np
import pytest

from beltline.errors import BeltlineError
from beltline.optimiser import plan as planning
from beltline.optimiser.account import week_account
from beltline.optimiser.check import broken_rules
from beltline.optimiser.plan import plan_week
from beltline.optimiser.solver import recipes
from beltline.optimiser.solver.problem import problem_of
from beltline.optimiser.solver.relaxation import relax
from beltline.optimiser.week import Content, Furnace, Heat, Pile, Week
from beltline.optimiser.yard.ledger import read_week
from tests.yards import HOUR, MONDAY, edit, small_yard

TOTAL = {"cost": "cost", "energy": "energy_kwh", "co2": "co2_t"}


def tiny_week(seed):
    """Three heats from four piles, with every optional rule now and then."""
    rng = np.random.default_rng(seed)
    draw = rng.uniform
    furnace = Furnace(
        tap_min_t=20, tap_max_t=23, baskets_m3=draw(26, 45), max_piles_per_heat=rng.integers(2, 4),
        margin_sd=2, lime_price_per_t=100, co2_price_per_t=50, coal_price_per_t=200,
        heel_t=rng.choice([0, 2]), objective=rng.choice(["cost", "cost", "energy", "co2"]),
    )  # fmt: skip
    piles = [
        Pile(
            name=name, scrap_class="E1", price_per_t=draw(380, 420) - 400 * cu, stock_t=0,
            grab_t=draw(3, 5), density_t_m3=draw(0.6, 1.2), max_t_per_heat=draw(12, 25),
            metal_yield=draw(0.85, 0.97), lime_t_per_t=draw(0, 0.05), coal_t_per_t=draw(0, 0.02),
            energy_kwh_per_t=draw(300, 400), co2_t_per_t=draw(0, 1),
            min_use_t=rng.choice([0, 0, 0, 9]),
            elements={"Cu": Content(pct=cu, sd=cu * draw(0, 0.4), recovery=draw(0.8, 1))},
        )
        for name, cu in zip("ABCD", draw(0.03, 0.35, 4), strict=True)
    ]  # fmt: skip
    grades = rng.choice(["low", "high"], 4)
    heats = [
        Heat(
            name=f"H{n}", start=MONDAY + 14 * n * HOUR, grade=grades[n + 1], follows=grades[n],
            tariff_per_kwh=draw(-0.05, 0.3), blocked=("A",) if draw() < 0.15 else (),
        )
        for n in range(3)
    ]  # fmt: skip
    return Week(
        furnace=furnace, piles=piles, heats=heats, first_day=MONDAY.date(),
        grades={"low": {"Cu": draw(0.2, 0.3)}, "high": {"Cu": 0.4}},
        arrivals_t={pile.name: (draw(5, 35), draw(0, 12)) for pile in piles},
    )  # fmt: skip


def exhaustive_optimum(week):
    furnace, piles, options = week.furnace, week.piles, []
    for heat in week.heats:
        limit = week.grades[heat.grade]["Cu"]
        heel = furnace.heel_t * max(limit, week.grades[heat.follows]["Cu"])
        options.append([])
        for grabs in product(*(range(int(p.max_t_per_heat / p.grab_t) + 1) for p in piles)):
            charge = [
                (p, n * p.grab_t, p.elements["Cu"]) for p, n in zip(piles, grabs, strict=True) if n
            ]
            liquid_t = sum(p.metal_yield * t for p, t, _ in charge)
            copper = sum(t * cu.pct * cu.recovery for _, t, cu in charge)
            copper += 2 * hypot(*(t * cu.sd * cu.recovery for _, t, cu in charge))
            if (
                20 <= liquid_t <= 23
                and len(charge) <= furnace.max_piles_per_heat
                and sum(t / p.density_t_m3 for p, t, _ in charge) <= furnace.baskets_m3
                and copper + heel <= limit * (liquid_t + furnace.heel_t)
                and not any(p.name in heat.blocked for p, _, _ in charge)
            ):
                options[-1].append(np.multiply(grabs, [p.grab_t for p in piles]))
    if not all(options):
        return inf
    first, second, third = options
    first, second = np.array(first)[:, None, None], np.array(second)[:, None]
    monday_t, all_t = first + second, first + second + np.array(third)
    stock_t = np.cumsum(list(week.arrivals_t.values()), axis=1).T
    fits = (
        (monday_t <= stock_t[0]) & (all_t <= stock_t[1]) & (all_t >= [p.min_use_t for p in piles])
    )

    def per_t(heat, p):
        cost = p.price_per_t + 100 * p.lime_t_per_t + 50 * p.co2_t_per_t + 200 * p.coal_t_per_t
        cost += heat.tariff_per_kwh * p.energy_kwh_per_t
        return {"cost": cost, "energy": p.energy_kwh_per_t, "co2": p.co2_t_per_t}[furnace.objective]

    masses = zip((first, second, np.array(third)), week.heats, strict=True)
    total = sum(mass_t @ [per_t(heat, pile) for pile in piles] for mass_t, heat in masses)
    return total[fits.all(axis=-1)].min(initial=inf)


def value(plan):
    return week_account(plan).totals[TOTAL[plan.week.furnace.objective]]


def test_a_small_yard_gets_the_optimum_of_exhaustive_search():
    statuses = Counter()
    for seed in range(80):
        plan, best = plan_week(week := tiny_week(seed)), exhaustive_optimum(week)
        statuses[plan.status] += 1
        if best == inf:
            assert (plan.status, bool(plan.conflict), bool(plan.repairs)) == (
                "infeasible",
                True,
                True,
            )
        else:
            assert (plan.status, value(plan)) == ("optimal", pytest.approx(best, rel=1e-7)), seed
    assert min(statuses["optimal"], statuses["infeasible"]) >= 15


def test_the_relaxation_never_rules_out_a_plan_that_exists():
    weeks = [
        (week, best)
        for week in map(tiny_week, range(60))
        if (best := exhaustive_optimum(week)) < inf
    ]
    assert weeks
    for week, best in weeks:
        relaxed = relax(problem := problem_of(week))
        assert not relaxed.infeasible
        assert relaxed.bound * problem.unit <= best * (1 + 1e-7)


def test_without_a_list_of_recipes_the_gap_still_holds_and_infeasible_is_still_true(monkeypatch):
    monkeypatch.setattr(recipes, "MOST_LISTED", 0)
    excess = []
    for seed in range(40):
        best = exhaustive_optimum(week := tiny_week(seed))
        try:
            plan = plan_week(week)
        except BeltlineError:
            continue
        assert (plan.status == "infeasible") == (best == inf)
        if best < inf:
            assert value(plan) * (1 - plan.gap) <= best * (1 + 1e-7)
            excess.append(value(plan) / best - 1)
    assert len(excess) >= 15
    assert np.median(excess) < 1e-9


@pytest.fixture
def yard(tmp_path):
    return small_yard(tmp_path, piles=10)


def test_a_week_short_of_scrap_names_purchases_that_cure_it(tmp_path):
    week = read_week(small_yard(tmp_path, piles=10, plenty=0.6))
    plan = plan_week(week)

    assert plan.status == "infeasible"
    assert "need more than" in plan.conflict[0]
    assert plan.repairs[0].words.startswith("Buy ")
    arrivals_t = {pile: list(days) for pile, days in week.arrivals_t.items()}
    for repair in plan.repairs:
        arrivals_t[repair.pile][(repair.by - week.first_day).days] += repair.mass_t
    assert plan_week(week.model_copy(update={"arrivals_t": arrivals_t})).status != "infeasible"
    lacking_t = 12 * 100 / 0.97 - sum(map(sum, week.arrivals_t.values()))
    assert lacking_t < sum(repair.mass_t for repair in plan.repairs) < lacking_t + 200


def test_a_least_use_that_the_heats_cannot_take_is_named(yard):
    edit(yard, "piles", min_use_t="")
    edit(yard, "piles", "P06", min_use_t=600, stock_t=600)
    plan = plan_week(read_week(yard))
    assert "must use at least 600 t of P06" in plan.conflict[-1]
    assert [repair.words for repair in plan.repairs] == ["Lower the least use of P06 by 128 t."]


def test_an_impossible_grade_names_the_limit_and_one_that_would_do(yard):
    edit(yard, "grades", "42CrMo4", Cu_max_pct=0.04)
    plan = plan_week(read_week(yard))

    assert plan.status == "infeasible"
    assert "No recipe for 42CrMo4" in plan.conflict[0]
    assert "0.04% Cu" in plan.conflict[0]
    assert "Sn" not in plan.conflict[0]
    allow, pct, *rest = plan.repairs[0].words.split()
    assert (allow, rest) == ("Allow", ["Cu", "in", "42CrMo4."])
    edit(yard, "grades", "42CrMo4", Cu_max_pct=pct.rstrip("%"))
    edit(yard, "piles", stock_t=1000)
    assert plan_week(read_week(yard)).status != "infeasible"


def test_a_plan_that_fails_the_check_is_withheld(yard, monkeypatch):
    assign = planning.assign
    monkeypatch.setattr(planning, "assign", lambda *given: (assign(*given)[0] // 2, False))
    with pytest.raises(BeltlineError, match=r"withheld.*tap weight"):
        plan_week(read_week(yard))


def test_the_check_names_each_broken_rule(yard):
    (yard / "blocked.csv").write_text("pile\nP02\n")
    edit(yard, "piles", "P10", min_use_t=5)
    recipe = {"P01": 500} | {f"P0{number}": 1 for number in range(2, 9)}
    assert set(broken_rules(read_week(yard), {"H001": recipe})) >= {
        "H001: tap weight", "H001: basket volume", "H001: piles per heat", "H001: tonnes of P01",
        "H001: tonnes of P02", "H001: Cu", "H002: tap weight", "P01: stock on 2030-01-07",
        "P10: least use",
    }  # fmt: skip


def test_the_worth_of_a_tonne_predicts_what_more_stock_saves(tmp_path):
    week = read_week(small_yard(tmp_path, heats=48, every=HOUR, piles=10, plenty=1.3))
    plan = plan_week(week)
    pile, worth = max(plan.worth_per_t.items(), key=lambda item: item[1])
    stock_t, *later = week.arrivals_t[pile]
    richer = week.model_copy(
        update={"arrivals_t": week.arrivals_t | {pile: (stock_t + 80, *later)}}
    )
    assert value(plan) - value(plan_week(richer)) == pytest.approx(80 * worth, rel=0.3)
    assert any(
        "Stock limits" in words and pile in words for words in week_account(plan).totals["binding"]
    )


def test_the_chance_of_a_bad_heat_falls_with_the_margin(yard):
    chances = []
    edit(yard, "grades", Cu_max_pct=0.18)
    edit(yard, "piles", stock_t=2000)
    week = read_week(yard)
    for margin_sd in (0, 3):
        furnace = week.furnace.model_copy(update={"margin_sd": margin_sd})
        plan = plan_week(week.model_copy(update={"furnace": furnace}))
        chances.append(week_account(plan).totals["bad_heat_chance"])
    assert 0.35 < chances[0] < 0.55
    assert 0.00135 < chances[1] < 0.02  # worse than a normal tail, since copper is skewed
