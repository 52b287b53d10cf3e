"""Watching processes from a test."""

import subprocess
import sys
import time
from contextlib import contextmanager

import psutil


def eventually(condition, patience_s=180):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"not true within {patience_s} s"
        time.sleep(0.05)
    return value


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def listener(port):
    """Our own descendant that listens on a port."""
    children = psutil.Process().children(recursive=True)
    pids = {
        socket.pid
        for socket in psutil.net_connections()
        if socket.status == psutil.CONN_LISTEN and socket.laddr.port == port
    }
    return next((child for child in children if child.pid in pids), None)


def hosts_listened_on(process):
    return {s.laddr.ip for s in process.net_connections() if s.status == psutil.CONN_LISTEN}


@contextmanager
def killed_afterwards(source, *arguments):
    """Run Python that prints a line, and yield the line. Then SIGKILL it: nothing may survive."""
    argv = [sys.executable, "-u", "-c", source, *map(str, arguments)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        try:
            yield parent.stdout.readline().strip()
            family = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert family
    eventually(lambda: not any(map(alive, family)))
