"""Run a classifier on pixels, on the objects that they make up, or on single spectra."""

from dataclasses import dataclass

import numpy as np

from beltline.errors import InputError
from beltline.models.classifier import Classifier
from beltline.schemas.records import UNKNOWN
from beltline.spectra.arrays import Floats, Integers, Mask, kernel
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import has_shape
from beltline.spectra.resampling import resample
from beltline.spectra.sums import mean_spectra, sum_by_owner

BATCH = 4096  # objects scored at once, to bound memory
CLEAR = 0.6  # the share of its votes from which a class clearly wins an object
STRANGER = 0.02  # a pixel that gives the winner less than this is of something else
MOST_NOVEL = 100.0  # also the novelty of a flat or empty spectrum


@dataclass(frozen=True)
class PixelScores:
    probabilities: Floats  # float32 (classes, pixels); all classes alike where not usable
    usable: Mask


@dataclass(frozen=True)
class Verdicts:
    best_guess: Integers  # index into the model's classes
    confidence: Floats  # the best guess's probability; 0 for a flat or empty spectrum
    novelty: Floats  # distance from the training set, 1 at the limit of what is known

    @property
    def known(self) -> Mask:
        return self.novelty <= 1

    def materials(self, classes: tuple[str, ...]) -> list[str]:
        pairs = zip(self.best_guess.tolist(), self.known.tolist(), strict=True)
        return [classes[guess] if known else UNKNOWN for guess, known in pairs]


def classify_pixels(model: Classifier, pixels: Pixels) -> PixelScores:
    probabilities, usable = model.scorer.score_pixels(pixels)
    if not usable.all():
        probabilities[:, ~usable] = 1 / len(model.classes)
    return PixelScores(probabilities, usable)


def judge_objects(
    model: Classifier, pixels: Pixels, scores: PixelScores, owner: Integers, count: int
) -> Verdicts:
    """One verdict for each object. `owner` numbers each pixel's object from 0 to `count` - 1."""
    voter = np.where(scores.usable, owner, -1)
    votes, sizes = sum_by_owner(scores.probabilities, voter, count)
    votes /= np.maximum(sizes, 1)[:, None]
    _drop_strangers(voter, scores.probabilities, votes)
    spectra, _ = mean_spectra(pixels.reflectance, voter, count)
    return _verdicts(*_score(model, resample(spectra, pixels.wavelength_nm, model.bands), votes))


def judge_spectra(
    model: Classifier, axis: Floats, values: Floats, owner: Integers | None = None
) -> Verdicts:
    """One verdict for each row of `values` or, if `owner` numbers them from 0, for each object.

    An object is judged by those of its readings that are known, if it has any.
    """
    axis, values = np.asarray(axis, float), np.atleast_2d(np.asarray(values, float))
    if values.shape[1] != len(axis):
        raise InputError(f"The axis has {len(axis)} bands, but the spectra have {values.shape[1]}.")
    values = np.where(has_shape(values)[:, None], values, 0)
    probabilities, novelty = _score(model, resample(values, axis, model.bands))
    if owner is None:
        return _verdicts(probabilities, novelty)
    owner = np.asarray(owner, int)
    nearest = np.full(owner.max(initial=-1) + 1, MOST_NOVEL)
    np.minimum.at(nearest, owner, novelty)
    heard = novelty <= np.maximum(nearest[owner], 1)
    sums = np.zeros((len(nearest), len(model.classes)))
    np.add.at(sums, owner[heard], probabilities[heard])
    readings = np.bincount(owner[heard], minlength=len(nearest))
    return _verdicts(sums / np.maximum(readings, 1)[:, None], nearest)


@kernel
def _drop_strangers(voter: Integers, probabilities: Floats, votes: Floats) -> None:
    """Keep a label, a cap or a neighbour's edge out of the mean spectrum of a clear winner."""
    winners = np.array([row.argmax() if row.max() > CLEAR else -1 for row in votes], np.int64)
    for pixel, each in enumerate(voter):
        if each >= 0 and winners[each] >= 0 and probabilities[winners[each], pixel] < STRANGER:
            voter[pixel] = -1


def _score(
    model: Classifier, spectra: Floats, votes: Floats | None = None
) -> tuple[Floats, Floats]:
    probabilities = np.zeros((len(spectra), len(model.classes)))
    novelty = np.full(len(spectra), MOST_NOVEL)
    shaped = np.flatnonzero(has_shape(spectra[:, model.bands.selected]))
    for start in range(0, len(shaped), BATCH):
        rows = shaped[start : start + BATCH]
        probabilities[rows], distance = model.scorer.score_objects(
            spectra[rows], None if votes is None else votes[rows]
        )
        novelty[rows] = np.fmin(distance / model.unknown_distance, MOST_NOVEL)
    return probabilities, novelty


def _verdicts(probabilities: Floats, novelty: Floats) -> Verdicts:
    return Verdicts(probabilities.argmax(axis=1), probabilities.max(axis=1).clip(0, 1), novelty)
