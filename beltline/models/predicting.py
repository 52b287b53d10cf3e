"""A classifier's answers for files of spectra."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from beltline.errors import InputError
from beltline.models.classifier import Classifier
from beltline.models.classify import judge_spectra
from beltline.models.sensors import read_from
from beltline.spectra.arrays import Floats

BATCH_ROWS = 128


def predict_files(
    model: Classifier, paths: Sequence[Path | str], laser_nm: float | None = None
) -> pd.DataFrame:
    """A row for each spectrum, in order."""
    answers: dict[str, list[object]] = defaultdict(list)
    for axis, batch in _batches(model.sensor, paths, laser_nm):
        try:
            verdicts = judge_spectra(model, axis, np.vstack([values for _, values in batch]))
        except InputError as error:
            raise type(error)(f"{batch[0][0]}: {error}") from None
        answers["file"] += [str(path) for path, values in batch for _ in range(len(values))]
        answers["spectrum"] += [row + 1 for _, values in batch for row in range(len(values))]
        answers["material"] += verdicts.materials(model.classes)
        answers["best_guess"] += [model.classes[guess] for guess in verdicts.best_guess]
        answers["confidence"] += verdicts.confidence.round(4).tolist()
        answers["novelty"] += verdicts.novelty.round(3).tolist()
    return pd.DataFrame(answers)


def _batches(
    sensor: str, paths: Sequence[Path | str], laser_nm: float | None
) -> Iterator[tuple[Floats, list[tuple[Path | str, Floats]]]]:
    """Runs of files that share an axis: many spectra cost little more to judge than one."""
    axis: Floats = np.empty(0)
    batch: list[tuple[Path | str, Floats]] = []
    rows = 0
    for path in tqdm(paths, "Predicting", unit="file", delay=2, leave=False):
        spectra = read_from(sensor, path, laser_nm)
        if batch and (rows >= BATCH_ROWS or not np.array_equal(axis, spectra.axis)):
            yield axis, batch
            batch, rows = [], 0
        axis, rows = spectra.axis, rows + len(spectra.values)
        batch.append((path, spectra.values))
    yield axis, batch
