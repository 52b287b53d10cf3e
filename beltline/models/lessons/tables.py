"""Tables with one spectrum a row, whose target column holds classes or measured values."""

import logging

import numpy as np
import pandas as pd

from beltline.errors import InputError
from beltline.models.examples import Examples
from beltline.models.lessons.gathering import examples_from_spectra, model_bands
from beltline.models.lessons.request import Request
from beltline.models.properties.laboratory import find_column, read_finishes, read_values
from beltline.models.properties.samples import Samples, gather_samples
from beltline.models.sensors import read_from

MOST_CLASS_NUMBERS = 30

log = logging.getLogger(__name__)


def read_tables(request: Request, target: str) -> Examples | Samples:
    paths = request.paths()
    tables = [read_from(request.sensor, path, request.laser_nm) for path in paths]
    for path, table in zip(paths, tables, strict=True):
        table.columns.attrs["path"] = str(path)
        if not np.array_equal(table.axis, tables[0].axis):
            raise InputError(f"{path} has other bands than {paths[0]}. Train on one set of bands.")
    sheets = [table.columns for table in tables]
    axis, spectra = tables[0].axis, np.vstack([table.values for table in tables])

    def cells(name: str) -> "pd.Series[str]":
        parts = [sheet[find_column(sheet, name)] for sheet in sheets]
        return pd.concat(parts, ignore_index=True).fillna("")

    labels = None if request.numeric else _class_names(cells(target))
    groups = None if request.group is None else cells(request.group)
    if groups is None:
        log.warning(
            "With no --group, each row counts as a sample of its own. If some are readings of the "
            "same one, the scores will be too high%s.",
            " and the intervals too narrow" if labels is None else "",
        )
    joins_nm, ranges_nm = request.joins_nm, request.ranges_nm
    if labels is not None:
        if request.finish:
            raise InputError(f"--finish is for a --target of numbers, but {target!r} has classes.")
        return examples_from_spectra(axis, spectra, labels, groups, joins_nm, ranges_nm)
    return gather_samples(
        model_bands(axis, joins_nm, ranges_nm),
        spectra,
        np.concatenate([read_values(sheet, target) for sheet in sheets]),
        groups,
        np.concatenate([read_finishes(sheet, request.finish) for sheet in sheets]),
        target=target,
        sensor=request.sensor,
    )


def _class_names(cells: "pd.Series[str]") -> "pd.Series[str] | None":
    """None for measured values. Numbers are classes only if whole and few, such as resin codes."""
    numbers = pd.to_numeric(cells[cells != ""].str.replace(",", "."), errors="coerce")
    if numbers.notna().mean() < 0.9:
        return cells
    numbers = numbers.dropna()
    if (numbers % 1 != 0).any() or numbers.nunique() > min(MOST_CLASS_NUMBERS, len(numbers) / 2):
        return None
    return numbers.astype(int).astype(str).combine_first(cells)
