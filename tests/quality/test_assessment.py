from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from beltline.errors import InputError
from beltline.quality.assessment import assess
from beltline.quality.lots import judge_due_lots
from beltline.quality.models import adopt_sorted_lot, forget_sorted_lot, register_models
from beltline.quality.seen import Stretch
from tests.lots import FINDS_A_QUARTER, at, piece

CLEAN, DIRTY = [0.98, 0.01, 0.01], [0.90, 0.02, 0.08]
NO_PVC = "specification.forbidden.PVC.over_g = 100\n"


def checks(found):
    return {check.name: check.verdict for check in found.checks}


def verdicts(belt):
    judge_due_lots(belt.connection, belt.plant)
    return {row["name"]: row["verdict"] for row in belt.rows("SELECT * FROM judged_lots")}


@pytest.mark.parametrize(
    ("mix", "verdict"),
    [(CLEAN, "pass"), (DIRTY, "fail"), ([0.94, 0.01, 0.05], "too close to call")],
)
def test_a_lot_is_judged_on_its_corrected_share(make_belt, mix, verdict):
    belt = make_belt(rates=FINDS_A_QUARTER)
    belt.feed(mix)
    found = belt.assess()
    assert found.verdict == verdict
    assert found.purity.low < belt.truth[0] < found.purity.high
    assert found.purity.raw > 0.94
    assert "at least 94%" in found.reason


def test_classes_that_the_model_cannot_separate_widen_the_interval(make_belt):
    alike = np.array([[0.52, 0.48, 0, 0], [0.48, 0.52, 0, 0], [0, 0, 1, 0]])
    belt = make_belt("specification.limits.PVC.most_pct = 3", rates=alike, validated=100)
    belt.feed(CLEAN)
    found = belt.assess()
    assert found.purity.low < 0.1 < 0.98 < found.purity.high
    assert checks(found) == {"purity": "too close to call", "PVC": "pass"}


def test_a_model_with_no_known_confusions_passes_nothing(make_belt):
    belt = make_belt()
    belt.store([replace(result, model="stranger") for result in belt.results(CLEAN)])
    found = belt.assess()
    assert (found.verdict, found.purity.low) == ("too close to call", None)
    assert found.purity.share == found.purity.raw == pytest.approx(belt.truth[0])


def test_neighbouring_lots_share_out_every_object_once(make_belt):
    belt = make_belt()
    belt.feed(DIRTY)
    cuts = [0, 2, 3.5, 12, 43.2, 60]
    lots = [belt.assess(*ends) for ends in pairwise(cuts)]
    assert [sum(row["objects"] for row in lot.materials) for lot in lots] == [
        200,
        200,
        800,
        3200,
        1600,
    ]
    assert sum(lot.sensor_kg for lot in lots) == pytest.approx(belt.assess().sensor_kg)
    assert {lot.measured for lot in lots} == {1}


def test_a_bale_is_shifted_by_the_time_to_the_baler_and_a_delivery_is_not(make_belt):
    belt = make_belt("to_baler_s = 60")
    belt.feed(DIRTY)
    belt.feed(CLEAN, first_s=60)
    belt.mark("bale", 60, 120)
    belt.mark("delivery", 60, 120, kind="delivery")
    assert verdicts(belt) == {"bale": "fail", "delivery": "pass"}


def test_a_lot_waits_for_strips_in_flight_and_is_judged_again_when_they_come(make_belt):
    belt = make_belt()
    results = belt.results(CLEAN)
    belt.store(results[:20] + results[30:])
    belt.mark()
    assert verdicts(belt) == {"B1": "waiting"}
    belt.go_quiet()
    assert verdicts(belt) == {"B1": "too close to call"}
    assert belt.assess().measured == pytest.approx(5 / 6)
    belt.store(results)
    assert verdicts(belt) == {"B1": "pass"}
    belt.mark(until_s=90)
    belt.go_quiet()
    assert verdicts(belt) == {"B1": "too close to call"}


def test_a_lot_that_has_just_ended_waits_for_its_sensor(make_belt):
    belt, now = make_belt(), datetime.now(UTC)
    assert (
        assess(
            belt.connection, belt.plant, Stretch("belt", now - timedelta(minutes=1), now)
        ).verdict
        == "waiting"
    )
    assert belt.assess().verdict == "not measured"


