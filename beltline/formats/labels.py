"""Label images: ENVI classifications and PNGs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageColor
from spectral.io.envi import write_envi_header

from beltline.errors import InputError
from beltline.formats.colours import colours
from beltline.formats.envi import find_header, open_cube
from beltline.spectra.arrays import Array, Integers

MOST_PIXELS = 2**28
MOST_CLASSES = 2**16 - 1


def read_labels(path: Path | str) -> tuple[Integers, dict[int, str]]:
    """An image (lines, samples) in which 0 is unlabelled, and the name of each class in it."""
    path = Path(path)
    is_envi = path.suffix.lower() != ".png" and find_header(path)
    image, names = _read_envi(path) if is_envi else (_read_png(path), [])
    numbers = np.unique(image)
    wrong = numbers[~((numbers >= 0) & (numbers <= MOST_CLASSES) & (numbers == np.round(numbers)))]
    if len(wrong):
        raise InputError(
            f"{path} holds the value {wrong[0]}, but classes are whole numbers "
            f"from 0 to {MOST_CLASSES}."
        )
    known = dict(enumerate(names))
    return image.astype(np.int32), {n: known.get(n) or str(n) for n in map(int, numbers) if n}


def classification_image(
    path: Path | str, lines: int, samples: int, names: Sequence[str]
) -> np.memmap[Any, Any]:
    """Create an ENVI classification to fill in: 0 is the belt, and i + 1 is `names[i]`."""
    path, wide = Path(path), len(names) > 255
    data_path = path.with_suffix(".img")
    image = np.memmap(data_path, "<u2" if wide else "u1", "w+", shape=(lines, samples))
    palette = colours(names)
    shades = ["black", *(palette[name] for name in names)]
    header = {"samples": samples, "lines": lines, "bands": 1, "header offset": 0}
    write_envi_header(
        path.with_suffix(".hdr"),
        header
        | {
            "file type": "ENVI Classification",
            "data type": 12 if wide else 1,
            "interleave": "bsq",
            "byte order": 0,
            "classes": len(shades),
            "class names": ["Unclassified", *map(_harmless, names)],
            "class lookup": [part for shade in shades for part in ImageColor.getrgb(shade)],
        },
    )
    return image


def _harmless(name: str) -> str:
    """ENVI has no escapes, so what would end a name, a list or a line is replaced."""
    return re.sub(r"[,{}]", "_", " ".join(name.replace("\0", " ").split())) or "_"


def _read_envi(path: Path) -> tuple[Array, list[str]]:
    cube = open_cube(path)
    if cube.stored_bands != 1:
        raise InputError(f"{path} has {cube.stored_bands} bands, but a label image has one.")
    if cube.lines * cube.samples > MOST_PIXELS:
        raise InputError(f"{path} has more than {MOST_PIXELS:,} pixels, the limit for labels.")
    names = [name.strip() for name in cube.header.entries.get("class names", "").split(",")]
    return np.nan_to_num(cube.rows(0, cube.lines)[:, 0]), names


def _read_png(path: Path) -> Array:
    try:
        with Image.open(path, formats=["PNG"]) as picture:
            image, mode = np.asarray(picture), picture.mode
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(
            f"Cannot read {path} as labels ({error}). An ENVI classification or a PNG works."
        ) from None
    if image.ndim == 2:
        return image.astype(np.uint16)
    if mode.endswith("A"):
        image = image[..., :-1] * (image[..., -1:] > 0)
    if (image != image[..., :1]).any():
        raise InputError(
            f"{path} is in colour. Save it as a grey or indexed PNG whose values are class numbers."
        )
    return image[..., 0]
