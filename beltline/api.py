"""Beltline from Python: train a classifier, predict with it, and analyse a capture."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from beltline.errors import InputError
from beltline.formats.capture import open_capture
from beltline.formats.spectra import read_spectra
from beltline.models.classifier import Classifier
from beltline.models.classify import judge_spectra
from beltline.models.file import load_model, save_model
from beltline.models.lessons.inputs import read_examples
from beltline.models.predicting import predict_files
from beltline.models.serving import load_melt_flow_model
from beltline.models.training import train, train_on_spectra
from beltline.models.validation.comparison import compare
from beltline.pipeline.analysis import Analysis
from beltline.pipeline.cutter import Cutting
from beltline.pipeline.melt_flow import Grader
from beltline.pipeline.report import write_analysis
from beltline.schemas.melt_flow import MeltFlow
from beltline.schemas.plant import read_plant

__all__ = [
    "Classifier",
    "InputError",
    "analyse",
    "compare",
    "judge_spectra",
    "load_model",
    "predict_files",
    "read_examples",
    "read_spectra",
    "save_model",
    "train",
    "train_on_spectra",
]

FX17_HZ = 670  # only sets how rows are grouped, since the pixels are taken to be square


def analyse(
    capture: Path | str,
    model: Classifier,
    out: Path | str,
    *,
    plant: Path | str | None = None,
    line: str | None = None,
    pixel_mm: float = 1,
    whole_frame: bool = False,
    split: bool = True,
    melt_flow: Path | str | None = None,
    spectra: bool = False,
) -> pd.DataFrame:
    """Write the files of `beltline analyse`, whose options these are. Returns the composition."""
    opened, settings, grader = open_capture(Path(capture)), None, None
    if plant and line:
        works = read_plant(Path(plant))
        cutting = Cutting.of(works.scanner(line), opened.line_rate_hz)
        given_kg_m2, settings = works.line(line).mass_per_area_kg_m2, works.line(line).melt_flow
    elif plant or line:
        raise InputError("--plant and --line go together.")
    else:
        cutting, given_kg_m2 = Cutting(FX17_HZ, pixel_mm, pixel_mm * FX17_HZ / 1000), {}
    if whole_frame:  # no message has to hold these strips, and fewer cuts give more context
        cutting = replace(cutting, whole_frame=True, strip_bytes=8 * cutting.strip_bytes)
    if melt_flow:
        settings = MeltFlow(**dict(settings or {}) | {"model": Path(melt_flow)})
    if settings:
        grader = Grader(load_melt_flow_model(settings, model, str(settings.model)), settings)
    analysis = Analysis(opened, model, cutting, given_kg_m2, split, grader)
    return write_analysis(analysis, Path(out), spectra)
