"""A small plant on real services, with a camera line `belt` and a Raman line `probe`."""

import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import numpy as np

from beltline.infra.service import free_ports
from beltline.models.file import save_model
from beltline.models.training import train_on_spectra
from beltline.store.database import connect
from tests import belts

SHIFTS = np.arange(600.0, 1800, 2)
PEAKS = {"PE": (1062, 1128, 1295, 1440), "PS": (620, 1001, 1031, 1602)}
PLANT = """
[services]
{services}
[page]
port = {port}
[lines.belt]
target = "PP"
mass_per_area_kg_m2 = {{PP = 2.0, PET = 3.0}}
[lines.belt.scanner]
model = "belt.model"
watch = "inbox/belt"
pixel_width_mm = 2
belt_speed_m_s = 1.92
line_rate_hz = 640
[lines.probe]
target = "PE"
raman = {{model = "probe.model", watch = "inbox/probe"}}
"""


def raman(material, seed):
    rng = np.random.default_rng(seed)
    peaks = sum(1 / (1 + ((SHIFTS - centre) / 6) ** 2) for centre in PEAKS[material])
    return 1000 * peaks + rng.uniform(0, 0.5) * SHIFTS + rng.normal(0, 10, len(SHIFTS))


def write_raman(path, material, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.c_[SHIFTS, raman(material, seed)], "%.2f")


@cache
def raman_model():
    names = np.repeat(list(PEAKS), 15)
    spectra = [raman(name, 10**6 + seed) for seed, name in enumerate(names)]
    return train_on_spectra(SHIFTS, spectra, names, sensor="raman")


def write_plant(folder, more="", **services):
    """With no `kafka` and `database`, the plant runs services of its own."""
    folder.mkdir(exist_ok=True)
    save_model(belts.model(), folder / "belt.model")
    save_model(raman_model(), folder / "probe.model")
    services = {"topic_prefix": f"t{uuid.uuid4().hex}", "partitions": 4} | services
    table = "\n".join(f"{key} = {json.dumps(value)}" for key, value in services.items())
    path = folder / "plant.toml"
    path.write_text(PLANT.format(services=table, port=free_ports(1)[0]) + more)
    return path


@contextmanager
def in_thread(role, plant, *arguments):
    """Run a role's `run` until the block ends, and raise what it raised."""
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(role.run, plant, stop, *arguments)
        try:
            yield running
        finally:
            stop.set()
        running.result()


def rows(plant, query, *values):
    with connect(plant.services.database) as connection:
        return connection.execute(query, values or None).fetchall()


def count(plant, table):
    return rows(plant, f"SELECT count(*) FROM {table}")[0]["count"]


def contents(connection):
    """Every row of every table, as text."""
    tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return {
        name: connection.execute(f"SELECT each::text FROM {name} AS each ORDER BY 1").fetchall()
        for name in [table["tablename"] for table in tables]
    }
