import pytest

from beltline.formats.capture import open_capture
from beltline.models.load import find_belt
from beltline.spectra.calibration import Calibration
from tests import belts


@pytest.mark.parametrize(
    ("rows", "side", "doubted"), [(64, 12, True), (64, 0, False), (256, 12, False)]
)
def test_sides_that_could_be_pieces_are_named(tmp_path, caplog, rows, side, doubted):
    picture = belts.scatter(256)[:rows]
    picture[:, :24] = 0
    scene = belts.reflectance(picture)
    scene[:, :, :side] = 0.4
    belts.write_capture(tmp_path, belts.expose(scene))
    belt = find_belt(open_capture(tmp_path), Calibration.from_references(belts.DARK, belts.WHITE))
    assert belt.columns[0] == pytest.approx(side, abs=3)
    assert (f"{belt.columns[0]} columns on the left and 0" in caplog.text) == doubted
