"""Runs a plant under load and faults, and compares its database with an undisturbed plant's.

python -m tests.faults.suite SEED FAULTS
"""

import itertools
import random
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest

from beltline.bus.progress import lag
from beltline.bus.topics import Bus
from beltline.errors import BeltlineError
from beltline.infra.plant import running_plant
from beltline.infra.supervisor import Supervisor
from beltline.schemas.plant import Plant
from beltline.simulator.yard import write_yard
from tests import belts
from tests.faults.faults import FAULTS
from tests.plants import count, rows, write_plant, write_raman
from tests.services.processes import eventually

PLANNER = """
[planner]
yard = "yard"
line = "belt"
every_s = 20
materials = {PP = "iron", PET = "iron", black = "organic"}
"""
EXACT = {
    "results": "line, run, sequence, first_row, end_row, started_at, ended_at",
    "runs": "line, run, counted::text, last_sequence, whole",
    "objects": 'line, run, id, time, counted, "row", "column", area_px, mass_g, material',
}
SUMS = """
    SELECT line, bucket, material, sum(objects)::float AS objects, sum(mass_g) AS mass_g
    FROM compositions GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
"""
PATIENCE_S = 180


@dataclass
class Rig:
    path: Path
    plant: Plant
    roles: Supervisor
    stack: ExitStack
    extra_workers: list = field(default_factory=list)
    bad_messages: int = 0
    files: int = 0  # of each line, so far


@contextmanager
def started(folder, **services):
    path = write_plant(folder, PLANNER, **services)
    write_yard(folder / "yard", datetime.now(UTC))
    with running_plant(path) as running, ExitStack() as stack:
        yield Rig(path, running.plant, running.roles, stack)


def load(rig, seed, stop):
    """Each second, a second of camera and a Raman file."""
    inbox = rig.path.parent / "inbox"
    for number in itertools.count(seed * 10**5):
        belts.write_capture(
            inbox / f"belt/{number}", belts.record(belts.scatter(640, number), number)
        )
        write_raman(inbox / f"probe/{number}.txt", ["PE", "PS"][number % 2], number)
        rig.files += 1
        if stop.wait(1):
            return


def holds(rig, files):
    """Whether so many files of each line are stored whole."""
    try:
        return all(
            count(rig.plant, f"runs WHERE whole AND line = '{line}'") >= files
            for line in rig.plant.lines
        )
    except (BeltlineError, psycopg.OperationalError):
        return False


def contents(rig, files):
    eventually(
        lambda: holds(rig, files) and not any(lag(Bus.of(rig.plant.services)).values()), PATIENCE_S
    )
    tables = {
        name: rows(rig.plant, f"SELECT {keys} FROM {name} ORDER BY 1, 2, 3")
        for name, keys in EXACT.items()
    }
    return tables, rows(rig.plant, SUMS)


def run(folder, seed, names):
    """Raises if anything is lost or counted twice. Returns each fault's seconds to recovery."""
    rng, stop, recoveries = random.Random(seed), threading.Event(), []
    with started(folder / "disturbed") as rig, ThreadPoolExecutor() as pool:
        feeding = pool.submit(load, rig, seed, stop)
        try:
            eventually(lambda: holds(rig, 1), PATIENCE_S)
            for name in names:
                time.sleep(rng.uniform(0, 1))
                FAULTS[name](rig, rng)
                struck_s, files = time.monotonic(), rig.files + 1
                eventually(lambda files=files: holds(rig, files), PATIENCE_S)
                recoveries.append(time.monotonic() - struck_s)
                print(f"{name}: all stored again after {recoveries[-1]:.1f} s", flush=True)
        finally:
            stop.set()
        feeding.result()
        tables, sums = contents(rig, rig.files)
        eventually(lambda: count(rig.plant, "dead_letters") >= rig.bad_messages)
        assert count(rig.plant, "dead_letters") == rig.bad_messages
        eventually(lambda: count(rig.plant, "plans"))

    shutil.copytree(folder / "disturbed/inbox", folder / "calm/inbox")  # with the files' times
    with started(folder / "calm") as calm:
        calm_tables, calm_sums = contents(calm, rig.files)
    assert tables == calm_tables
    assert sums == [row | {"mass_g": pytest.approx(row["mass_g"])} for row in calm_sums]
    print(f"{len(names)} faults; {len(tables['objects'])} objects, the same as undisturbed")
    return recoveries


if __name__ == "__main__":
    seed, faults = map(int, sys.argv[1:])
    chosen = random.Random(seed).sample(list(FAULTS) * -(-faults // len(FAULTS)), faults)
    with tempfile.TemporaryDirectory() as scratch:
        print(f"longest recovery: {max(run(Path(scratch), seed, chosen)):.1f} s")
