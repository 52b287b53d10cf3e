"""Several cameras over one belt, joined into one."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from beltline.errors import BeltlineError, InputError
from beltline.spectra.arrays import Array, Floats, Integers
from beltline.spectra.calibration import Calibration
from beltline.spectra.registration import IDENTITY, fit_affine, lines_needed, resample

MOST_WAITING_BYTES = 2**31  # for each camera


class OutOfStepError(BeltlineError):
    """A camera has stopped, or runs at another rate than the rig was told."""


@dataclass(frozen=True, eq=False)
class Camera:
    name: str
    calibration: Calibration
    wavelength_nm: Floats
    ranges_nm: Sequence[tuple[float, float]] = ()  # the bands to keep; none keeps all
    markers: Sequence[tuple[float, float]] = ()  # (row, column), in one order for all cameras
    line_rate_hz: float | None = None  # give it on a live rig, or the registration drifts


@dataclass(eq=False)
class _Feed:
    """One camera's place in the rig, and its lines that wait for the others."""

    camera: Camera
    affine: Floats
    kept: Integers  # of its bands
    places: Integers  # of those, among the rig's
    ring: Floats  # reflectance; line n is at n % len(ring)
    seen: int = 0

    def needed(self, start: int, stop: int) -> tuple[int, int]:
        return lines_needed(self.affine, self.ring.shape[2], start, stop)

    def reflectance(self, raw: Array) -> Floats:
        values = self.camera.calibration.reflectance(raw)
        every = np.array_equal(self.kept, np.arange(values.shape[1]))
        return values if every else values.take(self.kept, axis=1)

    def keep(self, raw: Array, oldest: int, most_lines: int) -> None:
        """Add lines, and forget those before `oldest`."""
        values, stop = self.reflectance(raw), self.seen + len(raw)
        if stop - oldest > len(self.ring):
            size = min(2 * (stop - oldest), most_lines)
            old, self.ring = self.ring, np.empty((size, *self.ring.shape[1:]), np.float32)
            for line in range(oldest, self.seen):
                self.ring[line % size] = old[line % len(old)]
        for line in range(max(oldest, self.seen), stop):
            self.ring[line % len(self.ring)] = values[line - self.seen]
        self.seen = stop


