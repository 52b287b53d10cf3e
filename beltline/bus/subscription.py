"""Reading in batches, with offsets committed only after a batch is dealt with."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from kafka import KafkaConsumer
from kafka.errors import KafkaError

from beltline.bus.letters import Headers, place
from beltline.bus.topics import Bus

BATCH = 2000
COMMIT_TIMEOUT_MS = 60_000


@dataclass(frozen=True)
class Message:
    topic: str
    place: str
    appended_at: datetime
    value: bytes | None
    headers: Headers


def consume(
    bus: Bus,
    group: str,
    topics: list[str],
    handle: Callable[[list[Message]], None],
    stop: threading.Event,
) -> None:
    """If `handle` raises, its batch comes again after a restart."""
    settings = bus.consumer_settings(group)
    with bus.errors(), closing(KafkaConsumer(*topics, **settings)) as consumer:
        while not stop.is_set():
            batch = [
                Message(
                    record.topic,
                    place(record.topic, record.partition, record.offset),
                    datetime.fromtimestamp(record.timestamp / 1000, UTC),
                    record.value,
                    record.headers,
                )
                for records in consumer.poll(timeout_ms=500, max_records=BATCH).values()
                for record in records
            ]
            if batch:
                handle(batch)
                with suppress(KafkaError):  # the next commit covers it, or it is read again
                    consumer.commit(timeout_ms=COMMIT_TIMEOUT_MS)
