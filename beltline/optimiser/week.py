"""Everything that one plan is made from. A stored plan keeps it, and so can be made again."""

from datetime import date, timedelta
from typing import Annotated, Literal, Self, SupportsInt

from pydantic import AwareDatetime, Field, model_validator

from beltline.schemas.planner import Dirt, Percent
from beltline.schemas.settings import Settings

Amount = Annotated[float, Field(ge=0, le=1e9)]
Size = Annotated[float, Field(ge=0.01, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]
Price = Annotated[float, Field(ge=-1e9, le=1e9)]
Objective = Literal["cost", "energy", "co2"]
COPPER = ("cu", "copper")  # the names of the one element that the camera sees


class Furnace(Settings):
    tap_min_t: Size
    tap_max_t: Size
    baskets_m3: Size
    max_piles_per_heat: Annotated[int, Field(ge=1)]
    margin_sd: Annotated[float, Field(ge=0, le=10)]
    lime_price_per_t: Amount
    co2_price_per_t: Amount
    coal_price_per_t: Amount = 0
    coal_co2_t_per_t: Amount = 0
    heel_t: Amount = 0
    objective: Objective = "cost"

    @model_validator(mode="after")
    def _tap_is_a_range(self) -> Self:
        if self.tap_min_t > self.tap_max_t:
            raise ValueError("tap_min_t is above tap_max_t")
        return self


class Content(Settings):
    """One element in one pile. `sd` is its spread from one heat's share to the next."""

    pct: Percent
    sd: Percent
    recovery: Share = 1


class Pile(Settings):
    name: str
    scrap_class: str
    price_per_t: Price
    stock_t: Amount
    daily_delivery_t: Amount = 0
    grab_t: Size
    density_t_m3: Size
    max_t_per_heat: Amount
    metal_yield: Annotated[float, Field(gt=0, le=1)]
    lime_t_per_t: Share
    energy_kwh_per_t: Price
    co2_t_per_t: Amount
    coal_t_per_t: Share = 0
    min_use_t: Amount = 0
    elements: dict[str, Content]


class Heat(Settings):
    name: str
    start: AwareDatetime
    grade: str
    tariff_per_kwh: Price
    follows: str | None = None  # the grade of the heat before, which leaves the heel
    blocked: tuple[str, ...] = ()
    planned_grabs: dict[str, int] = Field(default={})  # by pile, in the plan before this one


class Draw(Settings):
    """What one heat took from the piles."""

    heat: str
    time: AwareDatetime
    mass_t: dict[str, float]


class Charge(Settings):
    heat: Heat
    mass_t: dict[str, float]
    state: Literal["planned", "frozen", "charged"]  # open, started as planned, or reported

    @property
    def draw(self) -> Draw:
        return Draw(heat=self.heat.name, time=self.heat.start, mass_t=self.mass_t)


class Quality(Settings):
    """What the camera made of one pile."""

    dirt_pct: Dirt | None = None  # None where the declared values stand
    seen_kg: float = 0
    share: Share = 0  # of the pile, that the measured deliveries make up
    note: str


class Week(Settings):
    version: Literal[1] = 1
    furnace: Furnace
    piles: tuple[Pile, ...]
    grades: dict[str, dict[str, Percent]]  # the most of each element that has a limit
    heats: tuple[Heat, ...]  # those to plan, in order of time
    first_day: date
    arrivals_t: dict[str, tuple[float, ...]]  # by pile and day; the first holds today's stock
    started: tuple[Charge, ...] = ()
    earlier: tuple[Draw, ...] = ()  # off the schedule, but not yet in a stock count
    opened: dict[str, date] = Field(default={})  # the day on which each pile held its stock_t
    quality: dict[str, Quality] = Field(default={})
    change_pays_pct: Percent = 0
    notes: tuple[str, ...] = ()

    @property
    def elements(self) -> list[str]:
        return list(self.piles[0].elements)

    def day_of(self, heat: Heat) -> int:
        return max((heat.start.date() - self.first_day).days, 0)

    def date_of(self, day: SupportsInt) -> date:
        return self.first_day + timedelta(days=int(day))

    def heel_pct(self, heat: Heat, element: str) -> float:
        """What the heel is taken to hold: the limit of the heat before, or this heat's if higher.

        So no recipe leans on how the heat before it turns out.
        """
        contents = ((p.elements[element], p.metal_yield) for p in self.piles)
        worst = max((c.pct + self.furnace.margin_sd * c.sd) * c.recovery / y for c, y in contents)
        grades = (self.grades.get(name, {}) for name in (heat.grade, heat.follows or heat.grade))
        return max(limits.get(element, worst) for limits in grades)
