"""The model file's envelope: a NumPy archive of plain arrays, and a JSON header. No pickle."""

import io
import json
import zipfile
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from beltline.errors import InputError
from beltline.spectra.arrays import Array
from beltline.text import write_whole

FORMAT_VERSION = 1
HEADER = "beltline-model.json"
LARGEST_BYTES = 2**30  # unpacked


def write_container(path: Path, header: dict[str, Any], arrays: dict[str, Array]) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(HEADER, json.dumps({"format_version": FORMAT_VERSION} | header))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    write_whole(path, content.getvalue())


def origin(seed: int) -> dict[str, Any]:
    """What the provenance of every model says."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return {"trained_at": now, "beltline": version("beltline"), "seed": seed}


def is_container(path: Path) -> bool:
    """Goes by the first member's name, so a file that was cut short is still recognised."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(30 + len(HEADER))
    return start.startswith(b"PK") and start.endswith(HEADER.encode())


def read_container(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    if not is_container(path):
        problem = "is not a Beltline model" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Make a model with `beltline train`.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
                raise InputError(f"{path} unpacks to over 1 GiB, which is the limit for a model.")
            header = json.loads(archive.read(HEADER))
            if (found := header["format_version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{path} has model format {found}, but this Beltline reads up to "
                    f"{FORMAT_VERSION}. Upgrade Beltline, or train the model again."
                )
            return header, {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()[1:]
            }
    except InputError:
        raise
    except Exception as error:  # damage shows in many ways
        raise damaged(path) from error


def damaged(path: Path) -> InputError:
    return InputError(f"The model {path} is damaged. Copy it again, or train it again.")


def digest(settings: dict[str, Any], arrays: dict[str, Array]) -> str:
    content = xxhash.xxh3_64(json.dumps(settings, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        content.update(f"{name}{array.dtype.str}{array.shape}".encode() + array.tobytes())
    return content.hexdigest()[:12]
