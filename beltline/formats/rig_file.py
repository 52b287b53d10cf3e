"""rig.toml: the cameras of a rig, their captures and their markers."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from beltline.errors import InputError
from beltline.formats.text import decode, read_bytes
from beltline.spectra.ranges import preset_ranges

Positive = Annotated[FiniteFloat, Field(gt=0)]
OR_PRESET = BeforeValidator(lambda given: preset_ranges(given) if isinstance(given, str) else given)


class CameraEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    capture: Path  # from the folder of rig.toml
    name: str | None = None
    markers: list[tuple[FiniteFloat, FiniteFloat]] = []
    ranges_nm: Annotated[list[tuple[FiniteFloat, FiniteFloat]], OR_PRESET] = []
    # These three take the place of what the capture says or suggests.
    wavelength_nm: list[Positive] | None = None
    line_rate_hz: Positive | None = None
    saturation: Positive | None = None


class RigFile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    use_line_rates: bool = True
    cameras: list[CameraEntry] = Field(min_length=1, max_length=16)


def read_rig_file(path: Path) -> RigFile:
    try:
        return RigFile.model_validate(tomllib.loads(decode(read_bytes(path, 1)) or ""))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(p + 1 if isinstance(p, int) else p) for p in fault["loc"])
        raise InputError(f"{path}, {place}: {fault['msg']}.") from None
