"""Tell apart the kinds of input that a model can be trained from."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from beltline.errors import InputError
from beltline.models.examples import Examples
from beltline.models.lessons.captures import examples_from_captures
from beltline.models.lessons.folders import examples_from_folders
from beltline.models.lessons.gathering import Ranges
from beltline.models.lessons.request import Request
from beltline.models.lessons.tables import read_tables
from beltline.models.properties.captures import samples_from_captures
from beltline.models.properties.samples import Samples
from beltline.models.sensors import sensor_of, spectrum_files
from beltline.spectra.ranges import preset_ranges

log = logging.getLogger(__name__)


def read_examples(inputs: Sequence[str | Path], sensor: str = "nir", **options: Any) -> Examples:
    """As `read_lesson`, where only classes will do."""
    lesson = read_lesson(inputs, sensor, **options)
    if isinstance(lesson, Samples):
        raise InputError(f"{lesson.target!r} holds measured numbers, but classes are needed here.")
    return lesson


def read_lesson(
    inputs: Sequence[str | Path],
    sensor: str = "nir",
    *,
    ranges_nm: Ranges = (),
    preset: str | None = None,
    **options: Any,
) -> Examples | Samples:
    """Examples of classes, or measured samples. The options are the fields of a `Request`."""
    ranges_nm = (*ranges_nm, *preset_ranges(preset)) if preset else ranges_nm
    request = Request(inputs, sensor, ranges_nm=ranges_nm, **options)
    if request.sheet:
        if sensor != "nir" or request.laser_nm:
            raise InputError("--sheet is for a camera's captures. Give Raman spectra as a table.")
        return samples_from_captures(request, request.sheet)
    if request.target is not None:
        if request.labels:
            raise InputError("--target is for a table and --labels for a capture. Give one only.")
        return read_tables(request, request.target)
    if request.finish or request.numeric:
        raise InputError("--finish and --numeric are for a table with a --target of numbers.")
    if not (request.group or request.labels) and _is_class_folder(inputs):
        folder = Path(inputs[0])
        return examples_from_folders(folder, sensor, request.joins_nm, ranges_nm, request.laser_nm)
    return _from_captures(request)


def guess_sensor(inputs: Sequence[str | Path], laser_nm: float | None) -> str:
    if laser_nm is not None:
        return "raman"
    if not _is_class_folder(inputs):
        return "nir"
    sensor = sensor_of(max(spectrum_files(Path(inputs[0])), key=lambda file: len(file.parts)))
    log.info("By their axis, these are %s spectra. If not, give --sensor.", sensor)
    return sensor


def _is_class_folder(inputs: Sequence[str | Path]) -> bool:
    folder = Path(inputs[0])
    return len(inputs) == 1 and folder.is_dir() and not any(folder.rglob("*.[hH][dD][rR]"))


def _from_captures(request: Request) -> Examples:
    sources = request.sources()
    for_a_table = request.sensor == "raman" or request.laser_nm or request.group is not None
    if for_a_table or (len(sources) == 1 and not request.labels):
        raise InputError(
            "Say what the materials are: --target COLUMN for a table, --labels IMAGE for a "
            "capture, or two or more captures of one material each, as MATERIAL=CAPTURE."
        )
    return examples_from_captures(
        sources, request.joins_nm, request.ranges_nm, request.whole_frame, request.seed
    )
