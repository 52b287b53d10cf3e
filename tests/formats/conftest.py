import numpy as np
import pytest

CODES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13}
AXES = {"bil": (0, 1, 2), "bip": (0, 2, 1), "bsq": (1, 0, 2)}


@pytest.fixture
def counts():
    """A scene of (lines, bands, samples) in which every value differs."""
    return np.arange(60, dtype=np.uint16).reshape(5, 3, 4)


@pytest.fixture
def write_cube(tmp_path):
    """Write (lines, bands, samples) as ENVI. Other keywords become entries of the header."""

    def write(name, cube, interleave="bil", offset=0, suffix=".raw", **entries):
        path = tmp_path / f"{name}.hdr"
        path.parent.mkdir(parents=True, exist_ok=True)
        header = dict(zip(("lines", "bands", "samples"), cube.shape, strict=True))
        header |= {"interleave": interleave, "data type": CODES[cube.dtype.str[1:]]}
        header |= {"byte order": 1} if cube.dtype.str[0] == ">" else {}
        header |= {"header offset": offset} if offset else {}
        for key, value in entries.items():
            listed = isinstance(value, list)
            header[key.replace("_", " ")] = f"{{{str(value)[1:-1]}}}" if listed else value
        path.write_text("ENVI\n" + "".join(f"{key} = {value}\n" for key, value in header.items()))
        data = bytes(offset) + cube.transpose(AXES[interleave]).tobytes()
        (tmp_path / f"{name}{suffix}").write_bytes(data)
        return path

    return write
