"""Puts a model on a line, and keeps the one before it."""

from pathlib import Path

from beltline.errors import InputError, ModelMismatchError
from beltline.models.file import save_model
from beltline.models.serving import load_line_models
from beltline.schemas.plant import Line
from beltline.spectra.arrays import Floats
from beltline.spectra.resampling import resampling_matrix
from beltline.text import write_whole


def swap_model(name: str, line: Line, new: Path | None, axis: Floats | None) -> str:
    """Without `new`, go back to the previous model. Returns the hash of the one now in place.

    `axis` is the sensor's, if it is known.
    """
    current = line.sensor.model
    previous = current.with_name(f"{current.name}.previous")
    if new is None and not previous.exists():
        raise InputError(f"The line {name!r} has no previous model: {previous} does not exist.")
    sensor = line.sensor.model_copy(update={"model": new or previous})
    trial = line.model_copy(update={"scanner" if line.scanner else "raman": sensor})
    model = load_line_models(name, trial).classifier
    try:
        if axis is not None:
            resampling_matrix(axis, model.bands)
    except ModelMismatchError as error:
        raise ModelMismatchError(
            f"{new or previous} would stop the workers, so {name!r} keeps its model. {error} "
            "If the line is getting another sensor, give --new-sensor."
        ) from None
    if current.exists():
        write_whole(previous, current.read_bytes())
    save_model(model, current)
    return model.digest
