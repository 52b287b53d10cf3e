"""The spectra of the pieces in captures, each with the name of its sample."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from beltline.formats.capture import Capture
from beltline.models.captures import Source, _find_load, _labels, _pieces, _read_pixels
from beltline.models.properties.representations import clustered_spectra, median_spectra
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.calibration import Calibration

MOST_PIECES = 20  # of one sample: the largest
LEAST_SIZE = 0.05  # beside the largest piece: anything smaller is a crumb
MOST_PIECE_PX = 5000  # a larger piece is thinned evenly


@dataclass(frozen=True)
class Specimen:
    sample: str
    median: Floats
    clustered: Floats


def read_specimens(source: Source, capture: Capture, whole_frame: bool) -> Iterator[Specimen]:
    """A label image names its samples as its classes. Without one, the capture is one sample."""
    calibration = Calibration.from_references(capture.dark, capture.white)
    if source.labels:
        image, names = _labels(source.labels, capture)
    else:
        load = None if whole_frame else _find_load(capture, calibration)
        image = _pieces(capture, load, whole_frame)
        path = source.capture.resolve()
        names = {1: source.material or (path.name if path.is_dir() else path.stem)}
    for label, name in names.items():
        regions = _thinned_pieces(image == label)
        pixels = _read_pixels(capture, calibration, regions > 0).reflectance
        owner = regions[regions > 0]
        pieces = np.unique(owner)
        for piece, median in zip(pieces, median_spectra(pixels, owner, pieces), strict=True):
            if median.any():
                yield Specimen(name, median, clustered_spectra(pixels[:, owner == piece]))


def _thinned_pieces(mask: Mask) -> Integers:
    regions, _ = ndimage.label(mask, np.ones((3, 3)))
    places = np.flatnonzero(regions)
    owner, thinned = regions.flat[places], np.zeros_like(regions)
    sizes = np.bincount(owner)
    for piece in np.argsort(-sizes)[:MOST_PIECES]:
        if sizes[piece] >= sizes.max() * LEAST_SIZE:
            thinned.flat[places[owner == piece][:: sizes[piece] // MOST_PIECE_PX + 1]] = piece
    chosen: Integers = thinned
    return chosen