class Rig:
    """Raw lines in, joined reflectance out: float32 (rows, bands, samples), on the first's grid.

    NaN marks what a camera saturated or did not see. Every camera counts lines from one moment.
    """

    def __init__(
        self, cameras: Sequence[Camera], most_waiting_bytes: int = MOST_WAITING_BYTES
    ) -> None:
        names = [camera.name for camera in cameras]
        if not names or len(set(names)) < len(names):
            raise InputError(f"A rig needs cameras with different names, not {names}.")
        kept = _choose_bands(cameras)
        own_nm = [camera.wavelength_nm[bands] for camera, bands in zip(cameras, kept, strict=True)]
        self.wavelength_nm: Floats = np.sort(np.concatenate(own_nm))
        self.samples: int = cameras[0].calibration.gain.shape[1]
        self._feeds: dict[str, _Feed] = {}
        owners = np.empty(len(self.wavelength_nm), int)
        for number, (camera, bands, nm) in enumerate(zip(cameras, kept, own_nm, strict=True)):
            places = np.searchsorted(self.wavelength_nm, nm)
            owners[places] = number
            ring = np.empty((1, len(bands), camera.calibration.gain.shape[1]), np.float32)
            affine = _register(camera, cameras[0])
            self._feeds[camera.name] = _Feed(camera, affine, bands, places, ring)
        between_nm = (self.wavelength_nm[:-1] + self.wavelength_nm[1:]) / 2
        self.joins_nm: tuple[float, ...] = tuple(between_nm[np.diff(owners) != 0].tolist())
        self._first = self._feeds[names[0]]
        self._most_bytes = most_waiting_bytes
        self._joined = 0

    def push(self, camera_name: str, raw_rows: Array) -> Floats:
        """Take a camera's next (rows, bands, samples), and give the rows that all have now seen."""
        if camera_name not in self._feeds:
            raise InputError(f"The rig has no camera {camera_name!r}, only {list(self._feeds)}.")
        feed = self._feeds[camera_name]
        oldest = max(feed.needed(self._joined, self._joined + 1)[0], 0)
        most_lines = self._most_bytes // feed.ring[0].nbytes
        if feed.seen + len(raw_rows) - oldest > most_lines:
            late = min(self._feeds.values(), key=self._covered).camera.name
            raise OutOfStepError(
                f"More than {most_lines} lines of the camera {camera_name!r} wait for {late!r}. "
                "Check that every camera is running, at the line rate that the rig was given."
            )
        feed.keep(raw_rows, oldest, most_lines)
        return self._join(min(map(self._covered, self._feeds.values())))

    def finish(self) -> Floats:
        """The first camera's remaining rows, once no camera will give any more."""
        return self._join(self._first.seen)

    def read(
        self, start: int, stop: int, files: Mapping[str, tuple[Callable[[int, int], Array], int]]
    ) -> Floats:
        """Any rows of a finished recording. Each camera has a `rows(start, stop)` and a length."""
        start, stop = max(start, 0), min(stop, files[self._first.camera.name][1])
        out = self._blank(stop - start)
        for name, feed in self._feeds.items():
            rows, length = files[name]
            low, high = np.clip(feed.needed(start, stop), 0, length).tolist()
            lines = feed.reflectance(rows(low, high))
            resample(feed.affine, lines, low, length, start, out, feed.places)
        return out

    def _covered(self, feed: _Feed) -> int:
        """The first row of the grid that still needs a line of this camera."""
        rows = range(self._joined, self._first.seen)
        return rows.start + bisect_left(
            rows, True, key=lambda row: feed.needed(row, row + 1)[1] > feed.seen
        )

    def _join(self, stop: int) -> Floats:
        out = self._blank(stop - self._joined)
        for feed in self._feeds.values():
            resample(feed.affine, feed.ring, 0, feed.seen, self._joined, out, feed.places)
        self._joined = stop
        return out

    def _blank(self, rows: int) -> Floats:
        return np.empty((max(rows, 0), len(self.wavelength_nm), self.samples), np.float32)


def _register(camera: Camera, first: Camera) -> Floats:
    if camera is first:
        return IDENTITY
    rates = camera.line_rate_hz, first.line_rate_hz
    try:
        ratio = rates[0] / rates[1] if rates[0] and rates[1] else None
        return fit_affine(first.markers, camera.markers, ratio)
    except InputError as error:
        raise InputError(f"Cannot register the camera {camera.name!r}: {error}.") from None


def _choose_bands(cameras: Sequence[Camera]) -> list[Integers]:
    """Each camera's bands within its ranges, outside what the cameras before it cover."""
    chosen: list[Integers] = []
    covered: list[tuple[float, float]] = []
    for camera in cameras:
        nm, bands = camera.wavelength_nm, len(camera.calibration.gain)
        if len(nm) != bands or len(np.unique(nm)) != bands:
            raise InputError(f"The camera {camera.name!r} needs {bands} different wavelengths.")
        wanted = [(nm >= low) & (nm <= high) for low, high in camera.ranges_nm or [(0, np.inf)]]
        free = np.any(wanted, axis=0)
        for low, high in covered:
            free &= (nm < low) | (nm > high)
        if not free.any():
            raise InputError(
                f"No band of the camera {camera.name!r} ({nm.min():g} to {nm.max():g} nm) is both "
                "within its ranges and outside those of the cameras before it. Change the ranges."
            )
        covered += [(nm[inside].min(), nm[inside].max()) for inside in wanted if inside.any()]
        chosen.append(np.flatnonzero(free))
    return chosen
