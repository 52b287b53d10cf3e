"""How well estimates agree with the laboratory."""

from dataclasses import dataclass

import numpy as np

from beltline.models.properties.intervals import HeldOut
from beltline.spectra.arrays import Floats


@dataclass(frozen=True)
class Scores:
    samples: int
    spectra: int
    rmse: float
    r2: float
    bias: float
    coverage: float


def score(held_out: HeldOut) -> Scores:
    measured, estimated = held_out.measured, held_out.estimated
    return Scores(
        samples=len(np.unique(held_out.groups)),
        spectra=len(measured),
        rmse=rmse(measured, estimated),
        r2=r2(measured, estimated),
        bias=float(np.mean(estimated - measured)),
        coverage=float(held_out.covered.mean()),
    )


def rmse(measured: Floats, estimated: Floats) -> float:
    return float(np.sqrt(np.mean((estimated - measured) ** 2)))


def r2(measured: Floats, estimated: Floats) -> float:
    return 1 - rmse(measured, estimated) ** 2 / float(measured.var()) if np.ptp(measured) else 0.0
