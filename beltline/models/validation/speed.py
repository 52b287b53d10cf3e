"""How many spectra a model classifies in a second of one core."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from beltline.models.classifier import Classifier
from beltline.models.classify import classify_pixels, judge_spectra
from beltline.models.examples import Examples
from beltline.spectra.pixels import REFLECTANCE_SCALE, Pixels

FX17_SPECTRA_PER_S = 670 * 640
SIDES_PX = (4, 16, 48, 160)  # the last is about a strip's worth of pixels
LONG_ENOUGH_S = 0.1


def spectra_per_s(model: Classifier, examples: Examples) -> float:
    """The best of three runs, on the smallest batch of the examples that can be timed well."""
    with threadpool_limits(1):
        _work(model, examples, SIDES_PX[0])()  # compiles
        for side in SIDES_PX:
            work = _work(model, examples, side)
            if (first := _cpu_s(work)) > LONG_ENOUGH_S:
                break
        return side**2 / max(min(first, _cpu_s(work), _cpu_s(work)), 1e-6)


def _work(model: Classifier, examples: Examples, side: int) -> Callable[[], object]:
    axis, cycle = examples.bands.axis, np.arange(side**2)
    if model.sensor == "raman":
        return partial(judge_spectra, model, axis, examples.spectra.take(cycle, 0, mode="wrap"))
    if examples.scenes:
        pixels = max((scene.pixels for scene in examples.scenes), key=lambda p: p.reflectance.size)
        axis, values = pixels.wavelength_nm, pixels.reflectance
    else:
        scale = REFLECTANCE_SCALE / np.abs(examples.spectra).max()
        values = (examples.spectra.T * scale).astype(np.int16)
    square = Pixels(np.ones((side, side), bool), values.take(cycle, 1, mode="wrap"), axis)
    return partial(classify_pixels, model, square)


def _cpu_s(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
