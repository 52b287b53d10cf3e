"""Check what a user brings, once, and turn it into examples."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from beltline.errors import InputError
from beltline.formats.spectra import merge_labels
from beltline.models.examples import Examples, Scene
from beltline.schemas.records import UNKNOWN
from beltline.spectra.arrays import Array, Floats, Integers
from beltline.spectra.pixels import UNUSABLE, Pixels
from beltline.spectra.preprocessing import Bands, has_shape
from beltline.spectra.resampling import resample
from beltline.spectra.sums import mean_spectra

Ranges = Sequence[tuple[float, float]]

MOST_CLASSES = 100
SLIVER_PX = 40

log = logging.getLogger(__name__)


def examples_from_spectra(
    axis: ArrayLike,
    values: ArrayLike,
    labels: ArrayLike,
    groups: ArrayLike | None = None,
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
) -> Examples:
    axis, spectra, names = np.asarray(axis, float), np.asarray(values, float), np.asarray(labels)
    groups = np.arange(len(names)) if groups is None else np.asarray(groups)
    if spectra.shape != (len(names), len(axis)) or len(groups) != len(names):
        raise InputError(
            f"Expected a row of {len(axis)} bands and a group for each of {len(names)} labels, "
            f"but found spectra of shape {spectra.shape} and {len(groups)} groups."
        )
    order = np.argsort(axis)
    bands = model_bands(axis[order], joins_nm, ranges_nm)
    return _examples(bands, spectra[:, order], names, _tidy(groups)[1], ())


def examples_from_pixels(
    captures: Sequence[tuple[Pixels, Integers]],
    classes: Sequence[str],
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
) -> Examples:
    """A row for each physical object: its mean spectrum, on the axis of the first capture."""
    if not captures:
        raise InputError("There is no capture to train on.")
    bands = model_bands(captures[0][0].wavelength_nm, joins_nm, ranges_nm)
    scenes, spectra = [], []
    names: list[str] = []
    for pixels, image in captures:
        if image.shape != pixels.mask.shape or image.max(initial=0) > len(classes):
            raise InputError(
                f"Expected a label image of shape {pixels.mask.shape} with values up to "
                f"{len(classes)}, but found shape {image.shape} and {image.max(initial=0)}."
            )
        regions, labels = find_objects(image)
        usable = pixels.reflectance.min(axis=0) != UNUSABLE
        owner = np.where(usable, regions[pixels.mask] - 1, -1)
        means, sizes = mean_spectra(pixels.reflectance, owner, len(labels))
        # A sliver of an object that lies mostly outside the mask says little about it.
        present = np.flatnonzero(
            sizes >= np.minimum(np.bincount(regions.ravel())[1:] / 2, SLIVER_PX)
        )
        rows = np.full(len(labels) + 1, -1)  # the last entry keeps -1 as it is
        rows[present] = len(names) + np.arange(len(present))
        scenes.append(Scene(pixels, rows[owner]))
        spectra.append(resample(means[present], pixels.wavelength_nm, bands))
        names += [classes[label - 1] for label in labels[present]]
    groups = np.arange(len(names))
    return _examples(bands, np.vstack(spectra), np.array(names), groups, tuple(scenes))


def find_objects(image: Integers) -> tuple[Integers, Integers]:
    """Number the connected regions of one label from 1, and give the label of each."""
    regions = np.zeros(image.shape, np.int32)
    labels: list[int] = []
    for label, box in enumerate(ndimage.find_objects(image.astype(np.int32)), start=1):
        if box is not None:
            found, count = ndimage.label(image[box] == label, np.ones((3, 3)))
            np.add(found, len(labels), out=regions[box], where=found > 0)
            labels += [label] * count
    return regions, np.array(labels, int)


def model_bands(axis: Floats, joins_nm: Sequence[float], ranges_nm: Ranges) -> Bands:
    ranges = tuple((float(min(pair)), float(max(pair))) for pair in ranges_nm)
    return Bands(np.asarray(axis, float), tuple(map(float, joins_nm)), ranges)


def _tidy(names: Array) -> tuple[list[str], Integers]:
    """The distinct names, with 2 before 10, and the number of each given one."""
    merged = merge_labels(map(str, names))
    distinct = sorted(set(merged), key=lambda name: name.zfill(9) if name.isdigit() else name)
    numbers = {name: number for number, name in enumerate(distinct)}
    return distinct, np.array([numbers[name] for name in merged], int)


def _examples(
    bands: Bands, spectra: Floats, names: Array, groups: Integers, scenes: tuple[Scene, ...]
) -> Examples:
    found, labels = _tidy(names)
    named = np.array([name.lower() not in ("", UNKNOWN) for name in found], bool)[labels]
    kept = np.flatnonzero(named & has_shape(spectra))
    if len(kept) < len(labels):
        log.warning(
            "Left out %d of %d spectra: they are flat, incomplete, unlabelled or labelled unknown.",
            len(labels) - len(kept),
            len(labels),
        )
    present = np.unique(labels[kept])
    classes = tuple(found[label] for label in present)
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"A classifier needs usable spectra of 2 to {MOST_CLASSES} classes, but there are "
            f"{len(classes)} ({', '.join(classes[:5]) or 'none'}). Check the labels."
        )
    labels = np.searchsorted(present, labels)
    return Examples(bands, classes, spectra, labels, groups, scenes).take(kept)
