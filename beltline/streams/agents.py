"""What the agents do with one message. They keep no state, so any worker can take any message."""

from beltline.errors import InputError, ModelMismatchError
from beltline.models.classifier import Classifier
from beltline.models.serving import load_line_model, load_melt_flow_model
from beltline.pipeline.melt_flow import Grader
from beltline.pipeline.readings import judge_readings
from beltline.pipeline.strips import read_strip
from beltline.schemas.plant import Plant
from beltline.schemas.records import Result
from beltline.schemas.wire import decode_readings, decode_strip


class Agents:
    def __init__(self, plant: Plant) -> None:
        self._plant = plant
        self._models = {name: load_line_model(name, line) for name, line in plant.lines.items()}
        self._graders = {
            name: Grader(
                load_melt_flow_model(settings, self._models[name], f"lines.{name}.melt_flow"),
                settings,
            )
            for name, line in plant.lines.items()
            if (settings := line.melt_flow)
        }

    def strip(self, message: bytes | None) -> Result:
        strip = decode_strip(message)
        line = strip.span.line
        model = self._model(line, "nir")
        try:
            reading = read_strip(strip, model, self._plant.line(line).mass_per_area_kg_m2)
        except ModelMismatchError as error:
            raise ModelMismatchError(f"lines.{line}.scanner.model: {error}") from None
        try:
            return (
                self._graders[line](strip, reading) if line in self._graders else reading
            ).result
        except ModelMismatchError as error:
            raise ModelMismatchError(f"lines.{line}.melt_flow.model: {error}") from None

    def readings(self, message: bytes | None) -> Result:
        readings = decode_readings(message)
        line = readings.span.line
        try:
            return judge_readings(readings, self._model(line, "raman"))
        except ModelMismatchError as error:
            raise ModelMismatchError(f"lines.{line}.raman.model: {error}") from None

    def _model(self, line: str, sensor: str) -> Classifier:
        self._plant.line(line)
        if self._models[line].sensor != sensor:
            raise InputError(
                f"The message is from a {sensor} sensor, which {line!r} does not have."
            )
        return self._models[line]
