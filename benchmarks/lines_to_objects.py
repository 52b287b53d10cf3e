"""Raw lines to objects on one core, beside the plain NumPy and scikit-learn pipeline.

    python benchmarks/lines_to_objects.py [CAPTURE...]

A capture is a folder with `labels.hdr`; with none, four simulated ones are used. Both pipelines
train on its first half, get the same lines from memory in blocks of 64, and are timed in turn in
CPU seconds.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import ndimage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from threadpoolctl import threadpool_limits

from beltline.formats.capture import open_capture
from beltline.formats.labels import read_labels
from beltline.infra.bench import simulate_capture
from beltline.models.training import train_on_pixels
from beltline.pipeline.blocks import Block
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.pipeline.strips import read_strip
from beltline.simulator.scanner import FX17
from beltline.spectra.calibration import Calibration
from beltline.spectra.pixels import Pixels

ROUNDS = 9
LOOPS = 3  # of the capture in a round; all rounds together span a relearning of the belt
BLOCK = 64
# Pieces land on each other, so it takes a load of 2.2 to cover nine tenths of the belt.
SIMULATED = [(0.27, FX17), (0.053, FX17), (2.2, FX17), (0.27, replace(FX17, bands=437))]


class Plain:
    """Calibration, a threshold, `ndimage.label`, then SNV, LDA and a vote on the foreground."""

    def __init__(self, capture, raw, labels):
        self.dark, self.gain = capture.dark, 1 / (capture.white - capture.dark)
        spectra = self.snv(self.reflectance(raw), labels > 0)
        self.lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
        self.lda.fit(spectra, labels[labels > 0])

    def reflectance(self, rows):
        return (rows - self.dark) * self.gain

    def snv(self, reflectance, mask):
        spectra = reflectance.transpose(0, 2, 1)[mask]
        return (spectra - spectra.mean(1, keepdims=True)) / spectra.std(1, keepdims=True)

    def classes(self, rows):
        reflectance = self.reflectance(rows)
        mask = reflectance.mean(1) > 0.14
        picture = np.zeros(mask.shape, int)
        if mask.any():
            picture[mask] = self.lda.predict(self.snv(reflectance, mask))
        return picture

    def vote(self, picture):
        """(row, column, class) of each object."""
        owner, count = ndimage.label(picture)
        rows, columns = np.nonzero(owner)
        owner, kinds = owner[rows, columns] - 1, self.lda.classes_.max() + 1
        votes = np.bincount(owner * kinds + picture[rows, columns], minlength=count * kinds)
        votes = votes.reshape(count, kinds)
        area = votes.sum(1)
        centres = np.bincount(owner, rows) / area, np.bincount(owner, columns) / area
        return np.column_stack([*centres, votes.argmax(1)])[area >= 10]

    def __call__(self, raw):
        blocks = [self.classes(raw[first : first + BLOCK]) for first in range(0, len(raw), BLOCK)]
        return self.vote(np.vstack(blocks))


class Beltline:
    """One endless run, so that the belt's periodic relearning is part of the cost."""

    def __init__(self, capture, raw, labels, names):
        references, mask = (capture.dark, capture.white), labels > 0
        packed = Calibration.from_references(*references).pack(raw, mask)
        pixels = Pixels(mask, packed, capture.wavelength_nm)
        self.model = train_on_pixels([(pixels, labels)], names)
        self.codes = {name: code for code, name in enumerate(names, 1)}
        self.cutter = Cutter("", "", Cutting(670, 1, 1), references, capture.wavelength_nm, None)

    def __call__(self, raw):
        found = []
        for first in range(0, len(raw), BLOCK):
            rows = raw[first : first + BLOCK]
            strips = self.cutter.push(Block(rows, np.zeros(len(rows)), np.full(len(rows), np.nan)))
            for strip in strips:
                found += read_strip(strip, self.model, {}).result.objects
        return np.array([(p.row, p.column, self.codes[p.best_guess]) for p in found])


def rightly_named(found, labels):
    """Of the objects centred in the second half, the share whose centre has their class."""
    rows, columns, codes = found[found[:, 0] > len(labels) / 2].round().astype(int).T
    return np.mean(labels[rows, columns] == codes)


def measure(folder):
    capture = open_capture(folder)
    raw = capture.rows(0, capture.lines // BLOCK * BLOCK)
    labels, names = read_labels(folder / "labels.hdr")
    labels, half = labels[: len(raw)], len(raw) // 2
    pipelines = {
        "plain": Plain(capture, raw[:half], labels[:half]),
        "Beltline": Beltline(capture, raw[:half], labels[:half], list(names.values())),
    }
    right = {name: rightly_named(run(raw), labels) for name, run in pipelines.items()}
    spent = {name: [] for name in pipelines}
    for _ in range(ROUNDS):
        for name, run in pipelines.items():
            started = time.process_time()
            for _ in range(LOOPS):
                run(raw)
            spent[name].append((time.process_time() - started) / LOOPS / len(raw) * 670_000)
    ms = {name: np.mean(times) for name, times in spent.items()}
    print(f"{capture.samples} x {raw.shape[1]}, {np.mean(labels > 0):.0%} cover")
    for name in pipelines:
        print(f"  {name:9}{ms[name]:7.1f} ms for 670 lines, {right[name]:.1%} rightly named")
    print(f"  {ms['plain'] / ms['Beltline']:.1f} times as fast")


if __name__ == "__main__":
    with threadpool_limits(1):
        for argument in sys.argv[1:]:
            measure(Path(argument))
        for load, optics in [] if sys.argv[1:] else SIMULATED:
            with tempfile.TemporaryDirectory() as scratch:
                simulate_capture(Path(scratch), load, optics)
                measure(Path(scratch))
