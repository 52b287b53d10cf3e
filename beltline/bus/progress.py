"""What the topics hold, and how much of it waits."""

import time
from functools import partial

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec

from beltline.bus.topics import PATIENCE_S, Bus, partitions_of

RATE_WINDOW_S = 60


def waiting_strips(bus: Bus) -> int:
    return bus.ask(lambda admin: _backlog(admin, bus.workers, bus.strips))


def lag(bus: Bus, patience_s: int = PATIENCE_S) -> dict[str, int]:
    def backlogs(admin: KafkaAdminClient) -> dict[str, int]:
        return {
            "strips": _backlog(admin, bus.workers, bus.strips),
            "spectra": _backlog(admin, bus.workers, bus.spectra),
            "results": _backlog(admin, bus.sinks, bus.results),
        }

    return bus.ask(backlogs, patience_s)


def outage_survived_min(bus: Bus) -> float | None:
    """How long the workers could be away at the last minute's rate. None if nothing flows."""
    rate = bus.ask(partial(_bytes_per_s, bus.strips))
    return bus.services.strips_disk_gb * 1e9 / rate / 60 if rate else None


def _backlog(admin: KafkaAdminClient, group: str, topic: str) -> int:
    """How many messages of a topic wait for a group."""
    partitions = partitions_of(admin, topic)
    done = admin.list_group_offsets({group: partitions})[group]
    first, end = _first_and_end(admin, partitions)
    return sum(end[each] - max(first[each], done[each].offset) for each in partitions)


def _bytes_per_s(topic: str, admin: KafkaAdminClient) -> float:
    partitions = partitions_of(admin, topic)
    since_ms = int((time.time() - RATE_WINDOW_S) * 1000)
    first, end = _first_and_end(admin, partitions)
    recent = admin.list_partition_offsets(dict.fromkeys(partitions, since_ms))
    flowing = [each for each in partitions if 0 <= recent[each].offset < end[each]]
    if not flowing:
        return 0
    sizes = {
        part["partition_index"]: part["partition_size"]
        for broker in admin.describe_log_dirs([topic])
        for folder in broker["log_dirs"]
        for held in folder["topics"]
        for part in held["partitions"]
    }
    recent_bytes = sum(
        sizes[each.partition] * (end[each] - recent[each].offset) / (end[each] - first[each])
        for each in flowing
    )
    seconds = max(time.time() - min(recent[each].timestamp for each in flowing) / 1000, 1)
    return float(recent_bytes / seconds)


def _first_and_end(
    admin: KafkaAdminClient, partitions: list[TopicPartition]
) -> list[dict[TopicPartition, int]]:
    answers = (
        admin.list_partition_offsets(dict.fromkeys(partitions, at))
        for at in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
    )
    return [{partition: found[partition].offset for partition in partitions} for found in answers]
