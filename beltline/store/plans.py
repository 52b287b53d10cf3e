"""Stored plans, and the lock that lets one planner publish at a time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, NamedTuple

from psycopg.sql import SQL, Identifier, Placeholder

from beltline.store.database import Connection, sql

if TYPE_CHECKING:
    import pandas as pd


class StoredPlan(NamedTuple):
    id: int
    model: str
    made_at: datetime
    beltline_version: str
    document: str
    stale_reason: str | None


@contextmanager
def planning_turn(connection: Connection) -> Iterator[bool]:
    """Whether this planner may run. One that loses the lock has lost its connection too."""
    lock = "hashtext('beltline planner')"
    row = connection.execute(f"SELECT pg_try_advisory_lock({lock}) AS held").fetchone()
    held = bool(row and row["held"])
    try:
        yield held
    finally:
        if held and not connection.closed:
            connection.execute(f"SELECT pg_advisory_unlock({lock})")


def save_plan(
    connection: Connection, totals: Mapping[str, object], tables: Mapping[str, "pd.DataFrame"]
) -> int:
    """`totals` holds columns of `plans`; `tables["heats"]` goes to `plan_heats`, and so on."""
    totals = {**totals, "beltline_version": version("beltline")}
    insert = SQL("INSERT INTO plans ({}) VALUES ({}) RETURNING id").format(
        SQL(", ").join(map(Identifier, totals)), SQL(", ").join(map(Placeholder, totals))
    )
    with connection.transaction():
        plan: int = connection.execute(insert, totals).fetchall()[0]["id"]
        for name, table in tables.items():
            statement = SQL("COPY {} ({}) FROM STDIN").format(
                Identifier(f"plan_{name}"), SQL(", ").join(map(Identifier, ["plan", *table]))
            )
            with connection.cursor().copy(statement) as copy:
                for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
                    copy.write_row((plan, *row))
        connection.execute(sql("plan_prune"))
    return plan


def record_run(connection: Connection, every_s: float, failure: str | None = None) -> None:
    """A failure marks the plan in force as stale, until a run succeeds."""
    connection.execute(sql("plan_run"), [every_s, failure])


def read_plan(connection: Connection, plan: int | None = None) -> StoredPlan | None:
    """By default, the plan in force."""
    row = connection.execute(sql("plan_read"), [plan]).fetchone()
    return StoredPlan(**row) if row else None


def newest_plan(connection: Connection) -> StoredPlan | None:
    """Even if it is infeasible, and so not in force."""
    return read_plan(
        connection, connection.execute("SELECT max(id) FROM plans").fetchall()[0]["max"]
    )
