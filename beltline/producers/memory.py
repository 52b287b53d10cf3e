"""What a line's producer keeps on disk, so that a restart cuts the same strips."""

import io
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import numpy as np
import xxhash
from pydantic import BaseModel

from beltline.pipeline.cutter import Cutting
from beltline.schemas.plant import Plant
from beltline.spectra.arrays import Floats
from beltline.spectra.belt import Belt
from beltline.text import write_whole

LONGEST_NAME = 200  # a file's name holds 255 bytes


@dataclass(frozen=True)
class Run:
    name: str
    started_at: datetime
    cutting: Cutting
    references: tuple[Floats, Floats]
    belt: Belt | None


class SavedBelt(BaseModel):
    format: Literal[1] = 1
    belt: dict[str, Any] | None

    def restored(self) -> Belt | None:
        if self.belt is None:
            return None
        arrays = {name: np.array(self.belt[name]) for name in ("reflectance", "noise")}
        values: dict[str, Any] = {**self.belt, **arrays, "columns": tuple(self.belt["columns"])}
        return Belt(**values)


class SavedRun(SavedBelt):
    started_at: datetime
    cutting: Cutting
    references: str  # a file, which runs with the same references share


class Memory:
    def __init__(self, plant: Plant, line: str) -> None:
        name = quote(line, safe="")
        if len(name) > LONGEST_NAME:
            name = xxhash.xxh3_128_hexdigest(name.encode())
        self.folder = plant.data / "lines" / f"line-{name}"

    def run(self, name: str) -> Run | None:
        path = self.folder / "runs" / f"{name}.json"
        if not path.exists():
            return None
        saved = SavedRun.model_validate_json(path.read_bytes())
        dark, white = np.load(self.folder / "references" / saved.references)
        return Run(name, saved.started_at, saved.cutting, (dark, white), saved.restored())

    def save_run(self, run: Run) -> None:
        content = _npy(np.stack(run.references))
        references = self.folder / "references" / xxhash.xxh3_128_hexdigest(content)
        if not references.exists():
            write_whole(references, content)
        saved = SavedRun(
            belt=_plain(run.belt),
            started_at=run.started_at,
            cutting=run.cutting,
            references=references.name,
        )
        write_whole(self.folder / "runs" / f"{run.name}.json", saved.model_dump_json().encode())

    def belt(self, wavelength_nm: Floats, columns: int) -> Belt | None:
        path = self._belt_path(wavelength_nm, columns)
        return (
            SavedBelt.model_validate_json(path.read_bytes()).restored() if path.exists() else None
        )

    def save_belt(self, wavelength_nm: Floats, columns: int, belt: Belt) -> None:
        saved = SavedBelt(belt=_plain(belt))
        write_whole(self._belt_path(wavelength_nm, columns), saved.model_dump_json().encode())

    def axis(self) -> Floats | None:
        """Of the data that the line was last given."""
        path = self.folder / "axis.npy"
        return np.load(path) if path.exists() else None

    def save_axis(self, axis: Floats) -> None:
        write_whole(self.folder / "axis.npy", _npy(axis))

    def _belt_path(self, wavelength_nm: Floats, columns: int) -> Path:
        """A camera that is binned in another way sees another belt."""
        bands = xxhash.xxh3_64_hexdigest(np.round(wavelength_nm, 2).astype("<f8").tobytes())
        return self.folder / "belts" / f"{columns}-{bands}.json"


def _npy(array: Floats) -> bytes:
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def _plain(belt: Belt | None) -> dict[str, Any] | None:
    if belt is None:
        return None
    return {name: np.asarray(value).tolist() for name, value in asdict(belt).items()}
