import numpy as np
import pandas as pd
import pytest

from beltline.errors import InputError
from beltline.models.labelling.rules import find_rules, read_rules
from beltline.simulator import materials as m
from beltline.spectra.minima import find_minima

RULES = """
[[rules]]
material = "PP"
minima = [{ range_nm = [1290, 1080], position_nm = [1190, 1200], least_depth = 0.1 }]
[[rules]]
material = "flat"
minima = [{ range_nm = [1080, 1290], most_depth = 0.2 }]
[[rules]]
material = "pp "
minima = [{ range_nm = [1080, 1290], position_nm = [1215, 1220] }]
"""


def named(preset, nm, spectra):
    rules, _ = read_rules(find_rules(preset))
    inside = {(low, high): (low <= nm) & (nm <= high) for low, high in rules.ranges_nm}
    maps = {key: find_minima(nm[own], np.array(spectra)[:, own]) for key, own in inside.items()}
    return np.array(["", *rules.classes])[rules.apply(maps)].tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_rule_that_holds_wins(tmp_path, encoding):
    (tmp_path / "rules.toml").write_text(RULES, encoding, newline="\r\n")
    rules, _ = read_rules(tmp_path / "rules.toml")
    pixels = [(1195, 0.15), (1195, 0.05), (1217, 0.5), (1250, 0.5), (np.nan, 0), (np.nan, np.nan)]
    assert rules.classes == ["PP", "flat"]
    assert rules.apply({(1080, 1290): np.transpose(pixels)}).tolist() == [1, 2, 1, 0, 2, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1190, 1200]", "[1.19, 1.2]", "rules 1 minima 1: position_nm must lie within range_nm"),
        ("most_depth = 0.2", "most_depth = 20", "rules 2 minima 1 most_depth"),
        ("most_depth", "max_depth", "max_depth"),
        ('"flat"', "flat", "line 6"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    (tmp_path / "rules.toml").write_text(RULES.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_rules(tmp_path / "rules.toml")


@pytest.mark.parametrize("error_nm", [-10, 0, 10])
def test_the_nir_preset_bears_a_camera_that_is_a_little_off(error_nm):
    nm = np.linspace(935, 1720, 224)
    spectra = [x.reflectance(nm) for x in (m.HDPE, m.WHITE_PP, m.WHITE_PS, m.CLEAR_PET, m.PAPER)]
    assert named("nir", nm + error_nm, spectra) == ["PE", "PP", "PS", "PET", ""]


@pytest.mark.parametrize("error_nm", [-10, 0, 10])
def test_the_nir_preset_names_measured_resins(shared, error_nm):
    table = pd.read_csv(shared / "tables" / "nir_resins.csv")
    spectra = table.iloc[:, 3:]
    found = named("nir", spectra.columns.to_numpy(float) + error_nm, spectra)
    assert found == [material[-2:] for material in table.material]
