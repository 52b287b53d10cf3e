"""Melt flow on a simulated PP line: what it costs, and how right the stored figures are.

    python benchmarks/melt_flow.py [speed] [shares]

`speed` takes a Specim FX17's raw lines to encoded results on one core, with melt flow off and on,
in turn, in CPU seconds. `shares` trains on a few simulated samples, sends deliveries of other mixes
through the sink to a PostgreSQL that it starts, and compares the answers with the truth.
"""

import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from beltline.infra.postgres import local_postgres
from beltline.models.properties.model import estimate
from beltline.models.properties.samples import gather_samples
from beltline.models.properties.scores import score
from beltline.models.properties.training import train_property
from beltline.models.training import train_on_spectra
from beltline.pipeline.blocks import Block
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.pipeline.melt_flow import Grader
from beltline.pipeline.strips import read_strip
from beltline.schemas.melt_flow import USUAL_THRESHOLDS, MeltFlow
from beltline.schemas.records import Piece, Result, Span
from beltline.schemas.wire import encode
from beltline.simulator.lines import NIR, PP_PACKAGING
from beltline.simulator.pieces import new_piece
from beltline.simulator.recording import record
from beltline.simulator.scanner import FX17
from beltline.spectra.preprocessing import Bands
from beltline.store.database import connect, migrate
from beltline.store.results import store_results

ROUNDS = 7
BLOCK = 64
MODELS = 10
DELIVERY_OBJECTS = 2000
# The median rate and the standard deviation of its logarithm. Training samples are as usual.
DELIVERIES = {"usual": (14, 0.9), "low": (7, 0.6), "narrow": (18, 0.5), "high": (35, 0.6)}
LOAD = replace(PP_PACKAGING.load, cover=0.25)
PP = replace(LOAD, mix={material: 1 for material in LOAD.mix if material.finish})
NOW = datetime.now(UTC)


def measure(pieces, optics, rng):
    """Each piece's spectrum, with about the noise of a small object's median."""
    spectra = np.array([piece.reflectance(optics.wavelength_nm) for piece in pieces])
    return spectra + rng.normal(0, 0.0005, spectra.shape)


def train_grader(count, optics, rng):
    pieces = [new_piece(PP, rng) for _ in range(count)]
    samples = gather_samples(
        Bands(optics.wavelength_nm),
        measure(pieces, optics, rng),
        [piece.melt_flow_g_10min for piece in pieces],
        finishes=[piece.material.finish for piece in pieces],
    )
    return Grader(train_property(samples), MeltFlow(model="unsaved"))


def speed():
    rng = np.random.default_rng(0)
    taught = [new_piece(replace(LOAD, mix=dict.fromkeys(LOAD.mix, 1)), rng) for _ in range(240)]
    names = [piece.material.name for piece in taught]
    classifier = train_on_spectra(FX17.wavelength_nm, measure(taught, FX17, rng), names)
    graders = {"off": lambda _, reading: reading, "on": train_grader(200, FX17, rng)}
    for title, diameter_mm in {"packaging": LOAD.diameter_mm, "flakes": (8, 20)}.items():
        belt = record(replace(LOAD, diameter_mm=diameter_mm), 12 * BLOCK, FX17)
        cutting = Cutting(FX17.line_rate_hz, FX17.pixel_mm, FX17.belt_speed_m_s)
        references = belt.dark.mean(0), belt.white.mean(0)
        cutter = Cutter("", "", cutting, references, FX17.wavelength_nm, None)
        spent, belt_s = {name: [] for name in graders}, len(belt.raw) / FX17.line_rate_hz
        for name, grader in [*graders.items()] * (ROUNDS + 1):
            started, graded = time.process_time(), 0
            for rows in np.split(belt.raw, len(belt.raw) // BLOCK):
                for strip in cutter.push(Block(rows, np.zeros(BLOCK), np.full(BLOCK, np.nan))):
                    result = grader(strip, read_strip(strip, classifier, {})).result
                    graded += sum(piece.grade is not None for piece in result.objects)
                    encode(result)
            spent[name].append((time.process_time() - started) / belt_s)
        off, on = (1000 * np.median(times[1:]) for times in spent.values())
        print(
            f"{title}, {np.mean(belt.owner > 0):.0%} cover, {graded / belt_s:.0f} graded a second: "
            f"{off:.0f} ms a second off, {on:.0f} ms on, which is {1000 / on:.1f} times camera rate"
        )


def deliver(connection, line, grader, median, spread, rng):
    """The worst grade share's error, raw and corrected; the blend's; and if it is covered."""
    rates = median * rng.lognormal(0, spread, DELIVERY_OBJECTS)
    pieces = [replace(new_piece(PP, rng), melt_flow_g_10min=rate) for rate in rates]
    masses = np.array([piece.mass_g for piece in pieces])
    found = estimate(grader.model, NIR.wavelength_nm, measure(pieces, NIR, rng))
    objects = [
        Piece(1, "PP", "PP", 1, 0, mass_g=mass, melt_flow=value if inside else None, grade="any")
        for mass, value, inside in zip(masses, found.value, found.in_domain, strict=True)
    ]
    span = Span(line, "run", 0, True, NOW, NOW)
    store_results(connection, [Result(span, "classes", objects, grading=grader.grading)])
    asked = line, NOW, NOW + timedelta(minutes=1)
    grades = connection.execute("SELECT * FROM melt_flow_grades(%s, %s, %s)", asked).fetchall()
    blend = connection.execute("SELECT * FROM melt_flow_blend(%s, %s, %s)", asked).fetchone()
    true = np.histogram(rates, [0, *USUAL_THRESHOLDS, np.inf], weights=masses / masses.sum())[0]
    mixed = np.exp(np.average(np.log(rates), weights=masses))
    errors = [
        np.abs([row[name] for row in grades] - true).max() for name in ("estimated_share", "share")
    ]
    return *errors, abs(blend["rate"] / mixed - 1), blend["low"] <= mixed <= blend["high"]


def shares():
    rng = np.random.default_rng(0)
    with (
        tempfile.TemporaryDirectory() as folder,
        local_postgres(Path(folder)) as conninfo,
        connect(conninfo) as connection,
    ):
        migrate(connection)
        for count in 82, 250:
            graders = [train_grader(count, NIR, rng) for _ in range(MODELS)]
            explained = np.median([score(each.model.held_out).r2 for each in graders])
            print(f"{MODELS} models of {count} samples, with a median R² of {explained:.2f}")
            for name, mix in DELIVERIES.items():
                raw, corrected, blend, covered = np.mean(
                    [
                        deliver(connection, name + each.model.digest, each, *mix, rng)
                        for each in graders
                    ],
                    axis=0,
                )
                print(
                    f"  {name:7} worst grade off by {raw:.3f} raw, {corrected:.3f} corrected; "
                    f"blend off by {blend:.0%}, and in its interval {covered:.0%} of the time"
                )


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or ["speed", "shares"]:
            {"speed": speed, "shares": shares}[part]()
