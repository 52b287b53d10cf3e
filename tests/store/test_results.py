from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import psycopg
import pytest

from beltline.errors import InputError
from beltline.schemas.plant import Plant
from beltline.store.database import connect, migrate, sql
from beltline.store.plant import prepare
from beltline.store.results import store_results
from tests import belts

SCANNER = {"model": "m", "pixel_width_mm": 2, "belt_speed_m_s": 1.92}
PLANT = Plant(lines={"belt": {"target": "PP", "scanner": SCANNER}})
EVER = datetime.fromtimestamp(0, UTC)


@pytest.fixture
def db(any_database):
    with connect(any_database) as connection:
        prepare(connection, PLANT)
        yield connection


@pytest.fixture(scope="module")
def results():
    return belts.results(belts.cut(belts.record(belts.scatter(640))), {"PP": 2.0})


def one(db, query, *values):
    return db.execute(query, values or None).fetchone()


def test_any_order_and_any_repeats_count_each_object_once(db, results):
    rng = np.random.default_rng(0)
    replayed = [results[index] for index in rng.permutation(3 * len(results)) % len(results)]
    new = [store_results(db, replayed[first : first + 4]) for first in range(0, len(replayed), 4)]
    pieces = [piece for result in results for piece in result.objects]
    mass = {name: sum(p.mass_g for p in pieces if p.material == name) for name in ("PP", "PET")}
    assert sum(new) == len(results)
    assert one(db, "SELECT count(*) FROM objects")["count"] == len(pieces)
    assert one(db, sql("line_totals"), EVER) == {
        "line": "belt",
        "objects": len(pieces),
        "purity": pytest.approx(mass["PP"] / sum(mass.values())),
    }
    assumed = one(db, "SELECT sum(assumed_mass_g) FROM compositions")["sum"]
    assert assumed == pytest.approx(mass["PET"])
    assert one(db, "SELECT sum(measured_s) FROM belt_time")["sum"] == pytest.approx(1)
    assert one(db, "SELECT whole FROM runs")["whole"]


def test_a_result_sent_again_with_another_time_or_model_adds_nothing(db, results):
    store_results(db, results)
    now = datetime.now(UTC)
    again = [
        replace(r, model="other", span=replace(r.span, started_at=now, ended_at=now))
        for r in results
    ]
    db.execute("DELETE FROM objects")  # as retention would
    assert store_results(db, again) == 0


def test_what_is_missing_is_a_gap_and_holds_the_line_back_until_it_is_filled(db, results):
    store_results(db, results[:3] + results[5:])
    gap = one(db, "SELECT first_row, end_row FROM gaps")
    assert gap == {"first_row": results[3].span.first_row, "end_row": results[4].span.end_row}
    assert one(db, sql("line_status"))["complete_through"] == results[2].span.ended_at

    db.execute("UPDATE results SET stored_at = stored_at - interval '1 hour'")
    status = one(db, sql("line_status"))
    assert (status["gaps"], status["missing_rows"]) == (1, gap["end_row"] - gap["first_row"])
    assert status["complete_through"] == results[-1].span.ended_at

    assert store_results(db, results) == 2
    assert one(db, "SELECT * FROM gaps") is None


def test_a_run_with_no_last_strip_is_open(db, results):
    store_results(db, results[:-1])
    assert one(db, "SELECT end_row FROM open_runs")["end_row"] == results[-2].span.end_row


def test_an_empty_belt_has_no_purity(db, results):
    store_results(db, belts.results(belts.cut(belts.record(np.zeros((300, belts.WIDTH), int)))))
    assert one(db, sql("line_totals"), EVER) == {"line": "belt", "objects": 0, "purity": None}


def test_a_batch_is_stored_whole_or_not_at_all(db, results):
    bad = replace(results[1], objects=[replace(results[1].objects[0], mass_g=float("nan"))])
    with pytest.raises(psycopg.IntegrityError):
        store_results(db, [results[0], bad])
    assert store_results(db, results) == len(results)


def test_hypertables_are_used_where_timescaledb_is(db, request):
    found = one(db, "SELECT to_regclass('timescaledb_information.hypertables') AS view")["view"]
    assert bool(found) == ("timescaledb" in request.node.callspec.id)
    if found:
        names = one(db, f"SELECT array_agg(hypertable_name) AS all FROM {found}")["all"]
        assert {"objects", "compositions"} <= set(names)


def test_migrations_run_once_and_a_newer_database_is_refused(db):
    migrate(db)
    db.execute("INSERT INTO migrations (number) VALUES (9999)")
    with pytest.raises(InputError, match="Upgrade Beltline"):
        migrate(db)
