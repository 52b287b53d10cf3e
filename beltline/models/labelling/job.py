"""What `beltline label` does: find the load, apply the rules, find instances, and vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from spectral.io import envi

from beltline.errors import InputError
from beltline.formats.capture import Capture
from beltline.formats.labels import MOST_PIXELS, classification_image
from beltline.formats.page import write_page
from beltline.formats.sheets import write_csv
from beltline.models.labelling.false_colour import colour_weights, read_colours, stretch
from beltline.models.labelling.figures import Survey, pictured_rows, scene_figure
from beltline.models.labelling.mapping import choose_bands, map_capture
from beltline.models.labelling.masks import find_instances
from beltline.models.labelling.rules import Range, read_rules
from beltline.models.labelling.segment_anything import SegmentAnything
from beltline.models.labelling.tiles import Finder, Tile, stitch
from beltline.models.labelling.votes import vote
from beltline.models.load import find_load
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.calibration import Calibration
from beltline.spectra.runs import find_runs
from beltline.spectra.splitting import split_objects

PAGE = "labelling.html"
OUTPUTS = (PAGE, "labels.hdr", "labels.img", "instances.hdr", "instances.img", "instances.csv")


@dataclass(frozen=True)
class Options:
    rules: Path | None = None
    ranges_nm: Sequence[Range] = ()  # to map, besides those of the rules
    segment_model: str | None = None  # without it, the watershed of `analyse` finds instances
    by_pixel: bool = False  # no instances and no vote
    whole_frame: bool = False
    colour_nm: Sequence[float] | None = None
    tile_px: int = 320


def label_capture(capture: Capture, out: Path, options: Options) -> dict[str, Any]:
    """Write the labels, the instances and a page. A run that fails leaves the last one whole."""
    if not (out / PAGE).exists() and any(out.glob("[!.]*")):
        raise InputError(
            f"{out} holds files that this command did not write. Choose another --out."
        )
    if capture.lines * capture.samples > MOST_PIXELS:
        raise InputError(f"{capture.path} has more than {MOST_PIXELS:,} pixels. Label part of it.")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out) as folder:
        summary = _label(capture, Path(folder), options)
        for name in OUTPUTS:
            if Path(folder, name).exists():
                Path(folder, name).replace(out / name)
            else:
                (out / name).unlink(missing_ok=True)
    return summary


def _label(capture: Capture, out: Path, options: Options) -> dict[str, Any]:
    rules, rules_text = read_rules(options.rules) if options.rules else (None, "")
    classes, shape = rules.classes if rules else [], (capture.lines, capture.samples)
    bands = choose_bands(capture, [*options.ranges_nm, *(rules.ranges_nm if rules else ())])
    weights = colour_weights(capture.wavelength_nm, options.colour_nm)
    calibration = Calibration.from_references(capture.dark, capture.white)
    load = np.ones(shape, bool) if options.whole_frame else find_load(capture, calibration)
    if load is None or not load.any():
        raise InputError(
            f"Found no pieces on a belt in {capture.path}. If the material fills the picture, "
            "give --whole-frame."
        )
    model = SegmentAnything(options.segment_model) if options.segment_model else None

    shown = pictured_rows(load)
    surveys = [Survey(range_nm, shown, capture.samples) for range_nm in bands]
    labels: Integers = np.zeros(shape, np.uint8)
    if rules:
        labels = classification_image(out / "labels.hdr", *shape, classes)
    for rows, maps in map_capture(capture, calibration, bands, load):
        for survey in surveys:
            survey.add(rows, maps[survey.range_nm])
        if rules:
            labels[rows] = rules.apply(maps)
    by_pixel = np.array(labels[shown])

    instances, table = None, None
    if model or not (options.by_pixel or options.whole_frame):
        find = _watershed(load, labels)
        if model:
            find = _segmenter(model, capture, calibration, weights, load)
        instances = _instance_image(out / "instances.hdr", shape)
        table = vote(labels, instances, stitch(find, instances, options.tile_px), classes)
        write_csv(out / "instances.csv", table.round(3))

    pixels = np.zeros(len(classes) + 1, int)
    for row in labels:
        pixels += np.bincount(row, minlength=len(pixels))
    summary = {
        "load_px": int(np.count_nonzero(load)),
        "labelled_px": dict(zip(classes, pixels[1:].tolist(), strict=True)),
        "instances": None if table is None else len(table),
    }
    picture = stretch(read_colours(capture, calibration, weights, shown))
    shown_instances = None if instances is None else instances[shown]
    write_page(
        out / PAGE,
        "models/labelling/templates/labelling.html",
        **summary,
        capture=capture,
        options=options,
        rules_text=rules_text,
        table=table,
        shown=shown,
        scene=scene_figure(picture, load[shown], classes, by_pixel, labels[shown], shown_instances),
        surveys={survey.range_nm: survey.figure(rules) for survey in surveys},
    )
    return summary


def _instance_image(path: Path, shape: tuple[int, int]) -> Integers:
    image = envi.create_image(str(path), shape=(*shape, 1), dtype=np.uint32, interleave="bip")
    instances: Integers = image.open_memmap(writable=True)[..., 0]
    return instances


def _watershed(load: Mask, labels: Integers) -> Finder:
    def find(tile: Tile) -> Integers:
        mask, found = load[tile], np.zeros(load[tile].shape, np.int32)
        if mask.any():
            materials = labels[tile][mask].astype(np.int32) - 1
            found[mask] = 1 + split_objects(find_runs(mask), materials)
        return found

    return find


def _segmenter(
    model: SegmentAnything, capture: Capture, calibration: Calibration, weights: Floats, load: Mask
) -> Finder:
    @lru_cache(maxsize=1)  # tiles that lie side by side read their rows once
    def colours(start: int, stop: int) -> Floats:
        return read_colours(capture, calibration, weights, slice(start, stop))

    def find(tile: Tile) -> Integers:
        rows, columns = tile
        if not load[tile].any():
            return np.zeros(load[tile].shape, np.int32)
        picture = stretch(colours(rows.start, rows.stop))[:, columns]
        return find_instances(model.look_at(picture), load[tile])

    return find
