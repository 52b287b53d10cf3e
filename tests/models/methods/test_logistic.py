from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.formats.spectra import read_raman
from beltline.models.classify import judge_spectra
from beltline.models.training import train_on_spectra
from tests.raman import AXIS, BANDS, FOREIGN, model, spectrum, table

materials, seeds = st.sampled_from(list(BANDS)), st.integers(0, 10**5)


def named(values, axis=AXIS, owner=None, by=None):
    by = by or model()
    return judge_spectra(by, axis, values, owner).materials(by.classes)


@given(materials, seeds, st.floats(1e-6, 1e6), st.floats(0, 1e4))
def test_exposure_and_dark_level_change_nothing(material, seed, gain, dark):
    values = spectrum(material, seed)
    verdicts = judge_spectra(model(), AXIS, [values, gain * (values + dark)])
    assert verdicts.materials(model().classes) == [material] * 2
    assert np.ptp(verdicts.confidence) < 1e-4


@given(materials, seeds, st.floats(-12, 12), st.integers(400, 2048))
def test_another_instrument_with_spikes_gives_the_same_name(material, seed, error, pixels):
    axis = np.linspace(550, 1850, pixels)
    values = spectrum(material, seed, axis + error)
    values[seed % 50 :: pixels // 4] += 60_000
    assert named(values, axis) == [material]


@given(seeds)
def test_what_is_foreign_or_weak_is_unknown(seed):
    spikes = np.where(np.isin(AXIS, [1064, 1130, 1296, 1440]), 5000.0, 0)
    glow, empty = spectrum("PP", seed, strength=0), np.full(len(AXIS), np.nan)
    strangers = [spectrum(material, seed) for material in FOREIGN]
    assert set(named([*strangers, glow, glow + spikes, spikes, AXIS, empty])) == {"unknown"}


def test_readings_that_missed_the_object_do_not_outvote_one_that_hit():
    readings = [spectrum("PS", seed, strength=0) for seed in range(4)] + [spectrum("LDPE")]
    assert named(readings, owner=np.zeros(5, int)) == ["LDPE"]


def test_soot_on_pieces_of_every_class_is_unknown_but_a_variant_of_one_is_not():
    def sooty(seed):
        return spectrum("PP", seed, strength=0) + 900 / (1 + ((AXIS - 1590) / 25) ** 2)

    values, names = table()
    more = [*map(sooty, range(8)), spectrum("POM", 1), spectrum("POM", 2)]
    labels = [*names, *BANDS, *BANDS, "PP", "PP"]
    taught = train_on_spectra(AXIS, np.vstack([values, more]), labels, sensor="raman")
    assert named([sooty(99), spectrum("POM", 3)], by=taught) == ["unknown", "PP"]


def test_one_spectrum_of_each_class_is_enough():
    taught = train_on_spectra(AXIS, *table(each=1), sensor="raman")
    assert named([spectrum(material) for material in BANDS], by=taught) == list(BANDS)


@cache
def weathered(shared):
    rows = pd.read_csv(shared / "tables/raman_polymers.csv.gz")[::4]
    bands = rows.columns[3:]
    return train_on_spectra(bands.astype(float), rows[bands], rows.material, sensor="raman")


@pytest.mark.parametrize(
    ("name", "material"),
    [
        ("bwtek_bwspec_ps.txt", "PS"),
        ("horiba_ps.txt", "PS"),
        ("renishaw_invia_ps.spc", "PS"),
        ("witec_ps.txt", "PS"),
        ("enlighten4_pe.csv", "PE"),
        ("openspecy_hdpe.csv", "PE"),
        ("enlighten4_acetonitrile.csv", "unknown"),
        ("renishaw_adamantane.jdx", "unknown"),
        ("ocean_r2000_tannic_acid.jdx", "unknown"),
    ],
)
def test_a_model_carries_over_to_real_instruments(shared, name, material):
    export = read_raman(shared / "raman_exports" / name)
    assert named(export.values, export.axis, by=weathered(shared)) == [material]
