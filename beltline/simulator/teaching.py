"""Labelled samples of the simulated lines, and the models that are trained on them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from beltline.models.classifier import Classifier
from beltline.models.properties.model import PropertyModel
from beltline.models.properties.samples import gather_samples
from beltline.models.properties.training import train_property
from beltline.models.training import train_on_pixels, train_on_spectra
from beltline.simulator.lines import PP_PACKAGING, BeltLine, ProbeLine
from beltline.simulator.pieces import Load
from beltline.simulator.raman import SHIFT_PER_CM, pellet_spectrum, read_probe
from beltline.simulator.recording import Recording, record
from beltline.spectra.arrays import Array, Floats
from beltline.spectra.calibration import Calibration
from beltline.spectra.pixels import REFLECTANCE_SCALE, Pixels
from beltline.spectra.preprocessing import Bands

SAMPLES = 40  # physical objects of each material
MELT_FLOW_SAMPLES = 400


@dataclass(frozen=True)
class MeltFlowSamples:
    wavelength_nm: Floats
    spectra: Floats  # each object's median reflectance
    melt_flow_g_10min: Floats
    finish: Array  # "white" or "clear"


def train_model(line: BeltLine | ProbeLine, seed: int = 0, **options: Any) -> Classifier:
    """On as many samples of each material, none of which a feed gives. Options go to `train`."""
    if isinstance(line, ProbeLine):
        rng, labels = np.random.default_rng(seed), [*line.mix] * 2 * SAMPLES
        spectra = [read_probe(pellet_spectrum(label, rng), rng) for label in labels]
        return train_on_spectra(SHIFT_PER_CM, spectra, labels, sensor="raman", **options)
    load = replace(line.load, mix=dict.fromkeys(line.load.mix, 1))
    pixels, truth, joins_nm = _scan(line, load, SAMPLES * len(load.mix), seed)
    return train_on_pixels([(pixels, truth.labels)], truth.classes, joins_nm=joins_nm, **options)


def train_melt_flow_model(seed: int = 0, **options: Any) -> PropertyModel:
    """For the packaging line. Options go to `train_property`."""
    taught = melt_flow_samples(MELT_FLOW_SAMPLES, seed)
    bands, rates = Bands(taught.wavelength_nm), taught.melt_flow_g_10min
    samples = gather_samples(bands, taught.spectra, rates, None, taught.finish, target="melt flow")
    return train_property(samples, seed=seed, **options)


def melt_flow_samples(count: int, seed: int = 0) -> MeltFlowSamples:
    """About `count` PP objects under the packaging line's camera, with their true rates."""
    mix = {material: share for material, share in PP_PACKAGING.load.mix.items() if material.finish}
    pixels, truth, _ = _scan(PP_PACKAGING, replace(PP_PACKAGING.load, mix=mix), count, seed)
    owner = truth.owner[pixels.mask]
    medians = [np.median(pixels.reflectance[:, owner == n], axis=1) for n in np.unique(owner)]
    pieces = [truth.pieces[n - 1] for n in np.unique(owner)]
    return MeltFlowSamples(
        pixels.wavelength_nm,
        np.array(medians) / REFLECTANCE_SCALE,
        np.array([piece.melt_flow_g_10min for piece in pieces]),
        np.array([piece.material.finish for piece in pieces]),
    )


def _scan(
    line: BeltLine, load: Load, count: int, seed: int
) -> tuple[Pixels, Recording, tuple[float, ...]]:
    """The pixels of about `count` pieces, their truth, and where the cameras' bands join."""
    grid = line.cameras[0]
    length_mm = count * np.pi / 4 * np.mean(load.diameter_mm) ** 2 / load.cover / grid.width_mm
    views = [
        record(load, round((length_mm + each.downstream_mm) / each.pixel_mm), each, seed)
        for each in line.cameras
    ]
    rig = line.rig([(view.dark, view.white) for view in views])
    joined = [rig.push(str(number), view.raw) for number, view in enumerate(views)]
    rows, mask = np.concatenate([*joined, rig.finish()]), views[0].owner > 0
    unit = Calibration.from_references(np.zeros(rows.shape[1:]), np.ones(rows.shape[1:]))
    return Pixels(mask, unit.pack(rows, mask), rig.wavelength_nm), views[0], rig.joins_nm
