"""The compose file's own images, for a machine with a Docker engine."""

import os
import secrets
from contextlib import contextmanager
from pathlib import Path

import yaml
from psycopg.conninfo import make_conninfo

from beltline.infra.service import free_ports
from beltline.schemas.services import LOOPBACK

DEPLOY = Path(__file__).parents[2] / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
DOCKER = os.access("/var/run/docker.sock", os.W_OK) and "BELTLINE_NO_DOCKER" not in os.environ


@contextmanager
def container(service, ports, ready, **environment):
    """`ports` maps the container's to ours, on loopback. `ready` is a line of its log."""
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import LogMessageWaitStrategy

    started = DockerContainer(SERVICES[service]["image"]).with_envs(**environment)
    for inside, outside in ports.items():
        started.ports[str(inside)] = (LOOPBACK, outside)  # `with_bind_ports` takes no host
    with started.waiting_for(LogMessageWaitStrategy(ready)):
        yield


@contextmanager
def kafka_container():
    (port,) = free_ports(1)
    settings = {name: str(value) for name, value in SERVICES["kafka"]["environment"].items()}
    settings["KAFKA_LISTENERS"] = settings["KAFKA_LISTENERS"].replace("9092", str(port))
    settings["KAFKA_ADVERTISED_LISTENERS"] = f"PLAINTEXT://{LOOPBACK}:{port}"
    with container("kafka", {port: port}, "Kafka Server started", **settings):
        yield f"{LOOPBACK}:{port}"


@contextmanager
def timescaledb_container():
    (port,), password = free_ports(1), secrets.token_hex(16)
    settings = {"POSTGRES_PASSWORD": password, "TIMESCALEDB_TELEMETRY": "off"}
    # Its first start, which sets the database up, listens on no address.
    ready = r"(?s)listening on IPv4.*ready to accept connections"
    with container("timescaledb", {5432: port}, ready, **settings):
        yield make_conninfo(host=LOOPBACK, port=port, user="postgres", password=password)
