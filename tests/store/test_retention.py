from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from beltline.consumers import retention as role
from beltline.schemas.plant import Plant
from beltline.store import retention
from beltline.store.database import connect
from beltline.store.plant import prepare
from beltline.store.results import store_results
from tests import belts
from tests.plants import contents, count, in_thread
from tests.services.processes import eventually

LINE = {"target": "PP", "scanner": {"model": "m", "pixel_width_mm": 2, "belt_speed_m_s": 1.92}}
AGES_DAYS = [100, 50, 32, 29.9, 0]
EACH = 2 * 8  # objects of one age


def plant_on(database, **retention):
    lines = {"a": LINE, "b": LINE}
    return Plant(lines=lines, services={"database": database}, retention=retention)


@pytest.fixture
def results():
    (result,) = belts.results(belts.cut(belts.record(belts.scatter(48))))
    times = [datetime.now(UTC) - timedelta(days) for days in AGES_DAYS]
    return [
        replace(
            result, span=replace(result.span, line=line, run=str(at), started_at=at, ended_at=at)
        )
        for line in "ab"
        for at in times
    ]


@pytest.fixture
def db(any_database, results):
    with connect(any_database) as connection:
        prepare(connection, plant_on(any_database))
        store_results(connection, results)
        lot = "(line, kind, name, started_at) VALUES ('a', 'bale', '1', '2001-01-01')"
        connection.execute(f"INSERT INTO lots {lot}")
        yield connection


def test_only_old_object_rows_go_and_a_replay_counts_nothing_again(db, any_database, results):
    plant, before = plant_on(any_database, objects_days=30), contents(db)
    with in_thread(role, plant):
        eventually(lambda: count(plant, "objects") == 2 * EACH)
    assert store_results(db, results) == 0
    assert count(plant, "objects WHERE time > now() - interval '30 days'") == 2 * EACH
    assert contents(db) | {"objects": None} == before | {"objects": None}


def test_without_a_retention_nothing_goes(db, any_database):
    before = contents(db)
    with in_thread(role, plant_on(any_database)):
        pass
    assert contents(db) == before


def test_rows_go_in_bounded_batches_or_in_whole_chunks(db, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 20)
    steps = list(iter(lambda: retention.expire_objects(db, timedelta(30)), 0))
    assert steps == ([3] if retention.objects_in_chunks(db) else [20, 20, 8])


def test_compression_is_set_up_only_where_the_edition_has_it(db):
    (edition,) = db.execute("SELECT current_setting('timescaledb.license', true) AS name")
    for _ in range(2):
        assert retention.compress_objects(db) == (edition["name"] == "timescale")
