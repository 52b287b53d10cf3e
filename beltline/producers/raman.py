"""Raman files to messages. A file holds the readings of one object."""

from datetime import UTC, datetime
from pathlib import Path

import xxhash

from beltline.bus.publisher import Publisher
from beltline.formats.spectra import read_raman
from beltline.producers.axis import AxisCheck
from beltline.schemas.plant import Plant, Probe
from beltline.schemas.records import Readings, Span


class RamanSender:
    def __init__(self, plant: Plant, line: str, probe: Probe, publisher: Publisher) -> None:
        self.line, self.publisher, self._probe = line, publisher, probe
        self._check_axis = AxisCheck(plant, line)

    def wants(self, name: str) -> bool:
        return True

    def files_of(self, path: Path) -> tuple[Path, ...]:
        return (path,)

    def send(self, path: Path) -> None:
        spectra = read_raman(path, self._probe.laser_nm)
        self._check_axis(spectra.axis)
        run = xxhash.xxh3_128_hexdigest(spectra.axis.tobytes() + spectra.values.tobytes())
        at = min(datetime.fromtimestamp(path.stat().st_mtime, UTC), datetime.now(UTC))
        span = Span(self.line, run, sequence=0, last=True, started_at=at, ended_at=at)
        self.publisher.publish(Readings(span, spectra.axis, spectra.values))
