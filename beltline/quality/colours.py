"""One colour for each of a plant's materials."""

from collections.abc import Iterable

from beltline.formats.colours import colours


def plant_colours(materials: Iterable[str]) -> dict[str, str]:
    """A plant may have more materials than the palette has colours. A repeat is made paler."""
    chosen: dict[str, str] = {}
    for name, colour in colours(materials).items():
        if colour in chosen.values():
            colour = "#" + bytes((part + 200) // 2 for part in bytes.fromhex(colour[1:])).hex()
        chosen[name] = colour
    return chosen
