"""A model's answers for files of spectra: a row for each spectrum, in order."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from beltline.errors import InputError
from beltline.models.classifier import Classifier
from beltline.models.classify import judge_spectra
from beltline.models.properties.model import PropertyModel, estimate
from beltline.models.sensors import read_from
from beltline.spectra.arrays import Array, Floats

BATCH_ROWS = 256

Paths = Sequence[Path | str]
Columns = dict[str, Array]
Batch = tuple[Floats, list[tuple[str, Floats]]]  # an axis, and the spectra of each file on it


def predict_files(model: Classifier, paths: Paths, laser_nm: float | None = None) -> pd.DataFrame:
    def answer(axis: Floats, spectra: Floats) -> Columns:
        verdicts = judge_spectra(model, axis, spectra)
        return {
            "material": np.array(verdicts.materials(model.classes)),
            "best_guess": np.take(model.classes, verdicts.best_guess),
            "confidence": verdicts.confidence.round(4),
            "novelty": verdicts.novelty.round(3),
        }

    return _table(answer, _batches(model.sensor, paths, laser_nm))


def estimate_files(
    model: PropertyModel, paths: Paths, laser_nm: float | None = None
) -> pd.DataFrame:
    def answer(axis: Floats, spectra: Floats) -> Columns:
        found = estimate(model, axis, spectra)
        # As float32, they print in seven digits.
        columns = {name: vars(found)[name].astype(np.float32) for name in ("value", "low", "high")}
        if any(model.finishes):
            finishes = np.take(model.finishes, found.finish)
            columns["finish"] = np.where(np.isnan(found.value), "", finishes)
        return columns | {"novelty": found.novelty.round(3), "in_domain": found.in_domain}

    return _table(answer, _batches(model.sensor, paths, laser_nm))


def _table(answer: Callable[[Floats, Floats], Columns], batches: Iterator[Batch]) -> pd.DataFrame:
    files: list[str] = []
    numbers: list[int] = []
    parts: dict[str, list[Array]] = defaultdict(list)
    for axis, batch in batches:
        try:
            for name, column in answer(axis, np.vstack([values for _, values in batch])).items():
                parts[name].append(column)
        except InputError as error:
            raise type(error)(f"{batch[0][0]}: {error}") from None
        for file, values in batch:
            files += [file] * len(values)
            numbers += range(1, len(values) + 1)
    columns = {name: np.concatenate(each) for name, each in parts.items()}
    return pd.DataFrame({"file": files, "spectrum": numbers} | columns)


def _batches(sensor: str, paths: Paths, laser_nm: float | None) -> Iterator[Batch]:
    """Runs of files that share an axis: many spectra cost little more to judge than one."""
    axis: Floats = np.empty(0)
    batch: list[tuple[str, Floats]] = []
    rows = 0
    for path in tqdm(paths, "Predicting", unit="file", delay=2, leave=False):
        spectra = read_from(sensor, path, laser_nm)
        if batch and (rows >= BATCH_ROWS or axis.tobytes() != spectra.axis.tobytes()):
            yield axis, batch
            batch, rows = [], 0
        axis, rows = spectra.axis, rows + len(spectra.values)
        batch.append((str(path), spectra.values))
    yield axis, batch
