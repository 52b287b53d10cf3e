import numpy as np
import pytest

from beltline.errors import InputError
from beltline.models.classify import judge_spectra
from beltline.models.file import describe_model, load_model, save_model
from beltline.models.methods.peaks import peaks_present, select_peaks
from beltline.models.training import train_on_spectra
from beltline.spectra.preprocessing import Bands
from tests.raman import AXIS, BANDS, model, spectrum, table


def test_peaks_are_found_by_their_prominence_in_counts():
    spectra = np.array([spectrum("PS"), spectrum("PS", strength=200)])
    strong, weak = peaks_present(Bands(AXIS), spectra)
    assert AXIS[strong] == pytest.approx(list(BANDS["PS"]), abs=2)
    assert AXIS[weak] == pytest.approx([1001], abs=2)


def test_features_are_unique_peaks_and_those_over_30_points_apart():
    counts = np.array([[1, 0, 9, 9, 10, 0], [0, 1, 5, 7, 10, 0]])  # in ten spectra of each class
    present = np.vstack([np.arange(10)[:, None] < row for row in counts])
    assert select_peaks(present, np.repeat([0, 1], 10)).tolist() == [0, 1, 2]


def test_a_saved_model_names_materials(tmp_path):
    save_model(model("peaks"), tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    verdicts = judge_spectra(loaded, AXIS, [spectrum(name) for name in ("PP", "PS", "HDPE", "POM")])
    assert verdicts.materials(loaded.classes) == ["PP", "PS", "HDPE", "unknown"]


def test_the_important_peak_is_the_one_that_differs(tmp_path):
    values, names = table()
    kinds = train_on_spectra(AXIS, values[:20], names[:20], sensor="raman", method="peaks")
    save_model(kinds, tmp_path / "model")
    first, *_ = describe_model(tmp_path / "model")["important_peaks"]
    assert first["shift_per_cm"] == 1416
    assert first["importance"] > 0.5


def test_normalised_spectra_are_refused_with_the_cause():
    values, names = table()
    with pytest.raises(InputError, match="raw counts"):
        train_on_spectra(AXIS, values / values.max(), names, sensor="raman", method="peaks")
