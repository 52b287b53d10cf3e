"""Regroups a camera's lines into blocks of one size, so that nothing depends on how they came."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from beltline.spectra.arrays import Array, Floats


@dataclass(frozen=True)
class Block:
    rows: Array  # (rows, bands, columns), as recorded
    time_s: Floats  # of each row, since 1970
    speed_m_s: Floats  # of the belt in each row; NaN where no encoder tells it

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(self.rows[part], self.time_s[part], self.speed_m_s[part])


def join(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = zip(*((block.rows, block.time_s, block.speed_m_s) for block in blocks), strict=True)
    return Block(*map(np.concatenate, columns))


class Blocks:
    def __init__(self, size: int) -> None:
        self._size = size
        self._parts: list[Block] = []
        self._rows = 0

    def push(self, lines: Block) -> list[Block]:
        """The blocks that are now full. Those within `lines` are views of it."""
        full = []
        while len(lines):
            part, lines = lines[: self._size - self._rows], lines[self._size - self._rows :]
            self._parts.append(part)
            self._rows += len(part)
            if self._rows == self._size:
                full += self.flush()
        return full

    def flush(self) -> list[Block]:
        parts, self._parts, self._rows = self._parts, [], 0
        return [join(parts)] if parts else []
