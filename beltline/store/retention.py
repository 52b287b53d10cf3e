"""Ageing the object rows. No other table is touched."""

from datetime import timedelta

from beltline.store.database import Connection, sql

BATCH = 10_000  # rows in one transaction


def objects_in_chunks(connection: Connection) -> bool:
    (found,) = connection.execute("SELECT to_regclass('timescaledb_information.hypertables')")
    query = "SELECT FROM timescaledb_information.hypertables WHERE hypertable_name = 'objects'"
    return bool(found["to_regclass"] and connection.execute(query).rowcount)


def expire_objects(connection: Connection, keep: timedelta) -> int:
    """Remove some of the rows that are older than `keep`. Call it until it returns 0.

    TimescaleDB drops whole chunks, so there a row stays for up to a day longer.
    """
    name = "drop_object_chunks" if objects_in_chunks(connection) else "delete_objects"
    return connection.execute(sql(name), {"keep": keep, "batch": BATCH}).rowcount


def compress_objects(connection: Connection) -> bool:
    """Have old chunks compressed. False where the server or its edition cannot."""
    (edition,) = connection.execute("SELECT current_setting('timescaledb.license', true) AS name")
    if edition["name"] != "timescale" or not objects_in_chunks(connection):
        return False
    connection.execute(sql("compress_objects"))
    return True
