"""What the database knows of each line's model."""

import logging
from typing import Any

import numpy as np

from beltline.errors import InputError
from beltline.models.container import read_container
from beltline.quality.confusions import correction, fit_to_sort
from beltline.quality.seen import Stretch, measured_part, tallies
from beltline.schemas.plant import Line, Plant, mass_per_area
from beltline.schemas.records import UNKNOWN
from beltline.spectra.arrays import Floats
from beltline.store.database import Connection, sql

log = logging.getLogger(__name__)

# How far a lot's mass per area is taken to stray from the plant file's, or from an assumed one.
MASS_ERROR, ASSUMED_MASS_ERROR = 0.1, 0.3
LEAST_MEASURED = 0.95  # of a sorted lot


def model_header(line: Line) -> dict[str, Any]:
    return read_container(line.sensor.model)[0]


def register_models(connection: Connection, plant: Plant) -> None:
    """Store the confusions from training of each model that the database has not met."""
    for name, line in plant.lines.items():
        try:
            header = model_header(line)
        except (InputError, OSError) as error:
            log.warning("The shares of %s may be uncorrected: %s", name, error)
            continue
        _save(connection, name, line, header, _trained(header), replace=False)


def forget_sorted_lot(connection: Connection, plant: Plant, line: str) -> None:
    header = model_header(plant.line(line))
    _save(connection, line, plant.line(line), header, _trained(header))


def adopt_sorted_lot(
    connection: Connection, plant: Plant, lot: str, stretch: Stretch, sorted_kg: dict[str, float]
) -> None:
    """Replace the confusions of the line's model. What it has no class for counts as unknown."""
    line = plant.line(stretch.line)
    header = model_header(line)
    names = [*header["classes"], UNKNOWN]
    if line.raman:
        raise InputError(
            f"The shares of {stretch.line} are by count, so masses cannot correct them."
        )
    if strangers := sorted(sorted_kg.keys() - set(names)):
        raise InputError(
            f"The model has no class {strangers[0]!r}. Its classes are: {', '.join(names[:-1])}. "
            f"Give everything else as `{UNKNOWN}`."
        )
    if not all(0 <= kg < np.inf for kg in sorted_kg.values()) or not any(sorted_kg.values()):
        raise InputError("The sorted masses must be 0 or more, and not all 0.")
    rows = connection.execute(sql("lot_answers"), [tallies(connection, stretch)]).fetchall()
    if {row["model"] for row in rows} != {header["digest"]}:
        raise InputError(f"{lot!r} was not measured by the line's present model alone.")
    if (measured := measured_part(connection, stretch)) < LEAST_MEASURED:
        raise InputError(
            f"Only {measured:.0%} of {lot!r} was measured. Sort a lot that was seen whole."
        )
    answered = {row["material"]: row["area_mm2"] for row in rows}
    sorted_size = np.array([sorted_kg.get(name, 0) / _g_per_mm2(line, name) for name in names])
    answered_size = np.array([answered.get(name, 0) for name in names])
    counts = fit_to_sort(_trained(header), sorted_size, answered_size)
    _save(connection, stretch.line, line, header, counts, sorted_lot=lot)


def _trained(header: dict[str, Any]) -> Floats:
    return np.array(header["validation"]["confusion"], float)


def _g_per_mm2(line: Line, material: str) -> float:
    return mass_per_area(line.mass_per_area_kg_m2, material) / 1000 if line.scanner else 1


def _mass_error(line: Line, material: str) -> float:
    if line.raman:
        return 0
    return MASS_ERROR if material in line.mass_per_area_kg_m2 else ASSUMED_MASS_ERROR


def _save(
    connection: Connection,
    name: str,
    line: Line,
    header: dict[str, Any],
    counts: Floats,
    replace: bool = True,
    sorted_lot: str | None = None,
) -> None:
    key, names = (name, header["digest"]), [*header["classes"], UNKNOWN]
    with connection.transaction(), connection.cursor() as cursor:
        cursor.execute("LOCK TABLE classes IN SHARE ROW EXCLUSIVE MODE")
        if replace:
            cursor.execute("DELETE FROM classes WHERE (line, model) = (%s, %s)", key)
        found = correction(counts)
        cursor.executemany(
            sql("set_class"),
            [
                (
                    *key,
                    material,
                    validated,
                    pool,
                    _g_per_mm2(line, material),
                    _mass_error(line, material),
                    sorted_lot,
                )
                for material, validated, pool in zip(
                    names, found.validated.tolist(), found.pools.tolist(), strict=True
                )
            ],
        )
        rates, weights = found.rates.tolist(), found.weights.round(12).tolist()
        cursor.executemany(
            "INSERT INTO confusions VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING",
            [
                (*key, names[i], names[j], rates[i][j], weights[i][j])
                for i, j in np.ndindex(found.rates.shape)
            ],
        )
