"""Whether a role is working, for compose, Kubernetes, systemd and Prometheus."""

import math
import os
import re
import socket
import threading
import time
from contextlib import suppress
from http.server import ThreadingHTTPServer

from beltline.errors import BeltlineError, InputError
from beltline.schemas.metrics import ROLE_HEALTHY
from beltline.schemas.services import LOOPBACK

STALL_S = 300.0  # longer than any of a role's own timeouts
WATCHDOG_EVERY_S = 2.0


class Pulse(threading.Event):
    """A role's `stop` event. Each round of its loop looks at it, which shows that it turns."""

    def __init__(self) -> None:
        super().__init__()
        self._due_s = -math.inf

    @property
    def healthy(self) -> bool:
        return time.monotonic() < self._due_s

    def is_set(self) -> bool:
        self._due_s = time.monotonic() + STALL_S
        return super().is_set()

    def wait(self, timeout: float | None = None) -> bool:
        self._due_s = time.monotonic() + STALL_S + (math.inf if timeout is None else timeout)
        return super().wait(timeout)


def feed_watchdog(pulse: Pulse) -> None:
    """Under systemd, report whenever the role is healthy."""
    if not (address := re.sub("^@", "\0", os.environ.get("NOTIFY_SOCKET", ""))):
        return

    def feed() -> None:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            while True:
                if pulse.healthy:
                    with suppress(OSError):
                        systemd.sendto(b"READY=1\nWATCHDOG=1", address)
                time.sleep(WATCHDOG_EVERY_S)

    threading.Thread(target=feed, name="watchdog", daemon=True).start()


def serve_monitor(role: str, pulse: Pulse, address: str) -> None:
    """Answer /healthz and /metrics at `[HOST:]PORT` until the process ends."""
    from prometheus_client import Gauge, MetricsHandler

    host, _, port = address.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise InputError(f"--monitor takes PORT or HOST:PORT, but is {address!r}.")
    gauge = Gauge(ROLE_HEALTHY.name, ROLE_HEALTHY.help, ["role"])
    gauge.labels(role).set_function(lambda: pulse.healthy)

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:  # noqa: N802
            if self.path.startswith("/metrics"):
                super().do_GET()
            elif self.path == "/healthz":
                self.send_response(200 if pulse.healthy else 503)
                self.end_headers()
            else:
                self.send_error(404)

    try:
        server = ThreadingHTTPServer((host or LOOPBACK, int(port)), Handler)
    except OSError as error:
        raise BeltlineError(f"--monitor cannot listen on {address}: {error}") from None
    threading.Thread(target=server.serve_forever, name="monitor", daemon=True).start()
