"""Certificates: a lot's assessment, frozen with all that it rests on."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

from beltline.errors import BeltlineError, InputError
from beltline.quality.assessment import Assessment
from beltline.quality.lots import judge_lot
from beltline.quality.verdicts import Verdict
from beltline.schemas.plant import Plant
from beltline.schemas.records import UNKNOWN
from beltline.store.database import Connection, sql
from beltline.store.lots import Lot

FORMAT = 1
WELL_FOUND = 0.9
CAMERA = (
    "A camera sees the top of each object. It does not see what lies beneath, inside or in a lower "
    "layer, nor moisture, additives or what is dissolved. Mass is estimated from area."
)
PROBE = "A probe reads the surface of a sample of the objects. Shares are by count, not by mass."


@dataclass(frozen=True)
class Certificate:
    kind: str
    revision: int
    issued_at: datetime
    why: str | None  # it was revised
    document: dict[str, Any]


def certificates(
    connection: Connection, line: str, name: str, kind: str | None
) -> list[Certificate]:
    """A lot's revisions, from the first."""
    rows = connection.execute(sql("read_certificates"), [line, name, kind])
    found = [Certificate(**row) for row in rows]
    if len({each.kind for each in found}) > 1:
        raise InputError(f"{line} has both a delivery and a bale {name!r}. Choose with --kind.")
    if any(each.document["format"] > FORMAT for each in found):
        raise InputError(f"A newer Beltline issued the certificate of {name!r}. Upgrade Beltline.")
    return found


def issue(connection: Connection, plant: Plant, lot: Lot, revision: int, why: str | None) -> None:
    found = judge_lot(connection, plant, lot)
    if found.verdict == Verdict.WAITING:
        raise BeltlineError(f"Results for {lot.name!r} are still on their way. Try again later.")
    document = (
        about(plant) | describe(connection, plant, found, lot.weighed_kg) | {"lot": vars(lot)}
    )
    row = vars(lot) | {"revision": revision, "why": why, "document": to_json(document)}
    connection.execute(sql("issue_certificate"), row)


def to_json(document: dict[str, Any]) -> str:
    return json.dumps(document, default=datetime.isoformat)


def about(plant: Plant) -> dict[str, Any]:
    named = {"plant": plant.name, "time_zone": plant.time_zone.key, "simulated": plant.simulated}
    return {"format": FORMAT, "beltline": version("beltline")} | named


def describe(
    connection: Connection, plant: Plant, found: Assessment, weighed_kg: float | None = None
) -> dict[str, Any]:
    """An assessment in plain values, with its masses scaled and its limits stated."""
    line = plant.line(found.stretch.line)
    (scale,) = connection.execute(
        "SELECT * FROM mass_factors WHERE line = %s", [found.stretch.line]
    )
    if weighed_kg:
        mass_kg, source = weighed_kg, "weighed"
    elif found.sensor_kg:
        mass_kg, source = found.sensor_kg * scale["factor"], "measured part, from area"
        if scale["calibrated"]:
            source += " and earlier weighed lots"
        elif _assumed(found):
            source += " and an assumed mass per area"
    else:
        mass_kg, source = None, None
    return asdict(found) | {
        "targets": line.targets,
        "basis": "mass" if line.scanner else "count",
        "specification": line.specification and line.specification.model_dump(),
        "mass_kg": mass_kg,
        "mass_source": source,
        "cannot_see": [CAMERA if line.scanner else PROBE, *_weaknesses(found)],
    }


def _assumed(found: Assessment) -> list[str]:
    return [
        row["material"] for row in found.materials if row["mass_assumed"] and row["raw"] >= 0.001
    ]


def _weaknesses(found: Assessment) -> list[str]:
    classes = [row for row in found.classes if row["material"] != UNKNOWN]
    words = []
    if names := sorted({row["material"] for row in classes}):
        words.append(
            f"The model knows {', '.join(names)}. Anything else is called unknown, or is taken "
            "for the one of these that it resembles."
        )
    pools = defaultdict(list)
    for row in found.classes:
        pools[row["model"], row["pool"]].append(row["material"])
    words += [f"It cannot tell apart: {', '.join(pool)}." for pool in pools.values() if pool[1:]]
    words += [
        f"It names only {row['found']:.0%} of {row['material']}. Shares are corrected for this, "
        "but single items are missed."
        for row in classes
        if row["found"] < WELL_FOUND and not row["pooled"]
    ]
    if assumed := _assumed(found):
        words.append(f"The mass per area is assumed for {', '.join(assumed)}.")
    return list(dict.fromkeys(words))
