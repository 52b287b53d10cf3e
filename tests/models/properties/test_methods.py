"""One set of invariants, over every method and option of the paper."""

import zipfile
from dataclasses import replace

import numpy as np
import pytest

from beltline.errors import InputError
from beltline.models.container import read_container, write_container
from beltline.models.properties.diagnostics import band_importance
from beltline.models.properties.features import PAPER_PIPELINES, preprocess
from beltline.models.properties.file import load_property_model, save_property_model
from beltline.models.properties.methods import METHODS, choose_fit
from beltline.models.properties.recipes import Recipe
from beltline.models.properties.scores import r2
from tests import resins

FRESH = resins.rates(100, seed=9)
OPTIONS = [
    *({"preprocessing": name} for name in PAPER_PIPELINES),
    {"pca": True},
    {"log_target": True},
    {"top_bands": 5},
    {"regularisation": "light"},
]


def fitted(method, **options):
    if method == "xgboost":
        pytest.importorskip("xgboost")
    return choose_fit(method, **options)[0](resins.samples(), np.random.default_rng(0))


def explained(ensemble):
    return r2(FRESH, ensemble(resins.samples().bands, resins.spectra(FRESH, seed=9)))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_and_survives_its_file(method, tmp_path):
    ensemble, model = fitted(method), resins.model()
    model = replace(model, estimator=replace(model.estimator, ensembles=(ensemble,)))
    save_property_model(model, tmp_path / "model")
    [loaded] = load_property_model(tmp_path / "model").estimator.ensembles
    assert explained(loaded) == pytest.approx(explained(ensemble))
    assert explained(loaded) > 0.4


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_every_option_learns(options):
    assert explained(fitted("lightgbm", **options)) > 0.4


@pytest.mark.parametrize("method", ["extra-trees", "pls"])
def test_three_selected_bands_suffice_and_only_they_are_reported_as_important(method):
    ensemble = fitted(method, preprocessing="snv", top_bands=3, log_target=True)
    important = np.flatnonzero(band_importance(ensemble, resins.samples()))
    assert important.tolist() == ensemble.members[0].scaling.columns.tolist()
    assert len(important) == 3
    assert explained(ensemble) > 0.7


@pytest.mark.parametrize("pipeline", PAPER_PIPELINES)
def test_preprocessing_removes_gain_and_offset(pipeline):
    samples = resins.samples()
    plain, changed = (
        preprocess(samples.bands, spectra, pipeline, samples.spectra.mean(axis=0))
        for spectra in (samples.spectra, 0.6 * samples.spectra + 0.1)
    )
    assert changed == pytest.approx(plain, abs=1e-9)


def test_options_that_cannot_apply_are_refused():
    samples, rng = resins.samples(), np.random.default_rng(0)
    with pytest.raises(InputError, match="--log-target needs a --method"):
        choose_fit(None, log_target=True)
    with pytest.raises(InputError, match="no method 'folded'"):
        choose_fit("folded")
    with pytest.raises(InputError, match="made from pixels"):
        Recipe("pls", representation="clustered")(samples, rng)
    with pytest.raises(InputError, match="values over 0"):
        Recipe("pls", log_target=True)(replace(samples, values=samples.values - 10), rng)


def test_a_file_holds_plain_arrays_and_any_change_to_it_is_noticed(tmp_path):
    path = tmp_path / "model"
    save_property_model(resins.model(), path)
    assert all(name.endswith((".json", ".npy")) for name in zipfile.ZipFile(path).namelist())
    header, arrays = read_container(path)
    for damage in (
        (header, arrays | {"3": arrays["3"] + 1}),
        (header | {"model": {"class": "Popen", "fields": {}}}, arrays),
    ):
        write_container(path, *damage)
        with pytest.raises(InputError, match="damaged"):
            load_property_model(path)
