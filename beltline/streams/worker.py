"""The worker role: strips and spectra in, results out, each at least once."""

import asyncio
import faulthandler
import logging
import threading
import time
from collections.abc import Awaitable, Callable
from typing import Any

from faust.types import TP

from beltline.bus.letters import DeadLetter, place
from beltline.bus.topics import Bus, create_topics
from beltline.errors import BeltlineError, InputError, ModelMismatchError
from beltline.schemas.plant import Plant
from beltline.schemas.records import Result
from beltline.schemas.wire import encode
from beltline.streams.agents import Agents
from beltline.streams.app import make_app
from beltline.streams.ledger import Ledger

log = logging.getLogger(__name__)

COMMIT_EVERY_S = 0.5
STALL_S = 120  # with messages waiting and none done, the process ends
UNCONFIRMED = 512  # answers on their way to Kafka


def run(plant: Plant, stop: threading.Event) -> None:
    agents, bus = Agents(plant), Bus.of(plant.services)
    create_topics(bus)

    async def work() -> None:
        await Worker(bus, agents).run(stop)

    asyncio.run(work())


class Worker:
    def __init__(self, bus: Bus, agents: Agents) -> None:
        self._bus, self._app = bus, make_app(bus)
        self._ledger: Ledger[TP] = Ledger()
        self._answers: asyncio.Queue[tuple[TP, int, Awaitable[Any]]] = asyncio.Queue(UNCONFIRMED)
        self._failure: asyncio.Future[None] = asyncio.Future()
        self._add_agent("strips", bus.strips, agents.strip)
        self._add_agent("spectra", bus.spectra, agents.readings)

    async def run(self, stop: threading.Event) -> None:
        """Until `stop`, or until the first error, after which nothing more is committed."""
        faulthandler.dump_traceback_later(STALL_S, exit=True)
        await self._app.start()
        tasks = [asyncio.create_task(self._confirm()), asyncio.create_task(self._commit(stop))]
        try:
            done, _ = await asyncio.wait([*tasks, self._failure], return_when="FIRST_COMPLETED")
            for task in done:
                task.result()
        finally:
            await self._app.stop()
            faulthandler.cancel_dump_traceback_later()

    def _add_agent(self, name: str, topic: str, handle: Callable[[bytes | None], Result]) -> None:
        async def agent(stream: Any) -> None:
            try:
                async for event in stream.events():
                    message = event.message
                    answer = await self._answer(message, handle)
                    await self._answers.put((message.tp, message.offset, answer))
            except Exception as error:  # Faust would restart the agent, and go on past the message
                if not self._failure.done():
                    self._failure.set_exception(error)

        self._app.agent(self._app.topic(topic, acks=False), name=name)(agent)

    async def _answer(self, message: Any, handle: Callable[[bytes | None], Result]) -> Any:
        """Queue a result or a dead letter, and return the future of Kafka's acknowledgement."""
        try:
            topic, value, headers = self._bus.results, encode(handle(message.value)), []
        except ModelMismatchError:
            raise
        except InputError as error:
            letter = DeadLetter(place(message.topic, message.partition, message.offset), str(error))
            log.warning("%s goes to the dead letters: %s", letter.source, letter.reason)
            topic, value, headers = self._bus.dead_letters, message.value or b"", letter.headers
        return await self._app.producer.send(topic, None, value, None, None, headers)

    async def _confirm(self) -> None:
        consumer: Any = self._app.consumer
        while True:
            partition, offset, answer = await self._answers.get()
            await answer
            if not self._ledger.record(partition, offset):
                await self._catch_up(consumer, partition)
                if not self._ledger.record(partition, offset):
                    raise BeltlineError(
                        f"Faust skipped messages before {place(*partition, offset)}. "
                        "The worker's next start reads them."
                    )

    async def _catch_up(self, consumer: Any, partition: TP) -> None:
        """Skip what other workers did, and what retention took, which shows as a gap."""
        self._ledger.start_at(partition, consumer._committed_offset[partition] or 0)
        self._ledger.start_at(partition, (await consumer.earliest_offsets(partition))[partition])

    async def _commit(self, stop: threading.Event) -> None:
        consumer: Any = self._app.consumer
        busy_s = time.monotonic()
        while not stop.is_set():
            await asyncio.sleep(COMMIT_EVERY_S)
            if self._app.crashed or consumer.crashed:
                raise BeltlineError(f"Faust failed: {self._app.crash_reason!r}")
            if offsets := self._ledger.take_offsets():
                await consumer._commit(offsets)
            elif time.monotonic() - busy_s < STALL_S / 10 or await self._is_behind(consumer):
                continue
            busy_s = time.monotonic()
            faulthandler.dump_traceback_later(STALL_S, exit=True)

    async def _is_behind(self, consumer: Any) -> bool:
        partitions = list(consumer.assignment())
        for partition in partitions:
            await self._catch_up(consumer, partition)
        ends = await consumer.highwaters(*partitions) if partitions else {}
        return any(self._ledger.next_offset(each) < end for each, end in ends.items())
