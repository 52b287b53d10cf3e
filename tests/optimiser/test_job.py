import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from beltline.cli import main
from beltline.consumers import sink
from beltline.optimiser import job
from beltline.producers.camera import Camera
from beltline.schemas.plant import read_plant
from beltline.store.database import connect
from beltline.store.lots import Lot, save_lots
from beltline.store.plans import planning_turn
from beltline.store.plant import prepare
from beltline.streams import worker
from tests import belts
from tests.plants import count, in_thread, rows, write_plant
from tests.services.processes import eventually
from tests.yards import HOUR, MONDAY, edit, fixed_recipes, measure, small_yard


class Shop:
    """A plant whose line `belt` carries scrap."""

    def __init__(self, folder, planner='yard = "yard"', start=MONDAY, **services):
        self.yard = small_yard(folder / "yard", start)
        edit(self.yard, "piles", stock_t=500, daily_delivery_t=100)
        self.path = write_plant(folder, f'[planner]\nline = "belt"\n{planner}', **services)
        self.plant = read_plant(self.path)
        self.connection = connect(self.plant.services.database)
        prepare(self.connection, self.plant)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def replan(self, hours):
        return job.replan(self.connection, self.plant, MONDAY + hours * HOUR)

    def latest(self):
        return rows(self.plant, "SELECT * FROM latest_plan")[0]

    def table(self, name):
        query = f"SELECT * FROM plan_{name} WHERE plan = (SELECT id FROM latest_plan)"
        return rows(self.plant, query)

    def charges(self):
        return {(row["heat"], row["pile"]): row["mass_t"] for row in self.table("charges")}

    def used_t(self, pile):
        return sum(t for (_, name), t in self.charges().items() if name == pile)

    def pile(self, name):
        return next(row for row in self.table("piles") if row["pile"] == name)


@pytest.fixture
def shop(tmp_path, database):
    with Shop(tmp_path, database=database) as shop:
        yield shop


