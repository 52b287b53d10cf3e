"""Which offsets may be committed.

Faust's own acknowledgements are switched off: it commits past a message that is not done, and in
a rebalance it acknowledges the ones that it drops. Here an offset is committed only when every
message before it has its answer in Kafka.
"""

from collections.abc import Hashable
from typing import Generic, TypeVar

Partition = TypeVar("Partition", bound=Hashable)


class Ledger(Generic[Partition]):
    def __init__(self) -> None:
        self._next: dict[Partition, int] = {}
        self._fresh: set[Partition] = set()

    def next_offset(self, partition: Partition) -> int:
        return self._next.get(partition, 0)

    def start_at(self, partition: Partition, offset: int) -> None:
        """All before `offset` was done by another worker, or is gone."""
        self._next[partition] = max(offset, self.next_offset(partition))

    def record(self, partition: Partition, offset: int) -> bool:
        """Note that a message is done. False if one before it is not."""
        if offset > self.next_offset(partition):
            return False
        self.start_at(partition, offset + 1)
        self._fresh.add(partition)
        return True

    def take_offsets(self) -> dict[Partition, int]:
        """Those of the partitions that had work since the last call."""
        fresh, self._fresh = self._fresh, set()
        return {partition: self._next[partition] for partition in fresh}
