"""The sink role: results and dead letters into the database."""

import logging
import threading
from dataclasses import dataclass

import psycopg
from psycopg.errors import ProgramLimitExceeded

from beltline.bus.letters import DeadLetter
from beltline.bus.publisher import Publisher
from beltline.bus.subscription import Message, consume
from beltline.bus.topics import Bus
from beltline.errors import InputError
from beltline.schemas.plant import Plant
from beltline.schemas.records import Result
from beltline.schemas.wire import decode_result
from beltline.store.database import Connection, connect, sql
from beltline.store.plant import prepare
from beltline.store.results import store_results

log = logging.getLogger(__name__)

# A transaction costs about the same for one result as for twenty, so a sink that keeps up waits.
SMALL_BATCH = 20
GATHER_S = 0.04

# The fault is in the row. Any other error ends the process, with its batch uncommitted.
REJECTIONS = (psycopg.DataError, psycopg.IntegrityError, ProgramLimitExceeded)


def run(plant: Plant, stop: threading.Event) -> None:
    bus = Bus.of(plant.services)
    with connect(plant.services.database) as connection, Publisher(bus) as publisher:
        prepare(connection, plant)
        sink = Sink(connection, publisher)

        def store(batch: list[Message]) -> None:
            sink(batch)
            if len(batch) < SMALL_BATCH:
                stop.wait(GATHER_S)

        consume(bus, bus.sinks, [bus.results, bus.dead_letters], store, stop)


@dataclass(frozen=True)
class Sink:
    connection: Connection
    publisher: Publisher

    def __call__(self, batch: list[Message]) -> None:
        results = []
        for message in batch:
            if message.topic == self.publisher.bus.dead_letters:
                letter = DeadLetter.from_headers(message.headers, message.place)
                row = vars(letter) | {"time": message.appended_at}
                self.connection.execute(sql("insert_dead_letter"), row)
                continue
            try:
                results.append((message, decode_result(message.value)))
            except InputError as error:
                self._reject(message, str(error))
        if results:
            self._store(results)
        self.publisher.flush()

    def _store(self, results: list[tuple[Message, Result]]) -> None:
        try:
            store_results(self.connection, [result for _, result in results])
        except REJECTIONS as error:
            if half := len(results) // 2:
                self._store(results[:half])
                self._store(results[half:])
            else:
                message, result = results[0]
                self._reject(message, f"The database rejects it: {error}", result.span.line)

    def _reject(self, message: Message, reason: str, line: str = "") -> None:
        log.warning("%s goes to the dead letters: %s", message.place, reason)
        self.publisher.reject(DeadLetter(message.place, reason, line), message.value)
