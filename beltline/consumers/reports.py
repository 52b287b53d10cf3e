"""Lot certificates and shift reports, each a printable page with a CSV beside it."""

import json
import logging
import re
import time
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

from beltline.errors import InputError
from beltline.formats.page import write_page
from beltline.formats.sheets import write_csv
from beltline.quality.assessment import assess
from beltline.quality.certificates import Certificate, about, certificates, describe, issue, to_json
from beltline.quality.colours import plant_colours
from beltline.quality.lots import find_lot, judge_lot, lots_named
from beltline.quality.models import register_models
from beltline.quality.seen import Stretch, in_flight
from beltline.quality.shifts import Shift
from beltline.schemas.plant import Plant
from beltline.store.database import Connection, sql
from beltline.store.lots import Lot

log = logging.getLogger(__name__)

COLUMNS = ["material", "share", "low", "high", "raw", "objects", "area_m2", "mass_assumed"]


def certify(
    connection: Connection,
    plant: Plant,
    line: str,
    name: str,
    kind: str | None = None,
    why: str | None = None,
    wait_s: float = 0,
) -> list[Certificate]:
    """A lot's revisions. One is issued if there is none, or if `why` gives a reason for another."""
    plant.line(line)
    issued = certificates(connection, line, name, kind)
    if why is not None and not (issued and why.strip()):
        raise InputError("--revise corrects a certificate that was issued, and needs a reason.")
    if issued and why is None:
        if lots_named(connection, line, name, kind):
            _compare(connection, plant, find_lot(connection, line, name, kind), issued[-1])
        return issued
    lot = find_lot(connection, line, name, kind)
    register_models(connection, plant)
    give_up_s = time.monotonic() + wait_s
    while in_flight(connection, Stretch.of(lot, plant)) and time.monotonic() < give_up_s:
        time.sleep(0.5)
    issue(connection, plant, lot, len(issued) + 1, why)
    return certificates(connection, line, name, lot.kind)


def write_certificate(
    connection: Connection, revisions: list[Certificate], revision: int | None, out: Path
) -> Path:
    if revision is not None and revision > len(revisions):
        raise InputError(f"There is no revision {revision}. The latest is {len(revisions)}.")
    certificate = revisions[(revision or 0) - 1]
    document, lot = certificate.document, certificate.document["lot"]
    stem = f"{_slug(lot['line'])}-{lot['kind']}-{_slug(lot['name'])}-r{certificate.revision}"
    labels = {"lot": lot["name"], "revision": certificate.revision, "verdict": document["verdict"]}
    rows = _rows(document, labels | {"simulated": document["simulated"]})
    context = document | vars(certificate) | {"latest_revision": len(revisions)}
    return _write(connection, out / stem, "certificate", context, rows)


def write_shift_report(connection: Connection, plant: Plant, shift: Shift, out: Path) -> Path:
    register_models(connection, plant)
    found = [
        assess(connection, plant, Stretch(name, shift.since, shift.until)) for name in plant.lines
    ]
    document = json.loads(to_json({"lines": [describe(connection, plant, each) for each in found]}))
    context = about(plant) | document | {"shift": shift}
    for name in ("lots", "alerts"):
        context[name] = connection.execute(sql(f"shift_{name}"), vars(shift)).fetchall()
    labels = {"day": shift.day.isoformat(), "shift": shift.name, "simulated": plant.simulated}
    rows = pd.concat([_rows(line, labels) for line in document["lines"]])
    return _write(
        connection, out / f"shift-{shift.day}-{_slug(shift.name)}", "shift", context, rows
    )


def _compare(connection: Connection, plant: Plant, lot: Lot, latest: Certificate) -> None:
    then = latest.document["lot"]
    since, until = map(datetime.fromisoformat, (then["started_at"], then["ended_at"]))
    if lot.ended_at is None or lot.started_at >= until or lot.ended_at <= since:
        raise InputError(
            f"The certificate of {lot.name!r} is for another time than the lot that now has this "
            "name. Rename the lot, or correct the certificate with --revise."
        )
    now = judge_lot(connection, plant, lot)
    stated = latest.document["reason"], then["weighed_kg"], then["supplier"], since, until
    if (now.reason, lot.weighed_kg, lot.supplier, lot.started_at, lot.ended_at) != stated:
        log.warning(
            "The certificate stays as it was issued, but the lot has changed since. Today it is "
            "%r: %s Use --revise to issue a new revision.",
            now.verdict.value,
            now.reason,
        )


def _rows(line: dict[str, Any], labels: dict[str, Any]) -> pd.DataFrame:
    rows = pd.DataFrame(line["materials"], columns=COLUMNS)
    rows["mass_kg"] = rows["share"] * (line["mass_kg"] or float("nan"))
    shares = ["share", "low", "high", "raw"]
    rows[shares] = 100 * rows[shares].astype(float)
    rows = rows.rename(columns={name: f"{name}_pct" for name in shares}).round(4)
    leading = {"line": line["stretch"]["line"]} | labels | {"basis": line["basis"]}
    return rows.assign(**leading, measured_pct=round(100 * line["measured"], 4))[
        [*leading, *rows, "measured_pct"]
    ]


def _write(
    connection: Connection, stem: Path, template: str, context: dict[str, Any], rows: pd.DataFrame
) -> Path:
    def local(at: datetime | str) -> str:
        at = datetime.fromisoformat(at) if isinstance(at, str) else at
        return f"{at.astimezone(ZoneInfo(context['time_zone'])):%Y-%m-%d %H:%M:%S}"

    known = [row["material"] for row in connection.execute("SELECT material FROM classes")]
    palette = plant_colours([*known, *rows["material"]])
    stem.parent.mkdir(parents=True, exist_ok=True)
    page = stem.with_suffix(".html")
    write_page(
        page, f"consumers/templates/{template}.html", **context, local=local, colours=palette
    )
    write_csv(stem.with_suffix(".csv"), rows)
    return page


def _slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).encode()[:100].decode(errors="ignore")
