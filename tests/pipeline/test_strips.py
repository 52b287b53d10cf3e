import numpy as np
import pytest

from tests import belts
from tests.belts import PP, cut, draw, pieces, record, scatter


def test_each_object_has_its_place_size_and_mass():
    picture = draw("""
        ........
        .pp...t.
        .pp...t.
        ........
    """)
    pp, pet = pieces(cut(record(picture)), {"PP": 2.0})
    assert (pp.material, pp.row, pp.column, pp.area_px) == ("PP", 15.5, 15.5, 256)
    assert (pp.area_mm2, pp.mass_g) == pytest.approx((256 * 6, 256 * 6 * 2.0 / 1000))
    assert (pet.material, pet.area_px) == ("PET", 128)
    assert (pp.mass_assumed, pet.mass_assumed) == (False, True)


def test_objects_that_share_a_whole_side_are_split_by_material():
    picture = draw("""
        ......
        .pptt.
        .pptt.
        ......
    """)
    found = pieces(cut(record(picture)))
    assert [piece.material for piece in found] == ["PP", "PET"]
    assert [piece.area_px for piece in found] == pytest.approx([256, 256], abs=20)


def test_saturated_pixels_have_area_but_no_vote():
    picture = draw("..... .ppp. .ppp. .....")
    raw = record(picture)
    raw[12:15, :, 12:16] = 4095
    (piece,) = pieces(cut(raw))
    assert (piece.material, piece.area_px, piece.unusable_px) == ("PP", 384, 12)


def test_missing_readings_never_put_a_nan_in_a_result():
    raw = record(scatter(100, materials=[PP])).astype(np.float32)
    raw[:, :, 12] = np.nan
    raw[::7, 3, ::5] = np.inf
    found = pieces(cut(raw))
    assert [piece.material for piece in found] == ["PP"] * 16
    assert np.isfinite([[p.confidence, p.novelty, p.mass_g, p.row] for p in found]).all()


def test_a_foreign_object_is_unknown():
    scene = belts.reflectance(draw(".... .pp. .pp. ...."))
    scene[8:24, :, 8:24] = (0.5 * belts.dips(1050, 1450, 1600))[:, None]
    (piece,) = pieces(cut(belts.expose(scene)))
    assert (piece.material, piece.mass_assumed) == ("unknown", True)
