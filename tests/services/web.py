"""Asking our own servers."""

from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection


def get(port, path, login=None, context=None, **headers):
    """(status, text) from a loopback port. The status is 0 while nothing listens there."""
    if login:
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    address = "127.0.0.1", port
    server = HTTPSConnection(*address, context=context) if context else HTTPConnection(*address)
    with closing(server):
        try:
            server.request("GET", path, headers=headers)
        except ConnectionRefusedError:
            return 0, ""
        answer = server.getresponse()
        return answer.status, answer.read().decode()
