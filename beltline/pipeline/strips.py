"""A strip in, its objects out."""

from dataclasses import dataclass

import numpy as np

from beltline.models.classifier import Classifier
from beltline.models.classify import classify_pixels, judge_objects
from beltline.pipeline.regions import object_id
from beltline.schemas.plant import mass_per_area
from beltline.schemas.records import Piece, Result, Strip, picture_step
from beltline.spectra.arrays import Floats, Integers, kernel
from beltline.spectra.pixels import Pixels
from beltline.spectra.runs import connect_runs, paint_runs, part_runs, run_lengths
from beltline.spectra.splitting import UNSURE, split_objects

SURE = 0.9  # the probability from which a pixel may mark a change of material


@dataclass(frozen=True)
class Reading:
    """A result, and the pixels behind it in the order of the strip's runs."""

    result: Result
    owner: Integers  # index into the result's objects
    best_guess: Integers  # index into the model's classes


def read_strip(
    strip: Strip, model: Classifier, given_kg_m2: dict[str, float], split: bool = True
) -> Reading:
    """Classify every pixel, split touching objects, vote, and estimate mass."""
    if not len(strip.runs):
        nothing = np.empty(0, int)
        return Reading(Result(strip.span, model.digest, [], strip.columns), nothing, nothing)
    mask = paint_runs(strip.runs, len(strip.rows), strip.columns)
    pixels = Pixels(mask, strip.reflectance, strip.wavelength_nm)
    scores = classify_pixels(model, pixels)
    best_guess, sure_of = _best_guesses(scores.probabilities)
    if split:
        owner = split_objects(strip.runs, sure_of)
    else:
        owner = np.repeat(connect_runs(strip.runs), run_lengths(strip.runs))
    count = int(owner.max()) + 1
    verdicts = judge_objects(model, pixels, scores, owner, count)

    parts, owners = part_runs(strip.runs, owner)
    sums, corners = _measure(parts, owners, strip.rows, strip.pixel_area_mm2, count)
    ids, counted = _identities(strip, owner, object_id(*corners))
    materials = verdicts.materials(model.classes)
    area_px, area_mm2, row_sums, column_sums = sums.T
    kg_m2 = {material: mass_per_area(given_kg_m2, material) for material in set(materials)}
    fields = {  # in the order of `Piece`
        "id": ids.tolist(),
        "material": materials,
        "best_guess": [model.classes[guess] for guess in verdicts.best_guess.tolist()],
        "confidence": verdicts.confidence.tolist(),
        "novelty": verdicts.novelty.tolist(),
        "counted": counted.tolist(),
        "row": (row_sums / area_px).tolist(),
        "column": (column_sums / area_px).tolist(),
        "area_px": area_px.astype(int).tolist(),
        "area_mm2": area_mm2.tolist(),
        "mass_g": (area_mm2 * [kg_m2[material] for material in materials] / 1000).tolist(),
        "mass_assumed": [material not in given_kg_m2 for material in materials],
        "unusable_px": np.bincount(owner[~scores.usable], minlength=count).tolist(),
    }
    pieces = list(map(Piece, *fields.values()))
    drawn = _draw(parts, owners, strip.rows, strip.span.first_row, picture_step(strip.columns))
    result = Result(strip.span, model.digest, pieces, strip.columns, drawn.astype("<i4").tobytes())
    return Reading(result, owner, best_guess)


def _identities(strip: Strip, owner: Integers, own_ids: Integers) -> tuple[Integers, Integers]:
    """A piece takes a cut's id where it has most of a run. It counts unless it began above."""
    ids, counted = own_ids.copy(), np.ones(len(own_ids), bool)
    if not (strip.id_above.any() or strip.id_below.any()):
        return ids, counted
    ends = np.r_[0, np.cumsum(run_lengths(strip.runs))]
    for along_cut in (strip.id_below, strip.id_above):
        for run in np.flatnonzero(along_cut)[::-1]:
            shares = np.bincount(owner[ends[run] : ends[run + 1]])
            if 2 * shares.max() > shares.sum():
                ids[shares.argmax()] = along_cut[run]
    for run in np.flatnonzero(strip.id_above):
        counted[owner[ends[run] : ends[run + 1]]] = False
    return ids, counted


@kernel
def _best_guesses(probabilities: Floats) -> tuple[Integers, Integers]:
    best, most = np.zeros(probabilities.shape[1], np.int32), probabilities[0].copy()
    for index in range(1, len(probabilities)):
        for pixel, probability in enumerate(probabilities[index]):
            best[pixel] = index if probability > most[pixel] else best[pixel]
            most[pixel] = max(most[pixel], probability)
    return best, np.where(most >= SURE, best, np.int32(UNSURE))


@kernel
def _measure(
    parts: Integers, owners: Integers, rows: Integers, pixel_area_mm2: Floats, count: int
) -> tuple[Floats, Integers]:
    """Each object's sums of pixels, area, rows and columns; and its first row and column."""
    sums, corners = np.zeros((count, 4)), np.zeros((2, count), np.int64)
    for part, each in enumerate(owners):
        row, start, end = parts[part, 0], parts[part, 1], parts[part, 2]
        if sums[each, 0] == 0:
            corners[0, each], corners[1, each] = rows[row], start
        sums[each, 0] += end - start
        sums[each, 1] += (end - start) * pixel_area_mm2[row]
        sums[each, 2] += (end - start) * rows[row]
        sums[each, 3] += (end - start) * (start + end - 1) / 2
    return sums, corners


@kernel
def _draw(parts: Integers, owners: Integers, rows: Integers, first_row: int, step: int) -> Integers:
    """The parts in every `step`th camera row, each with its owner."""
    drawn, count = np.empty((len(parts), 4), np.int32), 0
    for part, each in enumerate(owners):
        drawn[count, 0], drawn[count, 3] = rows[parts[part, 0]] - first_row, each
        drawn[count, 1], drawn[count, 2] = parts[part, 1], parts[part, 2]
        count += rows[parts[part, 0]] % step == 0
    return drawn[:count]
