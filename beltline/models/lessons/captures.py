"""Read a bounded, even sample of labelled pixels from captures of any length."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from beltline.errors import InputError
from beltline.formats.capture import Capture, open_capture
from beltline.formats.labels import read_labels
from beltline.models.examples import Examples
from beltline.models.lessons.gathering import Ranges, examples_from_pixels
from beltline.models.load import find_load, label_pieces, read_pixels
from beltline.spectra.arrays import Integers, Mask
from beltline.spectra.calibration import Calibration

MOST_PIXELS = 200_000  # over all captures, before the margins
TILE_PX = 48
MARGIN_PX = 8  # of context around a labelled pixel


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
        load = None if whole_frame else find_load(capture, calibration)
        if source.labels is None:
            image = label_pieces(capture, load, whole_frame)
            names = {1: source.material or source.capture.stem}
        else:
            image, names = capture_labels(source.labels, capture)
        renumbered = np.zeros(max(names) + 1, np.int32)
        renumbered[list(names)] = len(classes) + 1 + np.arange(len(names))
        classes += names.values()
        mask = _choose_pixels(image, load, MOST_PIXELS // len(sources), rng)
        labelled.append((read_pixels(capture, calibration, mask), renumbered[image]))
    return examples_from_pixels(labelled, classes, joins_nm or captures[0].joins_nm, ranges_nm)


def capture_labels(path: Path, capture: Capture) -> tuple[Integers, dict[int, str]]:
    """A label image that fits the capture, and the names of its values."""
    image, names = read_labels(path)
    if image.shape != (capture.lines, capture.samples):
        raise InputError(
            f"{path} has {image.shape[0]} lines of {image.shape[1]} pixels, but {capture.path} has "
            f"{capture.lines} of {capture.samples}. Label the capture at its own size."
        )
    if not names:
        raise InputError(f"{path} labels no pixel: it is 0 everywhere.")
    return image, names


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
