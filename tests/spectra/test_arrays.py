import os
import subprocess
import sys

SOURCE = "from beltline.spectra.arrays import kernel\n@kernel\ndef one(): return 1\nprint(one())"


def test_kernels_are_cached_away_from_a_locked_package_and_run_with_no_cache_at_all(tmp_path):
    (tmp_path / "kernels.py").write_text(SOURCE)
    (tmp_path / "__pycache__").touch()  # a file in a folder's place stops even root

    def run(cache):
        settings = {"HOME": cache, "XDG_CACHE_HOME": cache, "NUMBA_CACHE_DIR": ""}
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        command = [sys.executable, tmp_path / "kernels.py"]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    assert run(tmp_path / "home").stdout == "1\n"
    assert list((tmp_path / "home").rglob("kernels.one-*.nbi"))
    assert "NUMBA_CACHE_DIR" in run(tmp_path / "__pycache__").stderr
