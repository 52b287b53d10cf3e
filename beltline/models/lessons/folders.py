"""Examples from a folder that has a subfolder for each class. A file is one physical sample."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from beltline.errors import InputError
from beltline.formats.spectra import Spectra
from beltline.models.examples import Examples
from beltline.models.lessons.gathering import Ranges, examples_from_spectra
from beltline.models.sensors import read_from, spectrum_files
from beltline.spectra.arrays import Floats
from beltline.spectra.preprocessing import Bands
from beltline.spectra.resampling import resample

LEAST_SHARED = 0.5  # of the usual file's span; below it, one stray file would spoil the model


def examples_from_folders(
    path: Path,
    sensor: str,
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
    laser_nm: float | None = None,
) -> Examples:
    """Files may differ in axis: all are resampled to the range that they share."""
    files = spectrum_files(path)
    if loose := [file for file in files if file.parent == path]:
        raise InputError(
            f"{loose[0]} has no class. Put each spectrum in a subfolder named for its material, "
            f"such as {path / 'HDPE'}, and move other files out."
        )
    reading = tqdm(files, "Reading", unit="file", delay=2, leave=False)
    samples = {file: read_from(sensor, file, laser_nm) for file in reading}
    bands = Bands(_shared_axis(samples), tuple(joins_nm))
    values = []
    for file, sample in samples.items():
        try:
            values.append(resample(sample.values, sample.axis, bands))
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
    groups = np.repeat(np.arange(len(files)), [len(rows) for rows in values])
    labels = np.array([file.relative_to(path).parts[0] for file in files])[groups]
    return examples_from_spectra(bands.axis, np.vstack(values), labels, groups, joins_nm, ranges_nm)


def _shared_axis(samples: dict[Path, Spectra]) -> Floats:
    """The bands of the coarsest instrument, within the range of all."""
    starts_last = max(samples, key=lambda file: samples[file].axis[0])
    ends_first = min(samples, key=lambda file: samples[file].axis[-1])
    low, high = samples[starts_last].axis[0], samples[ends_first].axis[-1]
    usual_span = np.median([np.ptp(sample.axis) for sample in samples.values()])
    if high - low < LEAST_SHARED * usual_span:
        raise InputError(
            f"The spectra span about {usual_span:g} each, but share too little of it: "
            f"{starts_last} starts at {low:g}, and {ends_first} ends at {high:g}. "
            "Remove the files that cover another range."
        )
    inside: dict[Path, Floats] = {
        file: sample.axis[(low <= sample.axis) & (sample.axis <= high)]
        for file, sample in samples.items()
    }
    coarsest = min(inside, key=lambda file: len(inside[file]))
    usual_bands = np.median([len(axis) for axis in inside.values()])
    if len(inside[coarsest]) < usual_bands / 10:
        raise InputError(
            f"{coarsest} has {len(inside[coarsest])} bands where most files have about "
            f"{usual_bands:.0f}. If it is a list of peaks or some other table, move it out."
        )
    return inside[coarsest]
