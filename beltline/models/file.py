"""Save, load and describe models."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from beltline.errors import InputError
from beltline.models.classifier import Classifier
from beltline.models.container import damaged, is_container, read_container, write_container
from beltline.models.methods import METHODS
from beltline.models.properties import file as properties
from beltline.models.properties.model import PropertyModel
from beltline.models.validation.evaluation import Validation
from beltline.schemas.records import UNKNOWN
from beltline.spectra.arrays import Array
from beltline.spectra.preprocessing import Bands


def save_model(model: Classifier, path: Path | str) -> None:
    write_container(Path(path), _header(model), model.weights | {"axis": model.axis})


def load_model(path: Path | str) -> Classifier:
    model = load_any_model(path)
    if not isinstance(model, Classifier):
        raise InputError(
            f"{path} estimates {model.target}, but a classifier of materials is needed here."
        )
    return model


def load_any_model(path: Path | str) -> Classifier | PropertyModel:
    header, arrays = read_container(Path(path))
    if header.get("kind") == properties.KIND:
        return properties.unpack_property_model(Path(path), header, arrays)
    if header.get("kind") != "classifier" or header.get("method") not in list(METHODS):
        raise InputError(
            f"{path} holds a {header.get('kind')} made by the method {header.get('method')!r}, "
            "which this Beltline does not have. Upgrade Beltline, or train the model again."
        )
    try:
        model = _classifier(header, arrays)
        intact = model.digest == header["digest"] and model.scorer  # which checks its weights
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(Path(path)) from error
    if not intact:
        raise damaged(Path(path))
    return model


def is_model_file(path: Path | str) -> bool:
    return is_container(Path(path))


def describe_model(path: Path | str) -> dict[str, Any]:
    """All but the weights, as plain values that suit JSON."""
    model = load_any_model(path)
    if isinstance(model, PropertyModel):
        return properties.describe_property_model(model)
    findings: dict[str, Any] = getattr(model.scorer, "describe", dict)()  # a method's own, if any
    return _header(model) | {
        **findings,
        "confusion_columns": [*model.classes, UNKNOWN],
        "reach_px": model.reach_px,
        "axis": model.axis.tolist(),
    }


def summarise(model: Classifier) -> str:
    """A few lines for a person: what the model is, and how it did on objects it had not seen."""
    scores = model.validation
    lines = [
        f"Model {model.digest}: {model.method}, for {model.sensor}, "
        f"{len(model.axis)} bands from {model.axis[0]:g} to {model.axis[-1]:g}"
    ]
    if scores.accuracy is not None:
        lines.append(
            f"Validated by object in {scores.folds} folds: {scores.accuracy:.1%} of best guesses "
            f"right, macro F1 {scores.macro_f1:.3f}, {scores.unknown_share:.1%} called unknown"
        )
    width = max(map(len, model.classes))
    for number, (name, row) in enumerate(zip(model.classes, scores.confusion, strict=True)):
        found = f"{row[number]} of {sum(row)} named" if sum(row) else "not validated: one object"
        lines.append(f"  {name:{width}}  {found}")
    return "\n".join(lines)


def _header(model: Classifier) -> dict[str, Any]:
    return {
        "kind": "classifier",
        "digest": model.digest,
        **model.settings,
        "validation": asdict(model.validation),
        "provenance": model.provenance,
    }


def _classifier(header: dict[str, Any], arrays: dict[str, Array]) -> Classifier:
    scores = header["validation"]
    ranges_nm = tuple(map(tuple, header["ranges_nm"]))
    return Classifier(
        sensor=header["sensor"],
        method=header["method"],
        classes=tuple(header["classes"]),
        bands=Bands(arrays.pop("axis"), tuple(header["joins_nm"]), ranges_nm),
        weights=arrays,
        unknown_distance=header["unknown_distance"],
        validation=Validation(**scores | {"confusion": tuple(map(tuple, scores["confusion"]))}),
        provenance=header["provenance"],
    )
