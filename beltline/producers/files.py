"""The producer role: a line's watched folder, or files named one by one."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus
from beltline.errors import InputError
from beltline.formats.capture import open_capture
from beltline.producers.captures import CaptureSender, Stopped
from beltline.producers.memory import Memory
from beltline.producers.raman import RamanSender
from beltline.producers.watching import Watcher
from beltline.schemas.plant import Plant


def run(plant: Plant, stop: threading.Event, line: str) -> None:
    if (folder := plant.line(line).sensor.watch) is None:
        raise InputError(f"The line {line!r} has no folder to `watch` in the plant file.")
    with Publisher(Bus.of(plant.services)) as publisher, suppress(Stopped):
        journal = Memory(plant, line).folder / "sent.jsonl"
        Watcher(folder, journal, _sender(plant, line, publisher, stop)).run(stop)


def send_files(plant: Plant, line: str, paths: Iterable[Path]) -> None:
    """Return once Kafka has them all. What was counted before is not counted again."""
    with Publisher(Bus.of(plant.services)) as publisher:
        sender = _sender(plant, line, publisher, threading.Event())
        for path in paths:
            if isinstance(sender, CaptureSender):
                sender.send_capture(open_capture(path))
            else:
                sender.send(path)


def _sender(
    plant: Plant, line: str, publisher: Publisher, stop: threading.Event
) -> CaptureSender | RamanSender:
    if probe := plant.line(line).raman:
        return RamanSender(plant, line, probe, publisher)
    return CaptureSender(plant, line, publisher, stop)
