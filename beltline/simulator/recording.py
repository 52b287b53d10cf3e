"""A stretch of simulated belt with its truth, in memory or as a camera's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spectral.io.envi import save_image

from beltline.formats.labels import classification_image
from beltline.simulator.pieces import Feeder, Load, Piece
from beltline.simulator.scanner import FX17, MARGIN_PX, Optics, Scanner
from beltline.spectra.arrays import Integers

BLOCK_ROWS = 32


@dataclass(frozen=True)
class Recording:
    optics: Optics
    raw: NDArray[np.uint16]  # (rows, bands, columns), as are the references
    dark: NDArray[np.uint16]
    white: NDArray[np.uint16]
    owner: Integers  # (rows, columns): 0 on the belt, and n on `pieces[n - 1]`
    pieces: Sequence[Piece]

    @property
    def classes(self) -> list[str]:
        return sorted({piece.material.name for piece in self.pieces})

    @property
    def labels(self) -> Integers:
        """(rows, columns): 0 on the belt, and n on `classes[n - 1]`."""
        classes = self.classes
        numbers = [classes.index(piece.material.name) + 1 for piece in self.pieces]
        return np.array([0, *numbers])[self.owner]


def record(load: Load, rows: int, optics: Optics = FX17, seed: int = 0) -> Recording:
    """Every piece lies wholly within the rows. Cameras as wide in mm see the same for one seed."""
    load_rng, camera_rng = np.random.default_rng(seed).spawn(2)
    length_mm = (rows - MARGIN_PX) * optics.pixel_mm - optics.downstream_mm
    fed = takewhile(lambda p: p.front_mm < length_mm, Feeder(load, optics.width_mm, load_rng))
    pieces = [piece for piece in fed if piece.centre_mm.real + piece.reach_mm < length_mm]
    scanner = Scanner(optics, pieces, camera_rng)
    raw = np.empty((rows, optics.bands, optics.columns), np.uint16)
    owner = np.empty((rows, optics.columns), np.int32)
    for start in range(0, rows, BLOCK_ROWS):
        scan = scanner.read(min(BLOCK_ROWS, rows - start))
        raw[start : scanner.rows_read], owner[start : scanner.rows_read] = scan.raw, scan.owner
    return Recording(optics, raw, scanner.dark, scanner.white, owner, pieces)


def write_capture(recording: Recording, folder: Path | str) -> None:
    """A folder as a Specim camera writes it, with the truth beside it in `labels.hdr`."""
    folder, optics = Path(folder).absolute(), recording.optics
    (folder / "capture").mkdir(parents=True, exist_ok=True)
    header = {
        "description": "Simulated by Beltline",
        "fps": optics.line_rate_hz,
        "wavelength units": "nm",
        "wavelength": optics.wavelength_nm.tolist(),
    }
    cubes = {"": recording.raw, "DARKREF_": recording.dark, "WHITEREF_": recording.white}
    for prefix, cube in cubes.items():
        path = folder / "capture" / f"{prefix}{folder.name}.hdr"
        by_pixel = cube.transpose(0, 2, 1)
        save_image(str(path), by_pixel, interleave="bil", ext=".raw", force=True, metadata=header)
    lines, samples = recording.owner.shape
    labels = classification_image(folder / "labels.hdr", lines, samples, recording.classes)
    labels[:] = recording.labels
    labels.flush()
