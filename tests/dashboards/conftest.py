"""A database that holds the simulator's packaging and pellet lines, with an upset and a plan."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from beltline.consumers.alerts import BACKLOG
from beltline.infra.service import free_ports
from beltline.models.file import save_model
from beltline.optimiser.job import replan
from beltline.pipeline.blocks import Block
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.pipeline.readings import judge_readings
from beltline.pipeline.strips import read_strip
from beltline.quality.alerts import Watch
from beltline.quality.lots import judge_due_lots
from beltline.quality.models import register_models
from beltline.schemas.plant import read_plant
from beltline.schemas.records import Readings, Span
from beltline.simulator.feeds import BeltFeed, Truth
from beltline.simulator.lines import NIR, PE_PELLETS, PP_PACKAGING
from beltline.simulator.pieces import draw
from beltline.simulator.raman import SHIFT_PER_CM, pellet_spectrum, read_probe
from beltline.simulator.teaching import train_model
from beltline.simulator.yard import write_yard
from beltline.store.database import connect
from beltline.store.lots import Lot, save_lots
from beltline.store.plant import prepare
from beltline.store.results import store_results
from beltline.store.sums import bucket_of
from tests.services.servers import empty_database
from tests.store.test_melt_flow import estimates, result

LINE, PROBE = "O'Neill's <b>PP</b> 100%", "pellets"
START, SECONDS = bucket_of(datetime.now(UTC) - timedelta(days=2)), 110
PLANT = """
simulated = true
time_zone = "Europe/Vienna"
services.database = {database}
page.port = {port}
alerts = {{window_s = 20, raise_after_s = 5, clear_after_s = 10}}
planner = {{yard = "yard", line = "{line}"}}
[lines."{line}"]
target = "PP"
mass_per_area_kg_m2 = {{{kg_m2}}}
specification.least_purity_pct = 90
scanner = {{model = "belt.model", pixel_width_mm = 5, belt_speed_m_s = {speed}, line_rate_hz = 120}}
[lines.pellets]
target = "HDPE"
raman.model = "probe.model"
"""


def at(seconds):
    return START + timedelta(seconds=seconds)


@dataclass
class Simulated:
    folder: Path
    results: list
    truth: dict[str, Truth]
    melt_flows: np.ndarray

    def plant(self, database):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.toml"
        path.write_text(plant_file(database))
        plant = read_plant(path)
        with connect(database) as connection:
            prepare(connection, plant)
        return plant

    def fill(self, plant):
        """As the roles would have, five seconds at a time."""
        watch = Watch(plant.alerts)
        with connect(plant.services.database) as connection:
            register_models(connection, plant)
            for now in range(0, SECONDS + 5, 5):
                store_results(
                    connection, [r for r in self.results if bucket_of(r.span.started_at) == at(now)]
                )
                watch.look(connection, now)
                BACKLOG.add(
                    connection, [{"topic": "strips", "bucket": at(now), "samples": 2, "waiting": 6}]
                )
            connection.execute("UPDATE alerts SET raised_at = %s", [at(50)])
            bales = {"before": (0, 38), "upset": (38, 73), "after": (73, 108)}
            save_lots(
                connection,
                [Lot(LINE, "bale", name, *map(at, ends), "Acme") for name, ends in bales.items()],
            )
            judge_due_lots(connection, plant)
            replan(connection, plant, at(SECONDS))
            lost = replace(self.results[-1].span, run="lost", sequence=3, first_row=0)
            store_results(connection, [replace(self.results[-1], span=lost, objects=[])])
            connection.execute(
                "INSERT INTO dead_letters (source, time, reason) VALUES ('t/0/1', %s, 'Damaged.')",
                [at(9)],
            )
        return plant


def plant_file(database):
    kg_m2 = ", ".join({f'"{m.name}" = {m.kg_m2}' for m in PP_PACKAGING.load.mix})
    values = {"line": LINE, "kg_m2": kg_m2, "speed": NIR.belt_speed_m_s}
    return PLANT.format(database=json.dumps(database), port=free_ports(1)[0], **values)


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("plant"), np.random.default_rng(0)
    write_yard(folder / "yard", at(3600), heats=4)
    model, probe_model = train_model(PP_PACKAGING), train_model(PE_PELLETS)
    save_model(model, folder / "belt.model")
    save_model(probe_model, folder / "probe.model")

    feed = BeltFeed(PP_PACKAGING, rng)
    references = tuple(each.mean(0, dtype=np.float32) for each in feed.references)
    cutting = Cutting(NIR.line_rate_hz, NIR.pixel_mm, NIR.belt_speed_m_s)
    cutter, strips = Cutter(LINE, "run", cutting, references, feed.wavelength_nm, None), []
    for second in range(SECONDS):
        if second == SECONDS - 2:
            feed.stop()
        rows = feed.until(second + 1)
        time_s = at(second).timestamp() + np.arange(len(rows)) / NIR.line_rate_hz
        strips += cutter.push(Block(rows, time_s, np.full(len(rows), np.nan)))
    kg_m2 = {material.name: material.kg_m2 for material in PP_PACKAGING.load.mix}
    results = [read_strip(strip, model, kg_m2).result for strip in strips + cutter.finish()]

    rates = 20 * rng.lognormal(0, 0.7, 3000)
    graded = result(estimates(rates, rng).tolist(), masses=1e-3, at=at(1))
    span = replace(graded.span, line=LINE, run="graded", last=True)
    weightless = [replace(piece, counted=False) for piece in graded.objects[:-1]]
    results.append(replace(graded, span=span, model=model.digest, objects=weightless))

    pellets = Truth()
    for second in range(SECONDS):
        pellets.objects[material := draw(PE_PELLETS.mix, rng)] += 1
        counts = read_probe(pellet_spectrum(material, rng), rng)[None]
        span = Span(PROBE, str(second), 0, True, at(second), at(second))
        results.append(judge_readings(Readings(span, SHIFT_PER_CM, counts), probe_model))
    return Simulated(folder, results, {LINE: feed.truth, PROBE: pellets}, rates)


@pytest.fixture(scope="session", params=["postgresql", "timescaledb"])
def filled(request, simulated):
    with empty_database(request.getfixturevalue(f"{request.param}_server")) as database:
        yield simulated.fill(simulated.plant(database))