def beltline(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_a_dirty_delivery_on_the_belt_changes_the_next_stored_plan(tmp_path, kafka, database):
    planner = """
        yard = "yard"
        every_s = 0.3
        least_seen_kg = 0.01
        materials = {PP = "iron", PET = "stone"}
    """
    start = datetime.now(UTC) + HOUR
    with Shop(tmp_path, planner, start, kafka=kafka, database=database) as shop:
        plant, raw = (
            shop.plant,
            belts.record(belts.scatter(480, materials=[belts.PP] * 9 + [belts.PET])),
        )
        with in_thread(sink, plant), in_thread(worker, plant), in_thread(job, plant):
            eventually(lambda: count(plant, "plans"))
            declared, planned_t = shop.pile("P01"), shop.used_t("P01")

            began = datetime.now(UTC) - timedelta(minutes=5)
            beltline(
                "lot", "add", shop.path, "belt", "lorry 7", "--pile=p01", "--weighed-kg=400000",
                "--start", began - timedelta(seconds=10), "--end", began + timedelta(seconds=10),
            )  # fmt: skip
            for at, lines in ((began, raw), (began + timedelta(minutes=1), raw[:96])):
                with Camera(plant, "belt", belts.NM, belts.DARK, belts.WHITE) as camera:
                    camera.push(lines, at=at)
            eventually(lambda: shop.pile("P01")["source"] == "measured in lorry 7")

        measured = shop.pile("P01")
        assert (declared["stone_pct"], declared["scrap_class"]) == (None, "E1")
        assert measured["stone_pct"] > 5
        assert measured["scrap_class"] == "off grade"
        assert measured["metal_yield"] < declared["metal_yield"] - 0.07
        assert shop.used_t("P01") < planned_t / 2
        assert not shop.latest()["stale"]


def test_a_rolling_week_with_a_late_heat_and_a_missed_delivery_keeps_the_stock_right(shop):
    """The yard is simulated hour by hour, apart from the planner's ledger."""
    true_t = Counter({f"P0{number}": 500.0 for number in range(1, 7)})
    starts = {f"H{n + 1:03}": 6 * n for n in range(12)}
    deliveries = "pile,due,mass_t,arrived\nP01,2030-01-08,100,\nP02,2030-01-07 20:00,60,"
    (shop.yard / "deliveries.csv").write_text(deliveries)
    shop.replan(-1)
    melted = {}
    for hour in range(60):
        if hour in (24, 48):  # Tuesday's lorry for P01 never comes
            true_t.update({pile: 100 for pile in true_t if (pile, hour) != ("P01", 24)})
        if hour == 27:  # and Monday's for P02 is late
            true_t["P02"] += 60
            (shop.yard / "deliveries.csv").write_text(deliveries + "2030-01-08 03:00")
        if hour == 19:  # H004 was frozen at 18:00, but the furnace was down
            starts["H004"] = 26
            edit(shop.yard, "heats", "H004", start=MONDAY + 26 * HOUR)
        for heat in [heat for heat, start in starts.items() if start == hour != 18]:
            charge = {pile: t for (name, pile), t in shop.charges().items() if name == heat}
            if heat == "H003":  # the crane driver knew better
                charge = {"P02": 60, "P06": 44}
                (shop.yard / "charged.csv").write_text(
                    "heat,pile,grabs,mass_t\nh003,P02,,60\nh003,P06,11,"
                )
            true_t.subtract(charge)
            melted |= {(heat, pile): t for pile, t in charge.items()}
        if hour in (0, 12, 18, 19, 25, 27, 36, 49, 59):
            shop.replan(hour + 0.5)
            today = (MONDAY + hour * HOUR).date()
            stock_t = {r["pile"]: r["arrived_t"] for r in shop.table("stock") if r["day"] == today}
            assert (stock_t == pytest.approx(true_t)) == (hour != 18), hour
            assert melted.items() <= shop.charges().items()
    states = Counter(row["state"] for row in shop.table("heats"))
    assert states == {"frozen": 9, "charged": 1, "planned": 2}
    assert "100 t for P01, due Tue 08 Jan 00:00, has not arrived." in shop.latest()["notes"]


def test_recipes_are_kept_unless_a_change_pays(shop):
    shop.replan(-3)
    first = shop.charges()
    edit(shop.yard, "piles", "P03", price_per_t=324)
    assert shop.replan(-2)
    assert shop.charges() == first
    edit(shop.yard, "piles", "P03", price_per_t=450)
    shop.replan(-1)
    assert shop.charges() != first


def test_a_failed_or_infeasible_run_leaves_the_last_good_plan_marked_stale(shop):
    good = shop.replan(-5)
    assert shop.replan(-4) is None  # nothing has changed
    edit(shop.yard, "piles", "P01", stock_t="plenty")
    shop.replan(-3)
    assert (shop.latest()["id"], shop.latest()["stale"]) == (good, True)
    assert "row 2, column stock_t" in shop.latest()["stale_reason"]

    edit(shop.yard, "piles", stock_t=10)
    assert shop.replan(-2) > good
    assert shop.latest()["id"] == good
    assert "Buy " in shop.latest()["stale_reason"]

    edit(shop.yard, "piles", stock_t=500)
    shop.replan(-1)
    assert not shop.latest()["stale"]
    shop.connection.execute("UPDATE planner SET ran_at = now() - interval '1 hour'")
    assert shop.latest()["stale_reason"] == "The planner is not running."


def test_two_planners_never_publish_at_once(shop):
    with connect(shop.plant.services.database) as other, planning_turn(other) as held:
        assert held
        assert shop.replan(-1) is None
    assert count(shop.plant, "plans") == 0
    assert shop.replan(-1)


def test_a_stopped_planner_leaves_its_search_and_marks_nothing(shop):
    def stop():
        raise job.Stopped

    with pytest.raises(job.Stopped):
        job.replan(shop.connection, shop.plant, MONDAY, stop)
    assert count(shop.plant, "planner") == 0


def test_a_stored_plan_is_made_again_from_its_inputs_alone(shop, tmp_path):
    shop.replan(-1)
    edit(shop.yard, "piles", "P01", price_per_t=330)
    second = shop.replan(7)
    edit(shop.yard, "piles", "P02", price_per_t=100)
    shop.replan(8)
    summary = json.loads(
        beltline("plan", shop.path, "--id", second, "--again", "--json", "--out", tmp_path)
    )
    assert (summary["reproduced"], summary["stale"]) == (True, "It is not the plan in force.")


def test_only_what_lies_before_a_strip_still_in_flight_is_used(shop):
    save_lots(
        shop.connection, [Lot("belt", "delivery", "D1", MONDAY - 2 * HOUR, None, None, "P01", 5e5)]
    )
    at = [MONDAY - HOUR + timedelta(seconds=5 * n) for n in range(3)]
    measure(shop.connection, "belt", at[0], {"steel": 100}, "run", 0)
    measure(shop.connection, "belt", at[2], {"steel": 70, "stone": 30}, "run", 2)
    shop.replan(-0.5)
    assert (shop.pile("P01")["stone_pct"], shop.latest()["data_through"]) == (0, at[1])
    measure(shop.connection, "belt", at[1], {"steel": 100}, "run", 1)
    shop.replan(-0.4)
    assert shop.pile("P01")["stone_pct"] == 10


def test_the_stone_that_the_classifier_misses_is_counted(shop):
    """Half of all stone is called steel."""
    for material in ("steel", "stone"):
        shop.connection.execute(
            "INSERT INTO classes VALUES ('belt', 'model', %s, 100, 0, 1, 0)", [material]
        )
    shop.connection.execute(
        """INSERT INTO confusions VALUES ('belt', 'model', 'steel', 'steel', 1, 1),
        ('belt', 'model', 'steel', 'stone', 0, -1), ('belt', 'model', 'stone', 'stone', 0.5, 2)"""
    )
    save_lots(
        shop.connection, [Lot("belt", "delivery", "D1", MONDAY - 2 * HOUR, None, None, "P01", 5e5)]
    )
    measure(shop.connection, "belt", MONDAY - HOUR, {"steel": 95, "stone": 5})
    shop.replan(-0.5)
    assert shop.pile("P01")["stone_pct"] == 10


def test_fixed_recipes_are_solved_with_the_lines_contamination(tmp_path, any_database):
    (tmp_path / "recipes.json").write_text(json.dumps(fixed_recipes()))
    with Shop(tmp_path, 'yard = "recipes.json"', database=any_database) as shop:
        shop.replan(0)
        declared = shop.latest()
        measure(shop.connection, "belt", MONDAY, {"steel": 950, "stone": 50})
        shop.replan(0.5)
        assert shop.latest()["energy_kwh"] > declared["energy_kwh"]
        assert shop.pile("E1")["stone_pct"] == 5
        assert sum(row["repeats"] for row in shop.table("heats")) == declared["heats"]
        assert "kWh" in beltline("plan", shop.path, "--out", tmp_path / "out")

        measure(shop.connection, "belt", MONDAY + 2 * HOUR, {"steel": 980, "copper": 20})
        shop.replan(3)
        assert "The mix for rebar holds 1.01% Cu" in shop.latest()["stale_reason"]


def test_old_plans_keep_their_inputs_but_not_their_rows(shop):
    old = shop.replan(-2)
    shop.connection.execute("UPDATE plans SET made_at = now() - interval '2 days'")
    edit(shop.yard, "piles", "P01", price_per_t=330)
    new = shop.replan(-1)
    assert rows(shop.plant, "SELECT DISTINCT plan FROM plan_charges") == [{"plan": new}]
    assert rows(shop.plant, "SELECT document FROM plans WHERE id = %s", old)[0]["document"][
        "recipes"
    ]
