"""The plant file's specifications, shifts and alerts."""

from datetime import time
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field, HttpUrl

from beltline.schemas.settings import Name, Positive, Settings


class Limit(Settings):
    """The most that a group of contaminants may make up."""

    most_pct: Annotated[float, Field(gt=0, lt=100)]
    materials: list[Name] = Field(default=[])  # by default, the one that it is named after


class Forbidden(Settings):
    """One such item fails a lot."""

    over_g: Annotated[float, Field(ge=0)] = 0
    materials: list[Name] = Field(default=[])


G = TypeVar("G", Limit, Forbidden)


def _named(groups: dict[str, G]) -> dict[str, G]:
    return {
        name: group.model_copy(update={"materials": group.materials or [name]})
        for name, group in groups.items()
    }


class Specification(Settings):
    # Purity is never under 1% by design, so a fraction such as 0.94 is refused.
    least_purity_pct: Annotated[float, Field(gt=1, lt=100)]
    limits: Annotated[dict[Name, Limit], AfterValidator(_named)] = Field(default={})
    forbidden: Annotated[dict[Name, Forbidden], AfterValidator(_named)] = Field(default={})


def _distinct(starts: dict[str, time]) -> dict[str, time]:
    if any(start.tzinfo for start in starts.values()):
        raise ValueError("shifts start in the plant's `time_zone`, so give times such as '06:00'")
    if len(set(starts.values())) < len(starts):
        raise ValueError("two shifts start at the same time")
    return dict(sorted(starts.items(), key=lambda shift: shift[1]))


# When each starts, in order. It lasts until the next.
Shifts = Annotated[dict[Name, time], Field(min_length=1), AfterValidator(_distinct)]
USUAL_SHIFTS = {"early": time(6), "late": time(14), "night": time(22)}


class Alerts(Settings):
    webhook: HttpUrl | None = None  # BELTLINE_WEBHOOK, for an address that is secret, comes first
    window_s: Annotated[float, Field(ge=5, le=86_400)] = 300  # what "now" means for a share
    raise_after_s: Annotated[float, Field(ge=0)] = 30
    clear_after_s: Annotated[float, Field(ge=0)] = 120
    silent_s: Positive = 300
    lag_s: Positive = 60
    unfamiliar_pct: Annotated[float, Field(gt=0, le=100)] = 10
