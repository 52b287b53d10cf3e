"""The simulated plant, run through everything and compared with its truth."""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from beltline.bus.progress import lag
from beltline.bus.topics import Bus
from beltline.errors import BeltlineError, InputError
from beltline.infra.plant import running_plant
from beltline.infra.service import claimed, free_ports
from beltline.models.file import load_any_model, save_model
from beltline.models.properties.file import save_property_model
from beltline.schemas.melt_flow import USUAL_THRESHOLDS, grade_names
from beltline.schemas.plant import Plant
from beltline.schemas.services import LOOPBACK, Page
from beltline.simulator.feeds import Fed, feed_plant
from beltline.simulator.lines import LINES, MELT_FLOW_LINE, BeltLine, ProbeLine
from beltline.simulator.plant_file import HEADING, MELT_FLOW, YARD, model_path, plant_file
from beltline.simulator.teaching import train_melt_flow_model, train_model
from beltline.simulator.yard import write_yard
from beltline.store.database import Connection, connect, sql
from beltline.store.sums import BUCKET_S, bucket_of

log = logging.getLogger(__name__)

DRAIN_S = 120
SHAPES_MODELS = ("simulator", "models", "spectra")  # a change in these packages retrains them


@dataclass(frozen=True)
class Demo:
    plant: Plant
    opened_at: datetime  # what is stored before this belongs to earlier runs


@contextmanager
def demo_plant(folder: Path) -> Iterator[Demo]:
    """The simulated plant's services and roles, with nothing fed yet."""
    path = folder / "plant.toml"
    ours = path.is_file() and path.read_bytes().startswith(HEADING.encode())
    if not ours and folder.exists() and any(each.name != "lock" for each in folder.iterdir()):
        raise InputError(f"{folder} holds files that are not a demo's. Choose an empty --dir.")
    with claimed("the demo", folder):
        opened_at = datetime.now(UTC)
        path.write_text(plant_file(_free_port()))
        write_yard(folder / YARD, opened_at + timedelta(hours=1))
        _train_models(folder)
        with running_plant(path) as running:
            # Sums are stored by bucket, so this run must share none with the one before.
            time.sleep(max(opened_at.timestamp() + BUCKET_S - time.time(), 0))
            yield Demo(running.plant, opened_at)


def run_demo(demo: Demo, seconds: float, seed: int | None, stop: threading.Event) -> dict[str, Any]:
    """Feed, wait until all of it is stored, and set what was stored beside the truth."""
    fed = feed_plant(demo.plant, seconds, seed, stop)
    log.info("Fed %.0f s. Waiting for the last results.", fed.seconds)
    deadline_s = time.monotonic() + DRAIN_S
    with connect(demo.plant.services.database) as connection:
        while waiting := _waiting(demo, connection, fed):
            if time.monotonic() > deadline_s:
                raise BeltlineError(f"After {DRAIN_S} s the demo still waits for {waiting}.")
            time.sleep(0.5)
        return _outcome(demo, connection, fed)


def _free_port() -> int:
    with suppress(OSError), socket.create_server((LOOPBACK, Page().port)):
        return Page().port
    return free_ports(1)[0]


def _train_models(folder: Path) -> None:
    code = xxhash.xxh3_64()
    for package in SHAPES_MODELS:
        for source in sorted(Path(str(files(f"beltline.{package}"))).rglob("*.py")):
            code.update(source.read_bytes())
    made_by = {"simulator": code.hexdigest()}
    for name in *LINES, MELT_FLOW:
        path = folder / model_path(name)
        with suppress(InputError):
            if load_any_model(path).provenance.get("simulator") == made_by["simulator"]:
                continue
        log.info("Training the model for %s (once).", name)
        if name == MELT_FLOW:
            save_property_model(train_melt_flow_model(provenance=made_by), path)
        else:
            save_model(train_model(LINES[name], provenance=made_by), path)


def _waiting(demo: Demo, connection: Connection, fed: Fed) -> str | None:
    """What is yet to reach the database."""
    outcome = _outcome(demo, connection, fed)
    for name, line in outcome["lines"].items():
        short = line["objects_stored"] < line["objects_simulated"]
        if short and isinstance(LINES[name], ProbeLine):  # Kafka has yet to hear of them
            return f"files of {name}"
    if any(lag(Bus.of(demo.plant.services)).values()):
        return "messages in Kafka"
    return None if outcome["plans"] else "a plan"


def _outcome(demo: Demo, connection: Connection, fed: Fed) -> dict[str, Any]:
    totals = connection.execute(sql("line_totals"), [bucket_of(fed.started_at)])
    stored = {row["line"]: row for row in totals}
    (plans,) = connection.execute(sql("plans_since"), [demo.opened_at])
    lines = {}
    for name, line in LINES.items():
        upsets_s = line.upsets_s(fed.seconds) if isinstance(line, BeltLine) else []
        lines[name] = {
            "objects_simulated": fed.truth[name].objects.total(),
            "objects_stored": stored[name]["objects"],
            "purity_true": fed.truth[name].purity(line.targets),
            "purity_measured": stored[name]["purity"],
            "purity_by": "mass" if isinstance(line, BeltLine) else "count",
            "upsets": [
                [(fed.started_at + timedelta(seconds=s)).isoformat() for s in upset]
                for upset in upsets_s
            ],
        }
    lines[MELT_FLOW_LINE]["melt_flow"] = _melt_flow(connection, fed)
    return {"seconds": round(fed.seconds, 1), "plans": plans["count"], "lines": lines}


def _melt_flow(connection: Connection, fed: Fed) -> dict[str, Any] | None:
    until = datetime.now(UTC) + timedelta(hours=1)
    asked = {"line": MELT_FLOW_LINE, "since": fed.started_at, "until": until}
    stored = connection.execute(sql("melt_flow_totals"), asked).fetchall()
    if not stored or not (true := fed.truth[MELT_FLOW_LINE].mass_g_by_melt_flow):
        return None
    rates, shares = np.array([*true]), np.array([*true.values()]) / sum(true.values())
    by_grade = np.histogram(rates, [0, *USUAL_THRESHOLDS, np.inf], weights=shares)[0].tolist()
    return {
        "grades_true": dict(zip(grade_names(USUAL_THRESHOLDS), by_grade, strict=True)),
        "grades_stored": {row["grade"]: row["share"] for row in stored},
        "grades_uncorrected": {row["grade"]: row["estimated_share"] for row in stored},
        "blend_true": float(np.exp(shares @ np.log(rates))),
        "blend_stored": stored[0]["rate"],
        "blend_interval": [stored[0]["low"], stored[0]["high"]],
        "no_value_share": stored[0]["no_value_share"],
    }
