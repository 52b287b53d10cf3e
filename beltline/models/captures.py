"""Read a bounded, even sample of labelled pixels from captures of any length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage
from tqdm import tqdm

from beltline.errors import InputError
from beltline.formats.capture import Capture, open_capture
from beltline.formats.labels import read_labels
from beltline.models.examples import Examples
from beltline.models.gathering import Ranges, examples_from_pixels
from beltline.spectra.arrays import Integers, Mask
from beltline.spectra.belt import REACH_ROWS, foreground, probe_bands
from beltline.spectra.belt_learning import learn_belt
from beltline.spectra.calibration import Calibration
from beltline.spectra.pixels import Pixels

MOST_PIXELS = 200_000  # over all captures, before the margins
TILE_PX = 48
MARGIN_PX = 8  # of context around a labelled pixel
BLOCK_ROWS = 32
LESSON_ROWS = 256  # for learning the belt
LEAST_PIECE_PX = 10


@dataclass(frozen=True)
class Source:
    """A capture with a label image, or one whose every piece is of one material."""

    capture: Path
    labels: Path | None = None
    material: str | None = None


def examples_from_captures(
    sources: Sequence[Source],
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
    whole_frame: bool = False,
    seed: int = 0,
) -> Examples:
    """With `whole_frame`, no pixel is taken for belt."""
    rng = np.random.default_rng(seed)
    captures = [open_capture(source.capture) for source in sources]
    classes: list[str] = []
    labelled = []
    for source, capture in zip(sources, captures, strict=True):
        calibration = Calibration.from_references(capture.dark, capture.white)
        load = None if whole_frame else _find_load(capture, calibration)
        if source.labels is None:
            image = _pieces(capture, load, whole_frame)
            names = {1: source.material or source.capture.stem}
        else:
            image, names = _labels(source.labels, capture)
        renumbered = np.zeros(max(names) + 1, np.int32)
        renumbered[list(names)] = len(classes) + 1 + np.arange(len(names))
        classes += names.values()
        mask = _choose_pixels(image, load, MOST_PIXELS // len(sources), rng)
        labelled.append((_read_pixels(capture, calibration, mask), renumbered[image]))
    return examples_from_pixels(labelled, classes, joins_nm or captures[0].joins_nm, ranges_nm)


def _labels(path: Path, capture: Capture) -> tuple[Integers, dict[int, str]]:
    image, names = read_labels(path)
    if image.shape != (capture.lines, capture.samples):
        raise InputError(
            f"{path} has {image.shape[0]} lines of {image.shape[1]} pixels, but {capture.path} has "
            f"{capture.lines} of {capture.samples}. Label the capture at its own size."
        )
    if not names:
        raise InputError(f"{path} labels no pixel: it is 0 everywhere.")
    return image, names


def _pieces(capture: Capture, load: Mask | None, whole_frame: bool) -> Integers:
    if whole_frame:
        return np.ones((capture.lines, capture.samples), np.uint8)
    if load is not None:
        regions, _ = ndimage.label(load)
        pieces: Mask = load & (np.bincount(regions.ravel()) >= LEAST_PIECE_PX)[regions]
        if pieces.any():
            return pieces.astype(np.uint8)
    raise InputError(
        f"Found no pieces on a belt in {capture.path}. Record them with belt showing between "
        "them, or give --labels, or --whole-frame if the material fills the picture."
    )


def _blocks(capture: Capture, task: str) -> Iterator[tuple[int, int]]:
    starts = range(0, capture.lines, BLOCK_ROWS)
    for start in tqdm(starts, f"{task} {capture.path.name}", delay=2, leave=False):
        yield start, min(start + BLOCK_ROWS, capture.lines)


def _find_load(capture: Capture, calibration: Calibration) -> Mask | None:
    """What is not belt, or None if no belt can be seen."""
    bands = probe_bands(len(capture.wavelength_nm))
    lesson, belt = [], None
    for start, stop in _blocks(capture, "Seeking the belt in"):
        lesson.append(calibration.reflectance(capture.rows(start, stop), bands))
        if stop % LESSON_ROWS == 0 or stop == capture.lines:
            lesson, belt = [], learn_belt(np.concatenate(lesson), None)
            if belt:
                break
    if belt is None:
        return None
    load = np.empty((capture.lines, capture.samples), bool)
    for start, stop in _blocks(capture, "Finding pieces in"):
        first, last = max(start - REACH_ROWS, 0), min(stop + REACH_ROWS, capture.lines)
        contrast = belt.contrast(calibration.reflectance(capture.rows(first, last), bands))
        missing = (REACH_ROWS - (start - first), REACH_ROWS - (last - stop))
        load[start:stop] = foreground(np.pad(contrast, (missing, (0, 0)), "edge"))[0]
    return load


def _choose_pixels(image: Integers, load: Mask | None, most: int, rng: np.random.Generator) -> Mask:
    """Random tiles until each class has its share of `most`, and the neighbours of their labels."""
    labelled, totals = image > 0, np.bincount(image.ravel())
    useful: Mask = ndimage.maximum_filter(labelled, 2 * MARGIN_PX + 1)
    if load is not None:
        # If most of a class was labelled on what looked like belt, then that was no belt.
        on_load = np.bincount(image[load], minlength=len(totals))
        if (on_load >= totals / 2)[1:].all():
            useful &= load | labelled
    wanted = np.full(len(totals) - 1, most / np.count_nonzero(totals[1:]))
    chosen = np.zeros(image.shape, bool)
    corners = np.mgrid[: len(image) : TILE_PX, : image.shape[1] : TILE_PX].reshape(2, -1).T
    for top, left in rng.permutation(corners):
        tile = np.s_[top : top + TILE_PX, left : left + TILE_PX]
        counts = np.bincount(image[tile].ravel(), minlength=len(totals))[1:]
        if ((counts > 0) & (wanted > 0)).any():
            chosen[tile] = labelled[tile]
            wanted -= counts / counts.sum() * useful[tile].sum()
    useful &= ndimage.maximum_filter(chosen, 2 * MARGIN_PX + 1)
    return useful


def _read_pixels(capture: Capture, calibration: Calibration, mask: Mask) -> Pixels:
    packed = [
        calibration.pack(capture.rows(start, stop), mask[start:stop])
        for start, stop in _blocks(capture, "Reading")
        if mask[start:stop].any()
    ]
    return Pixels(mask, np.hstack(packed), capture.wavelength_nm)
