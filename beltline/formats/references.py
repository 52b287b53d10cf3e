"""The dark and white references that lie beside a scene."""

import logging
import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from beltline.errors import InputError
from beltline.formats.envi import DATA_SUFFIXES, Cube, IncompleteError, open_cube, totals

log = logging.getLogger(__name__)

# DARKREF_belt belongs to the scene `belt`; darkReference to every scene of its folder.
REFERENCE = re.compile(r"(?P<kind>dark|white)[_ -]?ref(?:erence)?(?:[_ -](?P<scene>.*))?")
KINDS = ("dark", "white")
SAME_BAND_NM = 1.0


def is_scene_header(path: Path | str) -> bool:
    """Whether this names an ENVI header that is neither a reference nor a hidden file."""
    name = os.path.basename(path)  # noqa: PTH119
    return _is_header(name) and not REFERENCE.fullmatch(_name(name))


def find_references(scene: Cube) -> tuple[Cube, Cube] | None:
    """The scene's dark and white references, or None if it has neither."""
    path = scene.header.path
    # A watched folder may be too large to list for each scene, or to make a Path of each name.
    usual = {kind: path.with_name(f"{kind.upper()}REF_{path.name}") for kind in KINDS}
    if all(map(Path.is_file, usual.values())):
        return _open_pair(scene, usual)
    names = sorted(filter(_is_header, os.listdir(path.parent)))  # noqa: PTH208
    headers = {_name(header): header for header in names}
    pairs: dict[str, dict[str, Path]] = {}
    for name, header in headers.items():
        if match := REFERENCE.fullmatch(name):
            pairs.setdefault(match["scene"] or "", {})[match["kind"]] = path.with_name(header)
    shared = [name for name in pairs if name not in headers]
    if own := pairs.get(_name(path.name)):
        return _open_pair(scene, own)
    if len(shared) == 1 or "" in shared:
        pair = pairs[min(shared)]
        if len(pair) == 2 or not _of_another_camera(open_cube(*pair.values()), scene):
            return _open_pair(scene, pair)
        log.warning("%s is not used for %s: it is of another camera.", *pair.values(), path.name)
    elif pairs and scene.dtype.kind != "f" and scene.header.scale is None:
        raise IncompleteError(
            f"{path} has no DARKREF_{path.name} and WHITEREF_{path.name} beside it. "
            "The references in its folder bear other names."
        )
    return None


def mean_line(reference: Cube, scene: Cube) -> NDArray[np.float32]:
    """A reference averaged over its lines, in the scene's bands and units."""
    matched = replace(reference, kept=_matching_bands(reference, scene))
    total, count = totals(matched.rows, (reference.lines, len(scene.kept), scene.samples))
    own_scale = reference.header.scale
    factor = (scene.header.scale or own_scale) / own_scale if own_scale else 1
    return np.array(factor * total / np.where(count, count, np.nan), np.float32)


def _open_pair(scene: Cube, pair: dict[str, Path]) -> tuple[Cube, Cube] | None:
    found = {kind: open_cube(path) for kind, path in pair.items()}
    if scene.header.scale and not any(cube.header.scale for cube in found.values()):
        return None  # the scene is reflectance already, and these are the counts behind it
    for kind, other in (KINDS, KINDS[::-1]):
        if kind not in found:
            name = pair[other].name
            missing = (kind.upper() if name[:4].isupper() else kind) + name[len(other) :]
            raise IncompleteError(
                f"{scene.header.path} has a {other} reference but no {kind} one. "
                f"Put {missing} and its data beside it."
            )
    return found["dark"], found["white"]


def _matching_bands(reference: Cube, scene: Cube) -> NDArray[np.integer]:
    ours, theirs = scene.header, reference.header
    if (reference.samples, reference.stored_bands) != (scene.samples, scene.stored_bands):
        raise InputError(
            f"{theirs.path} is {reference.samples} pixels wide by {reference.stored_bands} bands, "
            f"but {ours.path.name} is {scene.samples} by {scene.stored_bands}. "
            "Record the reference with the scan's binning."
        )
    our_nm, their_nm = ours.wavelength_nm, theirs.wavelength_nm
    if our_nm is None or their_nm is None:
        return scene.kept
    bands = np.empty(len(our_nm), int)
    bands[our_nm.argsort(kind="stable")] = their_nm.argsort(kind="stable")
    if (gap_nm := np.abs(their_nm[bands] - our_nm).max()) > SAME_BAND_NM:
        raise InputError(
            f"The wavelengths of {theirs.path} differ from those of {ours.path.name} by up to "
            f"{gap_nm:.1f} nm. Record the reference with the scan's camera and bands."
        )
    return bands[scene.kept]


def _of_another_camera(reference: Cube, scene: Cube) -> bool:
    return reference.samples != scene.samples and reference.stored_bands != scene.stored_bands


def _is_header(name: str) -> bool:
    return name.lower().endswith(".hdr") and not name.startswith(".")


def _name(header: str) -> str:
    """`belt`, for belt.hdr and for Belt.raw.hdr."""
    name = header.lower().removesuffix(".hdr")
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and dot + suffix in DATA_SUFFIXES else name
