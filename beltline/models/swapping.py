"""Puts a model on a line, and keeps the one before it."""

from pathlib import Path

from beltline.errors import InputError
from beltline.models.file import save_model
from beltline.models.serving import load_line_models
from beltline.schemas.plant import Line


def swap_model(name: str, line: Line, new: Path | None) -> str:
    """Without `new`, go back to the previous model. Returns the hash of the one now in place."""
    current = line.sensor.model
    previous = current.with_name(f"{current.name}.previous")
    if new is None and not previous.exists():
        raise InputError(f"The line {name!r} has no previous model: {previous} does not exist.")
    sensor = line.sensor.model_copy(update={"model": new or previous})
    trial = line.model_copy(update={"scanner" if line.scanner else "raman": sensor})
    model = load_line_models(name, trial).classifier
    if current.exists():
        previous.write_bytes(current.read_bytes())
    current.parent.mkdir(parents=True, exist_ok=True)
    save_model(model, current)
    return model.digest
