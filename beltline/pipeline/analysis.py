"""A whole capture through the stream's own steps, with no Kafka and no database."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from beltline.errors import InputError
from beltline.formats.capture import Capture
from beltline.models.classifier import Classifier
from beltline.pipeline.captures import cut_capture, survey_belt
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.pipeline.melt_flow import Grader
from beltline.pipeline.strips import Reading, read_strip
from beltline.schemas.records import Strip

NO_TIME = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class Analysis:
    """Iterate over it for each strip of the capture with what was read in it."""

    capture: Capture
    model: Classifier
    cutting: Cutting
    given_kg_m2: dict[str, float]
    split: bool = True
    grader: Grader | None = None

    def __iter__(self) -> Iterator[tuple[Strip, Reading]]:
        capture, belt = self.capture, None
        if self.model.sensor != "nir":
            raise InputError(
                f"{capture.path} is from a camera, but the model is for Raman spectra."
            )
        if not self.cutting.whole_frame and not (belt := survey_belt(capture, None)):
            raise InputError(
                f"In {capture.path} the belt cannot be told from the load. Record it with some "
                "bare belt in view, or pass --whole-frame if every pixel is material."
            )
        references = capture.dark, capture.white
        cutter = Cutter("", "", self.cutting, references, capture.wavelength_nm, belt)
        for strip in cut_capture(capture, cutter, self.cutting, NO_TIME):
            reading = read_strip(strip, self.model, self.given_kg_m2, self.split)
            yield strip, self.grader(strip, reading) if self.grader else reading
