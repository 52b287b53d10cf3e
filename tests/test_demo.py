import json
import subprocess
import sys

import psutil
import pytest

from beltline.simulator.lines import LINES


def demo(folder, *options):
    argv = [sys.executable, "-m", "beltline", "demo", "--dir", folder, *options]
    return subprocess.run(argv, capture_output=True, text=True, check=False)


def test_the_demo_stores_what_it_fed_and_leaves_nothing_running(tmp_path):
    done = demo(tmp_path, "--seconds", "10", "--json", "--seed", "1")
    assert done.returncode == 0, done.stderr
    outcome = json.loads(done.stdout)
    assert outcome["plans"] >= 1
    assert outcome["lines"].keys() == LINES.keys()
    for line in outcome["lines"].values():
        # Some touching pieces of one material are counted as one, and the run is short.
        assert line["objects_stored"] == pytest.approx(line["objects_simulated"], rel=0.03, abs=3)
        assert line["purity_measured"] == pytest.approx(line["purity_true"], abs=0.03)
    melt_flow = outcome["lines"]["PP packaging"]["melt_flow"]
    # Of only some 150 objects, weighted by mass: with this seed, one grade is 0.102 off.
    assert melt_flow["grades_stored"] == pytest.approx(melt_flow["grades_true"], abs=0.15)
    assert melt_flow["no_value_share"] < 0.1
    commands = [" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if str(tmp_path) in command]


def test_a_folder_with_a_real_plant_is_left_alone(tmp_path):
    (tmp_path / "plant.toml").write_text('name = "Mine"')
    done = demo(tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "not a demo's" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ['name = "Mine"']
