"""Random search of a scikit-learn classifier's settings, on objects held out of its lesson."""

import warnings
from typing import Any

import numpy as np

from beltline.errors import InputError
from beltline.models.examples import balanced_sample
from beltline.models.papers.lesson import Lesson
from beltline.models.validation.evaluation import grouped_splits

CANDIDATES = 25
MOST_SEARCHED = 1200  # examples
ENOUGH_HELD_OUT = 200


def search(classifier: Any, space: dict[str, Any], lesson: Lesson, rng: np.random.Generator) -> Any:
    """The classifier with the best macro F1, fitted to the whole lesson.

    It keeps the settings that it came with, unless others do better on held-out objects.
    """
    from sklearn.base import clone
    from sklearn.metrics import f1_score
    from sklearn.model_selection import ParameterSampler

    spectra, labels = lesson.spectra, lesson.labels
    rows = balanced_sample(labels, MOST_SEARCHED, rng)
    splits = []
    for taught, held in grouped_splits(lesson.groups[rows], labels[rows], rng, folds=3):
        splits.append((rows[taught], rows[held]))
        if sum(len(held) for _, held in splits) >= ENOUGH_HELD_OUT:
            break

    def merit(settings: dict[str, Any]) -> float:
        trial = clone(classifier).set_params(**settings)
        try:
            guesses = [trial.fit(spectra[t], labels[t]).predict(spectra[h]) for t, h in splits]
        except ValueError:  # too few examples for these settings
            return -1
        truth = np.concatenate([labels[held] for _, held in splits])
        return float(f1_score(truth, np.concatenate(guesses), average="macro"))

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of small classes
        if splits:
            candidates = ParameterSampler(space, CANDIDATES, random_state=rng.integers(2**31))
            classifier.set_params(**max([{}, *candidates], key=merit))
        try:
            return classifier.fit(spectra, labels)
        except ValueError as error:
            raise InputError(
                f"This method cannot learn {lesson.classes} classes from {len(labels)} spectra "
                f"({error}). Give more spectra, or use the default method."
            ) from error
