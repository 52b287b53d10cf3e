"""The models of a line in the plant file, which may be replaced while it runs."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from beltline.errors import InputError, ModelMismatchError
from beltline.models.classifier import Classifier
from beltline.models.file import load_model
from beltline.models.properties.file import load_property_model
from beltline.models.properties.model import PropertyModel
from beltline.schemas.melt_flow import MeltFlow
from beltline.schemas.plant import Line
from beltline.schemas.records import UNKNOWN
from beltline.spectra.arrays import Floats
from beltline.spectra.resampling import resampling_matrix

log = logging.getLogger(__name__)

COPYING_S = 5  # a file that cannot be loaded is given this long to be finished


@dataclass(frozen=True, eq=False)
class LineModels:
    classifier: Classifier
    melt_flow: PropertyModel | None

    def check_axis(self, axis: Floats) -> None:
        for model in (self.classifier, self.melt_flow):
            if model:
                resampling_matrix(axis, model.bands)


class Served:
    """Follows a line's model files."""

    def __init__(self, name: str, line: Line) -> None:
        self._name, self._line = name, line
        self._stamps = self._look()
        self._models = load_line_models(name, line)
        self._failing_since_s: float | None = None

    def current(self) -> LineModels:
        if (stamps := self._look()) == self._stamps:
            return self._models
        try:
            self._models = load_line_models(self._name, self._line)
        except ModelMismatchError:
            self._failing_since_s = self._failing_since_s or time.monotonic()
            if time.monotonic() - self._failing_since_s > COPYING_S:
                raise
        else:
            self._stamps, self._failing_since_s = stamps, None
            log.info("%s now has the model %s", self._name, self._models.classifier.digest)
        return self._models

    def _look(self) -> list[tuple[int, int, int]]:
        stamps = []
        for settings in filter(None, (self._line.sensor, self._line.melt_flow)):
            with suppress(OSError):
                status = settings.model.stat()
                stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
        return stamps


def load_line_models(name: str, line: Line) -> LineModels:
    classifier = _load_classifier(name, line)
    if line.melt_flow is None:
        return LineModels(classifier, None)
    where = f"lines.{name}.melt_flow"
    return LineModels(classifier, load_melt_flow_model(line.melt_flow, classifier, where))


def _load_classifier(name: str, line: Line) -> Classifier:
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