@pytest.mark.parametrize(
    ("mix", "idle", "lost", "verdict"),
    [
        (CLEAN, "unmeasured_rows", 1, "pass"),
        (CLEAN, "unmeasured_rows", 4, "too close to call"),
        (CLEAN, "stopped_rows", 30, "pass"),
        (DIRTY, "unmeasured_rows", 4, "fail"),
        (DIRTY, "unmeasured_rows", 40, "too close to call"),
    ],
)
def test_the_missing_part_counts_against_a_verdict_only_if_it_could_change_it(
    make_belt, mix, idle, lost, verdict
):
    belt = make_belt()
    blank = [belt.result(n, [], **{idle: 100}) for n in range(lost)]
    belt.store(blank + belt.results(mix, first_s=lost, seconds=60 - lost))
    assert belt.assess().verdict == verdict


def test_a_limit_that_the_sensor_cannot_see_is_not_measured_and_never_passed(make_belt):
    belt = make_belt(
        "specification.limits.metal = {materials = ['steel'], most_pct = 0.5}\n"
        "specification.limits.others = {materials = ['PET', 'PS'], most_pct = 3}\n"
        "specification.forbidden.stone = {}"
    )
    belt.feed(CLEAN)
    found = belt.assess()
    assert checks(found) == {"purity": "pass"} | dict.fromkeys(
        ["metal", "others", "stone"], "not measured"
    )
    assert found.reason.endswith("Not measured: metal, others, stone.")
    belt.feed([0.95, 0.05, 0], first_s=60)
    assert checks(belt.assess(60, 120))["others"] == "fail"


def test_unknown_material_counts_against_a_limit(make_belt):
    belt = make_belt("specification.limits.PVC.most_pct = 2")
    belt.feed(CLEAN)
    assert belt.assess().verdict == "pass"
    belt.store([belt.result(5, [piece(n, 3) for n in range(80)], sequence=0)])
    assert checks(belt.assess()) == {"purity": "pass", "PVC": "too close to call"}


def test_a_forbidden_item_is_weighed_whole_and_any_missing_strip_could_hold_one(make_belt):
    belt = make_belt(NO_PVC)
    results = belt.results(CLEAN, seconds=120, count=12_000)
    belt.store(results[:100] + results[101:])
    belt.go_quiet()
    assert belt.assess().verdict == "pass"
    assert checks(belt.assess(60, 120)) == {"purity": "pass", "PVC": "too close to call"}
    belt.store([belt.result(59, [piece(1, 2, 30_000)], sequence=0)])
    assert belt.assess().verdict == "pass"
    belt.store([belt.result(60, [piece(1, 2, 30_000, counted=False)], sequence=1)])
    assert belt.assess().reason == "Forbidden PVC over 100 g: 1 found."
    belt.connection.execute("DELETE FROM objects")
    assert checks(belt.assess())["PVC"] == "not measured"


def test_a_scale_reading_calibrates_the_line(make_belt):
    belt = make_belt()
    belt.feed(CLEAN)
    belt.mark(weighed_kg=1.25 * belt.assess().sensor_kg)
    verdicts(belt)
    assert belt.rows("SELECT factor FROM mass_factors")[0]["factor"] == pytest.approx(1.25)


def test_a_sorted_lot_replaces_confusions_that_training_got_wrong(make_belt):
    belt = make_belt()
    belt.rates = FINDS_A_QUARTER
    belt.feed(DIRTY, count=20_000)
    sorted_kg, stretch = (
        dict(zip(["PP", "PET", "PVC"], belt.truth, strict=True)),
        Stretch("belt", at(0), at(60)),
    )
    belt.feed([0.87, 0.02, 0.11], first_s=60, count=20_000)
    before = belt.assess(60, 120).purity.share
    adopt_sorted_lot(belt.connection, belt.plant, "B1", stretch, sorted_kg)
    register_models(belt.connection, belt.plant)
    assert (
        abs(belt.assess(60, 120).purity.share - belt.truth[0])
        < 0.015
        < 0.05
        < before - belt.truth[0]
    )
    forget_sorted_lot(belt.connection, belt.plant, "belt")
    assert belt.assess(60, 120).purity.share == before
    with pytest.raises(InputError, match="no class 'pvc'"):
        adopt_sorted_lot(belt.connection, belt.plant, "B1", stretch, {"pvc": 1})
