"""Keeps a sensor's bands and its line's models in step. A mismatch would stop every worker."""

from beltline.models.serving import LineModels, Served
from beltline.producers.memory import Memory
from beltline.schemas.plant import Plant
from beltline.spectra.arrays import Floats


class AxisCheck:
    """Refuses data that the models cannot read, where it can see them, and notes what passed."""

    def __init__(self, plant: Plant, line: str) -> None:
        settings, self._memory = plant.line(line), Memory(plant, line)
        self._served = Served(line, settings) if settings.sensor.model.exists() else None
        self._passed: tuple[LineModels | None, bytes] = None, b""
        self._noted: tuple[int, ...] = ()

    def __call__(self, axis: Floats) -> None:
        models = self._served.current() if self._served else None
        if models and self._passed != (models, axis.tobytes()):
            models.check_axis(axis)
            self._passed = models, axis.tobytes()
        # A probe may calibrate each file anew, which is no other sensor.
        if (outline := (len(axis), round(axis[0]), round(axis[-1]))) != self._noted:
            self._memory.save_axis(axis)
            self._noted = outline
