"""Splits that keep physical objects whole, and scores of what was held out."""

from dataclasses import dataclass

import numpy as np

from beltline.spectra.arrays import Integers, Mask

FOLDS = 5


@dataclass(frozen=True)
class Validation:
    """Scores on objects that the model under test had not seen. None where there were none."""

    folds: int
    # A row for each true class; a column for each answer, and a last one for `unknown`.
    confusion: tuple[tuple[int, ...], ...]
    accuracy: float | None = None  # like the next two, of best guesses
    macro_f1: float | None = None
    kappa: float | None = None
    unknown_share: float | None = None


def grouped_splits(
    groups: Integers, labels: Integers, rng: np.random.Generator, folds: int = FOLDS
) -> list[tuple[Integers, Integers]]:
    """Rows to train on and rows to test. Each class's groups are dealt to the folds in turn.

    Every class stays in every training set, so one with a single group is never tested.
    """
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    shuffled = rng.permutation(len(first))
    dealt = np.empty(len(first), int)
    dealt[shuffled[np.argsort(labels[first][shuffled], kind="stable")]] = np.arange(len(first))
    splits: list[tuple[Integers, Integers]] = []
    for fold in range(folds):
        held = dealt[group] % folds == fold
        held &= ~np.isin(group, group[~np.isin(labels, labels[~held])])
        if held.any():
            splits.append((np.flatnonzero(~held), np.flatnonzero(held)))
    return splits


def score_classes(
    truth: Integers, best_guess: Integers, known: Mask, classes: int, folds: int
) -> Validation:
    confusion = np.zeros((classes, classes + 1), int)
    np.add.at(confusion, (truth, np.where(known, best_guess, classes)), 1)
    counts = tuple(map(tuple, confusion.tolist()))
    if not len(truth):
        return Validation(0, counts)
    from sklearn.metrics import cohen_kappa_score, f1_score

    tested = np.unique(truth)
    return Validation(
        folds,
        counts,
        accuracy=float(np.mean(truth == best_guess)),
        macro_f1=float(f1_score(truth, best_guess, labels=tested, average="macro")),
        kappa=float(cohen_kappa_score(truth, best_guess)) if len(tested) > 1 else None,
        unknown_share=float(np.mean(~known)),
    )
