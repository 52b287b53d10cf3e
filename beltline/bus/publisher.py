"""Sending with back-pressure, which kafka-python does not have."""

from collections import deque
from typing import Any, Self

from kafka import KafkaProducer

from beltline.bus.letters import DeadLetter, Headers
from beltline.bus.topics import MAX_DEAD_LETTER_BYTES, MAX_MESSAGE_BYTES, Bus, create_topics
from beltline.errors import InputError
from beltline.schemas.records import Readings, Strip
from beltline.schemas.wire import encode

IN_FLIGHT_BYTES = 64 * 2**20
OVERHEAD_BYTES = 2048  # what the client holds for any message, however small
DEADLINE_S = 120  # the client's futures can outlive its own delivery timeout


class Publisher:
    """A send waits while too much is in flight, and every failure is raised."""

    def __init__(self, bus: Bus) -> None:
        self.bus = bus
        create_topics(bus)
        with bus.errors():
            self._producer = KafkaProducer(
                **bus.client_settings, max_request_size=MAX_DEAD_LETTER_BYTES, acks="all"
            )
        self._in_flight: deque[tuple[Any, int]] = deque()
        self.bytes_in_flight = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                self.flush()
        finally:
            self._producer.close(timeout=5)

    def publish(self, record: Strip | Readings) -> None:
        message = encode(record)
        if len(message) > MAX_MESSAGE_BYTES - OVERHEAD_BYTES:
            raise InputError(f"It makes {len(message):,} bytes, but a message holds 16 MiB.")
        topic = self.bus.strips if isinstance(record, Strip) else self.bus.spectra
        self.send(topic, message, key="/".join(map(str, record.span.key)).encode())

    def reject(self, letter: DeadLetter, message: bytes | None = None) -> None:
        self.send(self.bus.dead_letters, message or b"", headers=letter.headers)

    def send(
        self, topic: str, message: bytes, key: bytes | None = None, headers: Headers | None = None
    ) -> None:
        size = len(message) + OVERHEAD_BYTES
        self._settle(IN_FLIGHT_BYTES - size)
        with self.bus.errors():
            self._in_flight.append((self._producer.send(topic, message, key, headers), size))
        self.bytes_in_flight += size

    def flush(self) -> None:
        """Return once Kafka has acknowledged everything."""
        self._settle(0)

    def _settle(self, most_bytes: int) -> None:
        while self._in_flight:
            future, size = self._in_flight[0]
            if self.bytes_in_flight <= most_bytes and not future.is_done:
                return
            with self.bus.errors():
                future.get(DEADLINE_S)
            self._in_flight.popleft()
            self.bytes_in_flight -= size
