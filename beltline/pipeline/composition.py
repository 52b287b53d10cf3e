"""Objects added up by material."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from beltline.schemas.records import Piece


@dataclass
class Amount:
    objects: int = 0
    area_mm2: float = 0
    mass_g: float = 0
    assumed_mass_g: float = 0


def composition(pieces: Iterable[Piece]) -> dict[str, Amount]:
    amounts: dict[str, Amount] = defaultdict(Amount)
    for piece in pieces:
        amount = amounts[piece.material]
        amount.objects += piece.counted
        amount.area_mm2 += piece.area_mm2 or 0
        amount.mass_g += piece.mass_g or 0
        amount.assumed_mass_g += (piece.mass_g or 0) * piece.mass_assumed
    return dict(amounts)
