"""What `beltline compare` leaves: a table of scores, and a page with matrices and class maps."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter

from beltline.formats.colours import colours
from beltline.formats.page import write_page
from beltline.formats.sheets import write_csv
from beltline.models.validation.comparison import Comparison, Contender
from beltline.models.validation.held_out import UNTESTED
from beltline.spectra.arrays import Integers, Mask

WINDOW_PX = (200, 320)  # of a class map
MAPS_IN_A_ROW = 3
BELT_RGB, CONTEXT_RGB = (1.0, 1.0, 1.0), (0.9, 0.91, 0.93)


def write_comparison(comparison: Comparison, out: Path, camera_per_s: float) -> dict[str, Any]:
    """Returns the scores, best first, as values that suit JSON."""
    examples, contenders = comparison.examples, comparison.contenders
    rate = camera_per_s if comparison.sensor == "nir" else None
    rows = [_scores(method, contender, rate) for method, contender in contenders.items()]
    rows.sort(key=lambda row: (-row["macro_f1"], -row.get("pixel_macro_f1", 0)))
    tests = {row["method"]: contenders[row["method"]].held_out for row in rows}
    by_object = {method: held_out.by_object() for method, held_out in tests.items()}
    any_one = by_object[rows[0]["method"]]
    summary = {
        "classes": examples.classes,
        "folds": any_one.folds,
        "tested": sum(map(sum, any_one.confusion)),
        "methods": rows,
        "left_out": comparison.left_out,
    }
    write_csv(out / "scores.csv", pd.DataFrame(rows).round(4))
    guesses = {method: held_out.pixel_guesses for method, held_out in tests.items()}
    write_page(
        out / "report.html",
        "models/validation/templates/comparison.html",
        **summary,
        possible_folds=comparison.possible_folds,
        objects=len(np.unique(examples.groups)),
        camera_per_s=rate,
        by_object=by_object,
        colours=colours(examples.classes),
        maps=_class_maps(comparison, guesses) if examples.scenes else None,
    )
    return summary


def as_text(summary: dict[str, Any]) -> str:
    lines = [f"{'':20} {'macro F1':>8} {'kappa':>6} {'spectra/s':>11}"]
    for row in summary["methods"]:
        kappa = "" if row["kappa"] is None else f"{row['kappa']:.3f}"
        speed = row["spectra_per_s"]
        lines.append(f"{row['method']:20} {row['macro_f1']:8.3f} {kappa:>6} {speed:11,}")
    lines += [f"{method:20} not run: {reason}" for method, reason in summary["left_out"].items()]
    return "\n".join(lines)


def _scores(method: str, contender: Contender, camera_per_s: float | None) -> dict[str, Any]:
    held_out, measures = contender.held_out, ("macro_f1", "kappa", "accuracy")
    objects = held_out.by_object()
    row = {"method": method} | {name: getattr(objects, name) for name in measures}
    row["unknown_share"] = objects.unknown_share
    if held_out.examples.scenes:
        pixels = held_out.by_pixel()
        row |= {f"pixel_{name}": getattr(pixels, name) for name in measures}
    return row | {
        "size_bytes": contender.size_bytes,
        "fit_s": contender.fit_s,
        "spectra_per_s": round(contender.spectra_per_s),
        "cameras_per_core": camera_per_s and contender.spectra_per_s / camera_per_s,
    }


def _class_maps(comparison: Comparison, guesses: dict[str, list[Integers]]) -> Figure:
    """The labels and each method's guesses, in the stretch with most held-out pixels."""
    examples, first = comparison.examples, next(iter(guesses.values()))
    number = int(np.argmax([np.sum(each != UNTESTED) for each in first]))
    scene, tested = examples.scenes[number], first[number] != UNTESTED
    panels = {"Labels": np.where(tested, examples.labels[scene.owner], UNTESTED)}
    panels |= {method: by_scene[number] for method, by_scene in guesses.items()}
    named = colours(examples.classes)
    palette = np.array([*(to_rgb(named[name]) for name in examples.classes), BELT_RGB, CONTEXT_RGB])
    picture = np.full(scene.pixels.mask.shape, len(examples.classes), np.int8)
    picture[scene.pixels.mask] = panels["Labels"]
    window = _busiest_window((picture != UNTESTED) & scene.pixels.mask)

    rows, (height, width) = -(-len(panels) // MAPS_IN_A_ROW), picture[window].shape
    figure = Figure(figsize=(10, rows * (0.4 + 3.2 * min(height / width, 2))), layout="constrained")
    for place, (title, classes) in enumerate(panels.items(), start=1):
        picture[scene.pixels.mask] = classes
        axes = figure.add_subplot(rows, MAPS_IN_A_ROW, place, title=title, xticks=[], yticks=[])
        axes.imshow(palette[picture[window]], interpolation="nearest")
    return figure


def _busiest_window(wanted: Mask) -> tuple[slice, ...]:
    size = np.minimum(WINDOW_PX, wanted.shape)
    density = uniform_filter(wanted.astype(np.float32), size, mode="constant")
    centre = np.array(np.unravel_index(density.argmax(), wanted.shape))
    corner = np.clip(centre - size // 2, 0, wanted.shape - size)
    return tuple(map(slice, corner, corner + size))
