from beltline.bus.topics import Bus, partitions_of
from tests.scale import runs
from tests.services.processes import eventually


def test_a_worker_takes_up_partitions_that_it_did_not_hear_of_at_its_start(
    tmp_path, kafka, postgresql_server
):
    with runs.working(tmp_path, kafka, postgresql_server, workers=1) as plant:
        bus = Bus.of(plant.services)
        bus.ask(lambda admin: admin.create_partitions({bus.strips: 16}))
        eventually(lambda: len(bus.ask(lambda admin: partitions_of(admin, bus.strips))) == 16)
        runs.feed(plant, seconds=1)
        assert len(runs.stored(plant, seconds=1)["objects"]) == len(runs.LINES) * 104
