from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.errors import InputError, ModelMismatchError
from beltline.models.properties.model import estimate
from beltline.models.properties.samples import gather_samples
from beltline.models.properties.scores import r2, score
from beltline.models.properties.training import pooled, train_property
from beltline.spectra.preprocessing import Bands
from tests import belts, resins

FRESH = resins.rates(1000, seed=9)


def test_intervals_cover_nine_in_ten_new_samples_and_widen_with_the_rate():
    found = estimate(resins.model(150, blur=0.4), resins.NM, resins.spectra(FRESH, False, 0.4, 9))
    covered = (found.low <= FRESH) & (found.high >= FRESH)
    assert 0.85 < covered.mean() < 0.96
    assert found.in_domain.mean() > 0.97
    width, high = found.high - found.low, found.value > np.median(found.value)
    assert width[high].mean() > 1.5 * width[~high].mean()


def test_each_spectrum_goes_to_the_model_of_its_finish():
    clear = np.arange(len(FRESH)) % 2 == 0
    model, spectra = resins.model(finishes=True), resins.spectra(FRESH, clear, seed=9)
    found = estimate(model, resins.NM, spectra)
    assert (
        np.take(model.finishes, found.finish).tolist() == np.where(clear, "clear", "white").tolist()
    )
    together = estimate(train_property(pooled(resins.samples(finishes=True))), resins.NM, spectra)
    assert r2(np.log(FRESH), np.log(found.value)) > 0.9 > r2(np.log(FRESH), np.log(together.value))


def test_a_rare_finish_shares_one_model_with_the_others(caplog):
    samples = replace(resins.samples(20), finishes=np.array(["clear"] * 3 + ["white"] * 17))
    assert train_property(samples).finishes == ("",)
    assert "'clear' has 3 samples" in caplog.text


def test_repeated_readings_of_meaningless_values_earn_no_score():
    spectra = np.repeat(resins.spectra(resins.rates(25)), 4, axis=0)
    values, names = np.repeat(resins.rates(25, seed=5), 4), np.repeat(np.arange(25), 4)
    model = train_property(gather_samples(Bands(resins.NM), spectra, values, names))
    assert score(model.held_out).r2 < 0.1


def test_a_foreign_spectrum_is_outside_the_domain_and_a_flat_one_has_no_value():
    model = resins.model()
    found = estimate(model, resins.NM, [belts.SPECTRA["PET"], np.ones(40), np.full(40, np.nan)])
    assert not found.in_domain.any()
    assert found.low[0] <= model.held_out.measured.min()
    assert found.high[0] >= model.held_out.measured.max()
    assert np.isnan(found.value[1:]).all()


def test_bands_that_do_not_cover_the_models_are_refused():
    with pytest.raises(ModelMismatchError, match="needs bands from 1000 to 1700"):
        estimate(resins.model(), resins.NM[:20], belts.SPECTRA["PP"][:20])


def test_a_property_may_be_negative_and_its_unit_changes_nothing():
    samples = resins.samples(20)
    samples = replace(samples, values=np.log(samples.values) - 5)
    plain = train_property(samples).held_out
    scaled = train_property(replace(samples, values=1e-4 * samples.values)).held_out
    assert score(plain).r2 > 0.8
    assert scaled.estimated == pytest.approx(1e-4 * plain.estimated, rel=1e-4)


@pytest.mark.parametrize("rates", [[5.0] * 9 + [50.0], list(range(1, 11))])
def test_the_fewest_samples_give_finite_answers(rates):
    samples = gather_samples(Bands(resins.NM), resins.spectra(rates), rates)
    found = estimate(train_property(samples), resins.NM, samples.spectra)
    assert np.isfinite([found.value, found.low, found.high]).all()


@given(st.lists(st.integers(1, 4), min_size=10, max_size=40), st.integers(0, 99))
def test_splits_hold_out_every_sample_once_and_whole(readings, seed):
    names = np.repeat(np.arange(len(readings)), readings)
    values = resins.rates(len(names), seed)
    samples = gather_samples(Bands(resins.NM), resins.spectra(values), values, names)
    splits = samples.splits(np.random.default_rng(seed))
    assert sorted(np.concatenate([held for _, held in splits])) == list(range(len(names)))
    assert not any(set(names[taught]) & set(names[held]) for taught, held in splits)


@pytest.mark.parametrize(
    ("values", "finishes", "message"),
    [
        ([1, 2, 3] + [np.nan] * 9, None, "at least 10 samples.*there are 3"),
        ([7] * 12, None, "nothing to learn"),
        (range(12), ["white"] * 11 + [""], "'12' has no finish"),
    ],
)
def test_samples_that_cannot_teach_are_refused(values, finishes, message):
    with pytest.raises(InputError, match=message):
        gather_samples(Bands(resins.NM), resins.spectra(resins.rates(12)), values, None, finishes)
