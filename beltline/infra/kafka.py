"""A real Apache Kafka on this machine: one node, both broker and controller."""

import logging
import os
import re
import secrets
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beltline.errors import BeltlineError
from beltline.infra.programs import cache_folder, cached, from_conda_forge
from beltline.infra.service import LOOPBACK, TEMPLATES, claimed, free_ports, run_step, serving

log = logging.getLogger(__name__)

KAFKA_VERSION = "4.4.0"
OLDEST_JAVA = 17
INSTALLED_JAVA = 21
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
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
    with claimed("Kafka", folder) as folder:
        java = find_java()
        jvm: list[str | Path] = [java, *JVM_OPTIONS, "-cp", kafka_jars(java) / "*"]
        port, controller_port = free_ports(2)
        address = f"{LOOPBACK}:{port}"
        settings = folder / "kafka.properties"
        template = (TEMPLATES / settings.name).read_text()
        settings.write_text(
            template.format(broker=address, controller=f"{LOOPBACK}:{controller_port}")
        )
        log.info("Starting Kafka %s on %s.", KAFKA_VERSION, address)
        if not (folder / "data" / "meta.properties").exists():
            cluster = f"--cluster-id={secrets.token_urlsafe(16)}"
            tool = [*jvm, "kafka.tools.StorageTool", "format", cluster, "--config", settings.name]
            run_step(f"prepare {folder} for Kafka", tool, cwd=folder)
        broker = [*jvm, "kafka.Kafka", settings.name]
        with serving("Kafka", broker, folder, lambda: _listens(port), cwd=folder):
            yield address


def find_java() -> Path:
    """The Java on PATH, which carries the site's certificates, or else one of our own."""
    if found := shutil.which("java"):
        with suppress(BeltlineError):
            version = re.search(r'version "(\d+)', run_step("run Java", [found, "-version"]))
            if version and int(version[1]) >= OLDEST_JAVA:
                return Path(found).absolute()
    return (from_conda_forge("openjdk", INSTALLED_JAVA, cache_folder()) / "bin/java").resolve()


def kafka_jars(java: Path) -> Path:
    """The folder of Kafka's jars and those that they need."""

    def fetch(jars: Path) -> None:
        maven = shutil.which("mvn") or from_conda_forge("maven", 3, cache_folder()) / "bin/mvn"
        log.info("Fetching Kafka %s with Maven into %s (once, 45 MB).", KAFKA_VERSION, jars)
        shutil.copy(TEMPLATES / "pom.xml", jars)
        options = [f"-Dkafka={KAFKA_VERSION}", "-DincludeScope=runtime", "-DoutputDirectory=."]
        run_step(
            "fetch Kafka from the Maven repository",
            [maven, "--batch-mode", "--quiet", "--strict-checksums", COPY_JARS, *options],
            cwd=jars,
            env={**os.environ, "JAVA_HOME": str(java.resolve().parents[1])},
        )

    return cached(cache_folder() / f"kafka-{KAFKA_VERSION}", fetch)


def _listens(port: int) -> bool:
    """Kafka opens its port only once it has recovered its logs and can serve."""
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
