"""rig.toml: the cameras of a rig, their captures and their markers."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from beltline.schemas.settings import PlantPath, Positive, Settings
from beltline.spectra.ranges import preset_ranges

OR_PRESET = BeforeValidator(lambda given: preset_ranges(given) if isinstance(given, str) else given)


class CameraEntry(Settings):
    capture: PlantPath
    name: str | None = None
    markers: list[tuple[float, float]] = Field(default_factory=list)
    ranges_nm: Annotated[list[tuple[float, float]], OR_PRESET] = Field(default_factory=list)
    # These three take the place of what the capture says or suggests.
    wavelength_nm: list[Positive] | None = None
    line_rate_hz: Positive | None = None
    saturation: Positive | None = None


class RigFile(Settings):
    version: Literal[1] = 1
    use_line_rates: bool = True
    cameras: list[CameraEntry] = Field(min_length=1, max_length=16)
