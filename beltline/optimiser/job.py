"""The planner role: replan on a schedule, from the yard's tables and the scrap line."""

import logging
import threading
from collections.abc import Callable
from datetime import UTC, datetime

import psycopg

from beltline.errors import BeltlineError, InputError
from beltline.optimiser.account import Account, fixed_account, week_account
from beltline.optimiser.camera import measured_recipes, measured_week
from beltline.optimiser.documents import FixedDocument, document_of, plan_from
from beltline.optimiser.fixed_recipe import count_heats, read_fixed_recipes
from beltline.optimiser.learning import taught
from beltline.optimiser.ledger import week_at
from beltline.optimiser.plan import Plan, plan_week
from beltline.optimiser.week import Week
from beltline.optimiser.yard import read_yard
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
    connection: Connection, plant: Plant, now: datetime, pulse: Callable[[], None] = lambda: None
) -> int | None:
    """One run. Returns the id of the plan, if it stored a new one."""
    settings, stored = plant.planner, None
    assert settings is not None
    with planning_turn(connection) as mine:
        if not mine:
            return None
        try:
            through, seen = seen_on_line(connection, settings, now)
            if settings.yard.is_file():
                document, account = _fixed(settings, seen, now)
            else:
                plan = _week(connection, plant, settings, seen, now, pulse)
                document, account = document_of(plan), week_account(plan)
            totals = account.totals
            failure = " ".join(totals["conflict"] + totals["repairs"])
            with connection.transaction():
                if (newest := newest_plan(connection)) is None or newest.document != document:
                    totals = totals | {
                        "made_at": now,
                        "data_through": through,
                        "document": document,
                    }
                    stored = save_plan(connection, totals, account.tables)
                    log.info("Stored plan %d, which is %s", stored, totals["status"])
                record_run(
                    connection,
                    settings.every_s,
                    f"No plan is possible. {failure}" if failure else None,
                )
        except Exception as error:  # whatever it is, the melt shop must see that its plan is stale
            log.error("Planning failed: %s", error, exc_info=not isinstance(error, BeltlineError))
            record_run(connection, settings.every_s, f"The last run failed. {error}")
    return stored


def _fixed(settings: Planner, seen: list[Seen], now: datetime) -> tuple[str, Account]:
    recipes, quality, notes = measured_recipes(
        read_fixed_recipes(settings.yard), seen, settings, now
    )
    document = FixedDocument(recipes=recipes, quality=quality, notes=notes).model_dump_json()
    return document, fixed_account(recipes, count_heats(recipes), quality, notes)


def _week(
    connection: Connection,
    plant: Plant,
    settings: Planner,
    seen: list[Seen],
    now: datetime,
    pulse: Callable[[], None],
) -> Plan:
    in_force, newest = (
        plan_from(stored.document) if stored and stored.model == "week" else None
        for stored in (read_plan(connection), newest_plan(connection))
    )
    week = week_at(taught(read_yard(settings.yard, plant.time_zone)), now, in_force)
    week = measured_week(week, seen, settings, now)
    week = week.model_copy(update={"change_pays_pct": settings.change_pays_pct})
    return newest if newest and _facts(newest.week) == _facts(week) else plan_week(week, pulse)


def _facts(week: Week) -> object:
    """A week without the recipes that its heats had before."""
    return week.model_dump(exclude={"heats": {"__all__": {"planned_grabs"}}})
