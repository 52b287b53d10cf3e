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


class Blocks:
    def __init__(self, size: int) -> None:
        self._size = size
        self._filling: Block | None = None
        self._filled = 0

    def push(self, lines: Block, borrowed: bool) -> list[Block]:
        """The blocks that are now full. They may be views of `lines`, unless those are borrowed."""
        full = []
        while len(lines):
            room = self._size - self._filled
            part, lines = lines[:room], lines[room:]
            if len(part) == self._size and not borrowed:
                full.append(part)
                continue
            self._copy(part)
            if self._filled == self._size:
                full += self.flush()
        return full

    def flush(self) -> list[Block]:
        rest = [self._filling[: self._filled]] if self._filling else []
        self._filling, self._filled = None, 0
        return rest

    def _copy(self, part: Block) -> None:
        if self._filling is None:
            dtype = np.uint16 if np.can_cast(part.rows.dtype, np.uint16) else np.float32
            rows = np.empty((self._size, *part.rows.shape[1:]), dtype)
            self._filling = Block(rows, np.empty(self._size), np.empty(self._size))
        place = self._filling[self._filled : self._filled + len(part)]
        place.rows[:], place.time_s[:], place.speed_m_s[:] = part.rows, part.time_s, part.speed_m_s
        self._filled += len(part)
