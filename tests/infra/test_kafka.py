import random
import subprocess
import sys

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import NewTopic

from beltline.errors import BeltlineError
from beltline.infra.kafka import local_kafka
from tests.services.processes import alive, hosts_listened_on, killed_afterwards, listener

LARGEST = random.Random(0).randbytes(20 * 2**20)
OWNER = """
import pathlib, sys
from beltline.infra.kafka import local_kafka
with local_kafka(pathlib.Path(sys.argv[1])) as address:
    print(address)
    input()
"""
FAUST_AGENT = """
import asyncio, sys, faust

async def main():
    app = faust.App(
        "infra-test", broker=f"kafka://{sys.argv[1]}", web_enabled=False, value_serializer="raw",
        topic_allow_declare=False, topic_disable_leader=True, stream_wait_empty=False,
    )
    first = asyncio.Future()

    @app.agent(app.topic("infra-test"))
    async def read(stream):
        async for value in stream:
            first.set_result(value)

    await app.start()
    print((await first).decode())
    await app.stop()

asyncio.run(main())
"""


def send_to_new_topic(address, topic, value):
    with KafkaAdminClient(bootstrap_servers=address) as admin:
        admin.create_topics([NewTopic(topic, 1, 1)])
    with KafkaProducer(bootstrap_servers=address, max_request_size=2**25) as producer:
        producer.send(topic, value).get(60)


def first_message(address, topic):
    with KafkaConsumer(
        bootstrap_servers=address,
        auto_offset_reset="earliest",
        consumer_timeout_ms=60_000,
        receive_message_max_bytes=2**25,
    ) as consumer:
        consumer.assign([TopicPartition(topic, 0)])
        return next(consumer).value


def test_the_largest_message_survives_a_killed_owner_and_a_change_of_ports(tmp_path):
    folder = tmp_path / "Werk Süd: it's"
    with killed_afterwards(OWNER, folder) as address:
        send_to_new_topic(address, "strips", LARGEST)
        with pytest.raises(BeltlineError, match="is in use"), local_kafka(folder):
            pass
    with local_kafka(folder) as address:
        broker = listener(int(address.split(":")[1]))
        assert hosts_listened_on(broker) == {"127.0.0.1"}
        intact = first_message(address, "strips") == LARGEST
    assert intact
    assert not alive(broker)


def test_a_faust_agent_consumes_from_this_version(kafka, tmp_path):
    send_to_new_topic(kafka, "infra-test", b"a strip")
    argv = [sys.executable, "-c", FAUST_AGENT, kafka]
    assert subprocess.check_output(argv, cwd=tmp_path, timeout=120) == b"a strip\n"
