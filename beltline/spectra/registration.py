"""Co-registration: an affine map from marker points, and resampling along it.

Points are (row, column), with whole numbers at the centres of pixels. A map is a 2 x 3 matrix that
takes (row, column, 1) on the rig's grid to the same place in one camera's lines.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from beltline.errors import InputError
from beltline.spectra.arrays import Floats, Integers, kernel

IDENTITY = np.eye(2, 3)
MOST_MISFIT_PX = 2.0  # of the coarser camera
MOST_SCALE = 64
LEAST_WEIGHT = 1e-6  # below this a share is rounding, and must not bring in a neighbour's NaN


def fit_affine(grid: ArrayLike, seen: ArrayLike, rate_ratio: float | None = None) -> Floats:
    """The map that takes markers on the rig's `grid` to where a camera has `seen` them.

    `rate_ratio` is the camera's line rate over the grid's. With it, nothing that grows with the row
    is fitted, since the least error there would drift for ever: the ratio gives the scale along the
    belt, and a point on a belt keeps its column.
    """
    grid, seen = np.asarray(grid, float), np.asarray(seen, float)
    if grid.shape != seen.shape or grid.shape[1:] != (2,) or not np.isfinite(grid + seen).all():
        raise InputError(
            f"it has {len(seen)} markers and the first camera has {len(grid)}. Give every camera "
            "the same markers in the same order, each as [row, column]"
        )
    places = np.column_stack([grid, np.ones(len(grid))])
    fitted = slice(0 if rate_ratio is None else 1, 3)
    spread = places[:, fitted][:, :-1]
    if np.linalg.matrix_rank(spread - spread.mean(0), tol=1) < spread.shape[1]:
        raise InputError("its markers lie on one line. Spread them across and along the belt")
    affine = np.array([[rate_ratio or 0, 0, 0], [0, 0, 0]], float)
    affine[:, fitted] = np.linalg.lstsq(places[:, fitted], seen - places @ affine.T)[0].T

    scales = np.array([affine[0, 0], abs(affine[1, 1])])
    if not (np.abs(np.log(scales.clip(1e-9))) <= math.log(MOST_SCALE)).all():
        raise InputError(
            f"its markers give {scales[0]:.3g} of its lines and {scales[1]:.3g} of its pixels to "
            f"one of the first camera. Expected 1/{MOST_SCALE} to {MOST_SCALE}: check their order"
        )
    misfit_px = np.hypot(*((places @ affine.T - seen) / scales.clip(1)).T)
    if misfit_px.max() > MOST_MISFIT_PX:
        raise InputError(
            f"marker {misfit_px.argmax() + 1} is {misfit_px.max():.1f} pixels from where the fit "
            f"puts it, and {MOST_MISFIT_PX:g} is the most. Check that markers are [row, column] "
            "and in the same order" + (", and check the line rates" if rate_ratio else "")
        )
    return affine


def lines_needed(affine: Floats, width: int, start: int, stop: int) -> tuple[int, int]:
    """The range of a camera's lines, `width` pixels wide, under a range of the grid's rows."""
    rate, skew, offset = _along_belt(affine)
    reach = max(affine[0, 0], 1) / 2
    sideways = (0, skew * (width - 1))
    low = rate * start + min(sideways) + offset - reach
    high = rate * (stop - 1) + max(sideways) + offset + reach
    return math.floor(low + 0.5 + LEAST_WEIGHT / 2), math.ceil(high + 0.5 - LEAST_WEIGHT / 2)


def resample(
    affine: Floats, lines: Floats, origin: int, seen: int, start: int, out: Floats, bands: Integers
) -> None:
    """Fill `out[:, bands]`, the grid's rows from `start`, from a camera's (lines, bands, pixels).

    The camera has given `seen` lines, and line n is `lines[(n - origin) % len(lines)]`. A pixel is
    the mean over its footprint, which is at least one of the camera's pixels: that averages a finer
    camera, and interpolates a coarser one linearly. It is NaN if its centre was not seen.
    """
    if np.array_equal(affine, IDENTITY):
        for row in range(len(out)):
            out[row, bands] = lines[(start + row - origin) % len(lines)]
    else:
        _resample(affine, _along_belt(affine), lines, origin, seen, start, out, bands)


def _along_belt(affine: Floats) -> tuple[float, float, float]:
    """The camera's line as a function of the grid's row, the camera's own column, and 1."""
    skew = affine[0, 1] / affine[1, 1]
    rate, _, offset = affine[0] - skew * affine[1]
    return float(rate), float(skew), float(offset)


