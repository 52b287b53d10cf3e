"""A whole plant on one machine."""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from beltline.bus.topics import Bus, create_topics
from beltline.errors import BeltlineError
from beltline.infra.disk import FULL_BYTES, affordable_gb, disk_warning
from beltline.infra.kafka import local_kafka
from beltline.infra.postgres import local_postgres
from beltline.infra.service import claimed
from beltline.infra.supervisor import Supervisor
from beltline.models.serving import load_line_models
from beltline.schemas.plant import Plant, read_plant
from beltline.store.database import connect
from beltline.store.plant import prepare
from beltline.text import write_whole

LOCAL = {"kafka": local_kafka, "database": local_postgres}


@dataclass(frozen=True)
class Running:
    plant: Plant  # with every service's address
    roles: Supervisor


@contextmanager
def running_plant(path: Path) -> Iterator[Running]:
    """Every role, and the services that the plant file names no address for."""
    plant = read_plant(path)
    plant.page.password()  # so that a missing one is refused at once
    for name, line in plant.lines.items():
        load_line_models(name, line)
    if warning := disk_warning(plant, FULL_BYTES):
        raise BeltlineError(warning)
    with claimed("this plant", plant.data), local_services(path) as plant, Supervisor() as roles:
        create_topics(Bus.of(plant.services))
        with connect(plant.services.database) as connection:
            prepare(connection, plant)
        for name, (role, *options) in _roles(plant).items():
            roles.start(name, [sys.executable, "-P", "-m", "beltline", "run", role, path, *options])
        yield Running(plant, roles)


@contextmanager
def local_services(path: Path) -> Iterator[Plant]:
    read_plant(path).running.unlink(missing_ok=True)  # left by a run that was killed
    plant = read_plant(path)
    missing = [name for name in LOCAL if getattr(plant.services, name) is None]
    with ExitStack() as stack:
        with ThreadPoolExecutor() as starter:
            services = [LOCAL[name](plant.data / name) for name in missing]
            started = zip(missing, starter.map(stack.enter_context, services), strict=True)
            local: dict[str, object] = dict(started)
        if "kafka" in missing:
            local["strips_disk_gb"] = affordable_gb(plant)
        write_whole(plant.running, json.dumps(local).encode())
        stack.callback(plant.running.unlink, missing_ok=True)
        yield plant.served_by(local)


def _roles(plant: Plant) -> dict[str, list[str]]:
    """From the database upstream, since they are stopped in the opposite order."""
    roles = {"page": ["page"], "alerts": ["alerts"], "retention": ["retention"], "sink": ["sink"]}
    roles |= {f"worker {n + 1}": ["worker"] for n in range(plant.services.workers)}
    if plant.planner:
        roles["planner"] = ["planner"]
    for name, line in plant.lines.items():
        if line.sensor.watch:
            roles[f"producer for {name}"] = ["producer", f"--line={name}"]
    return roles
