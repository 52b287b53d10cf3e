import numpy as np
import pytest

from beltline.errors import InputError
from beltline.models.classify import classify_pixels, judge_objects, judge_spectra
from beltline.models.lessons.gathering import examples_from_pixels, examples_from_spectra
from beltline.models.training import fit, train_on_pixels, train_on_spectra
from beltline.spectra.pixels import UNUSABLE
from tests.models.plastics import CLASSES, NM, model, pack, photograph, spectrum, squares, table


def test_a_seed_gives_the_same_model():
    assert train_on_spectra(NM, *table()).digest == model().digest


def test_validation_is_not_flattered_by_repeated_readings():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    values = 0.5 + 0.01 * rng.normal(size=(30, len(NM))).cumsum(1)  # no sign of the label
    assert train_on_spectra(NM, values[groups], groups % 2, groups).validation.accuracy < 0.8


def test_one_object_of_each_class_trains_but_claims_no_score():
    lone = train_on_spectra(NM, *table(each=1))
    values, labels = table(seed=1)
    assert lone.validation.accuracy is None
    assert judge_spectra(lone, NM, values).materials(CLASSES) == list(labels)


def test_labels_are_tidied_and_useless_rows_left_out():
    values, _ = table(each=2)
    values[5] = 0.4
    examples = examples_from_spectra(NM, values, ["PP", " pp", "PE", "", "Unknown", "PET"])
    assert examples.classes == ("PE", "PP")
    assert examples.labels.tolist() == [1, 1, 0]


def test_one_class_is_refused():
    with pytest.raises(InputError, match=r"there are 1 \(PP\)"):
        train_on_spectra(NM, *table(["PP"]))


def test_each_connected_region_of_each_capture_is_an_object():
    picture = np.array([[1, 1, 2, 0, 2], [1, 1, 2, 0, 0]])
    pixels = photograph(picture)
    pixels.reflectance[0, 0] = UNUSABLE
    examples = examples_from_pixels([(pixels, picture)] * 2, CLASSES)
    assert examples.labels.tolist() == [0, 1, 1] * 2
    assert examples.scenes[1].owner.tolist() == [-1, 3, 4, 5, 3, 3, 4]


def test_bands_outside_the_ranges_do_not_count():
    values, labels = table()
    narrow = train_on_spectra(NM, values, labels, ranges_nm=[(1100, 1450)])
    values[:, NM > 1600] = values[:, NM > 1600][:, ::-1]
    assert judge_spectra(narrow, NM, values).materials(CLASSES) == list(labels)


def test_a_camera_that_sees_only_noise_does_no_harm():
    nm = np.r_[NM - 600, NM + 2000]
    picture, owner = squares([1, 2, 3] * 4)

    def rig(seed, gain):
        seen = gain * np.array([spectrum(name) for name in CLASSES])[owner % 3]
        values = np.hstack([np.full_like(seen, 0.04), seen])
        return pack(picture > 0, np.random.default_rng(seed).normal(values, 0.015), nm)

    joined = train_on_pixels([(rig(0, 0.3), picture)], CLASSES, joins_nm=[2000])
    asked = rig(1, 0.4)
    verdicts = judge_objects(joined, asked, classify_pixels(joined, asked), owner, 12)
    assert verdicts.materials(CLASSES) == list(CLASSES) * 4


def test_three_bands_and_a_difference_in_brightness_are_enough():
    picture, owner = squares([1, 2] * 5)
    values = np.outer(1 + owner % 2, [0.2, 0.25, 0.3])
    pixels = pack(picture > 0, np.random.default_rng(0).normal(values, 0.005), NM[:3])
    scores = train_on_pixels([(pixels, picture)], ["steel", "zinc"]).validation
    assert (scores.accuracy, scores.unknown_share) == (1, 0)


def test_a_noisy_surface_gets_a_wider_reach_than_a_clean_one():
    fields = np.kron([[1, 2], [2, 1]], np.ones((30, 30), int))
    labels = np.zeros_like(fields)
    labels[::4, ::4] = fields[::4, ::4]

    def reach_px(noise):
        examples = examples_from_pixels([(photograph(fields, noise=noise), labels)], CLASSES)
        return fit(examples, "nir", "folded", np.random.default_rng(0)).reach_px

    assert reach_px(0.01) < reach_px(0.8)


def test_raman_ignores_exposure_fluorescence_and_spikes():
    shift, rng = np.arange(400, 1800, 2.0), np.random.default_rng(0)
    peaks = {"PE": (1062, 1128, 1295), "PP": (809, 841, 1458), "PS": (620, 1001, 1602)}

    def measure(name):
        lines = sum(1 / (1 + ((shift - peak) / 7) ** 2) for peak in peaks[name])
        counts = rng.normal(lines + rng.uniform(0, 5) * np.sin(shift / 900), 0.005)
        counts[rng.integers(len(shift))] += 20
        return counts * rng.uniform(100, 10_000)

    labels = ["PE", "PP"] * 6
    probe = train_on_spectra(shift, [*map(measure, labels)], labels, sensor="raman")
    asked = np.array([*map(measure, peaks), rng.normal(size=len(shift))])
    verdicts = judge_spectra(probe, shift, asked)
    assert verdicts.materials(probe.classes) == ["PE", "PP", "unknown", "unknown"]
