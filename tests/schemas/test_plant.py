import pytest
from click.testing import CliRunner

from beltline.cli import main
from beltline.errors import InputError
from beltline.schemas.plant import mass_per_area, read_plant


@pytest.fixture
def path(tmp_path):
    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 0
    return tmp_path / "plant.toml"


def test_the_first_plant_file_is_valid_and_never_overwritten(path):
    assert read_plant(path).scanner("packaging").model == path.parent / "models/packaging.model"
    assert CliRunner().invoke(main, ["init", str(path.parent)]).exit_code == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_the_same(path, encoding):
    path.write_text(path.read_text("utf-8").replace("My plant", "Süd"), "utf-8")
    clean = read_plant(path)
    text = path.read_text("utf-8").replace('"inbox/packaging"', r"'inbox\packaging'")
    path.write_text(text, encoding, newline="\r\n")
    assert read_plant(path) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pixel_width_mm", "pixel_widht_mm", r"scanner.pixel_widht_mm: .* Is it `pixel_width_mm`"),
        ("belt_speed_m_s = 1.0", "", "lines.packaging.scanner.belt_speed_m_s: is missing"),
        ("= 1.5", "= -1", "scanner.pixel_width_mm: .* greater than 0, but is -1"),
        ("= 1.5", "= 1,5", "is not TOML.*line"),
        ("inbox/packaging", r"inbox\packaging", "is not TOML.*Write a path with /"),
        ("inbox/packaging", r"inbox\belt", "scanner.watch: .*took a backslash for an escape"),
        ("inbox/packaging", "D:/inbox", "scanner.watch: .*a place on Windows"),
        ('"My plant"', "“My plant”", "curly quotes"),
        ('"UTC"', '"Vienna"', "time_zone: .*Vienna"),
        ("format = 1", "format = 9", "format: "),
        ("[page]", '[lines.b]\ntarget = "PE"\n[page]', "lines.b: needs either"),
        ("[page]", '[planner]\nyard = "y"\nline = "x"\n[page]', "planner.line: There is no line"),
        (
            "[page]",
            '[lines.b]\ntarget = "PE"\nraman = {model = "m", watch = "inbox"}\n[page]',
            "also watched by 'b'",
        ),
    ],
)
def test_mistakes_are_reported_by_key(path, old, new, message):
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_plant(path)


def test_a_material_with_no_mass_per_area_weighs_like_its_neighbours():
    assert mass_per_area({"steel": 20, "stone": 40, "wood": 9}, "unknown") == 20
    assert mass_per_area({}, "PP") == 1
