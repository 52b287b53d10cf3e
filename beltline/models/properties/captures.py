"""The spectra of the pieces in captures, each with its sample's value from a laboratory's sheet."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage
from tqdm import tqdm

from beltline.errors import InputError
from beltline.formats.capture import Capture, open_capture
from beltline.formats.layout import fold
from beltline.models.lessons.captures import Source, capture_labels
from beltline.models.lessons.gathering import model_bands
from beltline.models.lessons.request import Request
from beltline.models.load import find_load, label_pieces, read_pixels
from beltline.models.properties.laboratory import read_laboratory
from beltline.models.properties.representations import CLUSTERS, clustered_spectra, median_spectra
from beltline.models.properties.samples import Samples, gather_samples
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.calibration import Calibration
from beltline.spectra.resampling import resample

MOST_PIECES = 20  # of one sample: the largest
LEAST_SIZE = 0.05  # beside the largest piece: anything smaller is a crumb
MOST_PIECE_PX = 5000  # a larger piece is thinned evenly

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Specimen:
    sample: str
    median: Floats
    clustered: Floats


def samples_from_captures(request: Request, sheet: Path) -> Samples:
    sources = request.sources()
    target, results = read_laboratory(sheet, request.group, request.target, request.finish)
    first = open_capture(sources[0].capture)
    bands = model_bands(first.wavelength_nm, request.joins_nm or first.joins_nm, request.ranges_nm)
    names: list[str] = []
    spectra: list[Floats] = []
    for source in tqdm(sources, "Reading", unit="capture", delay=2, leave=False):
        capture = open_capture(source.capture)
        for specimen in _read_specimens(source, capture, request.whole_frame):
            if fold(specimen.sample) not in results.index:
                raise InputError(
                    f"{source.labels or source.capture} holds the sample {specimen.sample!r}, "
                    f"which {sheet} lacks. Add its row, or give the capture as SAMPLE=CAPTURE."
                )
            both = np.vstack([specimen.median, specimen.clustered])
            spectra.append(resample(both, capture.wavelength_nm, bands))
            names.append(specimen.sample)
    if unseen := sorted(set(results.index) - set(map(fold, names))):
        log.warning(
            "%d samples of %s are in no capture, such as %r.", len(unseen), sheet, unseen[0]
        )
    rows = results.loc[[*map(fold, names)]]
    stacked = np.reshape(spectra, (-1, 1 + CLUSTERS, len(bands.axis)))
    return gather_samples(
        bands,
        stacked[:, 0],
        rows.value,
        names,
        rows.finish,
        target=target,
        clustered=stacked[:, 1:],
    )


def _read_specimens(source: Source, capture: Capture, whole_frame: bool) -> Iterator[Specimen]:
    """A label image names its samples as its classes. Without one, the capture is one sample."""
    calibration = Calibration.from_references(capture.dark, capture.white)
    if source.labels:
        image, names = capture_labels(source.labels, capture)
    else:
        load = None if whole_frame else find_load(capture, calibration)
        image = label_pieces(capture, load, whole_frame)
        path = source.capture.resolve()
        names = {1: source.material or (path.name if path.is_dir() else path.stem)}
    for label, name in names.items():
        regions = _thinned_pieces(image == label)
        pixels = read_pixels(capture, calibration, regions > 0).reflectance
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
