import os
import socket
import sys
from contextlib import ExitStack

import psutil
import pytest

from beltline.cli.run import ROLES
from beltline.errors import InputError
from beltline.infra import health
from beltline.infra.service import free_ports
from beltline.infra.supervisor import tethered
from tests.plants import write_plant
from tests.services.processes import hosts_listened_on
from tests.services.web import get


def test_a_role_is_healthy_from_its_first_round_until_it_stalls(monkeypatch):
    pulse, (port,) = health.Pulse(), free_ports(1)
    health.serve_monitor("sink", pulse, str(port))
    assert get(port, "/healthz")[0] == 503
    pulse.is_set()
    assert get(port, "/healthz")[0] == 200
    monkeypatch.setattr(health, "STALL_S", 0)
    pulse.wait(0)
    assert get(port, "/healthz")[0] == 503
    assert 'beltline_role_healthy{role="sink"} 0.0' in get(port, "/metrics")[1]


@pytest.mark.parametrize("address", ["localhost", "0", "65536", "-1"])
def test_a_monitor_needs_a_port(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        health.serve_monitor("sink", health.Pulse(), address)


def test_every_role_reports_on_loopback_and_to_systemd(tmp_path, kafka, database):
    planner = '[planner]\nyard = "yard"\nline = "belt"'
    path = write_plant(tmp_path, planner, kafka=kafka, database=database)
    (tmp_path / "yard").mkdir()
    with ExitStack() as stack:
        started = []
        for role, port in zip(ROLES, free_ports(len(ROLES)), strict=True):
            systemd = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            systemd.bind(str(tmp_path / role))
            systemd.settimeout(180)
            argv = [sys.executable, "-m", "beltline", "run", role, path, f"--monitor={port}"]
            argv += ["--line=belt"] * (role == "producer")
            environment = os.environ | {"NOTIFY_SOCKET": systemd.getsockname()}
            started.append((stack.enter_context(tethered(argv, env=environment)), port, systemd))
        for process, port, systemd in started:
            assert systemd.recv(64) == b"READY=1\nWATCHDOG=1"
            assert get(port, "/healthz")[0] == 200
            assert hosts_listened_on(psutil.Process(process.pid)) == {"127.0.0.1"}
            process.terminate()
        assert [process.wait(60) for process, *_ in started] == [0] * len(ROLES)
