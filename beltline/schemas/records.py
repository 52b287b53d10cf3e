"""The messages. Each mirrors an Avro schema in `avro/`, which documents its fields."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from numpy.typing import NDArray

UNKNOWN = "unknown"
MAX_STRIP_BYTES = 16 * 2**20
MAX_COLUMNS = 8192
MAX_HELD_OUT = 400
PICTURE_COLUMNS = 200
PICTURE_RUN_BYTES = 16


@dataclass(frozen=True)
class Span:
    """Where a message stands in its run."""

    line: str
    run: str
    sequence: int
    last: bool
    started_at: datetime
    ended_at: datetime
    first_row: int = 0
    end_row: int = 0
    stopped_rows: int = 0
    unmeasured_rows: int = 0

    @property
    def key(self) -> tuple[str, str, int]:
        return self.line, self.run, self.sequence


@dataclass(frozen=True)
class Strip:
    """The regions that end in a range of rows."""

    span: Span
    columns: int
    wavelength_nm: NDArray[Any]
    rows: NDArray[Any]
    pixel_area_mm2: NDArray[Any]
    runs: NDArray[Any]
    id_above: NDArray[Any]
    id_below: NDArray[Any]
    reflectance: NDArray[Any]


@dataclass(frozen=True)
class Readings:
    """All Raman spectra of one object."""

    span: Span
    shift_per_cm: NDArray[Any]
    intensity: NDArray[Any]


@dataclass(frozen=True)
class Piece:
    """An object, or a part of one that is longer than a message."""

    id: int
    material: str
    best_guess: str
    confidence: float
    novelty: float
    counted: bool = True
    row: float | None = None
    column: float | None = None
    area_px: int | None = None
    area_mm2: float | None = None
    mass_g: float | None = None
    mass_assumed: bool = False
    unusable_px: int | None = None
    melt_flow: float | None = None
    melt_flow_low: float | None = None
    melt_flow_high: float | None = None
    grade: str | None = None
    finish: str | None = None


@dataclass(frozen=True)
class Grading:
    """How melt flow was graded, and what its model made of samples that it had not seen."""

    model: str
    thresholds: tuple[float, ...]
    samples: int
    measured: tuple[float, ...]
    estimated: tuple[float, ...]

    @property
    def key(self) -> str:
        return " ".join([self.model, *map(str, self.thresholds)])


@dataclass(frozen=True)
class Result:
    span: Span
    model: str
    objects: list[Piece]
    columns: int = 0
    picture: bytes = b""
    grading: Grading | None = None


def picture_step(columns: int) -> int:
    """A result's picture shows one camera row in this many."""
    return max(1, columns // PICTURE_COLUMNS)
