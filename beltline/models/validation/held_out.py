"""What a method says of objects that it has not seen, gathered over the folds."""

import numpy as np
from scipy.ndimage import maximum_filter

from beltline.models.classifier import Classifier
from beltline.models.classify import Verdicts, classify_pixels, judge_objects, judge_spectra
from beltline.models.examples import Examples
from beltline.models.learners.novelty import place_limit
from beltline.models.methods import find_method
from beltline.models.validation.evaluation import Validation, score_classes
from beltline.spectra.arrays import Integers, Mask
from beltline.spectra.pixels import Pixels

UNTESTED = -1


class HeldOut:
    def __init__(self, examples: Examples, method: str) -> None:
        self.examples, self.method, self.folds = examples, method, 0
        self._guesses = np.full(len(examples.labels), UNTESTED)
        self._distances = np.zeros(len(examples.labels))
        self.pixel_guesses = [np.full(len(scene.owner), UNTESTED) for scene in examples.scenes]

    def test(self, model: Classifier, rows: Integers) -> None:
        """Judge these rows as a line would, with a model that was fitted without them."""
        examples = self.examples
        self.folds += 1
        if not examples.scenes:
            self._note(rows, judge_spectra(model, examples.bands.axis, examples.spectra[rows]))
        for scene, guesses in zip(examples.scenes, self.pixel_guesses, strict=True):
            held = np.isin(scene.owner, rows)
            if held.any():
                pixels, near = _within_reach(scene.pixels, held, model.reach_px)
                here, numbers = np.unique(scene.owner[held], return_inverse=True)
                owner = np.full(near.sum(), -1)
                owner[held[near]] = numbers
                scores = classify_pixels(model, pixels)
                guesses[held] = scores.probabilities.argmax(axis=0)[held[near]]
                self._note(here, judge_objects(model, pixels, scores, owner, len(here)))

    @property
    def unknown_distance(self) -> float:
        distances = self._distances[self._guesses != UNTESTED]
        return place_limit(distances, *find_method(self.method).UNKNOWN_BETWEEN)

    def by_object(self) -> Validation:
        known = self._distances <= self.unknown_distance
        return self._score(self.examples.labels, self._guesses, known)

    def by_pixel(self) -> Validation:
        """Of scenes only. A pixel is never unknown."""
        truth = self.examples.labels[np.concatenate([s.owner for s in self.examples.scenes])]
        return self._score(truth, np.concatenate(self.pixel_guesses), np.ones(len(truth), bool))

    def _note(self, rows: Integers, verdicts: Verdicts) -> None:
        self._guesses[rows], self._distances[rows] = verdicts.best_guess, verdicts.novelty

    def _score(self, truth: Integers, guesses: Integers, known: Mask) -> Validation:
        tested, classes = guesses != UNTESTED, len(self.examples.classes)
        return score_classes(truth[tested], guesses[tested], known[tested], classes, self.folds)


def _within_reach(pixels: Pixels, wanted: Mask, reach_px: int) -> tuple[Pixels, Mask]:
    """Only the pixels that bear on the wanted ones, and which those are."""
    picture = np.zeros(pixels.mask.shape, bool)
    picture[pixels.mask] = wanted
    mask = pixels.mask & maximum_filter(picture, 2 * reach_px + 1)
    near = mask[pixels.mask]
    return Pixels(mask, pixels.reflectance.compress(near, axis=1), pixels.wavelength_nm), near
