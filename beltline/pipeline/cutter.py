"""Camera lines in, strips out."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Self

import numpy as np

from beltline.errors import InputError
from beltline.pipeline.blocks import Block, Blocks
from beltline.pipeline.foreground import Foreground, WholeFrame
from beltline.pipeline.regions import Closed, Regions
from beltline.pipeline.stops import Stops
from beltline.schemas.plant import Scanner
from beltline.schemas.records import MAX_COLUMNS, MAX_STRIP_BYTES, Span, Strip
from beltline.spectra.arrays import Floats, Mask
from beltline.spectra.belt import Belt
from beltline.spectra.calibration import Calibration
from beltline.spectra.runs import run_lengths

RUN_BYTES = 28  # what a run adds to a message; at worst every pixel is a run


@dataclass(frozen=True)
class Cutting:
    """With the references and the belt model, all that decides a run's strips."""

    line_rate_hz: float
    pixel_width_mm: float
    belt_speed_m_s: float
    saturation: float | None = None
    strip_bytes: int = MAX_STRIP_BYTES
    whole_frame: bool = False

    @classmethod
    def of(cls, scanner: Scanner, recorded_rate_hz: float | None = None) -> Self:
        """The rate in a capture's own header comes before the plant file's."""
        if (rate_hz := recorded_rate_hz or scanner.line_rate_hz) is None:
            raise InputError(
                "The camera's line rate is unknown, and with it a pixel's length. "
                "Set `line_rate_hz` in the line's `scanner` table."
            )
        return cls(rate_hz, scanner.pixel_width_mm, scanner.belt_speed_m_s, scanner.saturation)

    @cached_property
    def strip_rows(self) -> int:
        """About a tenth of a second."""
        return int(2 ** np.clip(np.round(np.log2(self.line_rate_hz / 10)), 2, 6))


