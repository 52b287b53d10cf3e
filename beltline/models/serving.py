"""The model of a line in the plant file."""

import numpy as np

from beltline.errors import InputError, ModelMismatchError
from beltline.models.classifier import Classifier
from beltline.models.classify import judge_spectra
from beltline.models.file import load_model
from beltline.models.properties.file import load_property_model
from beltline.models.properties.model import PropertyModel
from beltline.schemas.melt_flow import MeltFlow
from beltline.schemas.plant import Line
from beltline.schemas.records import UNKNOWN
from beltline.spectra.arrays import Floats
from beltline.spectra.resampling import resampling_matrix


def load_line_model(name: str, line: Line) -> Classifier:
    """Refuses a model that would give the line wrong numbers, such as a purity of zero."""
    table, sensor = ("scanner", "nir") if line.scanner else ("raman", "raman")
    try:
        model = load_model(line.sensor.model)
    except (InputError, OSError) as error:
        raise ModelMismatchError(f"lines.{name}.{table}.model: {error}") from None
    if model.sensor != sensor:
        raise ModelMismatchError(
            f"lines.{name}.{table}.model: it was trained with `--sensor {model.sensor}`, "
            f"but this line needs `--sensor {sensor}`."
        )
    named = {"target": set(line.targets), "mass_per_area_kg_m2": {*line.mass_per_area_kg_m2}}
    named["mass_per_area_kg_m2"].discard(UNKNOWN)
    for key, materials in named.items():
        if strangers := sorted(materials - set(model.classes)):
            raise ModelMismatchError(
                f"lines.{name}.{key}: the model has no class {strangers[0]!r}. "
                f"Its classes are: {', '.join(model.classes)}."
            )
    return model


def load_melt_flow_model(settings: MeltFlow, classifier: Classifier, where: str) -> PropertyModel:
    """`where` names the settings in a message."""
    try:
        model = load_property_model(settings.model)
    except (InputError, OSError) as error:
        raise ModelMismatchError(f"{where}: {error}") from None
    lowest = model.held_out.measured.min()
    if model.sensor != "nir" or lowest <= 0:
        raise ModelMismatchError(
            f"{where}: a melt flow model is trained on camera spectra and on rates over 0, but "
            f"this is for {model.sensor}, with {model.target} from {lowest:g}."
        )
    if settings.material not in classifier.classes:
        raise ModelMismatchError(
            f"{where}: melt flow is for {settings.material!r}, but the classifier has no such "
            f"class. Its classes are: {', '.join(classifier.classes)}."
        )
    return model


class AxisCheck:
    """Lets a producer refuse data that would stop every worker, where it can see the model."""

    def __init__(self, name: str, line: Line) -> None:
        self._model = load_line_model(name, line) if line.sensor.model.exists() else None
        self._melt_flow = None
        if self._model and line.melt_flow and line.melt_flow.model.exists():
            where = f"lines.{name}.melt_flow"
            self._melt_flow = load_melt_flow_model(line.melt_flow, self._model, where)
        self._passed: Floats = np.empty(0)

    def __call__(self, axis: Floats) -> None:
        if self._model and not np.array_equal(axis, self._passed):
            judge_spectra(self._model, axis, np.zeros((1, len(axis))))
            if self._melt_flow:
                resampling_matrix(axis, self._melt_flow.bands)
            self._passed = axis
