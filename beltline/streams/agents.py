"""What the agents do with one message. They keep no state, so any worker can take any message."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from beltline.errors import InputError, ModelMismatchError
from beltline.models.serving import LineModels, Served
from beltline.pipeline.melt_flow import Grader
from beltline.pipeline.readings import judge_readings
from beltline.pipeline.strips import read_strip
from beltline.schemas.plant import Line, Plant
from beltline.schemas.records import Result
from beltline.schemas.wire import decode_readings, decode_strip


class Agents:
    def __init__(self, plant: Plant) -> None:
        self._plant = plant
        self._served = {name: Served(name, line) for name, line in plant.lines.items()}
        self._grader = lru_cache(len(plant.lines))(Grader)

    def strip(self, message: bytes | None) -> Result:
        strip = decode_strip(message)
        name = strip.span.line
        line, models = self._serving(name, "nir")
        with _blaming(f"lines.{name}.scanner.model"):
            reading = read_strip(strip, models.classifier, line.mass_per_area_kg_m2)
        if models.melt_flow and line.melt_flow:
            with _blaming(f"lines.{name}.melt_flow.model"):
                reading = self._grader(models.melt_flow, line.melt_flow)(strip, reading)
        return reading.result

    def readings(self, message: bytes | None) -> Result:
        readings = decode_readings(message)
        _, models = self._serving(readings.span.line, "raman")
        with _blaming(f"lines.{readings.span.line}.raman.model"):
            return judge_readings(readings, models.classifier)

    def _serving(self, name: str, sensor: str) -> tuple[Line, LineModels]:
        line, models = self._plant.line(name), self._served[name].current()
        if models.classifier.sensor != sensor:
            raise InputError(f"The message is from a {sensor} sensor, and {name!r} has none.")
        return line, models


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except ModelMismatchError as error:
        raise ModelMismatchError(f"{key}: {error}") from None
