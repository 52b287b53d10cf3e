"""The plant file."""

import json
import statistics
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from beltline.errors import InputError
from beltline.schemas.melt_flow import MeltFlow
from beltline.schemas.planner import Planner
from beltline.schemas.quality import USUAL_SHIFTS, Alerts, Shifts, Specification
from beltline.schemas.services import Page, Retention, Services
from beltline.schemas.settings import Name, PlantPath, Positive, Settings
from beltline.schemas.settings_file import read_toml

ASSUMED_KG_M2 = 1.0  # about a millimetre of plastic


class Scanner(Settings):
    """A line-scan camera, or a rig of them."""

    model: PlantPath
    pixel_width_mm: Positive
    belt_speed_m_s: Positive
    line_rate_hz: Positive | None = None  # for captures whose header has no `fps`, and for pushing
    saturation: Positive | None = None
    watch: PlantPath | None = None


class Probe(Settings):
    """A Raman probe."""

    model: PlantPath
    watch: PlantPath | None = None
    laser_nm: Positive | None = None


class Line(Settings):
    """A stream of material. It has one sensor, so nothing on it is seen twice."""

    target: Annotated[list[Name], Field(min_length=1)] | Name
    scanner: Scanner | None = None
    raman: Probe | None = None
    mass_per_area_kg_m2: dict[Name, Positive] = Field(default_factory=dict)
    melt_flow: MeltFlow | None = None
    specification: Specification | None = None
    to_baler_s: Annotated[float, Field(ge=0)] = 0  # from the sensor

    @model_validator(mode="after")
    def _one_sensor(self) -> Self:
        if (self.scanner is None) == (self.raman is None):
            raise ValueError("needs either a `scanner` table or a `raman` table")
        if self.melt_flow and self.raman:
            raise ValueError("`melt_flow` is estimated from a camera, so it needs a `scanner`")
        return self

    @property
    def sensor(self) -> Scanner | Probe:
        sensor = self.scanner or self.raman
        assert sensor is not None
        return sensor

    def lot_delay(self, kind: str) -> timedelta:
        """How long after the sensor a lot's times are taken. A bale's are the baler's."""
        return timedelta(seconds=self.to_baler_s if kind == "bale" else 0)

    @property
    def targets(self) -> list[str]:
        return [self.target] if isinstance(self.target, str) else self.target


class Plant(Settings):
    format: Literal[1] = 1
    name: Name = "Plant"
    time_zone: ZoneInfo = ZoneInfo("UTC")
    simulated: bool = False
    data: PlantPath = Field(default=Path("data"), validate_default=True)
    services: Services = Services()
    page: Page = Page()
    retention: Retention = Retention()
    shifts: Shifts = USUAL_SHIFTS
    alerts: Alerts = Alerts()
    lines: Annotated[dict[Name, Line], Field(min_length=1)]
    planner: Planner | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.planner and self.planner.line and self.planner.line not in self.lines:
            raise ValueError(f"planner.line: {self._no_such_line(self.planner.line)}")
        watched = {name: line.sensor.watch for name, line in self.lines.items()}
        for name, folder in watched.items():
            for other, outer in watched.items():
                if name != other and folder and outer and folder.is_relative_to(outer):
                    raise ValueError(
                        f"lines.{name}: {folder} is also watched by {other!r}, which would count "
                        "its files twice. Give each line a folder of its own."
                    )
        return self

    @property
    def running(self) -> Path:
        """Where `beltline up` lists the services that it started."""
        return self.data / "running.json"

    def served_by(self, local: dict[str, Any]) -> Self:
        """What the plant file sets comes first."""
        given = self.services.model_dump(exclude_unset=True, exclude_none=True)
        services = Services(**local | given)
        return self.model_copy(update={"services": services})

    def clock(self, time: datetime) -> str:
        return f"{time.astimezone(self.time_zone):%Y-%m-%d %H:%M:%S}"

    def line(self, name: str) -> Line:
        if name not in self.lines:
            raise InputError(self._no_such_line(name))
        return self.lines[name]

    def scanner(self, name: str) -> Scanner:
        if (scanner := self.line(name).scanner) is None:
            raise InputError(f"The line {name!r} has a Raman probe, not a scanner.")
        return scanner

    def _no_such_line(self, name: str) -> str:
        return f"There is no line {name!r}. The lines are: {', '.join(self.lines)}."


def mass_per_area(given_kg_m2: dict[str, float], material: str) -> float:
    """A material's kg/m², or where none is given, that of a middling material of its line."""
    return given_kg_m2.get(material) or statistics.median(given_kg_m2.values() or [ASSUMED_KG_M2])


def read_plant(path: Path | str) -> Plant:
    """The plant, with the addresses of its local services while `beltline up` runs them."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. `beltline init` writes a plant file.")
    plant = read_toml(path, Plant)
    if plant.running.exists():
        return plant.served_by(json.loads(plant.running.read_bytes()))
    return plant
