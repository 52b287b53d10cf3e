"""How long each panel and alert takes on 90 days of ten lines, beside a plain sum over the range.

    python benchmarks/panels.py [--server PATH/TO/postgres] [--fine-days 90]

The rows are generated, by `panels.sql`. A range reads the 5 s and 30 s sums only at its two ends,
so by default they are filled for the last two days. All 90 take 140 million rows.
"""

import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import numpy as np
import psutil
from psycopg.sql import SQL

from beltline.dashboards.answers import View, panel_rows
from beltline.dashboards.catalogue import PANELS
from beltline.infra.postgres import local_postgres
from beltline.models.container import write_container
from beltline.optimiser.job import replan
from beltline.quality.alerts import KINDS
from beltline.quality.models import register_models
from beltline.schemas.plant import Plant
from beltline.schemas.records import Grading, Piece, Result, Span
from beltline.simulator.yard import write_yard
from beltline.store.database import connect
from beltline.store.plant import prepare
from beltline.store.results import store_results

LINES = [f"line {number}" for number in range(10)]
CLASSES = ["PP", "HDPE", "PET", "PS", "LDPE", "ABS", "PVC"]
# With those that read the most rows: the last before each wider bucket takes over.
RANGES_H = [1 / 12, 0.8, 3, 8, 16, 24, 100, 7 * 24, 25 * 24, 89.9 * 24]
TARGET_MS = 300


def fill(connection, folder, fine_days):
    rng, now = np.random.default_rng(0), datetime.now(UTC)
    confusion = 200 * np.eye(7, 8) + rng.integers(1, 4, (7, 8))  # dense, which is the slow case
    header = {
        "digest": "model",
        "classes": CLASSES,
        "validation": {"confusion": confusion.tolist()},
    }
    write_container(folder / "model", header, {})
    write_yard(folder / "yard", now + timedelta(hours=1))
    line = {
        "target": "PP",
        "scanner": {"model": folder / "model", "pixel_width_mm": 1, "belt_speed_m_s": 1},
        "specification": {"least_purity_pct": 94, "forbidden": {"PVC": {"over_g": 100}}},
    }
    planner = {"yard": folder / "yard", "line": LINES[1]}
    plant = Plant(lines=dict.fromkeys(LINES, line), planner=planner)
    prepare(connection, plant)
    register_models(connection, plant)
    replan(connection, plant, now)

    rates = 15 * rng.lognormal(0, 0.9, 400)
    estimates = rates * rng.lognormal(0, 0.5, 400)
    grading = Grading("rates", (6, 12, 32, 60), 400, tuple(rates), tuple(estimates))
    piece = Piece(1, "PP", "PP", 1, 0, mass_g=1, melt_flow=10, grade="6 to 12")
    span = Span(LINES[0], "graded", 0, True, now, now)
    store_results(connection, [Result(span, "model", [piece], grading=grading)])

    rows = SQL(Path(__file__).with_suffix(".sql").read_text())
    connection.execute(rows.format(fine=timedelta(days=fine_days)))
    connection.execute("ANALYZE")


def measure(server, ask, repeats=3):
    """Milliseconds: the median on the clock, and the server's mean CPU time."""
    waits, before_s = [], sum(server.cpu_times()[:2])
    for _ in range(repeats):
        started_s = time.perf_counter()
        ask()
        waits.append(time.perf_counter() - started_s)
    return 1000 * statistics.median(waits), 1000 * (
        sum(server.cpu_times()[:2]) - before_s
    ) / repeats


def report(connection):
    server = psutil.Process(connection.info.backend_pid)
    (newest,) = connection.execute("SELECT max(ended_at) AS at FROM results")
    views = {h: View(newest["at"] - timedelta(hours=h), newest["at"], LINES[0]) for h in RANGES_H}
    print(f"{'':22}{'slowest range, h':>18}{'ms':>7}{'CPU ms':>8}")
    slowest = 0
    for name, panel in PANELS.items():
        times = {
            h: measure(server, lambda p=panel, v=v: panel_rows(connection, p, v))
            for h, v in views.items()
        }
        hours = max(times, key=times.get)
        slowest = max(slowest, times[hours][0])
        print(
            f"{name:22}{hours:18.1f}{times[hours][0]:7.0f}{max(t[1] for t in times.values()):8.0f}"
        )
    for kind in KINDS:
        wait_ms, cpu_ms = measure(server, lambda k=kind: connection.execute(k.query).fetchall())
        print(f"{'alert: ' + kind.name:40}{wait_ms:7.0f}{cpu_ms:8.0f}")
    plain = "SELECT line, material, sum(mass_g) FROM compositions WHERE bucket > %s GROUP BY 1, 2"
    wait_ms, cpu_ms = measure(server, lambda: connection.execute(plain, [views[24].since]))
    print(f"{'a plain sum of 5 s buckets, 24 h':40}{wait_ms:7.0f}{cpu_ms:8.0f}")
    print(f"The slowest panel takes {slowest:.0f} ms. The target is {TARGET_MS} ms.")


@click.command(help=__doc__)
@click.option("--server", type=click.Path(path_type=Path), help="Such as one with TimescaleDB.")
@click.option("--fine-days", type=click.FloatRange(1, 90), default=2.0)
def main(server, fine_days):
    with (
        tempfile.TemporaryDirectory() as folder,
        local_postgres(Path(folder, "database"), server) as database,
        connect(database) as connection,
    ):
        fill(connection, Path(folder), fine_days)
        report(connection)


if __name__ == "__main__":
    main()
