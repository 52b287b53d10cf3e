"""All that is known of a stretch of a line, with its verdict."""

from dataclasses import dataclass
from typing import Any

from beltline.quality.seen import (
    Share,
    Stretch,
    in_flight,
    measured_part,
    one_row,
    share_of,
    tallies,
)
from beltline.quality.verdicts import (
    Check,
    Verdict,
    check_forbidden,
    check_limit,
    check_purity,
    overall,
)
from beltline.schemas.plant import Line, Plant
from beltline.schemas.records import UNKNOWN
from beltline.store.database import Connection, sql

LEAST_FOUND = 0.5  # of a forbidden material: to see none with a worse model says too little


@dataclass(frozen=True)
class Assessment:
    stretch: Stretch
    verdict: Verdict
    reason: str
    checks: list[Check]
    purity: Share | None
    measured: float
    sensor_kg: float | None  # of the measured part, before any scale
    materials: list[dict[str, Any]]  # rows of `breakdown`
    classes: list[dict[str, Any]]  # rows of lot_classes.sql


def assess(connection: Connection, plant: Plant, stretch: Stretch) -> Assessment:
    line = plant.line(stretch.line)
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        seen = tallies(connection, stretch)
        values = {"line": stretch.line, "seen": seen}
        materials = connection.execute(
            "SELECT * FROM breakdown(%(line)s, %(seen)s)", values
        ).fetchall()
        classes = connection.execute(sql("lot_classes"), values).fetchall()
        purity = share_of(connection, stretch.line, seen, line.targets)
        measured = measured_part(connection, stretch)
        checks = []
        if in_flight(connection, stretch):
            verdict, reason = Verdict.WAITING, "Results are still on their way."
        elif purity is None:
            verdict, reason = Verdict.NOT_MEASURED, "The sensor saw no object in this time."
        elif line.specification is None:
            verdict, reason = Verdict.NO_SPECIFICATION, "The plant file gives this line none."
        else:
            checks = [check_purity(purity, line.specification.least_purity_pct, measured)]
            checks += _contaminants(connection, line, stretch, seen, measured, materials, classes)
            verdict, reason = overall(checks)
    sensor_kg = sum(row["amount"] for row in materials) / 1000 if line.scanner else None
    return Assessment(
        stretch, verdict, reason, checks, purity, measured, sensor_kg, materials, classes
    )


def _contaminants(
    connection: Connection,
    line: Line,
    stretch: Stretch,
    seen: str,
    measured: float,
    materials: list[dict[str, Any]],
    classes: list[dict[str, Any]],
) -> list[Check]:
    assert line.specification is not None
    found = {row["material"]: row["found"] for row in classes if row["in_every_model"]}
    unknown = sum(row["share"] for row in materials if row["material"] == UNKNOWN)
    checks = []
    for name, limit in line.specification.limits.items():
        share = share_of(connection, stretch.line, seen, limit.materials)
        assert share is not None
        unseen = [material for material in limit.materials if material not in found]
        unnamed = 0 if UNKNOWN in limit.materials else unknown
        checks.append(check_limit(name, share, limit.most_pct, measured, unnamed, unseen))
    for name, rule in line.specification.forbidden.items():
        search = one_row(connection, "lot_forbidden", vars(stretch) | vars(rule))
        counted = sum(row["objects"] for row in materials if row["material"] in rule.materials)
        # A probe takes samples, so it cannot rule out one item. Nor can rows that have expired.
        blind = line.raman or search["kept"] < counted
        unseen = [m for m in rule.materials if blind or found.get(m, 0) < LEAST_FOUND]
        checks.append(check_forbidden(name, rule, search["items"], measured, unseen))
    return checks
