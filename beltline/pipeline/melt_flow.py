"""A melt flow rate, an interval and a grade for each object of one polymer."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beltline.errors import ModelMismatchError
from beltline.models.properties.model import PropertyModel, estimate
from beltline.models.properties.representations import median_spectra
from beltline.pipeline.strips import Reading
from beltline.schemas.melt_flow import MeltFlow, grade_names
from beltline.schemas.records import MAX_HELD_OUT, UNKNOWN, Grading, Strip

FEWEST_RATES = 3


@dataclass(frozen=True)
class Grader:
    model: PropertyModel
    settings: MeltFlow

    def __post_init__(self) -> None:
        if len(set(self.grading.measured)) < FEWEST_RATES:
            raise ModelMismatchError(
                f"{self.settings.model} was validated on under {FEWEST_RATES} different rates, "
                "so its error cannot be corrected for. Train it on samples of more grades."
            )

    def __call__(self, strip: Strip, reading: Reading) -> Reading:
        """An object outside the model's domain gets no value, and the grade `unknown`."""
        pieces, model = list(reading.result.objects), self.model
        chosen = np.flatnonzero([piece.material == self.settings.material for piece in pieces])
        if not len(chosen):
            return reading
        spectra = median_spectra(strip.reflectance, reading.owner, chosen)
        found = estimate(model, strip.wavelength_nm, spectra)
        names = grade_names(self.settings.thresholds)
        grades = np.searchsorted(self.settings.thresholds, found.value, side="right")
        for row, index in enumerate(chosen):
            if not found.in_domain[row]:
                pieces[index] = replace(pieces[index], grade=UNKNOWN)
                continue
            pieces[index] = replace(
                pieces[index],
                melt_flow=float(found.value[row]),
                melt_flow_low=float(found.low[row]),
                melt_flow_high=float(found.high[row]),
                grade=names[grades[row]],
                finish=model.finishes[found.finish[row]] or None,
            )
        return replace(
            reading, result=replace(reading.result, objects=pieces, grading=self.grading)
        )

    @cached_property
    def grading(self) -> Grading:
        """With an even choice of held-out rows, so that a sink needs no model file."""
        held_out = self.model.held_out.take(self.model.held_out.in_domain)
        order = np.lexsort((held_out.estimated, held_out.measured))
        places = np.linspace(0, len(order) - 1, min(len(order), MAX_HELD_OUT))
        rows = order[places.round().astype(int)]
        return Grading(
            self.model.digest,
            self.settings.thresholds,
            len(np.unique(held_out.groups[rows])),
            tuple(held_out.measured[rows].tolist()),
            tuple(held_out.estimated[rows].tolist()),
        )
