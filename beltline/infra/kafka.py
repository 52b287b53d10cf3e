"""A real Apache Kafka on this machine: one node, both broker and controller."""

import logging
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beltline.infra.java import fetch_jars, find_java
from beltline.infra.programs import cache_folder, cached
from beltline.infra.service import TEMPLATES, claimed, free_ports, run_step, serving
from beltline.schemas.services import LOOPBACK

log = logging.getLogger(__name__)

KAFKA_VERSION = "4.4.0"
JVM_OPTIONS = [
    "-Xms256m",
    "-Xmx512m",
    "-XX:+ExitOnOutOfMemoryError",  # to be restarted, and not limp on
    # The broker mostly copies bytes: a cleverer collector or compiler costs more than it saves.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    f"-Dlog4j2.configurationFile={(TEMPLATES / 'log4j2.properties').as_uri()}",
]


@contextmanager
def local_kafka(folder: Path) -> Iterator[str]:
    """Run a broker that keeps its data in `folder`. Yields its bootstrap address."""
    port, controller_port = free_ports(2)
    with kafka_node(folder, port, controller_port, secrets.token_urlsafe(16)) as address:
        yield address


@contextmanager
def kafka_node(
    folder: Path, port: int, controller_port: int, cluster_id: str, overrides: str = ""
) -> Iterator[str]:
    """`cluster_id` is for a new folder. `overrides` are lines that follow our own settings."""
    with claimed("Kafka", folder) as folder:
        jars = cached(cache_folder() / f"kafka-{KAFKA_VERSION}", _fetch_kafka)
        jvm: list[str | Path] = [find_java(), *JVM_OPTIONS, "-cp", jars / "*"]
        address = f"{LOOPBACK}:{port}"
        settings = folder / "kafka.properties"
        template = (TEMPLATES / settings.name).read_text()
        settings.write_text(
            template.format(broker=address, controller=f"{LOOPBACK}:{controller_port}") + overrides
        )
        log.info("Starting Kafka %s on %s.", KAFKA_VERSION, address)
        if not (folder / "data" / "meta.properties").exists():
            cluster = f"--cluster-id={cluster_id}"
            tool = [*jvm, "kafka.tools.StorageTool", "format", cluster, "--config", settings.name]
            run_step(f"prepare {folder} for Kafka", tool, cwd=folder)
        broker = [*jvm, "kafka.Kafka", settings.name]
        with serving("Kafka", broker, folder, lambda: _listens(port), cwd=folder):
            yield address


def _fetch_kafka(jars: Path) -> None:
    log.info("Fetching Kafka %s with Maven into %s (once).", KAFKA_VERSION, jars)
    fetch_jars((TEMPLATES / "pom.xml").read_text().format(kafka=KAFKA_VERSION), jars)


def _listens(port: int) -> bool:
    """Kafka opens its port only once it has recovered its logs and can serve."""
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
