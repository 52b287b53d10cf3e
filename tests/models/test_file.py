import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from beltline.errors import InputError
from beltline.models import container
from beltline.models.classify import judge_spectra
from beltline.models.file import describe_model, is_model_file, load_model, save_model
from tests.models.plastics import CLASSES, NM, model, table


@pytest.fixture
def saved(tmp_path):
    save_model(model(), tmp_path / "model")
    return tmp_path / "model"


def test_a_saved_model_gives_the_same_answers(saved):
    loaded, (values, _) = load_model(saved), table(seed=1)
    before, after = (judge_spectra(each, NM, values) for each in (model(), loaded))
    assert (loaded.digest, loaded.validation) == (model().digest, model().validation)
    assert np.array_equal(before.confidence, after.confidence)
    assert np.array_equal(before.novelty, after.novelty)


def test_the_description_has_the_confusion_matrix_and_provenance(saved):
    found = describe_model(saved)
    assert found["confusion_columns"] == [*CLASSES, "unknown"]
    assert np.array_equal(found["validation"]["confusion"], 8 * np.eye(3, 4))
    assert found["provenance"]["objects"] == 24


@pytest.mark.parametrize("share", [0.01, 0.3, 0.7])
def test_a_cut_or_garbled_file_is_called_damaged(saved, share):
    content = saved.read_bytes()
    place = int(share * len(content))
    for broken in (content[:place], content[:place] + bytes(200) + content[place + 200 :]):
        saved.write_bytes(broken)
        assert is_model_file(saved)
        with pytest.raises(InputError, match="damaged"):
            load_model(saved)


def test_a_pickle_is_not_a_model(saved):
    saved.write_bytes(pickle.dumps({"classes": CLASSES}))
    with pytest.raises(InputError, match="not a Beltline model"):
        load_model(saved)


def test_a_newer_format_or_method_asks_for_an_upgrade(saved):
    header, arrays = container.read_container(saved)
    for change in ({"format_version": 2}, {"method": "os"}):
        container.write_container(saved, header | change, arrays)
        with pytest.raises(InputError, match="Upgrade"):
            load_model(saved)


def test_trees_that_point_outside_the_forest_are_refused(saved):
    weights = model().weights | {"nodes": model().weights["nodes"] + 10**6}
    save_model(replace(model(), weights=weights), saved)
    with pytest.raises(InputError, match="damaged"):
        load_model(saved)


def test_a_failed_save_leaves_the_old_model(saved):
    with pytest.raises(ValueError, match="pickle"):
        save_model(replace(model(), weights={"code": np.array([print])}), saved)
    assert load_model(saved).digest == model().digest
    assert list(saved.parent.iterdir()) == [saved]


def test_running_a_model_needs_no_training_library(saved):
    script = f"""
import sys
from beltline.models.classify import judge_spectra
from beltline.models.file import load_model
model = load_model({str(saved)!r})
judge_spectra(model, model.axis, model.axis)
sys.exit(bool({{"sklearn", "pandas", "torch"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
