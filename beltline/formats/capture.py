"""A capture: a scene, and what turns its readings into reflectance."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from beltline.errors import InputError
from beltline.formats.envi import Cube, IncompleteError, open_cube
from beltline.formats.envi_header import read_header
from beltline.formats.references import find_references, is_scene_header, mean_line
from beltline.spectra.arrays import Array, Floats

__all__ = [
    "RIG_FILE",
    "Capture",
    "IncompleteError",
    "NotASceneError",
    "is_scene_header",
    "open_capture",
]

RIG_FILE = "rig.toml"
PROBED_LINES = 16
HEADROOM = 2  # over a guessed full scale; int16 ten-thousandths reach 3.27


class NotASceneError(InputError):
    """A good ENVI file that is not a camera's scene, such as a label image."""


@dataclass(frozen=True, eq=False)
class Capture:
    path: Path
    lines: int
    samples: int
    wavelength_nm: Floats  # ascending, without bad bands
    has_wavelengths: bool  # if not, `wavelength_nm` holds band numbers from 1
    line_rate_hz: float | None
    acquired_at: datetime | None  # UTC
    dark: NDArray[np.float32]  # (bands, samples), as is `white`
    white: NDArray[np.float32]
    calibrated: bool  # False if the full scale is a guess at raw counts
    files: tuple[Path, ...]  # all that is read, the scene's data first
    # rows(start, stop): contiguous (rows, bands, samples) of uint16 or float32. NaN is no reading.
    rows: Callable[[int, int], Array]
    joins_nm: tuple[float, ...] = ()  # where one camera of a rig ends and the next begins

    def run_name(self) -> str:
        """A hash of the scene's content, so that a copy is the same run."""
        with self.files[0].open("rb") as scene:
            return hashlib.file_digest(scene, xxhash.xxh3_128).hexdigest()


def open_capture(path: Path | str) -> Capture:
    """Open an ENVI file, a folder that holds one scene, or a rig's folder."""
    path = Path(path)
    rig_path = path if path.suffix.lower() == ".toml" else path / RIG_FILE
    return _open_rig(path, rig_path) if rig_path.is_file() else _open_scene(path)


def _open_scene(path: Path) -> Capture:
    scene = open_cube(_only_scene(path) if path.is_dir() else path)
    header = scene.header
    if header.is_classification:
        raise NotASceneError(f"{header.path} is a classification image, not a camera's scene.")
    if not is_scene_header(header.path):
        raise NotASceneError(f"{header.path} is named as a reference or hidden file, not a scene.")
    if references := find_references(scene):
        dark, white = (mean_line(reference, scene) for reference in references)
        calibrated = True
    else:
        scale = header.scale or _guess_full_scale(scene)
        dark = np.zeros((len(scene.kept), scene.samples), np.float32)
        white = np.full_like(dark, scale)
        calibrated = header.scale is not None or (scene.dtype.kind == "f" and scale <= 100)
    return Capture(
        path=path,
        lines=scene.lines,
        samples=scene.samples,
        wavelength_nm=scene.wavelength_nm,
        has_wavelengths=scene.has_wavelengths,
        line_rate_hz=header.line_rate_hz,
        acquired_at=header.acquired_at,
        dark=dark,
        white=white,
        calibrated=calibrated,
        files=tuple(file for cube in (scene, *(references or ())) for file in cube.files),
        rows=scene.rows,
    )


def _open_rig(path: Path, rig_path: Path) -> Capture:
    # These bring pydantic and Numba, which a single camera's files do not need.
    from beltline.formats.rig_file import RigFile
    from beltline.schemas.settings_file import read_toml
    from beltline.spectra.calibration import Calibration
    from beltline.spectra.rig import Camera, Rig

    settings = read_toml(rig_path, RigFile)
    cameras, scenes = [], {}
    for entry in settings.cameras:
        place = entry.capture
        name = entry.name or os.path.relpath(place, rig_path.parent)
        if not place.exists():
            raise IncompleteError(f"{rig_path} names the capture {place}, which is not there.")
        scene = scenes[name] = _open_scene(place)
        if not (scene.has_wavelengths or entry.wavelength_nm):
            raise InputError(f"{place} has no wavelengths. Give its wavelength_nm in {rig_path}.")
        line_rate_hz = entry.line_rate_hz or scene.line_rate_hz
        camera = Camera(
            name=name,
            calibration=Calibration.from_references(scene.dark, scene.white, entry.saturation),
            wavelength_nm=np.array(entry.wavelength_nm or scene.wavelength_nm),
            ranges_nm=entry.ranges_nm,
            markers=entry.markers,
            line_rate_hz=line_rate_hz if settings.use_line_rates else None,
        )
        cameras.append(camera)
    try:
        rig = Rig(cameras)
    except InputError as error:
        raise InputError(f"{rig_path}: {error}") from None
    first = scenes[cameras[0].name]
    dark = np.zeros((len(rig.wavelength_nm), rig.samples), np.float32)
    return replace(
        first,
        path=path,
        wavelength_nm=rig.wavelength_nm,
        has_wavelengths=True,
        joins_nm=rig.joins_nm,
        line_rate_hz=settings.cameras[0].line_rate_hz or first.line_rate_hz,
        dark=dark,
        white=dark + 1,
        calibrated=all(scene.calibrated for scene in scenes.values()),
        files=(*(file for scene in scenes.values() for file in scene.files), rig_path),
        rows=partial(rig.read, files={name: (s.rows, s.lines) for name, s in scenes.items()}),
    )


def _only_scene(folder: Path) -> Path:
    for place in filter(Path.is_dir, (folder / "capture", folder)):
        headers = filter(is_scene_header, sorted(place.iterdir()))
        scenes = [path for path in headers if not read_header(path).is_classification]
        if len(scenes) > 1:
            names = ", ".join(scene.name for scene in scenes[:5])
            raise InputError(f"{place} holds {len(scenes)} scenes ({names}). Name one of them.")
        if scenes:
            return scenes[0]
    raise IncompleteError(f"Found no scene's ENVI header (.hdr) in {folder} or {folder}/capture.")


def _guess_full_scale(scene: Cube) -> float:
    """A round value from few choices, so that scenes of one camera get the same."""
    if scene.dtype == np.uint8:
        return 255
    peak = 0.0
    for line in np.linspace(0, scene.lines - 1, PROBED_LINES, dtype=int):
        row = scene.rows(line, line + 1)
        if (finite := row[np.isfinite(row)]).size:
            peak = max(peak, float(np.percentile(finite, 99)))  # dead cells reach any value
    usual = (1, 100, 10_000, 65_535) if scene.dtype.kind == "f" else (10_000, 65_535)
    return next((scale for scale in usual if peak <= HEADROOM * scale), peak)
