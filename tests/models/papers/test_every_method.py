"""One suite of invariants for every method that reads a camera."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

from beltline.errors import InputError, ModelMismatchError
from beltline.models.classify import classify_pixels, judge_spectra
from beltline.models.file import load_model, save_model
from beltline.models.lessons.gathering import examples_from_pixels, examples_from_spectra
from beltline.models.methods import METHODS, find_method, methods_for
from beltline.models.papers import search
from beltline.models.training import fit, train
from beltline.spectra.pixels import UNUSABLE
from tests import belts
from tests.models.plastics import CLASSES, photograph, spectrum, squares, table

NM = belts.NM
RUNNABLE = [m for m in methods_for("nir") if find_spec("torch") or not METHODS[m].needs_torch]
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the extra `networks`")
every_method = pytest.mark.parametrize(
    "method",
    [m if m in RUNNABLE else pytest.param(m, marks=needs_torch) for m in methods_for("nir")],
)


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(search, "CANDIDATES", 3)


def scene(labels, seed=0, side=4, nm=NM):
    picture, _ = squares(np.array(labels), side)
    return photograph(picture, seed=seed, nm=nm), picture


@cache
def trained(method):
    examples = examples_from_pixels([scene([1, 2, 3] * 2)], CLASSES)
    epochs = 20 if METHODS[method].needs_torch else None
    model = fit(examples, "nir", method, np.random.default_rng(0), epochs=epochs)
    return replace(model, unknown_distance=find_method(method).UNKNOWN_BETWEEN[0])


@every_method
def test_new_pixels_are_named_also_on_another_sensor_s_bands(method):
    for nm in (NM, np.linspace(990, 1710, 61)):
        pixels, picture = scene([3, 1, 2], seed=1, side=6, nm=nm)
        probabilities = classify_pixels(trained(method), pixels).probabilities
        assert np.mean(probabilities.argmax(axis=0) + 1 == picture[pixels.mask]) > 0.9
        np.testing.assert_allclose(probabilities.sum(axis=0), 1, rtol=1e-4)


@every_method
def test_single_spectra_are_named_and_a_foreign_or_flat_one_is_unknown(method):
    values = [*(spectrum(name, NM) for name in (*CLASSES, "PA")), np.ones(len(NM))]
    verdicts = judge_spectra(trained(method), NM, values)
    assert verdicts.materials(CLASSES) == [*CLASSES, "unknown", "unknown"]


@every_method
def test_a_saturated_pixel_spoils_no_other(method):
    pixels, _ = scene([2], seed=1)
    pixels.reflectance[7, 5] = UNUSABLE
    scores = classify_pixels(trained(method), pixels)
    assert np.flatnonzero(~scores.usable).tolist() == [5]
    assert np.mean(scores.probabilities.argmax(axis=0)[scores.usable] == 1) > 0.9
    pixels.reflectance[7] = UNUSABLE
    assert (classify_pixels(trained(method), pixels).probabilities == np.float32(1 / 3)).all()


@every_method
def test_a_saved_model_gives_the_same_scores_and_names_no_path(method, tmp_path):
    save_model(trained(method), tmp_path / "model")
    loaded, (pixels, _) = load_model(tmp_path / "model"), scene([1, 3], seed=2)
    before, after = (classify_pixels(each, pixels) for each in (trained(method), loaded))
    np.testing.assert_allclose(after.probabilities, before.probabilities, atol=1e-5)
    assert not any(b".py" in w.tobytes() for n, w in loaded.weights.items() if n == "graph")


def test_every_model_analyses_a_capture_without_pytorch(tmp_path):
    picture = belts.scatter(24)
    scene = np.array([0.05 * np.ones(len(NM)), spectrum("PP", NM), spectrum("PET", NM)])[picture]
    belts.write_capture(tmp_path / "belt", belts.expose(scene.transpose(0, 2, 1)))
    for method in RUNNABLE:
        save_model(trained(method), tmp_path / method)
    script = """if True:
        import sys
        from beltline.cli import main
        for name in sys.argv[1:]:
            main(f"analyse belt --model {name} --out {name}.out".split(), standalone_mode=False)
        assert "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script, *RUNNABLE], cwd=tmp_path, check=True)
    expected = [["", "PP", "PET"][number] for number in picture[12, 12::24]]
    for method in RUNNABLE:
        objects = pd.read_csv(tmp_path / f"{method}.out" / "objects.csv").sort_values("column")
        assert objects.material.tolist() == expected, method


@pytest.mark.parametrize("method", [m for m in RUNNABLE if not METHODS[m].needs_torch])
def test_two_classes_of_two_spectra_are_enough(method):
    values, labels = table(["PE", "PET"], each=2)
    model = train(examples_from_spectra(np.arange(100) * 7 + 1000, values, labels), method=method)
    assert judge_spectra(model, model.axis, values).best_guess.tolist() == [0, 0, 1, 1]


def test_a_dear_method_is_validated_on_one_fold_and_a_cheap_one_on_five():
    examples = examples_from_spectra(NM, *table(nm=NM))
    assert [train(examples, method=m).validation.folds for m in ("random-forest", "sam")] == [1, 5]


def test_a_network_without_pytorch_is_refused_with_the_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"beltline\[networks\]"):
        train(examples_from_spectra(NM, *table(nm=NM)), method="mlp")


def test_a_model_of_brightness_in_per_cent_is_refused_for_a_camera():
    values, labels = table(nm=NM)
    examples = examples_from_spectra(NM, 100 * values, labels)
    model = fit(examples, "nir", "lda", np.random.default_rng(0), scaling="bands")
    with pytest.raises(ModelMismatchError, match="--scaling both"):
        classify_pixels(model, scene([1])[0])


def test_a_setting_that_the_method_lacks_is_refused():
    with pytest.raises(InputError, match="--epochs does not apply to svm"):
        train(examples_from_spectra(NM, *table(nm=NM)), method="svm", epochs=3)
