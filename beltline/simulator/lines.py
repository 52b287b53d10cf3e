"""The simulated plant's four lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from beltline.simulator import materials as m
from beltline.simulator.pieces import Load
from beltline.simulator.scanner import Optics
from beltline.spectra.arrays import Array
from beltline.spectra.calibration import Calibration
from beltline.spectra.rig import Camera, Rig

FIRST_UPSET_S, UPSET_LASTS_S, UPSET_EVERY_S = 40, 30, 240
MARKERS_MM = (30 + 20j, 40 + 140j, 150 + 80j)


@dataclass(frozen=True)
class BeltLine:
    targets: tuple[str, ...]
    least_purity_pct: float
    load: Load
    cameras: tuple[Optics, ...]  # several are a rig, on the grid of the first
    upset: Load | None = None

    def load_at(self, time_s: float) -> Load:
        upset = (time_s - FIRST_UPSET_S) % UPSET_EVERY_S < UPSET_LASTS_S
        return self.upset if self.upset and upset else self.load

    def upsets_s(self, seconds: float) -> list[tuple[float, float]]:
        """When each upset starts and ends, in a run of this length."""
        starts = np.arange(FIRST_UPSET_S, seconds, UPSET_EVERY_S).tolist() if self.upset else []
        return [(start, min(start + UPSET_LASTS_S, seconds)) for start in starts]

    def rig(self, references: Sequence[tuple[Array, Array]]) -> Rig:
        """From each camera's dark and white lines. The cameras are named "0", "1" and so on."""
        return Rig(
            [
                Camera(
                    str(number),
                    Calibration.from_references(dark.mean(0), white.mean(0)),
                    optics.wavelength_nm,
                    markers=np.round([*map(optics.pixel_at, MARKERS_MM)]).tolist(),  # as clicked
                    line_rate_hz=optics.line_rate_hz,
                )
                for number, (optics, (dark, white)) in enumerate(
                    zip(self.cameras, references, strict=True)
                )
            ]
        )


@dataclass(frozen=True)
class ProbeLine:
    targets: tuple[str, ...]
    least_purity_pct: float
    mix: Mapping[str, float]
    pellets_per_s: float


NIR = Optics(128, 64, (950, 1720), pixel_mm=5, line_rate_hz=120)
MID_WAVE = Optics(160, 64, (2900, 4600), pixel_mm=1, line_rate_hz=120, read_noise=12)
SWIR = Optics(100, 24, (1600, 2200), pixel_mm=1.6, line_rate_hz=75, downstream_mm=12)

_CAR_PARTS = {"ABS": 93, "PP": 3, "PC": 2, "PA": 2}
BLACK_PLASTICS = BeltLine(
    ("ABS",),
    85,
    Load(
        {m.BLACK[name]: 0.9 * share for name, share in _CAR_PARTS.items()}
        | {m.GREY[name]: 0.1 * share for name, share in _CAR_PARTS.items()},
        diameter_mm=(8, 28),
    ),
    (MID_WAVE, SWIR),
)

_PACKAGING = Load(
    {m.WHITE_PP: 54, m.CLEAR_PP: 43.5, m.HDPE: 1, m.CLEAR_PET: 0.6, m.WHITE_PS: 0.5, m.PAPER: 0.4},
    diameter_mm=(45, 130),
)
PP_PACKAGING = BeltLine(
    ("PP",),
    94,
    _PACKAGING,
    (NIR,),
    upset=replace(_PACKAGING, mix={**_PACKAGING.mix, m.HDPE: 14, m.CLEAR_PET: 8}),
)

PE_PELLETS = ProbeLine(("HDPE",), 80, {"HDPE": 92, "LDPE": 6, "PP": 2}, pellets_per_s=5)

_FERROUS = {"steel": 46, "dark rust": 18, "light rust": 16, "painted metal": 11}
_FOREIGN = dict.fromkeys(m.SCRAP, 1.0) | {"copper": 0.3, "stone": 0.7}
STEEL_SCRAP = BeltLine(
    tuple(_FERROUS),
    90,
    Load({m.SCRAP[name]: share for name, share in (_FOREIGN | _FERROUS).items()}, (45, 130)),
    (NIR,),
)

MELT_FLOW_LINE = "PP packaging"
SCRAP_LINE = "steel scrap"
LINES: dict[str, BeltLine | ProbeLine] = {
    "black plastics": BLACK_PLASTICS,
    MELT_FLOW_LINE: PP_PACKAGING,
    "PE pellets": PE_PELLETS,
    SCRAP_LINE: STEEL_SCRAP,
}
