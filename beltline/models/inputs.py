"""Tell apart the kinds of input that a model can be trained from."""

from collections.abc import Sequence
from pathlib import Path

from beltline.errors import InputError
from beltline.models.examples import Examples
from beltline.models.gathering import Ranges


def read_examples(
    inputs: Sequence[str],
    sensor: str = "nir",
    target: str | None = None,
    group: str | None = None,
    labels: Sequence[Path] = (),
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
    whole_frame: bool = False,
    seed: int = 0,
) -> Examples:
    """Tables with a `target`, captures with `labels`, or captures written as MATERIAL=PATH."""
    named = [_material_and_path(text) for text in inputs]
    paths = [path for _, path in named]
    if target is not None:
        from beltline.models.tables import examples_from_tables

        if labels:
            raise InputError("--target is for a table and --labels for a capture. Give one only.")
        return examples_from_tables(paths, sensor, target, group, joins_nm, ranges_nm)

    from beltline.models.captures import Source, examples_from_captures

    if sensor == "raman" or group is not None or (len(paths) == 1 and not labels):
        raise InputError(
            "Say what the materials are: --target COLUMN for a table, --labels IMAGE for a "
            "capture, or two or more captures of one material each, as MATERIAL=CAPTURE."
        )
    if not labels:
        sources = [Source(path, material=material) for material, path in named]
    elif len(labels) == len(paths):
        sources = [Source(path, image) for path, image in zip(paths, labels, strict=True)]
    else:
        raise InputError(f"Expected {len(paths)} --labels, one a capture, but found {len(labels)}.")
    return examples_from_captures(sources, joins_nm, ranges_nm, whole_frame, seed)


def _material_and_path(text: str) -> tuple[str | None, Path]:
    material, _, rest = text.partition("=")
    if Path(text).exists():
        return None, Path(text)
    if rest and Path(rest).expanduser().exists():
        return material, Path(rest).expanduser()
    raise InputError(f"{rest or text} does not exist.")
