"""Each shortcut gives the answers of the plain way."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from beltline.models.classify import judge_spectra
from beltline.models.lessons.gathering import examples_from_pixels, examples_from_spectra
from beltline.models.methods import cnn_2d, sam, svm
from beltline.models.papers.lesson import Lesson, draw_lesson
from beltline.models.papers.recipe import by_patch
from beltline.models.papers.scaling import Scaling
from beltline.models.papers.search import search
from beltline.models.training import fit
from beltline.spectra.preprocessing import Bands, snv
from beltline.spectra.surroundings import surround
from tests.models.plastics import CLASSES, NM, photograph, squares, table


def lesson(spectra, labels, groups=None):
    rows = np.arange(len(labels))
    groups = rows if groups is None else groups
    return Lesson(spectra.astype(np.float32), rows[:, None, None], labels, groups)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_stored_svm_answers_as_libsvm_does(classes):
    known, asked = np.random.default_rng(0).normal(size=(2, 300, 6))
    theirs = SVC(C=10, gamma=0.2).fit(known, known[:, :classes].argmax(axis=1))
    scores = svm.ready(svm.unpack(theirs))(asked, None)
    clear = scores.max(axis=1) > 0  # elsewhere the duels go round in a circle
    assert clear.mean() > 0.95
    assert (scores.argmax(axis=1) == theirs.predict(asked))[clear].all()


def test_the_spectral_angle_mapper_takes_the_smallest_angle():
    known, asked = np.random.default_rng(0).random((2, 90, 8))
    weights = sam.learn(lesson(known, np.arange(90) % 3), None)
    angles = cdist(asked, known.reshape(30, 3, 8).mean(axis=0), "cosine")
    assert (sam.ready(weights)(asked, None).argmax(axis=1) == angles.argmin(axis=1)).all()


def test_the_dense_cnn_gives_the_scores_of_its_patches_also_at_edges_and_holes():
    torch = pytest.importorskip("torch", reason="needs the extra `networks`")
    from beltline.models.papers.layers import cnn_2d as build

    rng = np.random.default_rng(0)
    surroundings = surround(rng.random((30, 40)) < 0.6, 3)
    spectra = rng.normal(size=(surroundings.ring_ends[0], 12)).astype(np.float32)
    torch.manual_seed(0)
    network = build(12, 4)
    with torch.no_grad():
        network(3 * torch.randn(50, 7, 7, 12) + 1)  # moves the normalisation off its start
        plain = by_patch(lambda patches: network.eval()(torch.from_numpy(patches)).numpy(), 64)
        expected = plain(spectra, surroundings)
    dense = cnn_2d.ready(cnn_2d.unpack(network))(spectra, surroundings)
    np.testing.assert_allclose(dense, expected, atol=1e-5)


def test_a_rare_class_weighs_as_much_as_a_common_one():
    torch = pytest.importorskip("torch", reason="needs the extra `networks`")
    from beltline.models.papers.descent import Schedule, descend
    from beltline.models.papers.layers import mlp

    alike = lesson(np.ones((100, 4)), (np.arange(100) < 5).astype(int))
    network = descend(mlp, alike, Schedule(100, 10_000), np.random.default_rng(0))
    assert network(torch.ones(1, 1, 1, 4)).softmax(1)[0, 1].item() == pytest.approx(0.5, abs=0.05)


def test_snv_comes_before_the_selection_of_bands_and_is_for_each_camera():
    values, _ = table()
    scaling = Scaling(Bands(NM, (1350,), ((1100, 1500),)), snv=True)
    expected = np.hstack([snv(values[:, :50]), snv(values[:, 50:])])[:, abs(NM - 1300) <= 200]
    np.testing.assert_allclose(scaling.of_spectra(values), expected, atol=1e-4)


@pytest.mark.parametrize(("scaling", "right"), [("bands", True), ("snv", False)])
def test_only_standardised_bands_tell_apart_metals_that_differ_in_brightness(scaling, right):
    values, _ = table(["PP"], 20)
    values = values / values.mean(axis=1, keepdims=True)
    examples = examples_from_spectra(NM, np.r_[0.25 * values, 0.5 * values], np.repeat([*"ab"], 20))
    model = fit(examples, "nir", "knn", np.random.default_rng(0), scaling=scaling)
    guesses = judge_spectra(model, NM, examples.spectra).best_guess
    assert (guesses == examples.labels).all() == right


def test_a_lesson_from_several_scenes_is_bounded_and_keeps_each_pixel_with_its_label():
    pictures = [squares(np.array(labels))[0] for labels in ([1, 2, 1], [3], [2, 3])]
    examples = examples_from_pixels([(photograph(p, noise=0), p) for p in pictures], CLASSES)
    taught = examples.take(np.array([0, 2, 4, 5]))  # nothing of the second scene
    drawn = draw_lesson(taught, Scaling(taught.bands, False), 2, 30, np.random.default_rng(0))
    assert np.bincount(drawn.labels).tolist() == [10, 10, 10]
    shown = drawn.pixels[drawn.patches]
    by_class = taught.spectra[np.unique(taught.labels, return_index=True)[1]]
    assert np.abs(shown - by_class[drawn.labels, None, None]).max() < 1e-3


def test_the_search_is_not_fooled_by_readings_of_one_object():
    from sklearn.neighbors import KNeighborsClassifier

    rng, groups = np.random.default_rng(0), np.repeat(np.arange(200), 2)
    places = rng.normal(size=(200, 1))
    labels = (places[:, 0] > 0) ^ (rng.random(200) < 0.25)
    twice = lesson(places[groups], labels[groups].astype(int), groups)
    space = {"n_neighbors": [1, 61]}
    assert search(KNeighborsClassifier(), space, twice, rng).n_neighbors == 61
