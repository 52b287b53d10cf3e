"""What a cube or a file of spectra holds, as plain values."""

from pathlib import Path
from typing import Any

import numpy as np

from beltline.formats.capture import Capture, open_capture
from beltline.formats.envi import Cube, find_header, open_cube, totals
from beltline.spectra.arrays import Floats

SPECTRA_SUFFIXES = {".csv", ".gz", ".tsv", ".txt", ".xlsx", ".jdx", ".dx", ".spc", ".wdf"}
CUBE_SUFFIXES = {".hdr", ".raw", ".img", ".bil", ".bip", ".bsq"}
LISTED_LABELS = 20


def summarise(path: Path, laser_nm: float | None = None) -> dict[str, Any]:
    """Always has `axis`, ascending, and `values`: the mean spectrum, as stored."""
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".toml":
        return _capture(open_capture(path))
    if suffix in CUBE_SUFFIXES or (suffix not in SPECTRA_SUFFIXES and find_header(path)):
        return _cube(open_cube(path))
    return _spectra(path, laser_nm)


def _scene(scene: Cube | Capture, kind: str) -> dict[str, Any]:
    bands = len(scene.wavelength_nm)
    total, count = totals(scene.rows, (scene.lines, bands, scene.samples))
    return {
        "kind": kind,
        "lines": scene.lines,
        "samples": scene.samples,
        "bands": bands,
        "unit": "nm" if scene.has_wavelengths else "band number",
        "missing_readings": scene.lines * count.size - int(count.sum()),
        "files": [str(file) for file in scene.files],
        "axis": scene.wavelength_nm.tolist(),
        "values": _plain(total.sum(1) / np.where(count.any(1), count.sum(1), np.nan)),
    }


def _capture(capture: Capture) -> dict[str, Any]:
    return _scene(capture, "capture") | {
        "calibrated": capture.calibrated,
        "line_rate_hz": capture.line_rate_hz,
        "acquired_at": capture.acquired_at and capture.acquired_at.isoformat(),
        "joins_nm": list(capture.joins_nm),
    }


def _cube(cube: Cube) -> dict[str, Any]:
    header = cube.header
    summary = _scene(cube, "classification" if header.is_classification else "cube")
    summary |= {
        "data_type": cube.dtype.name,
        "interleave": cube.interleave,
        "dropped_bands": cube.stored_bands - len(cube.kept),
        "reflectance_scale_factor": header.scale,
        "line_rate_hz": header.line_rate_hz,
        "acquired_at": header.acquired_at and header.acquired_at.isoformat(),
        "classes": header.items("class names"),
    }
    if header.in_wavenumbers and cube.has_wavelengths:
        axis = header.numbers("wavelength")[cube.kept[::-1]]
        summary |= {"unit": "cm-1", "axis": axis.tolist(), "values": summary["values"][::-1]}
    return summary


def _spectra(path: Path, laser_nm: float | None) -> dict[str, Any]:
    from beltline.formats.spectra import merge_labels, read_spectra  # brings pandas

    spectra = read_spectra(path, laser_nm)
    distinct = {name: set(merge_labels(cells)) for name, cells in spectra.columns.items()}
    return {
        "kind": "spectrum" if len(spectra.values) == 1 else "spectra",
        "spectra": len(spectra.values),
        "bands": len(spectra.axis),
        "unit": spectra.unit,
        "columns": {
            name: sorted(labels) if len(labels) <= LISTED_LABELS else f"{len(labels)} values"
            for name, labels in distinct.items()
        },
        "axis": spectra.axis.tolist(),
        "values": _plain(spectra.values.mean(0)),
    }


def _plain(values: Floats) -> list[float | None]:
    return [float(value) if np.isfinite(value) else None for value in values]
