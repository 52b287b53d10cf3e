"""Maps of a capture's absorption minima, a few rows at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
from tqdm import tqdm

from beltline.errors import InputError
from beltline.formats.capture import Capture
from beltline.models.labelling.rules import Maps, Range
from beltline.spectra.arrays import Mask
from beltline.spectra.calibration import Calibration
from beltline.spectra.minima import REACH_PX, map_minima

BLOCK_ROWS = 48
MOST_RANGES = 16
FEWEST_BANDS = 4
WIDEST_GAP = 0.2  # as a share of a range


def choose_bands(capture: Capture, ranges_nm: Iterable[Range]) -> dict[Range, slice]:
    """The bands of each range, which one camera must cover."""
    chosen = {each: _bands(capture, *each) for each in sorted(set(ranges_nm))}
    if len(chosen) > MOST_RANGES:
        raise InputError(f"There are {len(chosen)} ranges to map. The limit is {MOST_RANGES}.")
    return chosen


def map_capture(
    capture: Capture, calibration: Calibration, bands: dict[Range, slice], load: Mask
) -> Iterator[tuple[slice, Maps]]:
    """Each block of rows that has any load, and its maps."""
    starts = range(0, capture.lines if bands else 0, BLOCK_ROWS)
    for start in tqdm(starts, "Mapping minima", delay=2, leave=False):
        stop = min(start + BLOCK_ROWS, capture.lines)
        if load[start:stop].any():
            first, last = max(start - REACH_PX, 0), min(stop + REACH_PX, capture.lines)
            values, mask = calibration.reflectance(capture.rows(first, last)), load[first:last]
            inner = np.s_[:, start - first : stop - first]
            maps = {
                range_nm: map_minima(capture.wavelength_nm[own], values[:, own], mask)[inner]
                for range_nm, own in bands.items()
            }
            yield slice(start, stop), maps


def _bands(capture: Capture, low: float, high: float) -> slice:
    nm, where = capture.wavelength_nm, f"The range {low:g} to {high:g} nm"
    if not capture.has_wavelengths:
        raise InputError(f"{capture.path} has no wavelengths. Add them to its header.")
    bands = slice(int(np.searchsorted(nm, low)), int(np.searchsorted(nm, high, "right")))
    inside = nm[bands]
    if len(inside) < FEWEST_BANDS:
        raise InputError(
            f"{where} needs at least {FEWEST_BANDS} bands, but {capture.path} "
            f"({nm[0]:g} to {nm[-1]:g} nm) has {len(inside)} there. Choose another range."
        )
    edges = np.r_[low, inside, high]
    gap = np.diff(edges).argmax()
    if edges[gap + 1] - edges[gap] > max(
        WIDEST_GAP * (high - low), 1.5 * np.median(np.diff(inside))
    ):
        raise InputError(
            f"{where} is not covered: {capture.path} has no band from {edges[gap]:g} to "
            f"{edges[gap + 1]:g} nm. Narrow the range, or widen a rig's ranges_nm."
        )
    if joins := [join for join in capture.joins_nm if inside[0] < join < inside[-1]]:
        raise InputError(f"{where} passes to another camera at {joins[0]:g} nm. Keep to one side.")
    return bands
