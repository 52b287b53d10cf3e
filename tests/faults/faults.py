"""The faults. Each takes a running plant and a random generator, and returns once it has struck."""

import signal
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import methodcaller

import psutil
from kafka import KafkaConsumer, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from psycopg.conninfo import conninfo_to_dict

from beltline.bus.publisher import Publisher
from beltline.bus.topics import MAX_MESSAGE_BYTES, Bus, partitions_of
from beltline.infra.supervisor import tethered
from beltline.models.file import load_model, save_model
from beltline.schemas.wire import encode
from tests import belts
from tests.services.processes import eventually, listener

ROLES = {
    "producer": "producer for belt",
    "worker": "worker 1",
    "sink": "sink",
    "planner": "planner",
}
TARGETS = [*ROLES, "broker", "database"]


def processes(rig, target):
    services = rig.plant.services
    if target in ROLES:
        return [psutil.Process(eventually(lambda: rig.roles.pids().get(ROLES[target])))]
    port = conninfo_to_dict(services.database)["port"]
    port = services.kafka.split(":")[1] if target == "broker" else port
    server = eventually(lambda: listener(int(port)))
    return [server, *server.children(recursive=True)]


def send(family, number):
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def kill(target, rig, rng):
    send(processes(rig, target), signal.SIGKILL)


def pause(target, rig, rng):
    """Sometimes for longer than a consumer group waits."""
    family = processes(rig, target)
    send(family, signal.SIGSTOP)
    time.sleep(rng.choice([2, 12]))
    send(family, signal.SIGCONT)


def add_worker(rig, rng):
    argv = [sys.executable, "-m", "beltline", "run", "worker", rig.path]
    if len(rig.extra_workers) < 3:
        rig.extra_workers.append(rig.stack.enter_context(tethered(argv)))
        time.sleep(3)


def remove_worker(rig, rng):
    if not rig.extra_workers:
        add_worker(rig, rng)
    rig.extra_workers.pop(0).send_signal(rng.choice([signal.SIGTERM, signal.SIGKILL]))


def swap_model(rig, rng):
    """All but the same model under another hash, so that the rows stay comparable."""
    path = rig.plant.line("belt").sensor.model
    model = load_model(path)
    save_model(replace(model, unknown_distance=model.unknown_distance * (1 + 1e-12)), path)


def replay(which, rig, rng):
    """Every message of a topic arrives again."""
    bus = Bus.of(rig.plant.services)
    topic = getattr(bus, which)
    partitions = bus.ask(lambda admin: partitions_of(admin, topic))
    consumer = KafkaConsumer(**bus.consumer_settings(None))
    consumer.assign(partitions)
    ends = consumer.end_offsets(partitions)
    with Publisher(bus) as publisher:
        while any(consumer.position(each) < end for each, end in ends.items()):
            for batch in consumer.poll(500).values():
                for record in batch:
                    fresh = record.offset < ends[TopicPartition(topic, record.partition)]
                    if fresh and ("replayed", b"") not in record.headers:
                        publisher.send(topic, record.value, headers=[("replayed", b"")])
    consumer.close()


def inject(kind, rig, rng):
    good = encode(belts.cut(belts.record(belts.scatter(48)))[0])
    message = {
        "corrupt": good[: rng.randrange(10, len(good))],
        "oversized": good[:10] + bytes(MAX_MESSAGE_BYTES - 5000),
        "unknown-version": good[:2] + rng.randbytes(8) + good[10:],
    }[kind]
    bus = Bus.of(rig.plant.services)
    with Publisher(bus) as publisher:
        publisher.send(
            rng.choice([bus.strips, bus.spectra, bus.results]), message, headers=[("replayed", b"")]
        )
    rig.bad_messages += 1


def refuse_results(rig, rng):
    """Kafka rejects every result for a while. A worker that commits too early loses them."""
    bus = Bus.of(rig.plant.services)
    for limit, wait_s in ((100, 4), (MAX_MESSAGE_BYTES, 0)):
        configs = {"max.message.bytes": str(limit)}
        change = ConfigResource(ConfigResourceType.TOPIC, bus.results, configs)
        bus.ask(methodcaller("alter_configs", [change]))
        time.sleep(wait_s)


FAULTS = {
    **{f"kill {target}": partial(kill, target) for target in TARGETS},
    **{f"pause {target}": partial(pause, target) for target in TARGETS},
    "add worker": add_worker,
    "remove worker": remove_worker,
    "swap model": swap_model,
    "refuse results": refuse_results,
    **{f"replay {topic}": partial(replay, topic) for topic in ("strips", "results")},
    **{f"inject {k}": partial(inject, k) for k in ("corrupt", "oversized", "unknown-version")},
}
