"""The planner role: replan on a schedule, from the yard's tables and the scrap line."""

import logging
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

import psycopg

from beltline.errors import BeltlineError, InputError
from beltline.optimiser.account import Account, fixed_account, week_account
from beltline.optimiser.camera import measured_recipes, measured_week
from beltline.optimiser.documents import FixedDocument, document_of, plan_from
from beltline.optimiser.fixed_recipe import count_heats, read_fixed_recipes
from beltline.optimiser.plan import plan_week
from beltline.optimiser.solver.problem import Pulse
from beltline.optimiser.week import Week
from beltline.optimiser.yard.folder import read_yard
from beltline.optimiser.yard.learning import taught
from beltline.optimiser.yard.ledger import week_at
from beltline.optimiser.yard.table import is_yard
from beltline.schemas.planner import Planner
from beltline.schemas.plant import Plant
from beltline.store.database import Connection, connect
from beltline.store.lots import Seen, seen_on_line
from beltline.store.plans import newest_plan, planning_turn, read_plan, record_run, save_plan
from beltline.store.plant import prepare

log = logging.getLogger(__name__)


class Stopped(BaseException):
    """Leaves a search that is under way. It is no failure of the run."""


def run(plant: Plant, stop: threading.Event) -> None:
    if plant.planner is None:
        raise InputError("The plant file has no [planner] table.")

    def pulse() -> None:
        if stop.is_set():
            raise Stopped

    with connect(plant.services.database) as connection:
        prepare(connection, plant)
    while not stop.is_set():
        try:
            with connect(plant.services.database) as connection:
                replan(connection, plant, datetime.now(UTC), pulse)
        except Stopped:
            return
        except (BeltlineError, psycopg.OperationalError) as error:
            log.error("Cannot store plans: %s", error)
        stop.wait(plant.planner.every_s)


def replan(
    connection: Connection, plant: Plant, now: datetime, pulse: Pulse = lambda: None
) -> int | None:
    """One run. Returns the id of the plan, if it stored a new one."""
    assert plant.planner is not None
    with planning_turn(connection) as mine:
        if not mine:
            return None
        try:
            return Run(connection, plant.planner, plant.time_zone, now, pulse).publish()
        except Exception as error:  # whatever it is, the melt shop must see that its plan is stale
            log.error("Planning failed: %s", error, exc_info=not isinstance(error, BeltlineError))
            record_run(connection, plant.planner.every_s, f"The last run failed. {error}")
            return None


@dataclass(frozen=True)
class Run:
    connection: Connection
    settings: Planner
    zone: tzinfo
    now: datetime
    pulse: Pulse

    def publish(self) -> int | None:
        connection, settings = self.connection, self.settings
        through, seen = seen_on_line(connection, settings, self.now)
        document, account = (self._week if is_yard(settings.yard) else self._fixed)(seen)
        totals: dict[str, Any] = account.totals | {"made_at": self.now, "data_through": through}
        failure, stored = None, None
        if totals["status"] == "infeasible":
            failure = " ".join(["No plan is possible.", *totals["conflict"], *totals["repairs"]])
        with connection.transaction():
            if (newest := newest_plan(connection)) is None or newest.document != document:
                stored = save_plan(connection, totals | {"document": document}, account.tables)
                log.info("Stored plan %d, which is %s", stored, totals["status"])
            record_run(connection, settings.every_s, failure)
        return stored

    def _fixed(self, seen: list[Seen]) -> tuple[str, Account]:
        declared = read_fixed_recipes(self.settings.yard)
        recipes, quality, notes = measured_recipes(declared, seen, self.settings, self.now)
        document = FixedDocument(recipes=recipes, quality=quality, notes=notes).model_dump_json()
        return document, fixed_account(recipes, count_heats(recipes), quality, notes)

    def _week(self, seen: list[Seen]) -> tuple[str, Account]:
        settings = self.settings
        in_force, plan = (
            plan_from(stored.document) if stored and stored.model == "week" else None
            for stored in (read_plan(self.connection), newest_plan(self.connection))
        )
        yard = taught(read_yard(settings.yard, self.zone))
        week = week_at(yard, self.now, in_force, settings.freeze_s)
        week = measured_week(week, seen, settings, self.now)
        week = week.model_copy(update={"change_pays_pct": settings.change_pays_pct})
        if plan is None or _facts(plan.week) != _facts(week):
            plan = plan_week(week, self.pulse)
        return document_of(plan), week_account(plan)


def _facts(week: Week) -> object:
    """A week without the recipes that its heats had before."""
    return week.model_dump(exclude={"heats": {"__all__": {"planned_grabs"}}})
