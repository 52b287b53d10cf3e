"""What the topics hold, and how much of it waits."""

import time
from contextlib import suppress
from typing import Any

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import CoordinatorLoadInProgressError, CoordinatorNotAvailableError

from beltline.bus.topics import Bus, partitions_of

RATE_WINDOW_S = 60
COORDINATOR_TRIES = 20


def backlog(admin: KafkaAdminClient, group: str, topic: str) -> int:
    """How many messages of a topic wait for a group."""
    partitions = partitions_of(admin, topic)
    done = _committed(admin, group, partitions)
    first, end = (
        _offsets(admin, partitions, at) for at in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
    )
    return sum(end[each] - max(first[each], done[each].offset) for each in partitions)


def lag(bus: Bus, **timeouts_ms: int) -> dict[str, int]:
    with bus.admin(**timeouts_ms) as admin:
        return {
            "strips": backlog(admin, bus.workers, bus.strips),
            "spectra": backlog(admin, bus.workers, bus.spectra),
            "results": backlog(admin, bus.sinks, bus.results),
        }


def outage_survived_min(bus: Bus) -> float | None:
    """How long the workers could be away at the last minute's rate. None if nothing flows."""
    with bus.admin() as admin:
        partitions = partitions_of(admin, bus.strips)
        since_ms = int((time.time() - RATE_WINDOW_S) * 1000)
        first, end = (
            _offsets(admin, partitions, at) for at in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )
        recent = admin.list_partition_offsets(dict.fromkeys(partitions, since_ms))
        sizes = {
            part["partition_index"]: part["partition_size"]
            for broker in admin.describe_log_dirs([bus.strips])
            for folder in broker["log_dirs"]
            for topic in folder["topics"]
            for part in topic["partitions"]
        }
    flowing = [each for each in partitions if 0 <= recent[each].offset < end[each]]
    if not flowing:
        return None
    recent_bytes = sum(
        sizes[each.partition] * (end[each] - recent[each].offset) / (end[each] - first[each])
        for each in flowing
    )
    seconds = max(time.time() - min(recent[each].timestamp for each in flowing) / 1000, 1)
    return float(bus.services.strips_disk_gb * 1e9 / (recent_bytes / seconds) / 60)


def _committed(admin: KafkaAdminClient, group: str, partitions: list[TopicPartition]) -> Any:
    """A group has no coordinator for a moment on a new cluster, and after a broker's start."""
    for _ in range(COORDINATOR_TRIES):
        with suppress(CoordinatorNotAvailableError, CoordinatorLoadInProgressError):
            return admin.list_group_offsets({group: partitions})[group]
        time.sleep(0.25)
    raise CoordinatorNotAvailableError(group)


def _offsets(
    admin: KafkaAdminClient, partitions: list[TopicPartition], at: int
) -> dict[TopicPartition, int]:
    found = admin.list_partition_offsets(dict.fromkeys(partitions, at))
    return {partition: answer.offset for partition, answer in found.items()}
