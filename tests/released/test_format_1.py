"""The files in `1/` were written by the first release, from simulated data. Never change them."""

import shutil
from pathlib import Path

import pytest

from beltline.infra.backup import restore
from beltline.producers.memory import Memory
from beltline.schemas.plant import read_plant
from beltline.schemas.wire import decode_result
from beltline.store.database import connect
from beltline.store.plant import prepare
from beltline.store.results import store_results
from beltline.streams.agents import Agents
from tests import belts
from tests.plants import count, rows

RELEASED = Path(__file__).with_name("1")
ROWS = {"objects": 105, "results": 13, "runs WHERE whole": 2, "lots": 1, "plans": 1}


@pytest.fixture
def plant(tmp_path):
    return read_plant(shutil.copytree(RELEASED, tmp_path / "plant") / "plant.toml")


def test_its_plant_file_and_models_give_the_same_answers_on_its_messages(plant):
    agents, then = Agents(plant), decode_result((RELEASED / "result.avro").read_bytes())
    now = agents.strip((RELEASED / "strip.avro").read_bytes())
    assert (now.span, now.model, len(now.objects)) == (then.span, then.model, 8)
    for piece, was in zip(now.objects, then.objects, strict=True):
        for name, value in vars(was).items():
            near = pytest.approx(value, abs=0.01) if isinstance(value, float) else value
            assert getattr(piece, name) == near
    (pellet,) = agents.readings((RELEASED / "readings.avro").read_bytes()).objects
    assert pellet.material == "PS"


def test_its_producer_s_memory_opens(plant):
    memory = Memory(plant, "belt")
    (saved,) = memory.folder.glob("runs/*.json")
    assert memory.run(saved.stem).cutting.pixel_width_mm == 2
    assert memory.belt(belts.NM, belts.WIDTH).reflectance == pytest.approx(0.05, abs=0.002)


def test_its_database_is_migrated_whole_and_takes_more(plant, kafka, database):
    plant = plant.served_by({"kafka": kafka, "database": database})
    restore(plant, RELEASED / "database.dump")
    with connect(database) as connection:
        prepare(connection, plant)
        assert {table: count(plant, table) for table in ROWS} == ROWS
        assert store_results(connection, [decode_result((RELEASED / "result.avro").read_bytes())])
    assert rows(plant, "SELECT sum(objects) FROM compositions")[0]["sum"] == ROWS["objects"] + 8
