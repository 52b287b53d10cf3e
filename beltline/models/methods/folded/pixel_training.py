"""Fits the pixel head, and lets held-out objects decide how much of it is needed."""

import numpy as np

from beltline.models.examples import Examples, Scene
from beltline.models.learners.augmentation import as_pixels, draw_evenly, vary
from beltline.models.learners.network import fit_network
from beltline.models.methods import Weights
from beltline.models.methods.folded.pixel_head import Design, PixelHead, fold_basis, normalise
from beltline.models.validation.evaluation import grouped_splits
from beltline.spectra.arrays import Floats, Integers
from beltline.spectra.neighbourhood import find_neighbours, smooth
from beltline.spectra.pixels import UNUSABLE
from beltline.spectra.preprocessing import Bands, unit_rms
from beltline.spectra.resampling import resample

LEAN = Design(12, most_bins=64, units=24, feature_reach_px=1, score_reach_px=0, varied_share=0.6)
# The richer choice for pieces on a belt must still keep up with a camera.
RICH = Design(16, most_bins=64, units=32, feature_reach_px=2, score_reach_px=0, varied_share=0.3)
WIDE = Design(24, most_bins=256, units=64, feature_reach_px=3, score_reach_px=12, varied_share=0)
WORTHWHILE = 0.04  # the share of held-out pixels that a dearer design must gain
ENOUGH_HELD_OUT = 5000  # pixels; with fewer, further splits are scored too
INLAND_PX = 6
SAMPLES = 12_000
EPOCHS = 12
JITTER = 0.12  # of each feature's spread
NOISE_PAIRS = 2000
RIDGE = 0.1  # white noise assumed on top of the measured noise, as a share of it


def fit_pixel_head(examples: Examples, rng: np.random.Generator) -> Weights:
    return _fit(examples, _choose_design(examples, rng), SAMPLES, rng)


