"""Puts dead letters back where they came from."""

from contextlib import closing

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition

from beltline.bus.letters import DeadLetter
from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus


def replay_dead_letters(bus: Bus) -> int:
    """Replay each message that has not been replayed yet, and return how many.

    One that is still bad becomes a new dead letter. Letters about files hold no message: a
    watched file is tried again by itself.
    """
    letters, count = TopicPartition(bus.dead_letters, 0), 0
    settings = bus.consumer_settings(bus.replays)
    with Publisher(bus) as publisher, bus.errors(), closing(KafkaConsumer(**settings)) as consumer:
        consumer.assign([letters])
        end = consumer.end_offsets([letters])[letters]
        while consumer.position(letters) < end:
            for record in consumer.poll(timeout_ms=500).get(letters, []):
                topic = DeadLetter.from_headers(record.headers, "").source.split("/")[0]
                if record.offset < end and topic in (bus.strips, bus.spectra, bus.results):
                    publisher.send(topic, record.value)
                    count += 1
        publisher.flush()
        consumer.commit({letters: OffsetAndMetadata(end, "", -1)})
    return count
