"""Carry spectra from a sensor's axis to a model's."""

from functools import lru_cache

import numpy as np

from beltline.errors import InputError, ModelMismatchError
from beltline.spectra.arrays import Floats, Integers
from beltline.spectra.preprocessing import Bands

SLACK = 0.01  # of a camera's span: two instruments of one make never end on the same wavelength
WIDEST_STEP = 4  # in the model's own steps; a sensor with a wider one has a gap there


def resample(values: Floats, axis: Floats, bands: Bands) -> Floats:
    """Rows of `values`, measured on `axis`, as they would read on the model's bands."""
    if np.array_equal(axis, bands.axis):
        return values
    below, shares = _neighbours(np.asarray(axis, float).tobytes(), bands)
    carried: Floats = values.take(below, -1) * shares[0] + values.take(below + 1, -1) * shares[1]
    return carried


def resampling_matrix(axis: Floats, bands: Bands) -> Floats:
    """Linear interpolation within each camera, as a matrix of (sensor's bands, model's bands)."""
    return _matrix(np.asarray(axis, float).tobytes(), bands)


@lru_cache(maxsize=32)
def _matrix(packed_axis: bytes, bands: Bands) -> Floats:
    below, shares = _neighbours(packed_axis, bands)
    matrix = np.zeros((len(np.frombuffer(packed_axis)), len(below)), np.float32)
    matrix[[below, below + 1], np.arange(len(below))] = shares
    return matrix


@lru_cache(maxsize=8)
def _neighbours(packed_axis: bytes, bands: Bands) -> tuple[Integers, Floats]:
    """For each of the model's bands, the sensor's band below it, and its share and the next's."""
    axis = np.frombuffer(packed_axis)
    if len(axis) < 2 or not (np.diff(axis) > 0).all():
        raise InputError("A spectrum needs two or more bands, in ascending order with no repeats.")
    numbered = np.array_equal(bands.axis, np.arange(len(bands.axis)) + 1)
    if numbered and not np.array_equal(axis, bands.axis):
        raise ModelMismatchError(
            f"The model was trained on {len(bands.axis)} bands without wavelengths, so it suits "
            f"only the same bands. This sensor has {len(axis)}, from {axis[0]:g} to {axis[-1]:g}."
        )
    below, shares = np.zeros(len(bands.axis), int), np.zeros((2, len(bands.axis)), np.float32)
    camera_of_band = np.searchsorted(sorted(bands.joins_nm), axis, side="right")
    for camera in bands.cameras:
        wanted = bands.axis[camera]
        number = np.searchsorted(sorted(bands.joins_nm), wanted[0], side="right")
        own = np.flatnonzero(camera_of_band == number)
        if not _covers(axis[own], wanted):
            raise ModelMismatchError(
                f"The model needs bands from {wanted[0]:g} to {wanted[-1]:g}, but the sensor's "
                f"{len(axis)} bands, from {axis[0]:g} to {axis[-1]:g}, do not cover them. "
                "Train a model on this sensor's bands."
            )
        place = np.interp(wanted, axis[own], own)
        below[camera] = np.minimum(place.astype(int), own[-1] - 1)
        shares[:, camera] = below[camera] + 1 - place, place - below[camera]
    return below, shares


def _covers(axis: Floats, wanted: Floats) -> bool:
    if len(axis) < 2:
        return False
    step = float(np.median(np.diff(wanted))) if len(wanted) > 1 else 0.0
    nearest = np.rint(np.interp(wanted, axis, np.arange(len(axis)))).astype(int)
    allowed = max(WIDEST_STEP * step / 2, SLACK * (wanted[-1] - wanted[0]))
    return bool(np.abs(axis[nearest] - wanted).max() <= allowed)
