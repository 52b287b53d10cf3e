from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from beltline.errors import ModelMismatchError
from beltline.models.classify import classify_pixels, judge_objects, judge_spectra
from beltline.spectra.pixels import UNUSABLE, Pixels
from tests.models.plastics import CLASSES, NM, model, pack, photograph, spectrum, squares, table


def materials(pixels, owner):
    scores = classify_pixels(model(), pixels)
    return judge_objects(model(), pixels, scores, owner, owner.max() + 1).materials(CLASSES)


def test_a_model_of_clean_spectra_names_noisy_pixels_that_are_part_belt():
    picture, owner = squares([1, 2, 3])
    values = np.array([spectrum(name) for name in CLASSES])[owner] / 2 + 0.03
    pixels = pack(picture > 0, values + np.random.default_rng(0).normal(0, 0.02, values.shape))
    assert (classify_pixels(model(), pixels).probabilities.argmax(0) == owner).mean() > 0.97
    assert materials(pixels, owner) == list(CLASSES)


@pytest.mark.parametrize("side", [2, 6])
def test_a_foreign_object_is_unknown_and_a_small_noisy_one_is_not(side):
    picture, owner = squares([1, 2], side)
    assert materials(photograph(picture, ("PA", "PP"), 0.03), owner) == ["unknown", "PP"]


def test_a_sticker_of_another_material_does_not_make_an_object_unknown():
    picture = np.ones((20, 20), int)
    picture[:, :7] = 2
    assert materials(photograph(picture), np.zeros(400, int)) == ["PE"]


def test_unusable_pixels_neither_vote_nor_spoil_their_neighbours():
    picture, owner = squares([1, 2])
    pixels = photograph(picture)
    spoilt = (owner == 1) | (np.arange(len(owner)) % 3 > 0)
    pixels.reflectance[7, spoilt] = UNUSABLE
    scores = classify_pixels(model(), pixels)
    assert np.array_equal(scores.usable, ~spoilt)
    assert (scores.probabilities[0, ~spoilt] > 0.5).all()
    assert materials(pixels, owner) == ["PE", "unknown"]


@given(arrays(int, (14, 9), elements=st.integers(0, 3), fill=st.nothing()), st.integers(0, 4))
def test_scores_depend_only_on_rows_within_reach(picture, score_reach_px):
    wide = replace(model(), weights=model().weights | {"reaches_px": np.array([1, score_reach_px])})
    whole, row = photograph(picture), np.nonzero(picture)[0]
    end = 7 + wide.reach_px
    top = Pixels(whole.mask[:end], whole.reflectance[:, row < end], NM)
    first, second = (
        classify_pixels(wide, part).probabilities[:, : (row < 7).sum()] for part in (whole, top)
    )
    np.testing.assert_allclose(first, second, atol=1e-4)


@given(arrays(np.int16, (len(NM), 4)))
def test_any_pixels_give_probabilities(reflectance):
    pixels = Pixels(np.ones((2, 2), bool), reflectance, NM)
    scores = classify_pixels(model(), pixels)
    verdicts = judge_objects(model(), pixels, scores, np.array([0, 0, 0, 2]), 3)
    np.testing.assert_allclose(scores.probabilities.sum(0), 1, atol=1e-5)
    assert np.isfinite([verdicts.confidence, verdicts.novelty]).all()
    assert not verdicts.known[1]


def test_an_empty_strip_gives_no_verdicts():
    pixels = photograph(np.zeros((3, 3), int))
    scores = classify_pixels(model(), pixels)
    assert not len(judge_objects(model(), pixels, scores, np.empty(0, int), 0).known)


@pytest.mark.parametrize("bands", [60, 250])
def test_another_axis_is_resampled(bands):
    picture, owner = squares([3, 1, 2])
    pixels = photograph(picture, nm=np.linspace(950, 1720, bands))
    assert materials(pixels, owner) == ["PP", "PE", "PET"]


def test_an_axis_that_falls_short_is_refused():
    with pytest.raises(ModelMismatchError, match="1000 to 1700"):
        classify_pixels(model(), photograph(np.ones((2, 2), int), nm=NM[:70]))


def test_spectra_without_a_material_are_unknown():
    noise = np.random.default_rng(0).normal(size=len(NM))
    odd = [0 * NM, 0 * NM + 0.5, NM * np.nan, NM * np.inf, NM / 2000, NM[9] == NM, noise]
    verdicts = judge_spectra(model(), NM, np.array([*odd, 0.5 + 0.01 * noise]))
    assert not verdicts.known.any()
    assert np.isfinite([verdicts.confidence, verdicts.novelty]).all()


def test_the_unit_of_a_table_does_not_matter():
    values, labels = table(seed=1)
    assert judge_spectra(model(), NM, 100 * values).materials(CLASSES) == list(labels)


def test_an_object_is_judged_by_its_known_readings():
    readings = np.array([spectrum(name) for name in ("PA", "PA", "PET", "PA")] + [0 * NM])
    verdicts = judge_spectra(model(), NM, readings, np.array([0, 0, 0, 1, 0]))
    assert verdicts.materials(CLASSES) == ["PET", "unknown"]