def _choose_design(examples: Examples, rng: np.random.Generator) -> Design:
    splits = grouped_splits(examples.groups, examples.labels, rng, folds=3)
    if not examples.scenes or not splits:
        return LEAN

    def accuracy(design: Design) -> float:
        right, asked = 0, 0
        for taught, held in (map(examples.take, split) for split in splits):
            head = PixelHead(examples.bands, _fit(taught, design, SAMPLES // 2, rng))
            guesses = [head.score(s.pixels)[0].argmax(axis=0)[s.owner >= 0] for s in held.scenes]
            hits = np.concatenate(guesses) == _pixel_labels(held)
            right, asked = right + hits.sum(), asked + len(hits)
            if asked >= ENOUGH_HELD_OUT or right / asked + WORTHWHILE >= 1:
                break
        return right / asked

    needed = accuracy(LEAN) + WORTHWHILE
    dearer = RICH if _shows_belt(examples) else WIDE
    return dearer if needed < 1 and accuracy(dearer) > needed else LEAN


def _shows_belt(examples: Examples) -> bool:
    """Whether the labelled pixels lie in pieces, and not in one unbroken surface."""
    from scipy.ndimage import minimum_filter

    inland = [
        minimum_filter(s.pixels.mask, 2 * INLAND_PX + 1)[s.pixels.mask][s.owner >= 0]
        for s in examples.scenes
    ]
    return bool(np.concatenate(inland).mean() < 0.95)


def _fit(examples: Examples, design: Design, samples: int, rng: np.random.Generator) -> Weights:
    """From real pixels, if there are any, and from made-up ones that stand for other pieces."""
    bands = examples.bands
    made_up = int(samples * design.varied_share) if examples.scenes else samples
    spectra, labels = vary(examples, made_up, rng)
    if not examples.is_reflectance:
        spectra *= rng.uniform(0.1, 1, (len(spectra), 1)) / np.abs(spectra).max(axis=1)[:, None]
    pairs = _neighbouring_spectra(examples, rng) if examples.scenes else None
    basis = _basis(bands, design, np.vstack([examples.spectra, spectra[::4]]), pairs)
    features = normalise((as_pixels(spectra, rng) @ basis).T, bands).T
    if examples.scenes:
        projected = np.hstack([_project(s, basis, bands, design) for s in examples.scenes])
        truth = _pixel_labels(examples)
        drawn = draw_evenly(truth, samples - made_up, rng)
        real = normalise(projected[:, drawn], bands).T
        real += JITTER * real.std(axis=0) * rng.standard_normal(real.shape)
        features, labels = np.vstack([features, real]), np.r_[labels, truth[drawn]]
    return fit_network(features, labels, design.units, EPOCHS, rng) | {
        "basis": basis,
        "reaches_px": np.array([design.feature_reach_px, design.score_reach_px]),
    }


def _pixel_labels(examples: Examples) -> Integers:
    return np.concatenate([examples.labels[s.owner[s.owner >= 0]] for s in examples.scenes])


def _project(scene: Scene, basis: Floats, bands: Bands, design: Design) -> Floats:
    """The labelled pixels, as the head will see them."""
    pixels = scene.pixels
    projected, usable = fold_basis(basis, pixels.wavelength_nm, bands).apply(pixels.reflectance)
    neighbours = find_neighbours(pixels.mask, usable)
    return smooth(projected, neighbours, design.feature_reach_px)[:, scene.owner >= 0]


def _neighbouring_spectra(examples: Examples, rng: np.random.Generator) -> Floats:
    """(2, pairs, bands): labelled pixels and their neighbours, which differ mostly by noise."""
    pairs = []
    for scene in examples.scenes:
        pixels, labelled = scene.pixels, np.flatnonzero(scene.owner >= 0)
        neighbours = find_neighbours(pixels.mask, np.ones(len(scene.owner), bool))
        here = rng.permutation(labelled)[: NOISE_PAIRS // len(examples.scenes) // 2 + 1]
        both = pixels.reflectance.T[[np.tile(here, 2), neighbours[1::2, here].ravel()], :]
        usable = both[:, both.min(axis=(0, 2)) != UNUSABLE].astype(np.float32)
        pairs.append(resample(usable, pixels.wavelength_nm, examples.bands))
    return np.concatenate(pairs, axis=1)


def _basis(bands: Bands, design: Design, spectra: Floats, pairs: Floats | None) -> Floats:
    """For each camera, its mean and then the shapes with most signal for their noise."""
    from scipy.linalg import eigh

    width = max(4, design.features // len(bands.cameras))
    basis = np.zeros((len(bands.axis), len(bands.cameras), width))
    for number, camera in enumerate(bands.cameras):
        centred_bins = _bins(bands, camera, design)
        shapes = spectra @ centred_bins
        signal, noise = unit_rms(shapes), np.eye(shapes.shape[1])
        if pairs is not None:
            steps = unit_rms(pairs[0] @ centred_bins) - unit_rms(pairs[1] @ centred_bins)
            noise = RIDGE * noise + steps.T @ steps / (np.vdot(steps, steps) / len(noise) + 1e-12)
        best = eigh(signal.T @ signal, noise)[1][:, :-width:-1]
        best *= np.sqrt(np.mean(shapes**2) / (np.mean(np.sum((shapes @ best) ** 2, 1)) + 1e-30))
        basis[camera, number, 0] = 1 / (camera.stop - camera.start)
        basis[:, number, 1 : 1 + best.shape[1]] = centred_bins @ best
    return basis.reshape(len(basis), -1).astype(np.float32)


def _bins(bands: Bands, camera: slice, design: Design) -> Floats:
    """A matrix that centres one camera's bands, selects among them, and averages neighbours."""
    selected = np.flatnonzero(bands.selected[camera]) + camera.start
    size = -(-bands.selected.sum() // design.most_bins)
    _, place, counts = np.unique(selected // size, return_inverse=True, return_counts=True)
    matrix = np.zeros((len(bands.axis), len(counts)))
    matrix[selected, place] = 1 / counts[place]
    matrix[camera] -= 1 / (camera.stop - camera.start)
    return matrix
