"""Samples from what `train` and `compare` are given."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from beltline.errors import InputError
from beltline.formats.capture import open_capture
from beltline.formats.layout import fold
from beltline.models.captures import Source
from beltline.models.gathering import Ranges, _bands
from beltline.models.inputs import _material_and_path
from beltline.models.properties.captures import read_specimens
from beltline.models.properties.laboratory import (
    find_column,
    read_finishes,
    read_laboratory,
    read_values,
)
from beltline.models.properties.representations import CLUSTERS
from beltline.models.properties.samples import Samples, gather_samples
from beltline.models.tables import READERS, _class_names
from beltline.spectra.arrays import Floats
from beltline.spectra.resampling import resample

log = logging.getLogger(__name__)


def read_samples(
    inputs: Sequence[str],
    sensor: str = "nir",
    target: str | None = None,
    group: str | None = None,
    labels: Sequence[Path] = (),
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
    whole_frame: bool = False,
    sheet: Path | None = None,
    finish: str | None = None,
    numeric: bool = False,
) -> Samples | None:
    """From captures with a `sheet`, or tables with a numeric `target`. None if it is neither.

    A few whole numbers are taken for classes, unless they are said to be `numeric`.
    """
    named = [_material_and_path(text) for text in inputs]
    if sheet is None:
        paths = [path for _, path in named]
        if target is None or labels:
            return None
        return _from_tables(paths, sensor, target, group, finish, numeric, joins_nm, ranges_nm)
    if sensor != "nir":
        raise InputError("--sheet is for a camera's captures. Give Raman spectra as a table.")
    if labels and len(labels) != len(named):
        raise InputError(f"Expected {len(named)} --labels, one a capture, but found {len(labels)}.")
    images: Sequence[Path | None] = labels or [None] * len(named)
    sources = [Source(path, image, name) for (name, path), image in zip(named, images, strict=True)]
    target, results = read_laboratory(sheet, group, target, finish)
    return _from_captures(sources, sheet, target, results, whole_frame, joins_nm, ranges_nm)


def _from_tables(
    paths: Sequence[Path],
    sensor: str,
    target: str,
    group: str | None,
    finish: str | None,
    numeric: bool,
    joins_nm: Sequence[float],
    ranges_nm: Ranges,
) -> Samples | None:
    tables = [READERS[sensor](path) for path in paths]
    for path, table in zip(paths, tables, strict=True):
        table.columns.attrs["path"] = str(path)
        if not np.array_equal(table.axis, tables[0].axis):
            raise InputError(f"{path} has other bands than {paths[0]}. Train on one set of bands.")
    sheets = [table.columns for table in tables]

    def cells(name: str) -> "pd.Series[str]":
        return pd.concat([sheet[find_column(sheet, name)] for sheet in sheets], ignore_index=True)

    if not numeric and _are_classes(cells(target), target):
        return None
    if group is None:
        log.warning(
            "With no --group, each row counts as a sample of its own. If some are readings of the "
            "same one, the scores will be too high and the intervals too narrow."
        )
    return gather_samples(
        _bands(tables[0].axis, joins_nm, ranges_nm),
        np.vstack([table.values for table in tables]),
        np.concatenate([read_values(sheet, target) for sheet in sheets]),
        None if group is None else cells(group),
        np.concatenate([read_finishes(sheet, finish) for sheet in sheets]),
        target=target,
        sensor=sensor,
    )


def _are_classes(cells: "pd.Series[str]", target: str) -> bool:
    try:
        _class_names(cells, target)
    except InputError:
        return False
    return True


def _from_captures(
    sources: Sequence[Source],
    sheet: Path,
    target: str,
    results: pd.DataFrame,
    whole_frame: bool,
    joins_nm: Sequence[float],
    ranges_nm: Ranges,
) -> Samples:
    first = open_capture(sources[0].capture)
    bands = _bands(first.wavelength_nm, joins_nm or first.joins_nm, ranges_nm)
    names: list[str] = []
    spectra: list[Floats] = []
    for source in tqdm(sources, "Reading", unit="capture", delay=2, leave=False):
        capture = open_capture(source.capture)
        for specimen in read_specimens(source, capture, whole_frame):
            if fold(specimen.sample) not in results.index:
                raise InputError(
                    f"{source.labels or source.capture} holds the sample {specimen.sample!r}, "
                    f"which {sheet} lacks. Add its row, or give the capture as SAMPLE=CAPTURE."
                )
            both = np.vstack([specimen.median, specimen.clustered])
            spectra.append(resample(both, capture.wavelength_nm, bands))
            names.append(specimen.sample)
    if unseen := sorted(set(results.index) - set(map(fold, names))):
        log.warning(
            "%d samples of %s are in no capture, such as %r.", len(unseen), sheet, unseen[0]
        )
    rows = results.loc[[*map(fold, names)]]
    stacked = np.reshape(spectra, (-1, 1 + CLUSTERS, len(bands.axis)))
    return gather_samples(
        bands,
        stacked[:, 0],
        rows.value,
        names,
        rows.finish,
        target=target,
        clustered=stacked[:, 1:],
    )
