from click.testing import CliRunner

from beltline.cli import main
from beltline.models.file import load_model, save_model
from beltline.models.training import train_on_spectra
from beltline.producers.axis import AxisCheck
from beltline.schemas.plant import read_plant
from tests.plants import PEAKS, SHIFTS, raman, raman_model, write_plant


def test_a_line_takes_a_model_for_other_bands_only_with_a_new_sensor(tmp_path):
    path, names = write_plant(tmp_path), [*PEAKS] * 5
    spectra = [raman(name, seed) for seed, name in enumerate(names)]
    other = train_on_spectra(SHIFTS + 500, spectra, names, sensor="raman")
    save_model(other, tmp_path / "other.model")
    AxisCheck(read_plant(path), "probe")(SHIFTS)

    swap = ["model", str(path), "probe", str(tmp_path / "other.model")]
    refused = CliRunner().invoke(main, swap)
    assert (refused.exit_code, "from 600 to 1798" in refused.output) == (2, True)
    assert load_model(tmp_path / "probe.model").digest == raman_model().digest
    assert CliRunner().invoke(main, [*swap, "--new-sensor"]).exit_code == 0
    assert load_model(tmp_path / "probe.model").digest == other.digest
