"""A property's estimates for files of spectra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from beltline.errors import InputError
from beltline.models.properties.model import PropertyModel, estimate
from beltline.models.sensors import read_from


def estimate_files(
    model: PropertyModel, paths: Sequence[Path], laser_nm: float | None = None
) -> pd.DataFrame:
    """A row for each spectrum, in order."""
    files = tqdm(paths, "Predicting", unit="file", delay=2, leave=False)
    answers = pd.concat(
        [_estimate_file(model, path, laser_nm) for path in files], ignore_index=True
    )
    return answers if any(model.finishes) else answers.drop(columns="finish")


def _estimate_file(model: PropertyModel, path: Path, laser_nm: float | None) -> pd.DataFrame:
    spectra = read_from(model.sensor, path, laser_nm)
    try:
        found = estimate(model, spectra.axis, spectra.values)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    answers = pd.DataFrame(vars(found)).astype(np.float32)  # which prints in seven digits
    answers["finish"] = np.where(np.isnan(found.value), "", np.take(model.finishes, found.finish))
    answers.insert(0, "spectrum", answers.index + 1)
    answers.insert(0, "file", str(path))
    return answers.assign(novelty=found.novelty.round(3), in_domain=found.in_domain)
