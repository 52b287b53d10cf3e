"""Feeds the real producers from simulated lines, and keeps the truth of what was fed."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import tee
from pathlib import Path

import numpy as np

from beltline.producers.camera import Camera
from beltline.schemas.plant import Plant
from beltline.simulator.baler import Baler
from beltline.simulator.lines import LINES, BeltLine, ProbeLine
from beltline.simulator.pieces import Feeder, Piece, draw
from beltline.simulator.raman import SHIFT_PER_CM, pellet_spectrum, read_probe
from beltline.simulator.scanner import Scanner
from beltline.spectra.arrays import Array
from beltline.store.database import connect

TICK_S = 0.2
KEPT_FILES = 600  # two minutes of pellets


@dataclass
class Truth:
    """What one line was fed."""

    objects: Counter[str] = field(default_factory=Counter)
    mass_g: dict[str, float] = field(default_factory=dict)  # none on a Raman line
    mass_g_by_melt_flow: dict[float, float] = field(default_factory=dict)

    def add(self, piece: Piece) -> None:
        name = piece.material.name
        self.objects[name] += 1
        self.mass_g[name] = self.mass_g.get(name, 0) + piece.mass_g
        if rate := piece.melt_flow_g_10min:
            self.mass_g_by_melt_flow[rate] = self.mass_g_by_melt_flow.get(rate, 0) + piece.mass_g

    def purity(self, targets: Iterable[str]) -> float | None:
        amounts = self.mass_g or self.objects
        total = sum(amounts.values())
        return sum(amounts.get(name, 0) for name in targets) / total if total else None


@dataclass(frozen=True)
class Fed:
    started_at: datetime
    seconds: float
    truth: dict[str, Truth]


class BeltFeed:
    """A running belt. One camera gives raw counts, and a rig gives joined reflectance."""

    def __init__(self, line: BeltLine, rng: np.random.Generator) -> None:
        self.truth, self._line = Truth(), line
        self._feeder = Feeder(line.load, line.cameras[0].width_mm, rng.spawn(1)[0])
        views = zip(line.cameras, tee(self._pieces(), len(line.cameras)), strict=True)
        self._scanners = [Scanner(optics, pieces, rng) for optics, pieces in views]
        references = [(scanner.dark, scanner.white) for scanner in self._scanners]
        self._rig = line.rig(references) if len(references) > 1 else None
        self.wavelength_nm = (self._rig or line.cameras[0]).wavelength_nm
        self.references = () if self._rig else references[0]
        self._rows_given = 0

    @property
    def time_s(self) -> float:
        """When the last of the rows given so far ended."""
        return self._rows_given / self._line.cameras[0].line_rate_hz

    def until(self, time_s: float) -> Array:
        rows: list[Array] = [
            scanner.read(round(time_s * scanner.optics.line_rate_hz) - scanner.rows_read).raw
            for scanner in self._scanners
        ]
        if self._rig:
            rows = [self._rig.push(str(number), raw) for number, raw in enumerate(rows)]
        self._rows_given += sum(map(len, rows))
        return np.concatenate(rows)

    def stop(self) -> None:
        """Drop no more pieces. Those on the belt still pass the cameras."""
        self._feeder.load = None

    @property
    def finished(self) -> bool:
        return all(scanner.finished for scanner in self._scanners)

    def _pieces(self) -> Iterator[Piece]:
        for piece in self._feeder:
            self.truth.add(piece)
            time_s = piece.front_mm / 1000 / self._line.cameras[0].belt_speed_m_s
            self._feeder.load = self._line.load_at(time_s)
            yield piece


class ProbeFeed:
    """Writes a file for each pellet, and removes its own old ones."""

    def __init__(self, line: ProbeLine, folder: Path, rng: np.random.Generator) -> None:
        self.truth, self._line, self._folder, self._rng = Truth(), line, folder, rng
        folder.mkdir(parents=True, exist_ok=True)
        self._files = deque(sorted(folder.glob("pellet-*.txt")))
        # A file that repeats an earlier one is not counted again, so a later run has other noise.
        latest = self._files[-1].name.encode() if self._files else b""
        self._noise_rng = np.random.default_rng([rng.spawn(1)[0].integers(2**63), *latest])

    def until(self, time_s: float) -> None:
        while self.truth.objects.total() < round(time_s * self._line.pellets_per_s):
            material = draw(self._line.mix, self._rng)
            counts = read_probe(pellet_spectrum(material, self._rng), self._noise_rng)
            path = self._folder / f"pellet-{time.time_ns()}.txt"
            table, header = np.c_[SHIFT_PER_CM, counts], "Raman shift (cm-1)\tIntensity"
            np.savetxt(path, table, "%d", "\t", header=header, comments="")
            self.truth.objects[material] += 1
            self._files.append(path)
        while len(self._files) > KEPT_FILES:
            self._files.popleft().unlink(missing_ok=True)


def feed_plant(plant: Plant, seconds: float, seed: int | None, stop: threading.Event) -> Fed:
    """Feed every line in real time. Then the belts run empty, so that no piece is fed in part."""
    belts, probes = {}, {}
    rngs = np.random.default_rng(seed).spawn(len(LINES))
    for (name, line), rng in zip(LINES.items(), rngs, strict=True):
        if isinstance(line, BeltLine):
            belts[name] = BeltFeed(line, rng.spawn(1)[0])
        elif folder := plant.line(name).sensor.watch:
            probes[name] = ProbeFeed(line, folder, rng)
    with ExitStack() as stack:
        cameras = {
            belt: stack.enter_context(Camera(plant, name, belt.wavelength_nm, *belt.references))
            for name, belt in belts.items()
        }
        connection = stack.enter_context(connect(plant.services.database))
        started_at, started_s = datetime.now(UTC), time.monotonic()
        baler = Baler(connection, started_at)
        now_s = fed_s = 0.0
        while not all(belt.finished for belt in cameras):
            feeding = now_s < seconds and not stop.is_set()
            now_s += TICK_S
            time.sleep(max(started_s + now_s - time.monotonic(), 0))
            fed_s = min(now_s, seconds) if feeding else fed_s
            baler.until(fed_s)
            for probe in probes.values():
                probe.until(fed_s)
            for belt, camera in cameras.items():
                if not feeding:
                    belt.stop()
                rows = belt.until(now_s)
                camera.push(rows, started_at + timedelta(seconds=belt.time_s))
    feeds: dict[str, BeltFeed | ProbeFeed] = {**belts, **probes}
    return Fed(started_at, fed_s, {name: feeds[name].truth for name in LINES})
