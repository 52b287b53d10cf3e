"""From cameras through Kafka and Faust into the database, with everything on this machine.

    python benchmarks/camera_to_database.py CAPTURE paced CAMERAS SECONDS
    python benchmarks/camera_to_database.py CAPTURE race

CAPTURE is a folder with `labels.hdr`, which is looped through the push API. `paced` pushes 670
lines a second from each camera and reports lag, latency, CPU and memory. `race` pushes as fast as
it can, beside a peer that sends raw lines through the same Kafka into the plain pipeline.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from kafka import KafkaConsumer, TopicPartition
from lines_to_objects import Plain

from beltline.bus.publisher import Publisher
from beltline.bus.topics import MAX_MESSAGE_BYTES, Bus
from beltline.formats.capture import open_capture
from beltline.formats.labels import read_labels
from beltline.infra.plant import running_plant
from beltline.infra.service import free_ports
from beltline.infra.status import lag
from beltline.infra.supervisor import ONE_THREAD
from beltline.producers.camera import Camera
from beltline.schemas.plant import read_plant
from beltline.store.database import connect

RATE_HZ = 670
GRABBED = 16  # lines that a camera's driver hands over at once
RAW_BLOCK = 32  # lines in a message of the peer
RACE_LOOPS = 15
LINE = """
[lines.camera{}]
target = "{}"
scanner = {{model = "model", pixel_width_mm = 1, belt_speed_m_s = 1, line_rate_hz = 670}}
"""
SPAWN = multiprocessing.get_context("spawn")


@contextmanager
def plant_for(capture, cameras, workers):
    with tempfile.TemporaryDirectory() as scratch:
        path, labels = Path(scratch, "plant.toml"), capture / "labels.hdr"
        train = ["train", capture, "--labels", labels, "--out", path.with_name("model")]
        subprocess.run([sys.executable, "-m", "beltline", *train], check=True, capture_output=True)
        target = next(iter(read_labels(labels)[1].values()))
        path.write_text(
            f"services = {{workers = {workers}, strips_disk_gb = 8}}\n"
            f"page.port = {free_ports(1)[0]}\n"
            + "".join(LINE.format(number, target) for number in range(cameras))
        )
        with running_plant(path) as running, connect(running.plant.services.database) as db:
            feed(path, capture, 1, 2, RATE_HZ, lambda: None)  # until every role is at work
            drain(running.plant)
            time.sleep(5)
            yield path, running, db, db.execute("SELECT now()").fetchone()["now"]


def push(path, folder, number, loops, rate_hz, gate, late_s):
    capture = open_capture(folder)
    raw = capture.rows(0, capture.lines)
    with Camera(path, f"camera{number}", capture.wavelength_nm, capture.dark, capture.white) as eye:
        gate.wait()
        started, pushed = time.time(), 0
        for _ in range(loops):
            for first in range(0, len(raw), GRABBED):
                lines = raw[first : first + GRABBED]
                pushed += len(lines)
                time.sleep(max(0, started + pushed / rate_hz - time.time()))
                eye.push(lines)
        late_s[number] = time.time() - started - pushed / rate_hz


def feed(path, capture, cameras, loops, rate_hz, each_second):
    """Returns when the cameras started, and how far the slowest ended behind its pace."""
    gate, late_s = SPAWN.Barrier(cameras + 1), SPAWN.Array("d", cameras)
    pushers = [
        SPAWN.Process(target=push, args=(path, capture, number, loops, rate_hz, gate, late_s))
        for number in range(cameras)
    ]
    for pusher in pushers:
        pusher.start()
    gate.wait()
    started = time.time()
    while alive := [pusher for pusher in pushers if pusher.is_alive()]:
        each_second()
        alive[0].join(1)
    assert not any(pusher.exitcode for pusher in pushers)
    return started, max(late_s)


def drain(plant):
    while any(lag(plant).values()):
        time.sleep(0.2)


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
            self.lags.append(lag(self.running.plant)["strips"])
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


def paced(capture, cameras, seconds):
    loops = round(seconds * RATE_HZ / open_capture(capture).lines)
    with plant_for(capture, cameras, workers=1 + (cameras > 2)) as (path, running, db, since):
        (one_loop,) = db.execute("SELECT count(*) / 2 AS objects FROM objects")
        meter = Meter(running)
        _, late_s = feed(path, capture, cameras, loops, RATE_HZ, meter)
        drain(running.plant)
        (stored,) = db.execute(
            """
            SELECT sum(end_row - first_row) AS rows, percentile_cont(ARRAY[0.5, 0.99])
                WITHIN GROUP (ORDER BY extract(epoch FROM stored_at - started_at)) AS latency,
                (SELECT count(*) FROM objects WHERE time > %(since)s) AS objects
            FROM results WHERE started_at > %(since)s
            """,
            {"since": since},
        )
    print(f"{cameras} cameras for {seconds} s; the slowest ended {late_s:.2f} s behind")
    print(f"{stored['rows']} rows, {stored['objects'] / one_loop['objects']:.3f} times the objects")
    print("a strip's first line to its row: p50 {:.3f} s, p99 {:.3f} s".format(*stored["latency"]))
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


def race(capture):
    with plant_for(capture, 2, workers=2) as (path, running, db, since):
        started, _ = feed(path, capture, 2, 3 * RACE_LOOPS, np.inf, lambda: None)
        drain(running.plant)
        query = "SELECT sum(end_row - first_row), max(stored_at) FROM results WHERE stored_at > %s"
        (stored,) = db.execute(query, [since])
        ours = float(stored["sum"]) / (stored["max"].timestamp() - started)

        db.execute("CREATE TABLE plain_objects (y real, x real, class real)")
        with Bus.of(running.plant.services).admin() as admin:
            topic = {"num_partitions": 1, "configs": {"max.message.bytes": str(MAX_MESSAGE_BYTES)}}
            admin.create_topics({"raw0": topic, "raw1": topic}, wait_for_metadata=True)
        gate = SPAWN.Barrier(5)
        peers = [
            SPAWN.Process(target=role, args=(path, capture, number, gate))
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
    capture, mode, *numbers = sys.argv[1:]
    {"paced": paced, "race": race}[mode](Path(capture).resolve(), *map(int, numbers))
