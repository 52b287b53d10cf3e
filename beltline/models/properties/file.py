"""Save, load and describe property models, in the classifiers' container."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from beltline.errors import InputError
from beltline.models.container import damaged, read_container, write_container
from beltline.models.properties.curves import Curve, Ensemble, Member, Scale
from beltline.models.properties.features import Scaling
from beltline.models.properties.intervals import HeldOut, Margins
from beltline.models.properties.model import Estimator, PropertyModel
from beltline.models.properties.packing import pack, unpack
from beltline.models.properties.scores import score
from beltline.spectra.arrays import Array
from beltline.spectra.preprocessing import Bands

KIND = "property"
PARTS = (PropertyModel, Bands, Estimator, Ensemble, Member, Scaling, Scale, Margins, HeldOut)


def save_property_model(model: PropertyModel, path: Path | str) -> None:
    layout, arrays = pack(model)
    write_container(Path(path), {"kind": KIND, "digest": model.digest, "model": layout}, arrays)


def load_property_model(path: Path | str) -> PropertyModel:
    header, arrays = read_container(Path(path))
    if header.get("kind") != KIND:
        raise InputError(
            f"{path} holds a {header.get('kind')}, but a model of a numeric property is needed. "
            "Train one on a column of measured values, or on captures with --sheet."
        )
    return unpack_property_model(Path(path), header, arrays)


def unpack_property_model(
    path: Path, header: dict[str, Any], arrays: dict[str, Array]
) -> PropertyModel:
    try:
        model: PropertyModel = unpack(header["model"], arrays, PARTS + get_args(Curve))
        intact = model.digest == header["digest"]
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damaged(path) from error
    if not intact:
        raise damaged(path)
    return model


def describe_property_model(model: PropertyModel) -> dict[str, Any]:
    """All but the weights, as plain values that suit JSON."""
    return {
        "kind": KIND,
        "digest": model.digest,
        "target": model.target,
        "sensor": model.sensor,
        "method": model.method,
        "finishes": [name for name in model.finishes if name],
        "validation": asdict(score(model.held_out)),
        "provenance": model.provenance,
        "axis": model.bands.axis.tolist(),
    }


def summarise_property_model(model: PropertyModel) -> str:
    """A few lines for a person: what the model is, and how it did on samples it had not seen."""
    held_out, axis = model.held_out, model.bands.axis
    lines = [
        f"Model {model.digest}: {model.method}, for {model.target} from "
        f"{held_out.measured.min():g} to {held_out.measured.max():g}, "
        f"{len(axis)} bands from {axis[0]:g} to {axis[-1]:g}"
    ]
    parts = {"Validated by sample": score(held_out)}
    for number, name in enumerate(model.finishes):
        if name and (chosen := held_out.finish == number).any():
            parts[f"  seen as {name}"] = score(held_out.take(chosen))
    lines += [
        f"{title}: RMSE {each.rmse:.3g}, R² {each.r2:.2f} on {each.samples} samples; "
        f"90% intervals cover {each.coverage:.0%}"
        for title, each in parts.items()
    ]
    return "\n".join(lines)
