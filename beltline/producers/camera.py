"""The API that a camera's SDK pushes lines into."""

import time
import uuid
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus
from beltline.errors import InputError
from beltline.pipeline.blocks import Block
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.producers.axis import AxisCheck
from beltline.producers.memory import Memory
from beltline.schemas.plant import Plant, read_plant
from beltline.schemas.records import Strip
from beltline.spectra.arrays import Array, Floats


class Camera:
    """A live line scanner. Use it in a `with` block, from one thread.

    Lines and references are (bands, pixels) or (lines, bands, pixels). Without references the
    lines are reflectance from 0 to 1, such as a `Rig` gives.
    """

    def __init__(
        self,
        plant: Plant | Path | str,
        line: str,
        wavelength_nm: ArrayLike,
        dark: ArrayLike | None = None,
        white: ArrayLike | None = None,
    ) -> None:
        plant = plant if isinstance(plant, Plant) else read_plant(plant)
        self._line, self._cutting = line, Cutting.of(plant.scanner(line))
        axis = np.asarray(wavelength_nm, float)
        self._order = slice(None, None, -1 if axis[0] > axis[-1] else 1)
        self._wavelength_nm = axis[self._order].copy()
        if not (np.diff(self._wavelength_nm) > 0).all():
            raise InputError("The wavelengths must ascend or descend, with none repeated.")
        AxisCheck(plant, line)(self._wavelength_nm)
        self._memory = Memory(plant, line)
        self._cutter: Cutter | None = None
        self._columns = 0
        if dark is not None or white is not None:
            self.new_references(dark, white)
        self._stack = ExitStack()
        self._publisher = self._stack.enter_context(Publisher(Bus.of(plant.services)))
        self._stack.callback(self._end_run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the run, and return once Kafka has all of it."""
        self._stack.close()

    def new_references(self, dark: ArrayLike | None, white: ArrayLike | None) -> None:
        """Start a new run. No line is lost."""
        if dark is None or white is None:
            raise InputError("Give both a dark and a white reference, or neither.")
        dark, white = (self._lines(each).mean(0, dtype=np.float32) for each in (dark, white))
        if dark.shape != white.shape:
            raise InputError(f"The dark reference is {dark.shape}, but the white is {white.shape}.")
        self._begin_run(dark, white)

    def push(
        self, lines: ArrayLike, at: datetime | None = None, belt_speed_m_s: float | None = None
    ) -> None:
        """Take a copy of some lines. It blocks while Kafka is behind.

        `at` is when the last of them ended, by default now. `belt_speed_m_s` is an encoder's
        reading, 0 for a stopped belt; without it stops are found in the picture.
        """
        rows = self._lines(lines)
        if belt_speed_m_s is not None and not 0 <= belt_speed_m_s < np.inf:
            raise InputError(f"The belt's speed must be 0 or more, but is {belt_speed_m_s}.")
        if self._cutter is None:
            if rows.dtype.kind != "f":
                raise InputError("These lines are raw counts, so the camera needs references.")
            self._begin_run(
                np.zeros(rows.shape[1:], np.float32), np.ones(rows.shape[1:], np.float32)
            )
        assert self._cutter is not None
        ended_s = time.time() if at is None else at.timestamp()
        time_s = ended_s - np.arange(len(rows), 0, -1) / self._cutting.line_rate_hz
        speed = np.full(len(rows), np.nan if belt_speed_m_s is None else belt_speed_m_s)
        self._publish(self._cutter.push(Block(rows, time_s, speed), borrowed=True))

    def _lines(self, lines: ArrayLike) -> Array:
        given = np.asarray(lines)
        if given.ndim not in (2, 3) or given.shape[-2] != len(self._wavelength_nm):
            raise InputError(
                f"Expected (bands, pixels) or (lines, bands, pixels) with "
                f"{len(self._wavelength_nm)} bands, but found the shape {given.shape}."
            )
        return given.reshape(-1, *given.shape[-2:])[:, self._order]

    def _begin_run(self, dark: Floats, white: Floats) -> None:
        belt = self._memory.belt(self._wavelength_nm, dark.shape[1])
        run = f"live-{uuid.uuid4().hex[:20]}"
        cutter = Cutter(self._line, run, self._cutting, (dark, white), self._wavelength_nm, belt)
        if self._cutter is None:
            _compile(self._cutting, dark, white, self._wavelength_nm)
        self._end_run()
        self._cutter, self._belt, self._columns = cutter, belt, dark.shape[1]

    def _end_run(self) -> None:
        if self._cutter:
            self._publish(self._cutter.finish())
            self._cutter = None

    def _publish(self, strips: list[Strip]) -> None:
        for strip in strips:
            self._publisher.publish(strip)
        if self._cutter and (belt := self._cutter.belt) and belt is not self._belt:
            self._memory.save_belt(self._wavelength_nm, self._columns, belt)
            self._belt = belt


def _compile(cutting: Cutting, dark: Floats, white: Floats, wavelength_nm: Floats) -> None:
    """Cut a made-up object, so that no real line waits for Numba."""
    shade = np.full((12, 1, dark.shape[1]), 0.05, np.float32)
    shade[4:8, :, 4:8] = 0.5
    rows = np.nan_to_num(dark + shade * (white - dark))
    cutter = Cutter("", "", cutting, (dark, white), wavelength_nm, None)
    lines = rows.astype(np.uint16) if np.nanmax(white) > 100 else rows
    cutter.push(Block(lines, np.zeros(len(rows)), np.full(len(rows), np.nan)), borrowed=True)
    cutter.finish()
