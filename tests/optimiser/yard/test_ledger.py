from collections import Counter

import pandas as pd
import pytest

from beltline.optimiser.plan import plan_week
from beltline.optimiser.yard.folder import read_yard
from beltline.optimiser.yard.ledger import read_week, week_at
from tests.yards import HOUR, MONDAY, edit, small_yard


@pytest.fixture
def yard(tmp_path):
    edit(small_yard(tmp_path), "piles", stock_t=500, daily_delivery_t=100)
    return tmp_path


def replan(yard, hours, last=None):
    return plan_week(week_at(read_yard(yard), MONDAY + hours * HOUR, last))


def taken_t(plan, *heats):
    return sum((Counter(c.mass_t) for c in plan.charges() if c.heat.name in heats), Counter())


def test_a_count_replaces_all_that_came_before_it(yard):
    first = replan(yard, -1)
    pile = next(iter(first.recipes["H006"]))  # Tuesday, 06:00
    (yard / "counts.csv").write_text(
        f"pile,time,stock_t\n{pile},2030-01-08 05:00,333\n{pile},2030-01-07 05:00,1\n"
        f"{pile},2030-01-09 05:00,9999"
    )
    week = replan(yard, 31, first).week
    assert week.arrivals_t[pile] == pytest.approx((333 - taken_t(first, "H006")[pile], 100))


def test_a_delivery_serves_only_days_that_start_after_it_is_due(yard):
    (yard / "deliveries.csv").write_text(
        "pile,due,mass_t\nP01,2030-01-08 14:00,70\nP02,2030-01-08,30"
    )
    arrivals_t = read_week(yard).arrivals_t
    assert (arrivals_t["P01"], arrivals_t["P02"]) == ((500, 0, 170), (500, 30, 100))


def test_heats_taken_off_the_top_of_the_schedule_still_count_against_stock(yard):
    first = replan(yard, -1)
    kept = replan(yard, 25, first)
    pd.read_csv(yard / "heats.csv")[4:].to_csv(yard / "heats.csv", index=False)
    trimmed = replan(yard, 25, first)
    assert trimmed.week.arrivals_t == kept.week.arrivals_t
    assert replan(yard, 26, trimmed).week.arrivals_t == kept.week.arrivals_t


def test_a_name_used_again_next_week_is_another_heat(yard):
    first = replan(yard, -1)
    done = replan(yard, 70, first)
    heats = pd.read_csv(yard / "heats.csv", parse_dates=["start"])
    heats.assign(start=heats.start + 72 * HOUR).to_csv(yard / "heats.csv", index=False)
    week = replan(yard, 71, done).week
    assert (done.week.heats, len(week.heats)) == ((), 12)
    for pile, (left_t,) in done.week.arrivals_t.items():
        assert week.arrivals_t[pile][0] == pytest.approx(left_t + 100)


def test_a_charge_reported_for_the_wrong_heat_can_be_taken_back(yard):
    (yard / "charged.csv").write_text("heat,pile,mass_t\nH010,P01,80")
    wrong = replan(yard, -1)
    (yard / "charged.csv").write_text("heat,pile,mass_t\n")
    assert "H010" not in wrong.recipes
    assert "H010" in replan(yard, -0.5, wrong).recipes


def test_scrap_is_set_aside_for_started_heats_of_which_nothing_is_known(yard):
    plan = replan(yard, 7)
    assert "H001" in plan.recipes
    assert "set aside for H001 and H002" in plan.week.notes[0]


def test_a_heat_about_to_start_is_frozen_unless_its_grade_changes(yard):
    first, now = replan(yard, -1), MONDAY + 23.9 * HOUR
    week = week_at(read_yard(yard), now, first, freeze_s=900)
    assert week.heats[0].name == "H006"
    taken = taken_t(first, *(f"H00{number}" for number in range(1, 6)))
    for pile, arrivals_t in week.arrivals_t.items():
        assert sum(arrivals_t) == pytest.approx(700 - taken[pile])
    other = next(grade for grade in week.grades if grade != first.week.heats[4].grade)
    edit(yard, "heats", "H005", grade=other)
    assert week_at(read_yard(yard), now, first, freeze_s=900).heats[0].name == "H005"


def test_a_blocked_pile_is_left_out_while_it_is_blocked(yard):
    edit(yard, "piles", "P03", price_per_t=100, stock_t=5000)
    (yard / "blocked.csv").write_text("pile,start,end\np03,2030-01-08,2030-01-09")
    recipes = plan_week(read_week(yard)).recipes.values()
    assert ["P03" in recipe for recipe in recipes] == [True] * 4 + [False] * 4 + [True] * 4
