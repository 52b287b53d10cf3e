"""Keep child processes running, and leave none behind."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from beltline.errors import BeltlineError, InputError

log = logging.getLogger(__name__)

FIRST_DELAY_S = 0.5
LONGEST_DELAY_S = 10.0
BAD_INPUT_DELAY_S = 30.0  # only a person can put it right
HEALTHY_AFTER_S = 30.0
GRACE_S = 15.0
STDERR = 2
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Supervisor:
    """Restarts the children that end, and on exit stops them, the last one first."""

    def __init__(self) -> None:
        self._children: dict[str, Child] = {}
        self._stops = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stops.close()

    def start(
        self,
        name: str,
        argv: Sequence[str | Path],
        env: Mapping[str, str] | None = None,
        *,
        stop_signal: signal.Signals = signal.SIGTERM,
        **popen: Any,
    ) -> "Child":
        """Run `argv`, with `env` added to our environment. Other options go to `Popen`."""
        if name in self._children:
            raise ValueError(f"A child named {name} is already running.")
        # Our standard output is kept for results.
        options = {"stdout": STDERR, "env": {**os.environ, **ONE_THREAD, **(env or {})}, **popen}
        child = self._children[name] = Child(name, argv, options)
        self._stops.callback(child.stop, stop_signal)
        return child

    def pids(self) -> dict[str, int]:
        """The children that are running now, by name."""
        return {name: pid for name, child in self._children.items() if (pid := child.pid)}


class Child:
    """One command, run again whenever it ends."""

    def __init__(self, name: str, argv: Sequence[str | Path], options: Mapping[str, Any]) -> None:
        self.name = name
        self.deaths = 0
        self._argv = argv
        self._options = options
        self._stopping = threading.Event()
        self._spawning = threading.Lock()
        self._group = ExitStack()
        self._spawn()
        self._watcher = threading.Thread(target=self._watch, name=name, daemon=True)
        self._watcher.start()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process.returncode is None else None

    def stop(self, stop_signal: signal.Signals) -> None:
        with self._spawning:
            self._stopping.set()
        try:
            self._process.send_signal(stop_signal)
            self._process.wait(GRACE_S)
        except subprocess.TimeoutExpired:
            log.warning("%s did not stop within %g s, and is killed.", self.name, GRACE_S)
        finally:
            self._process.kill()
            self._watcher.join()

    def _spawn(self) -> None:
        self._started_s = time.monotonic()
        try:
            self._process = self._group.enter_context(tethered(self._argv, **self._options))
        except OSError as error:
            raise BeltlineError(f"Cannot start {self.name}: {error}") from error

    def _watch(self) -> None:
        delay_s = 0.0
        while True:
            status = self._process.wait()
            self._group.close()
            if self._stopping.is_set():
                return
            self.deaths += 1
            delay_s = next_delay_s(delay_s, status, time.monotonic() - self._started_s)
            log.warning("%s %s. It starts again in %g s.", self.name, _ending(status), delay_s)
            self._stopping.wait(delay_s)
            with self._spawning:
                if self._stopping.is_set():
                    return
                try:
                    self._spawn()
                except BeltlineError as error:
                    log.error("%s", error)


def next_delay_s(last_delay_s: float, status: int, ran_s: float) -> float:
    """How long to wait before the next start: twice as long after each early death."""
    if status == InputError.exit_status:
        return BAD_INPUT_DELAY_S
    if ran_s >= HEALTHY_AFTER_S:
        return FIRST_DELAY_S
    return min(max(2 * last_delay_s, FIRST_DELAY_S), LONGEST_DELAY_S)


@contextmanager
def tethered(argv: Sequence[str | Path], **popen: Any) -> Iterator[subprocess.Popen[Any]]:
    """A process that, with its own children, outlives neither this block nor us.

    It joins a new process group, out of reach of the terminal's Ctrl-C. The group's leader is a
    shell that kills the group when its pipe from us closes, which it does however we end.
    """
    with subprocess.Popen(
        ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"],
        stdin=subprocess.PIPE,
        process_group=0,
    ) as leader:
        process = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, process_group=leader.pid, **popen
        )
        with process:
            try:
                yield process
            finally:
                process.kill()


def _ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    if status == InputError.exit_status:
        return "refused its input"
    return f"exited with status {status}"
