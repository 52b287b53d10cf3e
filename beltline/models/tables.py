"""Tables with one spectrum a row: examples from them, and answers for them."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from beltline.errors import InputError
from beltline.formats.layout import fold
from beltline.formats.spectra import read_raman, read_spectra
from beltline.models.classifier import Classifier
from beltline.models.classify import judge_spectra
from beltline.models.examples import Examples
from beltline.models.gathering import Ranges, examples_from_spectra
from beltline.spectra.arrays import Floats

MOST_CLASS_NUMBERS = 30
BATCH_ROWS = 128
READERS = {"nir": read_spectra, "raman": read_raman}

log = logging.getLogger(__name__)


def examples_from_tables(
    paths: Sequence[Path],
    sensor: str,
    target: str,
    group: str | None = None,
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
) -> Examples:
    tables = [READERS[sensor](path) for path in paths]
    for path, table in zip(paths, tables, strict=True):
        if not np.array_equal(table.axis, tables[0].axis):
            raise InputError(f"{path} has other bands than {paths[0]}. Train on one set of bands.")

    def column(name: str) -> "pd.Series[str]":
        parts = [_column(p, t.columns, name) for p, t in zip(paths, tables, strict=True)]
        return pd.concat(parts, ignore_index=True)

    labels = _class_names(column(target), target)
    if group is None:
        log.warning(
            "With no --group, each row counts as an object of its own. If some are readings of "
            "the same one, the validation scores will be too high."
        )
    groups = None if group is None else column(group)
    values = np.vstack([table.values for table in tables])
    return examples_from_spectra(tables[0].axis, values, labels, groups, joins_nm, ranges_nm)


def predict_files(model: Classifier, paths: Sequence[Path]) -> pd.DataFrame:
    """A row for each spectrum, in order."""
    answers = []
    for axis, batch in _batches(model.sensor, paths):
        try:
            verdicts = judge_spectra(model, axis, np.vstack([values for _, values in batch]))
        except InputError as error:
            raise type(error)(f"{batch[0][0]}: {error}") from None
        columns = {
            "file": [str(path) for path, values in batch for _ in values],
            "spectrum": [row + 1 for _, values in batch for row in range(len(values))],
            "material": verdicts.materials(model.classes),
            "best_guess": np.array(model.classes)[verdicts.best_guess],
            "confidence": verdicts.confidence.round(4),
            "novelty": verdicts.novelty.round(3),
        }
        answers.append(pd.DataFrame(columns))
    return pd.concat(answers, ignore_index=True)


def _batches(
    sensor: str, paths: Sequence[Path]
) -> Iterator[tuple[Floats, list[tuple[Path, Floats]]]]:
    """Runs of files that share an axis: many spectra cost little more to judge than one."""
    axis: Floats = np.empty(0)
    batch: list[tuple[Path, Floats]] = []
    rows = 0
    for path in tqdm(paths, "Predicting", unit="file", delay=2, leave=False):
        spectra = READERS[sensor](path)
        if batch and (rows >= BATCH_ROWS or not np.array_equal(axis, spectra.axis)):
            yield axis, batch
            batch, rows = [], 0
        axis, rows = spectra.axis, rows + len(spectra.values)
        batch.append((path, spectra.values))
    yield axis, batch


def _column(path: Path, columns: pd.DataFrame, name: str) -> "pd.Series[str]":
    for found in columns:
        if fold(str(found)) == fold(name):
            return pd.Series(columns[found], dtype=str).fillna("")
    others = ", ".join(map(str, columns)) or "none"
    raise InputError(f"{path} has no column {name!r}. Beside its bands it has: {others}.")


def _class_names(cells: "pd.Series[str]", target: str) -> "pd.Series[str]":
    """Numbers are classes only if they are whole and few, such as resin codes."""
    numbers = pd.to_numeric(cells[cells != ""].str.replace(",", "."), errors="coerce")
    if numbers.notna().mean() < 0.9:
        return cells
    numbers = numbers.dropna()
    if (numbers % 1 != 0).any() or numbers.nunique() > min(MOST_CLASS_NUMBERS, len(numbers) / 2):
        raise InputError(
            f"The column {target!r} holds measured numbers, and models of a numeric property "
            "cannot be trained yet. To tell classes apart, give them names."
        )
    return numbers.astype(int).astype(str).combine_first(cells)
