import numpy as np
import pytest
from PIL import Image

from beltline.errors import InputError
from beltline.models.lessons import captures
from beltline.models.lessons.captures import Source, examples_from_captures
from tests import belts


def source(folder, picture, labels=None):
    belts.write_capture(folder, belts.record(picture))
    if labels is None:
        return Source(folder)
    Image.fromarray(labels.astype(np.uint8)).save(folder / "labels.png")
    return Source(folder, folder / "labels.png")


def test_captures_of_one_material_give_their_pieces_and_no_belt(tmp_path):
    pictures = {"PP": belts.scatter(96, 0, [belts.PP]), "PET": belts.scatter(96, 1, [belts.PET])}
    examples = examples_from_captures([source(tmp_path / n, p) for n, p in pictures.items()])
    assert examples.classes == ("PET", "PP")
    assert examples.labels.tolist() == [1] * 16 + [0] * 16
    assert (examples.scenes[0].pixels.mask == (pictures["PP"] > 0)).mean() > 0.99


def test_a_long_capture_is_sampled_and_keeps_its_rare_class(tmp_path, monkeypatch):
    monkeypatch.setattr(captures, "MOST_PIXELS", 2000)
    picture = np.vstack([belts.scatter(1200, 0, [belts.PP]), belts.scatter(24, 0, [belts.PET])])
    examples = examples_from_captures([source(tmp_path, picture, picture)])
    assert examples.scenes[0].pixels.mask.sum() < 4000 < (picture > 0).sum() / 4
    assert (examples.labels == 1).sum() == 4


def test_labels_of_another_size_are_refused(tmp_path):
    picture = belts.scatter(48)
    with pytest.raises(InputError, match=r"40 lines of 96 pixels, but .* has 48"):
        examples_from_captures([source(tmp_path, picture, picture[:40])])


def test_an_empty_belt_is_not_learnt_as_a_material(tmp_path):
    with pytest.raises(InputError, match="no pieces"):
        examples_from_captures([source(tmp_path, np.zeros((48, belts.WIDTH), int))])
