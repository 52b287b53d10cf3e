"""Ten camera lines through one worker, through four, and through the loss of a broker.

python -m tests.scale.runs SECONDS
"""

import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import cache
from pathlib import Path

from beltline.bus.progress import lag
from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus, create_topics
from beltline.infra.kafka import local_kafka
from beltline.infra.postgres import local_postgres
from beltline.infra.supervisor import Supervisor
from beltline.schemas.plant import read_plant
from beltline.store.database import connect
from beltline.store.plant import prepare
from tests import belts
from tests.plants import count, rows, write_plant
from tests.services.brokers import kafka_cluster
from tests.services.processes import eventually, listener
from tests.services.servers import empty_database

LINES = [f"camera-{number}" for number in range(10)]
LINE = """
[lines.{}]
target = "PP"
scanner = {{model = "belt.model", pixel_width_mm = 2, belt_speed_m_s = 1.92}}
"""
EXACT = {
    "results": "line, run, sequence, first_row, end_row, started_at, ended_at, model",
    "runs": "line, run, counted::text, last_sequence, whole",
    "objects": "line, run, id, objects::text",
    "dead_letters": "source, time, reason",
}
SUMS = """
    SELECT line, bucket, material, objects, round(mass_g::numeric, 6) FROM compositions
    ORDER BY 1, 2, 3
"""
LONGEST_PAUSE = """
    SELECT max(pause)
    FROM (SELECT stored_at - lag(stored_at) OVER (ORDER BY stored_at) AS pause FROM results) AS each
"""
PATIENCE_S = 180


@cache
def scene(line):
    seed = LINES.index(line)
    return belts.cut(belts.record(belts.scatter(640, seed), seed), belts.cutter(line=line))


def second_of_strips(second):
    """Each line repeats a second of belt of its own, as a new run."""
    later = timedelta(seconds=second)
    for line in LINES:
        for strip in scene(line):
            span = strip.span
            times = {"started_at": span.started_at + later, "ended_at": span.ended_at + later}
            yield replace(strip, span=replace(span, run=str(second), **times))


@contextmanager
def working(folder, kafka, server, workers):
    """A plant with a sink, once every one of its workers holds partitions."""
    with empty_database(server) as database, Supervisor() as roles:
        lines = "".join(map(LINE.format, LINES))
        path = write_plant(folder, lines, kafka=kafka, database=database, partitions=8)
        plant = read_plant(path)
        create_topics(Bus.of(plant.services))
        with connect(database) as connection:
            prepare(connection, plant)
        children = [
            roles.start(f"{role} {number}", [sys.executable, "-m", "beltline", "run", role, path])
            for number, role in enumerate(["sink", *["worker"] * workers])
        ]
        eventually(lambda: busy_workers(Bus.of(plant.services)) == workers, PATIENCE_S)
        yield plant
        print(f"Restarts: { {child.name: child.deaths for child in children} }")


def busy_workers(bus):
    time.sleep(0.3)
    group = bus.ask(lambda admin: admin.describe_groups([bus.workers]), PATIENCE_S)[bus.workers]
    return len(group["members"]) if group["group_state"] == "Stable" else 0


def feed(plant, seconds, halfway=None):
    """With something to do `halfway`, the strips come at the cameras' pace."""
    with Publisher(Bus.of(plant.services)) as publisher:
        for second in range(seconds):
            for number, strip in enumerate(second_of_strips(second)):
                publisher.publish(strip)
                if halfway and (second, number) == (seconds // 2, 40):
                    halfway()
            time.sleep(1 if halfway else 0)


def stored(plant, seconds):
    eventually(lambda: count(plant, "runs WHERE whole") == seconds * len(LINES), PATIENCE_S)
    eventually(lambda: not any(lag(Bus.of(plant.services)).values()), PATIENCE_S)
    tables = {
        table: rows(plant, f"SELECT {columns} FROM {table} ORDER BY 1, 2, 3")
        for table, columns in EXACT.items()
    }
    return tables | {"compositions": rows(plant, SUMS)}


def undisturbed(folder, kafka, server, seconds, workers):
    with working(folder, kafka, server, workers) as plant:
        feed(plant, seconds)
        return stored(plant, seconds)


def losing_a_broker(folder, server, seconds, victim):
    """SIGKILL, for good, the broker that leads the cluster or that coordinates the groups."""
    with kafka_cluster(folder / "cluster") as brokers:
        kafka = ",".join(address for address, _ in brokers.values())
        with working(folder / "plant", kafka, server, workers=4) as plant:
            bus = Bus.of(plant.services)
            address, stack = brokers[bus.ask(VICTIMS[victim])]
            broker = listener(int(address.split(":")[1]))

            def kill():
                broker.kill()
                stack.close()

            feed(plant, seconds, kill)
            contents = stored(plant, seconds)
            cluster = bus.ask(lambda admin: admin.describe_cluster())
            assert sum(each["is_fenced"] for each in cluster["brokers"]) == 1
            (pause,) = rows(plant, LONGEST_PAUSE)
            print(f"Without the {victim}, nothing was stored for {pause['max']}.")
            return contents


VICTIMS = {
    "controller": lambda admin: leader_of(admin.describe_metadata_quorum()["topics"]),
    "coordinator": lambda admin: leader_of(admin.describe_topics(["__consumer_offsets"])),
}


def leader_of(topics):
    return topics[0]["partitions"][0]["leader_id"]


if __name__ == "__main__":
    seconds = int(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, local_postgres(Path(scratch, "db")) as server:
        with local_kafka(Path(scratch, "kafka")) as kafka:
            expected = undisturbed(Path(scratch, "one"), kafka, server, seconds, workers=1)
            assert undisturbed(Path(scratch, "four"), kafka, server, seconds, workers=4) == expected
        for victim in VICTIMS:
            assert losing_a_broker(Path(scratch, victim), server, seconds, victim) == expected
    print({table: len(found) for table, found in expected.items()}, "rows, the same each time")
