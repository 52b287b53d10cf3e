"""The retention role: compresses old object rows, and removes them if the plant file says so."""

import logging
import threading
from datetime import timedelta

from psycopg.errors import LockNotAvailable

from beltline.schemas.plant import Plant
from beltline.store.database import Connection, connect, migrate
from beltline.store.retention import compress_objects, expire_objects

log = logging.getLogger(__name__)

EVERY_S = 600
REST_S = 0.1  # between batches, for the sink


def run(plant: Plant, stop: threading.Event) -> None:
    with connect(plant.services.database) as connection:
        migrate(connection)
        if compress_objects(connection):
            log.info("TimescaleDB compresses old object rows.")
    if (days := plant.retention.objects_days) is None:
        stop.wait()
        return
    log.info("Object rows are removed after %g days.", days)
    while not stop.is_set():
        with connect(plant.services.database) as connection:
            _expire(connection, timedelta(days=days), stop)
        stop.wait(EVERY_S)


def _expire(connection: Connection, keep: timedelta, stop: threading.Event) -> None:
    # Whoever waits for a lock holds up all who come after, and a backup keeps its locks for long.
    connection.execute("SET lock_timeout = '2s'")
    try:
        while expire_objects(connection, keep) and not stop.wait(REST_S):
            pass
    except LockNotAvailable:
        log.warning("Old object rows are in use. They are removed later.")
