"""One colour for each material, the same on every page and picture."""

import zlib
from collections.abc import Iterable

GREYS = {"unknown": "#9aa3ad"}
PALETTE = (
    "#2a6fbb", "#e8871e", "#2f9e63", "#d1495b", "#8661c1", "#17a2b8", "#8c5a3c", "#e377c2",
    "#b5b01e", "#f2c14e", "#c9a27e", "#7fc8a9", "#7a1f3d", "#9ec5f0", "#4b5d16", "#f4a89a",
    "#4a2c82", "#0b6b6b", "#1f3f66", "#c7b3e6",
)  # fmt: skip
# Materials that plants often see together never share a colour.
USUAL = (
    "PP", "HDPE", "PET", "PS", "LDPE", "ABS", "PVC", "PA", "PC", "PE",
), (
    "steel", "copper", "plastic", "painted metal", "drink can", "aluminium", "dark rust",
    "fabric", "stone", "rubber", "wood", "painted wood", "polystyrene foam", "light rust",
)  # fmt: skip
PLACES = {name.casefold(): place for family in USUAL for place, name in enumerate(family)}


def colours(materials: Iterable[str]) -> dict[str, str]:
    """A colour by name alone, which moves along the palette only if another of these has it."""
    chosen = dict(GREYS)
    for name in sorted(set(materials) - set(GREYS), key=lambda n: (n.casefold() not in PLACES, n)):
        first = PLACES.get(name.casefold(), zlib.crc32(name.encode()))
        order = [PALETTE[(first + step) % len(PALETTE)] for step in range(len(PALETTE))]
        chosen[name] = next((c for c in order if c not in chosen.values()), order[0])
    return chosen
