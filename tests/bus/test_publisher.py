import signal

import pytest

from beltline.bus import publisher
from beltline.bus.topics import Bus
from beltline.errors import BeltlineError
from beltline.schemas.services import Services
from tests.services.processes import listener


def test_memory_stays_bounded_while_the_broker_is_away_and_the_failure_is_raised(
    kafka, monkeypatch
):
    monkeypatch.setattr(publisher, "DEADLINE_S", 1)
    bus, message = Bus.of(Services(kafka=kafka, topic_prefix="away")), bytes(4 * 2**20)
    broker = listener(int(kafka.split(":")[1]))
    with publisher.Publisher(bus) as sender:
        sender.send(bus.strips, message)
        sender.flush()
        broker.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(BeltlineError, match=f"Kafka at {kafka}"):
                [sender.send(bus.strips, message) for _ in range(100)]
            assert sender.bytes_in_flight <= publisher.IN_FLIGHT_BYTES
        finally:
            monkeypatch.undo()
            broker.send_signal(signal.SIGCONT)
    assert sender.bytes_in_flight == 0
