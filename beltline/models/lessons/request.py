"""What a user asks a model to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from beltline.errors import InputError
from beltline.models.lessons.captures import Source
from beltline.models.lessons.gathering import Ranges


@dataclass(frozen=True)
class Request:
    """The inputs and options of `beltline train`."""

    inputs: Sequence[str | Path]  # a capture may be written as NAME=PATH
    sensor: str = "nir"
    target: str | None = None
    group: str | None = None
    labels: Sequence[Path | str] = ()
    joins_nm: Sequence[float] = ()
    ranges_nm: Ranges = ()
    laser_nm: float | None = None
    whole_frame: bool = False
    seed: int = 0
    sheet: Path | None = None
    finish: str | None = None
    numeric: bool = False

    def paths(self) -> list[Path]:
        return [_name_and_path(str(each))[1] for each in self.inputs]

    def sources(self) -> list[Source]:
        """The inputs as captures."""
        named = [_name_and_path(str(each)) for each in self.inputs]
        if self.labels and len(self.labels) != len(named):
            raise InputError(
                f"Expected {len(named)} --labels, one a capture, but found {len(self.labels)}."
            )
        images: Sequence[Path | None] = [*map(Path, self.labels)] or [None] * len(named)
        pairs = zip(named, images, strict=True)
        return [Source(path, image, name) for (name, path), image in pairs]


def _name_and_path(text: str) -> tuple[str | None, Path]:
    name, _, rest = text.partition("=")
    if Path(text).exists():
        return None, Path(text)
    if rest and Path(rest).expanduser().exists():
        return name, Path(rest).expanduser()
    raise InputError(f"{rest or text} does not exist.")
