"""A plant's topics and consumer groups, and the settings that every client shares."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    RetriableError,
    TopicAlreadyExistsError,
    UnknownBrokerIdError,
    for_code,
)

from beltline.bus.security import check_access, security_settings
from beltline.errors import BeltlineError
from beltline.schemas.records import MAX_STRIP_BYTES
from beltline.schemas.services import Services

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")

MAX_MESSAGE_BYTES = MAX_STRIP_BYTES + 2**20
MAX_DEAD_LETTER_BYTES = MAX_MESSAGE_BYTES + 2**20  # any message, and its reason
SESSION_S = 10  # how long a group waits for a member that was killed
PATIENCE_S = 30  # for a cluster that is starting, or choosing new leaders
RETENTION_MS = 30 * 86_400_000
SEGMENT_BYTES = 64 * 2**20  # retention drops whole segments


@dataclass(frozen=True)
class Bus:
    address: str
    services: Services

    @classmethod
    def of(cls, services: Services) -> Self:
        if services.kafka is None:
            raise BeltlineError("No Kafka is running for this plant. Start it with `beltline up`.")
        return cls(services.kafka, services)

    def _named(self, name: str) -> str:
        return f"{self.services.topic_prefix}.{name}"

    @property
    def strips(self) -> str:
        return self._named("strips")

    @property
    def spectra(self) -> str:
        return self._named("spectra")

    @property
    def results(self) -> str:
        return self._named("results")

    @property
    def dead_letters(self) -> str:
        return self._named("dead-letters")

    @property
    def workers(self) -> str:
        return self._named("workers")

    @property
    def sinks(self) -> str:
        return self._named("sinks")

    @property
    def replays(self) -> str:
        return self._named("replays")

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.address.split(",")]

    @property
    def client_settings(self) -> dict[str, Any]:
        """For kafka-python."""
        connection = {"bootstrap_servers": self.servers, "reconnect_backoff_max_ms": 2000}
        return connection | security_settings(self.services.kafka_security)

    def consumer_settings(self, group: str) -> dict[str, Any]:
        return self.client_settings | {
            "group_id": group,
            "enable_auto_commit": False,
            "auto_offset_reset": "earliest",
            "session_timeout_ms": SESSION_S * 1000,
            "heartbeat_interval_ms": 1000,
        }

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            silent = isinstance(error, KafkaTimeoutError)
            advice = ". Check that it runs, and is what services.kafka names." if silent else ""
            raise BeltlineError(f"Kafka at {self.address} failed: {error!r}{advice}") from error

    def ask(
        self, question: Callable[[KafkaAdminClient], Answer], patience_s: int = PATIENCE_S
    ) -> Answer:
        """Put a question that is safe to repeat, until the cluster can answer it.

        Brokers hear of new topics, leaders and coordinators at different times, and each request
        goes to any of them. Every try has a new client, since one keeps a wrong coordinator.
        """
        check_access(self.services.kafka_security, *self.servers)
        timeouts = dict.fromkeys(["bootstrap_timeout_ms", "request_timeout_ms"], patience_s * 1000)
        deadline_s = time.monotonic() + patience_s
        with self.errors():
            while True:
                try:
                    with KafkaAdminClient(**self.client_settings, **timeouts) as admin:
                        return question(admin)
                except (RetriableError, UnknownBrokerIdError):
                    if time.monotonic() >= deadline_s:
                        raise
                time.sleep(0.25)


def create_topics(bus: Bus) -> None:
    """Create the missing topics, and apply the strips' disk limit. Any role may call it."""
    bus.ask(partial(_create_missing, bus))
    bus.ask(partial(_limit_strips, bus))


def partitions_of(admin: KafkaAdminClient, topic: str) -> list[TopicPartition]:
    (described,) = admin.describe_topics([topic])
    if described["error_code"]:
        raise for_code(described["error_code"])(topic)
    return [TopicPartition(topic, number) for number in range(len(described["partitions"]))]


def _create_missing(bus: Bus, admin: KafkaAdminClient) -> None:
    replicas = min(3, len(admin.describe_cluster()["brokers"]))
    common = {
        "message.timestamp.type": "LogAppendTime",
        "max.message.bytes": MAX_MESSAGE_BYTES,
        "min.insync.replicas": max(1, replicas - 1),
        "retention.ms": RETENTION_MS,
        "segment.bytes": SEGMENT_BYTES,
    }
    topics = {
        bus.strips: (bus.services.partitions, common),
        bus.spectra: (bus.services.partitions, common),
        bus.results: (bus.services.partitions, common),
        bus.dead_letters: (1, common | {"max.message.bytes": MAX_DEAD_LETTER_BYTES}),
    }
    for topic in sorted(topics.keys() - set(admin.list_topics())):
        count, configs = topics[topic]
        options = {"num_partitions": count, "replication_factor": replicas}
        texts = {key: str(value) for key, value in configs.items()}
        with suppress(TopicAlreadyExistsError):  # another role got there first
            admin.create_topics({topic: options | {"configs": texts}})
    admin.wait_for_topics(list(topics))


def _limit_strips(bus: Bus, admin: KafkaAdminClient) -> None:
    each = int(bus.services.strips_disk_gb * 1e9) // len(partitions_of(admin, bus.strips))
    limit = ConfigResource(ConfigResourceType.TOPIC, bus.strips, {"retention.bytes": str(each)})
    # The client's own check of the key may ask a broker that has yet to hear of the topic.
    answer = admin.alter_configs([limit], raise_on_unknown=False)["topic"][bus.strips]
    if answer != "OK":
        log.warning("Kafka did not take the disk limit of %s: %s", bus.strips, answer)
