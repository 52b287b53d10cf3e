"""How many cameras this machine can take: a capture is looped through a real, temporary plant."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from beltline.bus.progress import lag
from beltline.bus.topics import Bus
from beltline.errors import BeltlineError
from beltline.formats.capture import open_capture
from beltline.infra.plant import Running, running_plant
from beltline.infra.service import free_ports
from beltline.models.file import load_model, save_model
from beltline.models.lessons.captures import Source, examples_from_captures
from beltline.models.training import train
from beltline.producers.camera import Camera
from beltline.simulator.lines import PP_PACKAGING
from beltline.simulator.recording import record, write_capture
from beltline.simulator.scanner import FX17, Optics
from beltline.store.database import connect, sql

GRABBED = 16  # lines that a camera's driver hands over at once
MOST_LINES = 1024  # of a capture, which each camera holds in memory
SPAWN = multiprocessing.get_context("spawn")


def simulate_capture(folder: Path, cover: float = 0.25, optics: Optics = FX17) -> None:
    """A second of mixed flakes, with `labels.hdr`."""
    mix = dict.fromkeys(PP_PACKAGING.load.mix, 1.0)
    load = replace(PP_PACKAGING.load, mix=mix, diameter_mm=(15, 50), cover=cover)
    write_capture(record(load, round(optics.line_rate_hz), optics), folder)


def train_on_capture(folder: Path, model: Path) -> None:
    save_model(train(examples_from_captures([Source(folder, folder / "labels.hdr")])), model)


@dataclass(frozen=True)
class Bench:
    path: Path
    running: Running
    capture: Path
    line_rate_hz: float

    def feed(
        self,
        cameras: int,
        loops: int,
        rate_hz: float,
        each_second: Callable[[], None] = lambda: None,
    ) -> dict[str, Any]:
        """Push from each camera and wait for the database. Returns what `stored_since` gives."""
        gate = SPAWN.Barrier(cameras + 1)
        pushers = [
            SPAWN.Process(
                target=_push, args=(self.path, self.capture, n, loops, rate_hz, gate), daemon=True
            )
            for n in range(cameras)
        ]
        for pusher in pushers:
            pusher.start()
        while gate.n_waiting < cameras and all(pusher.is_alive() for pusher in pushers):
            time.sleep(0.1)
        with connect(self.running.plant.services.database) as connection:
            (clock,) = connection.execute("SELECT now()")
            if gate.n_waiting == cameras:
                gate.wait()
            for pusher in pushers:
                while pusher.is_alive() and not any(other.exitcode for other in pushers):
                    each_second()
                    pusher.join(1)
            if any(pusher.exitcode for pusher in pushers):
                raise BeltlineError("A camera failed; its message is above.")
            while any(lag(Bus.of(self.running.plant.services)).values()):
                time.sleep(0.2)
            (stored,) = connection.execute(sql("stored_since"), {"since": clock["now"]})
        return stored


@contextmanager
def bench(capture: Path, model: Path, cameras: int, workers: int) -> Iterator[Bench]:
    rate_hz = open_capture(capture).line_rate_hz or FX17.line_rate_hz
    scanner = {"model": str(model.absolute()), "line_rate_hz": rate_hz}
    scanner |= {"pixel_width_mm": 1, "belt_speed_m_s": 1}
    line = {"target": load_model(model).classes[0], "scanner": scanner}
    tables = {
        "services": {"workers": workers, "partitions": max(8, workers)},
        "page": {"port": free_ports(1)[0]},
        "lines": {f"camera {number}": line for number in range(cameras)},
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "plant.toml")
        path.write_text(tomli_w.dumps(tables), encoding="utf-8")
        with running_plant(path) as running:
            ready = Bench(path, running, capture, rate_hz)
            ready.feed(1, 5, rate_hz)  # until every role is compiled and at work
            yield ready


def _push(path: Path, folder: Path, number: int, loops: int, rate_hz: float, gate: Any) -> None:
    capture = open_capture(folder)
    raw = capture.rows(0, min(capture.lines, MOST_LINES))
    grabs = np.split(raw, range(GRABBED, len(raw), GRABBED)) * loops
    with Camera(
        path, f"camera {number}", capture.wavelength_nm, capture.dark, capture.white
    ) as eye:
        gate.wait()
        due_s = time.time()
        for lines in grabs:
            due_s += len(lines) / rate_hz
            time.sleep(max(0, due_s - time.time()))
            eye.push(lines)
