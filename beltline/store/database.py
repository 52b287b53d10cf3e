"""Connections, SQL files and migrations."""

from functools import cache
from importlib.resources import files
from typing import Any

import psycopg
from psycopg.errors import DuplicateTable, InsufficientPrivilege, UndefinedColumn
from psycopg.rows import DictRow, dict_row

from beltline.errors import BeltlineError, InputError

Connection = psycopg.Connection[DictRow]

PASSWORD_ADVICE = "Its password comes from the environment variable PGPASSWORD, or from ~/.pgpass."


@cache
def sql(name: str) -> bytes:
    """The statement in `store/sql/NAME.sql`."""
    return files(__package__).joinpath("sql", f"{name}.sql").read_bytes()


def connect(conninfo: str | None, **options: Any) -> Connection:
    """A connection in autocommit mode, whose rows are dicts and whose times are UTC."""
    if conninfo is None:
        raise BeltlineError("No database is running for this plant. Start it with `beltline up`.")
    try:
        connection = psycopg.connect(
            conninfo, autocommit=True, row_factory=dict_row, connect_timeout=10, **options
        )
    except psycopg.OperationalError as error:
        advice = f"\n{PASSWORD_ADVICE}" if "password" in str(error) else ""
        raise BeltlineError(f"Cannot connect to the database: {error}{advice}") from None
    except psycopg.ProgrammingError:  # its text could quote a password
        raise InputError("services.database is not a PostgreSQL address.") from None
    connection.execute("SET TIME ZONE 'UTC'")
    return connection


def connect_to_tables(conninfo: str | None) -> Connection:
    """For commands that only read, and so leave creating the tables to the roles."""
    connection = connect(conninfo)
    if not connection.execute("SELECT WHERE to_regclass('line_progress') IS NOT NULL").rowcount:
        connection.close()
        raise BeltlineError("The database has no tables for this plant. `beltline up` makes them.")
    return connection


def migrate(connection: Connection) -> None:
    """Apply the numbered migrations that the database lacks, all or none. Any role may call it."""
    try:
        _apply_migrations(connection)
    except (InsufficientPrivilege, DuplicateTable, UndefinedColumn) as error:
        database, user = connection.info.dbname, connection.info.user
        raise InputError(
            f"Cannot make Beltline's tables in the database {database!r}: "
            f"{error.diag.message_primary}. Nothing was changed. Ask for an empty database "
            f"that {user!r} owns."
        ) from None


def _apply_migrations(connection: Connection) -> None:
    folder = files(__package__).joinpath("migrations")
    scripts = {int(script.name[:4]): script for script in folder.iterdir()}
    with connection.transaction():
        connection.execute(sql("begin_migrations"))
        applied = {row["number"] for row in connection.execute("SELECT number FROM migrations")}
        if applied - scripts.keys():
            raise InputError(
                f"The database has migration {max(applied)}, but this Beltline knows them only up "
                f"to {max(scripts)}. Upgrade Beltline."
            )
        for number in sorted(scripts.keys() - applied):
            connection.execute(scripts[number].read_bytes())
            connection.execute("INSERT INTO migrations (number) VALUES (%s)", [number])
