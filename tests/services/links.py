"""A slow network, on loopback."""

import select
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

from beltline.schemas.services import LOOPBACK


@contextmanager
def slow_link(port, delay_s, slow):
    """Yields a port that leads to `port`. While `slow` is set, answers come `delay_s` late."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection((LOOPBACK, port)) as server:
                other_end = {self.request: server, server: self.request}
                while True:
                    source = select.select(other_end, [], [])[0][0]
                    time.sleep(delay_s if source is server and slow.is_set() else 0)
                    if not (data := source.recv(2**20)):
                        return
                    other_end[source].sendall(data)

    with socketserver.ThreadingTCPServer((LOOPBACK, 0), Relay) as link:
        link.daemon_threads = True
        threading.Thread(target=link.serve_forever, daemon=True).start()
        try:
            yield link.server_address[1]
        finally:
            link.shutdown()
