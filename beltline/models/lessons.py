"""All that `train` and `compare` can learn from: examples of classes, or measured samples."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from beltline.errors import InputError
from beltline.formats.spectra import SHIFTS_CM1, read_spectra
from beltline.models.examples import Examples
from beltline.models.folders import examples_from_folders, spectrum_files
from beltline.models.gathering import Ranges
from beltline.models.inputs import read_examples
from beltline.models.properties.inputs import read_samples
from beltline.models.properties.samples import Samples
from beltline.spectra.ranges import preset_ranges

FINGERPRINT_CM1 = (700, 1100)  # every Raman spectrum spans these numbers, and no NIR one does

log = logging.getLogger(__name__)


def read_lesson(
    inputs: Sequence[str],
    sensor: str,
    target: str | None = None,
    group: str | None = None,
    labels: Sequence[Path] = (),
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
    whole_frame: bool = False,
    seed: int = 0,
    sheet: Path | None = None,
    finish: str | None = None,
    numeric: bool = False,
    preset: str | None = None,
) -> Examples | Samples:
    ranges_nm = (*ranges_nm, *preset_ranges(preset)) if preset else ranges_nm
    common = inputs, sensor, target, group, labels, joins_nm, ranges_nm, whole_frame
    measured = partial(read_samples, *common, sheet, finish, numeric)
    if sheet or finish or numeric:
        if samples := measured():
            return samples
        raise InputError("--finish and --numeric are for a table with a --target of numbers.")
    if not (target or group or labels) and is_class_folder(inputs):
        return examples_from_folders(Path(inputs[0]), sensor, joins_nm, ranges_nm)
    try:  # classes come first, since their tables are the large ones
        return read_examples(*common, seed)
    except InputError:
        if samples := measured():
            return samples
        raise


def is_class_folder(inputs: Sequence[str]) -> bool:
    folder = Path(inputs[0])
    return len(inputs) == 1 and folder.is_dir() and not any(folder.rglob("*.[hH][dD][rR]"))


def folder_sensor(folder: Path) -> str:
    """Going by the axis of its first file."""
    first = read_spectra(max(spectrum_files(folder), key=lambda file: len(file.parts)))
    spans = first.axis[0] < FINGERPRINT_CM1[0] and first.axis[-1] > FINGERPRINT_CM1[1]
    shifts = first.unit == "cm-1" or (first.unit is None and spans)
    sensor = "raman" if shifts and first.axis[-1] <= SHIFTS_CM1[1] else "nir"
    log.info("By their axis, these are %s spectra. If not, give --sensor.", sensor)
    return sensor
