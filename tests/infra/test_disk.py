import shutil

import pytest
from click.testing import CliRunner

from beltline.cli import main
from beltline.infra.disk import affordable_gb
from beltline.schemas.plant import read_plant
from tests.plants import write_plant


@pytest.fixture
def leave_free(monkeypatch):
    usage = shutil.disk_usage(".")
    return lambda free: monkeypatch.setattr(
        shutil, "disk_usage", lambda _: usage._replace(free=free)
    )


def test_a_full_disk_is_named_before_anything_starts(tmp_path, leave_free):
    leave_free(5_000_000)
    done = CliRunner().invoke(main, ["up", str(write_plant(tmp_path))])
    assert (done.exit_code, "is full: 5 MB are free" in done.output) == (1, True)


def test_strips_take_at_most_half_of_a_small_disk_unless_the_plant_file_says(tmp_path, leave_free):
    leave_free(12 * 10**9)
    for given, expected in [({}, 6), ({"strips_disk_gb": 9}, 9)]:
        plant = read_plant(write_plant(tmp_path, **given))
        served = plant.served_by({"strips_disk_gb": affordable_gb(plant)})
        assert served.services.strips_disk_gb == expected