class Cutter:
    """Cuts one run."""

    def __init__(
        self,
        line: str,
        run: str,
        cutting: Cutting,
        references: tuple[Floats, Floats],
        wavelength_nm: Floats,
        belt: Belt | None,
    ) -> None:
        self.calibration = Calibration.from_references(*references, cutting.saturation)
        bands, self._columns = self.calibration.gain.shape
        most_px = cutting.strip_bytes // (2 * bands + RUN_BYTES)
        if self._columns > min(most_px // 4, MAX_COLUMNS):
            raise InputError(
                f"Lines of {self._columns} pixels and {bands} bands are too large for a message. "
                "Bin the camera's bands or pixels."
            )
        self._line, self._run, self._cutting = line, run, cutting
        self._wavelength_nm = wavelength_nm
        self._blocks = Blocks(cutting.strip_rows)
        self._foreground = (
            WholeFrame() if cutting.whole_frame else Foreground(self.calibration, belt)
        )
        self._stops = Stops(self._columns)
        self._regions = Regions(most_px)
        self._held: dict[int, Block] = {}  # by number, while a strip may still need them
        self._mask = np.empty((0, self._columns), bool)  # of the rows that wait for `_stops`
        self._measured = np.empty(0, bool)
        self._received = self._cut = self._sequence = 0  # rows, rows and strips so far
        self._ended_s = 0.0

    @property
    def belt(self) -> Belt | None:
        return self._foreground.belt

    def push(self, lines: Block, borrowed: bool = False) -> list[Strip]:
        """Lines are kept until their regions close. `borrowed` ones are copied."""
        self.calibration.check(lines.rows)
        blocks = self._blocks.push(lines, borrowed)
        return [strip for block in blocks for strip in self._advance(block)]

    def finish(self) -> list[Strip]:
        """Close what is open. The final strip marks the run's end."""
        if rest := self._blocks.flush():
            return self._advance(rest[0], last=True)
        nothing = np.empty((0, *self.calibration.gain.shape), np.uint16)
        return self._advance(Block(nothing, np.empty(0), np.empty(0)), True) if self._held else []

    def _advance(self, block: Block, last: bool = False) -> list[Strip]:
        self._held[self._received // self._cutting.strip_rows] = block
        self._received += len(block)
        mask, contrast = self._foreground.push(block.rows, last)
        first = self._cut + len(self._mask)
        stopped = self._stops.push(contrast, self._per_row("speed_m_s", first, len(mask)), last)
        self._mask = np.concatenate([self._mask, mask])
        self._measured = np.concatenate([self._measured, ~np.isnan(contrast[:, 0])])

        strips = []
        while len(stopped):
            step = stopped[: self._cutting.strip_rows]
            rows, room_px = len(step), self._regions.room_px
            if np.count_nonzero(self._mask[:rows]) > room_px:
                px = np.cumsum(np.count_nonzero(self._mask[:rows], axis=1) * ~step)
                rows = int(np.searchsorted(px, room_px, side="right"))
            strips.append(self._strip(stopped[:rows], last and rows == len(stopped)))
            stopped = stopped[rows:]
        needed = set((self._regions.held_rows // self._cutting.strip_rows).tolist())
        undecided = self._cut // self._cutting.strip_rows
        self._held = {n: b for n, b in self._held.items() if n >= undecided or n in needed}
        return strips

    def _strip(self, stopped: Mask, last: bool) -> Strip:
        first, count = self._cut, len(stopped)
        mask, self._mask = self._mask[:count], self._mask[count:]
        measured, self._measured = self._measured[:count], self._measured[count:]
        (moving,) = (~stopped).nonzero()
        closed = self._regions.push(mask[moving], first + moving, last)
        times = self._per_row("time_s", first, count)
        started_s = max(times[0], self._ended_s)  # a clock may be set back; strips never overlap
        self._ended_s = max(times[-1] + 1 / self._cutting.line_rate_hz, started_s)
        span = Span(
            self._line,
            self._run,
            self._sequence,
            last,
            datetime.fromtimestamp(started_s, UTC),
            datetime.fromtimestamp(self._ended_s, UTC),
            first_row=first,
            end_row=first + count,
            stopped_rows=count - len(moving),
            unmeasured_rows=len(moving) - int(np.count_nonzero(measured[moving])),
        )
        self._cut, self._sequence = span.end_row, self._sequence + 1
        return self._pack(span, closed)

    def _pack(self, span: Span, closed: Closed) -> Strip:
        cutting = self._cutting
        size, picture_rows = cutting.strip_rows, closed.runs[:, 0]
        shape = len(self._wavelength_nm), run_lengths(closed.runs).sum()
        reflectance, packed_px = np.empty(shape, np.int16), 0
        rows = np.zeros(picture_rows[-1] + 1 if len(picture_rows) else 0, np.int64)
        rows[picture_rows] = closed.camera_row
        speed_m_s = np.full(len(rows), np.nan)
        for number, block in self._held.items():
            part = slice(*closed.camera_row.searchsorted([number * size, (number + 1) * size]))
            if part.stop > part.start:
                runs = closed.runs[part].copy()
                runs[:, 0] = closed.camera_row[part] - number * size
                speed_m_s[picture_rows[part]] = block.speed_m_s[runs[:, 0]]
                packed_px = self.calibration.pack_runs(block.rows, runs, reflectance, packed_px)
        speed_m_s[np.isnan(speed_m_s)] = cutting.belt_speed_m_s
        return Strip(
            span,
            self._columns,
            self._wavelength_nm,
            rows,
            pixel_area_mm2=cutting.pixel_width_mm * 1000 * speed_m_s / cutting.line_rate_hz,
            runs=closed.runs,
            id_above=closed.id_above,
            id_below=closed.id_below,
            reflectance=reflectance,
        )

    def _per_row(self, field: str, first: int, count: int) -> Floats:
        size = self._cutting.strip_rows
        numbers = range(first // size, (first + count - 1) // size + 1)
        values = np.concatenate([[], *(getattr(self._held[n], field) for n in numbers)])
        return values[first % size :][:count]
