import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.optimiser.camera import measured_week
from beltline.optimiser.yard.ledger import read_week
from beltline.schemas.planner import USUAL_MATERIALS, Dirt, Planner
from beltline.store.lots import Seen
from tests.yards import HOUR, MONDAY, edit, small_yard

SETTINGS = Planner(yard="yard", line="scrap", normal_dirt_pct=Dirt(stone=0.2))


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    edit(yard := small_yard(tmp_path_factory.mktemp("yard")), "piles", stock_t=100)
    return read_week(yard)


def delivery(mass_kg, weighed_t=100, name="D1", hours_ago=1):
    return Seen(name, "p02", 1000 * weighed_t, MONDAY - hours_ago * HOUR, mass_kg)


def after(week, *seen, **settings):
    return measured_week(week, seen, SETTINGS.model_copy(update=settings), MONDAY)


def test_stone_beyond_the_normal_costs_yield_lime_energy_and_class_by_the_deliverys_share(week):
    measured = after(week, delivery({"Steel": 978, "stone": 22}, weighed_t=25))
    declared, pile = week.piles[1], measured.piles[1]
    assert pile.metal_yield == pytest.approx(declared.metal_yield - 0.25 * 0.02 * 1.5)
    assert pile.lime_t_per_t == pytest.approx(declared.lime_t_per_t + 0.25 * 0.02 * 1.3)
    assert pile.energy_kwh_per_t > declared.energy_kwh_per_t
    assert (declared.scrap_class, pile.scrap_class) == ("E2", "E3")
    assert measured.piles[2:] == week.piles[2:]


def test_rust_is_iron_with_a_little_oxide(week):
    pile = after(week, delivery({"dark rust": 998, "stone": 2})).piles[1]
    assert pile.metal_yield == pytest.approx(week.piles[1].metal_yield - 0.018, abs=1e-4)
    assert pile.scrap_class == "E2"


@given(st.dictionaries(st.sampled_from([*USUAL_MATERIALS, "unknown"]), st.floats(0, 1e4)))
def test_copper_is_never_lowered(week, mass_kg):
    measured = after(week, delivery(mass_kg), normal_dirt_pct=Dirt(copper=0.1))
    declared, copper = (each.piles[1].elements["Cu"] for each in (week, measured))
    assert copper.pct >= declared.pct
    assert copper.sd >= declared.sd


def test_seen_copper_is_added_to_the_dissolved(week):
    pile = after(week, delivery({"steel": 999, "copper": 1})).piles[1]
    assert pile.elements["Cu"].pct == pytest.approx(week.piles[1].elements["Cu"].pct + 0.1)


def test_seen_copper_counts_against_a_limit_on_a_sum(tmp_path):
    edit(yard := small_yard(tmp_path), "piles", stock_t=100)
    edit(yard, "grades", **{"Sn + cu_max_pct": 0.5})
    week = read_week(yard)
    measured = after(week, delivery({"steel": 999, "copper": 1}))
    declared, seen = (each.piles[1].elements["Sn + cu"] for each in (week, measured))
    assert seen.pct == pytest.approx(declared.pct + 0.1)


def test_newer_deliveries_displace_older_ones(week):
    old = delivery({"steel": 900, "stone": 100}, name="old", hours_ago=9)
    new = delivery({"steel": 1000}, weighed_t=80)
    assert after(week, old, new).quality["P02"].dirt_pct.stone == pytest.approx(2)


@pytest.mark.parametrize(
    ("seen", "reason"),
    [
        (delivery({"steel": 9, "stone": 1}), "only 10.0 kg of D1 was seen"),
        (delivery({"steel": 900, "stone": 100}, hours_ago=200), "the data from D1 is stale"),
        (delivery({"steel": 500, "unknown": 500}), "50% of D1 was not recognised"),
    ],
)
def test_poor_data_leaves_the_declared_values_and_says_so(week, seen, reason):
    measured = after(week, seen)
    assert measured.piles == week.piles
    assert measured.quality["P02"].note == f"declared: {reason}"
    assert any(reason in note for note in measured.notes)


def test_a_material_with_no_meaning_is_not_taken_for_iron(week):
    seen = delivery({"steel": 950, "Guss": 50})
    unmapped, mapped = after(week, seen), after(week, seen, materials={"guss": "iron"})
    assert unmapped.quality["P02"].dirt_pct.stone == 5
    assert "planner.materials lacks Guss" in unmapped.notes[0]
    assert mapped.quality["P02"].dirt_pct.stone == 0
