"""Named selections of wavelengths."""

from beltline.errors import InputError

PRESETS_NM: dict[str, tuple[tuple[float, float], ...]] = {
    # Table 1 of "MWIR-4-Plastic". Its band counts disagree with its indices, so wavelengths rule.
    "black-plastics": (
        (1600, 2200), (2976, 3018), (3336, 3420), (3428, 3512), (3663, 3696), (4458, 4475),
    ),
}  # fmt: skip


def preset_ranges(name: str) -> tuple[tuple[float, float], ...]:
    if name.lower() not in PRESETS_NM:
        raise InputError(f"No ranges are named {name!r} (the presets: {', '.join(PRESETS_NM)})")
    return PRESETS_NM[name.lower()]
