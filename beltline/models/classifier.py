"""A trained classifier, with all that it needs to run and all that is known of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from beltline.models import container
from beltline.models.methods import Scorer, Weights, find_method
from beltline.models.validation.evaluation import Validation
from beltline.spectra.arrays import Floats
from beltline.spectra.preprocessing import Bands


@dataclass(frozen=True, eq=False)
class Classifier:
    sensor: str  # "nir" or "raman"
    method: str
    classes: tuple[str, ...]
    bands: Bands
    weights: Weights = field(repr=False)
    unknown_distance: float  # an object further than this from the training set is unknown
    validation: Validation
    provenance: dict[str, Any]

    @property
    def axis(self) -> Floats:
        return self.bands.axis

    @property
    def reach_px(self) -> int:
        """A pixel's scores depend on none that is more rows or columns away than this."""
        return self.scorer.reach_px

    @cached_property
    def scorer(self) -> Scorer:
        return find_method(self.method).load(self.bands, self.weights)

    @property
    def settings(self) -> dict[str, Any]:
        """With the axis and the weights, all that decides an answer."""
        return {
            "sensor": self.sensor,
            "method": self.method,
            "classes": list(self.classes),
            "joins_nm": list(self.bands.joins_nm),
            "ranges_nm": [list(pair) for pair in self.bands.ranges_nm],
            "unknown_distance": self.unknown_distance,
        }

    @cached_property
    def digest(self) -> str:
        return container.digest(self.settings, self.weights | {"axis": self.axis})
