"""Finds each file of a folder once it is whole. Nothing in the folder is moved or changed."""

import json
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from beltline.bus.letters import DeadLetter
from beltline.bus.publisher import Publisher
from beltline.errors import InputError
from beltline.formats.capture import IncompleteError

log = logging.getLogger(__name__)

SETTLE_S = 2.0  # a file that is unchanged for this long is whole
PATIENCE_S = 60.0  # a file that is incomplete for this long is reported, and still waited for
POLL_S = 0.25
LONGEST_POLL_S = 10.0  # one listing that was held up must not put off the next
BATCH = 500  # files between two entries in the journal
DRAFTS = (".tmp", ".part", ".partial", ".filepart", ".crdownload", "thumbs.db", "desktop.ini")

Stamps = dict[str, list[int] | None]  # size and time of change, by path within the folder


class Sender(Protocol):
    line: str
    publisher: Publisher

    def wants(self, name: str) -> bool: ...
    def files_of(self, path: Path) -> tuple[Path, ...]: ...
    def send(self, path: Path) -> None: ...


@dataclass
class Waiting:
    stamps: Stamps
    since_s: float
    retry_s: float = 0
    reported: str = ""


class Watcher:
    def __init__(self, folder: Path, journal: Path, sender: Sender) -> None:
        self._folder, self._journal, self._sender = folder, journal, sender
        self._waiting: dict[str, Waiting] = {}
        self._sent: dict[str, Stamps] = {}
        journal.parent.mkdir(parents=True, exist_ok=True)
        journal.touch()
        for entry in journal.read_bytes().splitlines():
            with suppress(ValueError):  # cut short by a crash: its files are sent again
                self._sent |= json.loads(entry)

    def run(self, stop: threading.Event) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        while not stop.is_set():
            started_s, started_cpu_s = time.monotonic(), time.thread_time()
            listing: Stamps = dict(_walk(self._folder))
            wall_s, cpu_s = time.monotonic() - started_s, time.thread_time() - started_cpu_s
            self._look_at(listing, stop)
            rest_s = max(POLL_S, 4 * wall_s, 10 * cpu_s)  # spare the share, and the core
            stop.wait(min(rest_s, LONGEST_POLL_S))

    def _look_at(self, listing: Stamps, stop: threading.Event) -> None:
        self._waiting = {name: each for name, each in self._waiting.items() if name in listing}
        if listing and len(self._sent) > 2 * len(listing) + BATCH:  # forget what was cleared away
            self._sent = {name: each for name, each in self._sent.items() if name in listing}
            self._journal.write_text(json.dumps(self._sent))
        new = [name for name in listing if self._sender.wants(name) and self._is_new(name, listing)]
        new.sort(key=lambda name: (listing[name] or [0, 0])[1])
        done: dict[str, Stamps] = {}
        for name in new:
            if not stop.is_set() and self._try(name, listing):
                done[name] = self._waiting.pop(name).stamps
            if len(done) >= BATCH or (done and name == new[-1]):
                self._sender.publisher.flush()
                with self._journal.open("a") as journal:
                    journal.write("\n" + json.dumps(done))
                self._sent |= done
                done = {}

    def _is_new(self, name: str, listing: Stamps) -> bool:
        sent = self._sent.get(name)
        return sent is None or any(listing.get(file, was) != was for file, was in sent.items())

    def _try(self, name: str, listing: Stamps) -> bool:
        path, now_s = self._folder / name, time.monotonic()
        waiting = self._waiting.setdefault(name, Waiting({}, now_s))
        if now_s < waiting.retry_s and listing[name] == waiting.stamps.get(name, listing[name]):
            return False
        try:
            stamps = self._stamps(self._sender.files_of(path))
            if stamps != waiting.stamps:
                self._waiting[name] = Waiting(stamps, now_s, retry_s=now_s + SETTLE_S)
                return False
            self._sender.send(path)
        except (InputError, OSError) as error:
            patience_s = PATIENCE_S if isinstance(error, IncompleteError) else SETTLE_S
            waited_s = now_s - waiting.since_s
            waiting.retry_s = now_s + min(max(waited_s / 2, POLL_S), PATIENCE_S)
            if waited_s >= patience_s and str(error) != waiting.reported:
                waiting.reported = str(error)
                log.warning("%s is not measured: %s", path, error)
                self._sender.publisher.reject(DeadLetter(str(path), str(error), self._sender.line))
            return False
        return True

    def _stamps(self, files: tuple[Path, ...]) -> Stamps:
        return {os.path.relpath(file, self._folder): _stamp(file.stat()) for file in files}


def _walk(folder: Path, prefix: str = "") -> Iterator[tuple[str, list[int]]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "~")) or entry.name.lower().endswith(DRAFTS):
                continue
            try:
                if entry.is_dir(follow_symlinks=False):
                    yield from _walk(Path(entry.path), f"{prefix}{entry.name}/")
                elif entry.is_file():
                    yield prefix + entry.name, _stamp(entry.stat())
            except FileNotFoundError:
                pass  # moved away while we looked
            except PermissionError:
                _warn_of_locked(entry.path)


@cache
def _warn_of_locked(path: str) -> None:
    log.warning("%s is not watched: this user may not read it.", path)


def _stamp(status: os.stat_result) -> list[int]:
    return [status.st_size, status.st_mtime_ns]
