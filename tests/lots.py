"""A line `belt` whose model makes known mistakes, and lots of known content to pass over it."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np

from beltline.infra.service import free_ports
from beltline.models.container import write_container
from beltline.quality.assessment import assess
from beltline.quality.models import register_models
from beltline.quality.seen import Stretch
from beltline.schemas.plant import read_plant
from beltline.schemas.records import Piece, Result, Span
from beltline.store.database import connect
from beltline.store.lots import Lot, save_lots
from beltline.store.plant import prepare
from beltline.store.results import store_results

ANSWERS = ["PP", "PET", "PVC", "unknown"]
KG_M2 = np.array([1.0, 1.5, 2.0, 1.5])
PERFECT = np.eye(3, 4)
FINDS_A_QUARTER = np.array([[0.985, 0.005, 0, 0.01], [0.03, 0.95, 0, 0.02], [0.73, 0, 0.25, 0.02]])
START = datetime(2026, 3, 1, 12, tzinfo=UTC)
PLANT = """
time_zone = "Europe/Vienna"
services.database = {database}
page.port = {port}
[lines.belt]
target = "PP"
mass_per_area_kg_m2 = {{PP = 1.0, PET = 1.5, PVC = 2.0}}
scanner = {{model = "belt.model", pixel_width_mm = 2, belt_speed_m_s = 1}}
specification.least_purity_pct = 94
"""


def at(seconds):
    return START + timedelta(seconds=seconds)


def draw(mix, count, rates, rng):
    """Each object's true class, its answer and its area. `mix` is by mass."""
    by_area = np.array(mix) / KG_M2[:3]
    true = rng.choice(3, count, p=by_area / by_area.sum())
    answers = (rng.random((count, 1)) > rates.cumsum(1)[true]).sum(1).clip(max=3)
    return true, answers, 3000 * rng.lognormal(0, 0.5, count)


def true_shares(true, area_mm2, thickness=1):
    mass = np.bincount(true, area_mm2, 3) * KG_M2[:3] * thickness
    return mass / mass.sum()


def piece(number, answer, area_mm2=3000.0, **more):
    name, mass_g = ANSWERS[answer], area_mm2 * KG_M2[answer] / 1000
    return Piece(number, name, name, 1, 0, area_mm2=area_mm2, mass_g=float(mass_g), **more)


class Belt:
    def __init__(self, folder, database, more="", rates=PERFECT, validated=1000):
        self.path, self.rates, self.rng = folder / "plant.toml", rates, np.random.default_rng(0)
        self.path.write_text(
            PLANT.format(database=json.dumps(database), port=free_ports(1)[0]) + more
        )
        self.plant, self.connection = read_plant(self.path), connect(database)
        prepare(self.connection, self.plant)
        self.train(rates * validated)

    def train(self, confusion, digest="model"):
        header = {"digest": digest, "classes": ANSWERS[:3]}
        header["validation"] = {"confusion": confusion.tolist()}
        write_container(self.plant.line("belt").sensor.model, header, {})
        register_models(self.connection, self.plant)

    def results(self, mix, first_s=0, seconds=60, count=6000):
        """One for each second. The truth of what they hold is left in `self.truth`."""
        true, answers, area_mm2 = draw(mix, count, self.rates, self.rng)
        self.truth = true_shares(true, area_mm2)
        pieces = list(map(piece, range(count), answers, area_mm2.tolist()))
        return [
            self.result(first_s + n, pieces[n::seconds], f"from {first_s}", n)
            for n in range(seconds)
        ]

    def result(self, second, pieces, run="run", sequence=None, **idle):
        sequence = second if sequence is None else sequence
        rows = 100 * sequence, 100 * (sequence + 1)
        return Result(
            Span("belt", run, sequence, False, at(second), at(second + 1), *rows, **idle),
            "model",
            pieces,
        )

    def store(self, results):
        store_results(self.connection, results)

    def feed(self, *arguments, **options):
        self.store(self.results(*arguments, **options))

    def go_quiet(self):
        """As if all had been stored an hour ago."""
        for table in ("results", "arrivals"):
            self.connection.execute(f"UPDATE {table} SET stored_at = stored_at - interval '1 hour'")

    def assess(self, since_s=0, until_s=60):
        return assess(self.connection, self.plant, Stretch("belt", at(since_s), at(until_s)))

    def mark(self, name="B1", since_s=0, until_s=60, kind="bale", **more):
        save_lots(self.connection, [Lot("belt", kind, name, at(since_s), at(until_s), **more)])

    def rows(self, query):
        return self.connection.execute(query).fetchall()
