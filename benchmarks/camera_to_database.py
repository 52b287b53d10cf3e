"""From cameras through Kafka and Faust into the database, with everything on this machine.

    python benchmarks/camera_to_database.py CAPTURE paced CAMERAS SECONDS
    python benchmarks/camera_to_database.py CAPTURE race

CAPTURE is a folder with `labels.hdr`, which is looped through the push API. `paced` pushes 670
lines a second from each camera and reports lag, latency, CPU and memory. `race` pushes as fast as
it can, beside a peer that sends raw lines through the same Kafka into the plain pipeline.
"""

import os
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from kafka import KafkaConsumer, TopicPartition
from lines_to_objects import Plain

from beltline.bus.progress import lag
from beltline.bus.publisher import Publisher
from beltline.bus.topics import MAX_MESSAGE_BYTES, Bus
from beltline.formats.capture import open_capture
from beltline.formats.labels import read_labels
from beltline.infra.bench import SPAWN, bench, train_on_capture
from beltline.infra.supervisor import ONE_THREAD
from beltline.schemas.plant import read_plant
from beltline.store.database import connect

RATE_HZ = 670
RAW_BLOCK = 32  # lines in a message of the peer
RACE_LOOPS = 15


class Meter:
    """Samples the CPU time and memory of each process, the lag, and Kafka's disk."""

    def __init__(self, running):
        self.running, self.roles = (
            running,
            {pid: name for name, pid in running.roles.pids().items()},
        )
        self.cpu_s, self.names = defaultdict(list), {}
        self.rss_mb, self.lags, self.disk_gb = defaultdict(list), [], []

    def __call__(self):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                name = self.roles.get(process.pid, process.name().replace("python", "camera"))
                self.cpu_s[process.pid].append(sum(process.cpu_times()[:2]))
                self.rss_mb[process.pid].append(process.memory_info().rss / 1e6)
                self.names.setdefault(process.pid, name)
        if len(self.disk_gb) % 5 == 0:
            self.lags.append(lag(Bus.of(self.running.plant.services))["strips"])
        with suppress(FileNotFoundError):
            logs = self.running.plant.data.glob("kafka/data/*/*.log")
            self.disk_gb.append(sum(log.stat().st_size for log in logs) / 1e9)

    def report(self, seconds):
        print("strips waiting, most in each fifth:", *map(max, np.array_split(self.lags, 5)))
        print(f"Kafka's disk: at most {max(self.disk_gb):.1f} GB")
        for name in sorted(set(self.names.values()) - {"sh"}):
            pids = [pid for pid in self.names if self.names[pid] == name]
            cores = sum(self.cpu_s[pid][-1] - self.cpu_s[pid][0] for pid in pids) / seconds
            memory = max((self.rss_mb[pid] for pid in pids if len(self.rss_mb[pid]) >= 5), key=max)
            fifths = " ".join(f"{max(part):.0f}" for part in np.array_split(memory, 5))
            print(f"  {name:12}{cores:6.3f} cores, MB in each fifth: {fifths}")


def paced(capture, model, cameras, seconds):
    with bench(capture, model, cameras, workers=1 + (cameras > 2)) as plant:
        once, meter = plant.feed(1, 1, RATE_HZ), Meter(plant.running)
        stored = plant.feed(cameras, round(seconds * RATE_HZ / once["lines"]), RATE_HZ, meter)
    print(f"{cameras} cameras for {seconds} s: the last row was in after {stored['seconds']:.2f} s")
    print(f"{stored['lines']} lines, {stored['objects'] / once['objects']:.3f} times the objects")
    print(
        "a strip's first line to its row: p50 {:.3f} s, p99 {:.3f} s".format(*stored["latency_s"])
    )
    meter.report(seconds)


def raw_producer(path, folder, number, gate):
    raw = open_capture(folder).rows(0, 640)
    with Publisher(Bus.of(read_plant(path).services)) as publisher:
        gate.wait()
        for block in np.split(raw, 640 // RAW_BLOCK) * RACE_LOOPS:
            publisher.send(f"raw{number}", block.tobytes())


def raw_consumer(path, folder, number, gate):
    capture, services = open_capture(folder), read_plant(path).services
    plain = Plain(capture, capture.rows(0, 200), read_labels(folder / "labels.hdr")[0][:200])
    consumer = KafkaConsumer(**Bus.of(services).consumer_settings(None))
    consumer.assign([TopicPartition(f"raw{number}", 0)])
    with connect(services.database) as db:
        gate.wait()
        for _ in range(RACE_LOOPS):
            blocks = (
                np.frombuffer(next(consumer).value, np.uint16) for _ in range(640 // RAW_BLOCK)
            )
            classes = [plain.classes(block.reshape(-1, *capture.dark.shape)) for block in blocks]
            with db.cursor().copy("COPY plain_objects FROM STDIN") as copy:
                for row in plain.vote(np.vstack(classes)).tolist():
                    copy.write_row(row)


def race(capture, model):
    with bench(capture, model, cameras=2, workers=2) as plant:
        stored = plant.feed(2, 3 * RACE_LOOPS, np.inf)
        ours, services = stored["lines"] / stored["seconds"], plant.running.plant.services

        with connect(services.database) as db:
            db.execute("CREATE TABLE plain_objects (y real, x real, class real)")
        topic = {"num_partitions": 1, "configs": {"max.message.bytes": str(MAX_MESSAGE_BYTES)}}
        topics = {"raw0": topic, "raw1": topic}
        Bus.of(services).ask(lambda admin: admin.create_topics(topics, wait_for_metadata=True))
        gate = SPAWN.Barrier(5)
        peers = [
            SPAWN.Process(target=role, args=(plant.path, capture, number, gate))
            for role in (raw_producer, raw_consumer)
            for number in range(2)
        ]
        for peer in peers:
            peer.start()
        gate.wait()
        started = time.time()
        for peer in peers:
            peer.join()
        assert not any(peer.exitcode for peer in peers)
        theirs = 2 * 640 * RACE_LOOPS / (time.time() - started)
    print(f"lines a second: Beltline {ours:.0f} ({ours / RATE_HZ:.1f} cameras), peer {theirs:.0f}")
    print(f"{ours / theirs:.1f} times as fast")


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    capture, mode, *numbers = Path(sys.argv[1]).resolve(), *sys.argv[2:]
    with tempfile.TemporaryDirectory() as scratch:
        train_on_capture(capture, model := Path(scratch, "model"))
        {"paced": paced, "race": race}[mode](capture, model, *map(int, numbers))
