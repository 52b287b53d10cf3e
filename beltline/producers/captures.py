"""ENVI captures to strips."""

import logging
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

from beltline.bus.progress import waiting_strips
from beltline.bus.publisher import Publisher
from beltline.formats.capture import (
    RIG_FILE,
    Capture,
    IncompleteError,
    NotASceneError,
    is_scene_header,
    open_capture,
)
from beltline.pipeline.captures import cut_capture, survey_belt
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.producers.axis import AxisCheck
from beltline.producers.memory import Memory, Run
from beltline.schemas.plant import Plant
from beltline.schemas.records import MAX_STRIP_BYTES

log = logging.getLogger(__name__)

STRIPS_BETWEEN_LOOKS = 16  # at the workers' backlog


class Stopped(Exception):  # noqa: N818
    """The role was asked to end in the middle of a file, which its next start sends again."""


class CaptureSender:
    def __init__(
        self, plant: Plant, line: str, publisher: Publisher, stop: threading.Event
    ) -> None:
        self.line, self.publisher, self._stop = line, publisher, stop
        self._scanner, self._memory = plant.scanner(line), Memory(plant, line)
        self._check_axis = AxisCheck(plant, line)
        self._published = 0

    def wants(self, name: str) -> bool:
        return is_scene_header(name) or Path(name).name == RIG_FILE

    def files_of(self, path: Path) -> tuple[Path, ...]:
        capture = self._found(path)
        return capture.files if capture else (path,)

    def send(self, path: Path) -> None:
        if capture := self._found(path):
            self.send_capture(capture)

    def send_capture(self, capture: Capture) -> None:
        if not capture.calibrated:
            raise IncompleteError(
                f"{capture.path} holds raw counts, but has no dark and white references beside it."
            )
        self._check_axis(capture.wavelength_nm)
        name = capture.run_name()
        run = self._memory.run(name) or self._begin(name, capture)
        cutter = Cutter(
            self.line, name, run.cutting, run.references, capture.wavelength_nm, run.belt
        )
        for strip in cut_capture(capture, cutter, run.cutting, run.started_at):
            self._wait_for_workers()
            self.publisher.publish(strip)
        if cutter.belt:
            self._memory.save_belt(capture.wavelength_nm, capture.samples, cutter.belt)
        log.info("%s: sent %s, %d lines, as run %s", self.line, capture.path, capture.lines, name)

    def _found(self, path: Path) -> Capture | None:
        """What a watched file stands for: nothing, if it is a label image or part of a rig."""
        if path.name == RIG_FILE:
            return open_capture(path.parent)
        if any((folder / RIG_FILE).exists() for folder in path.parents[:3]):
            return None
        try:
            return open_capture(path)
        except NotASceneError:
            return None

    def _begin(self, name: str, capture: Capture) -> Run:
        cutting = Cutting.of(self._scanner, capture.line_rate_hz)
        length = timedelta(seconds=capture.lines / cutting.line_rate_hz)
        written_at = datetime.fromtimestamp(capture.files[0].stat().st_mtime, UTC)
        started_at = min(capture.acquired_at or written_at - length, datetime.now(UTC) - length)
        belt = survey_belt(capture, self._memory.belt(capture.wavelength_nm, capture.samples))
        run = Run(name, started_at, cutting, (capture.dark, capture.white), belt)
        self._memory.save_run(run)
        return run

    def _wait_for_workers(self) -> None:
        """Files can wait, so they never push unread strips out of Kafka's retention."""
        bus = self.publisher.bus
        self._published += 1
        if self._published % STRIPS_BETWEEN_LOOKS == 0:
            most = bus.services.strips_disk_gb * 1e9 / MAX_STRIP_BYTES / 3
            while waiting_strips(bus) > most and not self._stop.wait(0.5):
                pass
        if self._stop.is_set():
            raise Stopped
