"""Connections, SQL files and migrations."""

from functools import cache
from importlib.resources import files
from typing import Any

import psycopg
from psycopg.rows import DictRow, dict_row

from beltline.errors import BeltlineError, InputError

Connection = psycopg.Connection[DictRow]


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
        raise BeltlineError(f"The database does not answer: {error}") from None
    except psycopg.ProgrammingError:  # its text could quote a password
        raise InputError("services.database is not a PostgreSQL address.") from None
    connection.execute("SET TIME ZONE 'UTC'")
    return connection


def migrate(connection: Connection) -> None:
    """Apply the numbered migrations that the database lacks, all or none. Any role may call it."""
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
