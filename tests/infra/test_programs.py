import pytest

from beltline.errors import BeltlineError
from beltline.infra.programs import cached


def test_a_folder_is_filled_once_and_a_failed_filling_leaves_no_trace(tmp_path):
    def fail(folder):
        (folder / "half.jar").touch()
        raise OSError("No space left on device")

    with pytest.raises(BeltlineError, match="No space left"):
        cached(tmp_path / "jars", fail)
    cached(tmp_path / "jars", lambda folder: (folder / "whole.jar").touch())
    assert [path.name for path in cached(tmp_path / "jars", fail).glob("*.jar")] == ["whole.jar"]