@kernel
def _footprints(centres: Floats, size: float, count: int) -> tuple[Integers, Floats]:
    """For each centre, the first of `count` pixels under it, and the share of each from there."""
    firsts = np.zeros(len(centres), np.int64)
    shares = np.zeros((math.ceil(size) + 1, len(centres)), np.float32)
    for place, centre in enumerate(centres):
        if not -0.5 <= centre < count - 0.5:
            continue
        low, high = max(centre + 0.5 - size / 2, 0), min(centre + 0.5 + size / 2, count)
        firsts[place] = math.floor(low + LEAST_WEIGHT)
        for step in range(len(shares)):
            pixel = firsts[place] + step
            overlap = min(high, pixel + 1) - max(low, pixel)
            if overlap > LEAST_WEIGHT:
                shares[step, place] = overlap / (high - low)
    return firsts, shares


@kernel
def _resample(
    affine: Floats,
    along: tuple[float, float, float],
    lines: Floats,
    origin: int,
    seen: int,
    start: int,
    out: Floats,
    bands: Integers,
) -> None:
    # Two passes: along the belt in the camera's columns, which vectorises, and then across it.
    width, columns = lines.shape[2], out.shape[2]
    mixed = np.empty(width, np.float32)
    for place in range(len(out)):
        row = start + place
        centres = along[1] * np.arange(width) + (along[0] * row + along[2])
        first_lines, line_shares = _footprints(centres, max(affine[0, 0], 1.0), seen)
        blank = np.where(line_shares[0] > 0, np.float32(0), np.float32(np.nan))
        runs = _runs(first_lines, line_shares)

        centres = affine[1, 1] * np.arange(columns) + (affine[1, 0] * row + affine[1, 2])
        firsts, shares = _footprints(centres, max(abs(affine[1, 1]), 1.0), width)
        sources = (firsts + np.arange(len(shares))[:, None] * (shares > 0)).astype(np.uint32)
        shares[0] = np.where(shares[0] > 0, shares[0], np.float32(np.nan))

        for band, target in enumerate(bands):
            for x in range(width):
                mixed[x] = blank[x]
            for step, line, left, right in runs:
                values, weights = lines[(line - origin) % len(lines), band], line_shares[step]
                for pixel in range(np.uint64(left), np.uint64(right)):
                    mixed[pixel] += weights[pixel] * values[pixel]
            joined = out[place, target]
            for x in range(columns):
                near, far = mixed[sources[0, x]], mixed[sources[1, x]]
                joined[x] = shares[0, x] * near + shares[1, x] * far
            for step in range(2, len(shares)):
                for x in range(columns):
                    joined[x] += shares[step, x] * mixed[sources[step, x]]


@kernel
def _runs(firsts: Integers, shares: Floats) -> list[tuple[int, int, int, int]]:
    """Stretches of columns that take a share of one line, as (step, line, left, right)."""
    runs = []
    for step in range(len(shares)):
        left = 0
        for x in range(1, len(firsts) + 1):
            taken = shares[step, left] > 0
            if x == len(firsts) or firsts[x] != firsts[left] or (shares[step, x] > 0) != taken:
                if taken:
                    runs.append((step, firsts[left] + step, left, x))
                left = x
    return runs
