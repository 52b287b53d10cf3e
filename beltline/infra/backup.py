"""The database into one file and back, with PostgreSQL's own tools."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.errors import InsufficientPrivilege

from beltline.bus.topics import SESSION_S, Bus
from beltline.errors import BeltlineError, InputError
from beltline.infra.postgres import find_server
from beltline.infra.service import run_step
from beltline.schemas.plant import Plant
from beltline.store.database import Connection, connect, sql

SYSTEM_TOOLS = ["/usr/lib/postgresql/{}/bin", "/usr/pgsql-{}/bin"]


def back_up(plant: Plant, file: Path) -> None:
    """One consistent moment of a database that is in use. `file` appears only once it is whole."""
    if file.exists():
        raise InputError(f"{file} exists. Give the backup a new name.")
    with connect(plant.services.database) as db, TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.touch(mode=0o600)
        _run(plant, db, "pg_dump", "--format=custom", f"--file={draft}")
        draft.rename(file)


def restore(plant: Plant, file: Path) -> None:
    """Fill an empty database, and have the sink store again all that Kafka still holds."""
    with connect(plant.services.database) as db:
        if db.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").rowcount:
            raise InputError(
                "The database is not empty, and a restore overwrites nothing. Name a new one in "
                f"services.database or, for a local one, move {plant.data / 'database'} away."
            )
        try:
            listing = _run(plant, db, "pg_restore", "--list", file.absolute())
        except BeltlineError as error:
            raise InputError(f"{file} is not a backup that this database takes. {error}") from None
        # An administrator who restores for another account must not take its tables.
        owners = ["--no-owner"] if db.execute(sql("own_database")).rowcount else []
        if timescaledb := "EXTENSION - timescaledb" in listing:
            _begin_timescaledb(db, file)
        try:
            _rewind_sinks(Bus.of(plant.services))
            options = ["--single-transaction", "--no-privileges", *owners]
            _run(plant, db, "pg_restore", *options, file.absolute())
        finally:
            if timescaledb:
                db.execute("SELECT timescaledb_post_restore()")
        db.execute("ANALYZE")


def _begin_timescaledb(db: Connection, file: Path) -> None:
    if not db.execute("SELECT FROM pg_available_extensions WHERE name = 'timescaledb'").rowcount:
        raise InputError(f"{file} is from TimescaleDB, which this server does not have.")
    try:
        db.execute("CREATE EXTENSION IF NOT EXISTS timescaledb")
        db.execute("SELECT timescaledb_pre_restore()")
    except InsufficientPrivilege:
        raise InputError(
            f"TimescaleDB lets only a superuser restore, and {db.info.user!r} is none. Name one in "
            "services.database for this command: the tables keep the owner that they had."
        ) from None


def _rewind_sinks(bus: Bus) -> None:
    """A group that Kafka has forgotten reads from the start.

    It cannot forget one until a killed member has timed out.
    """
    deadline_s = time.monotonic() + 3 * SESSION_S
    while time.monotonic() < deadline_s:
        answer = bus.ask(lambda admin: admin.delete_groups([bus.sinks]))[bus.sinks]
        if answer in ("OK", "GroupIdNotFoundError"):
            return
        time.sleep(0.5)
    raise BeltlineError(f"Kafka cannot rewind the sinks ({answer}). Stop every sink first.")


def _run(plant: Plant, db: Connection, tool: str, *arguments: str | Path) -> str:
    """A tool of the server's own version. A password stays out of its command line."""
    version = db.info.server_version // 10_000
    installed = (Path(folder.format(version), tool) for folder in SYSTEM_TOOLS)
    program = next(filter(Path.exists, installed), None) or find_server(version, {}).with_name(tool)
    address = conninfo_to_dict(plant.services.database or "")
    environment = dict(os.environ)
    if password := address.pop("password", None):
        environment["PGPASSWORD"] = str(password)
    argv = [program, "--no-password", f"--dbname={make_conninfo('', **address)}", *arguments]
    return run_step(f"run {tool}", argv, env=environment)
