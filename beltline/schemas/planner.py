"""The plant file's `[planner]` table."""

from typing import Annotated, Literal

from pydantic import Field

from beltline.schemas.settings import PlantPath, Settings

# What a material does in the furnace. `rusty` and `painted` pieces are iron under a thin coat.
Kind = Literal["iron", "rusty", "painted", "oxide", "stone", "organic", "non-ferrous", "copper"]
Percent = Annotated[float, Field(ge=0, le=100)]
Seconds = Annotated[float, Field(gt=0, le=366 * 86_400)]

USUAL_MATERIALS: dict[str, Kind] = {
    "steel": "iron",
    "dark rust": "rusty",
    "light rust": "rusty",
    "painted metal": "painted",
    "aluminium": "non-ferrous",
    "drink can": "non-ferrous",
    "copper": "copper",
    "stone": "stone",
    "wood": "organic",
    "painted wood": "organic",
    "plastic": "organic",
    "rubber": "organic",
    "polystyrene foam": "organic",
    "fabric": "organic",
}


class Dirt(Settings):
    """What scrap holds besides iron, in percent by mass."""

    stone: Percent = 0
    oxide: Percent = 0
    organic: Percent = 0
    non_ferrous: Percent = 0
    copper: Percent = 0

    @property
    def foreign(self) -> float:
        """Rust is iron to a scrap class."""
        return self.stone + self.organic + self.non_ferrous + self.copper


class Planner(Settings):
    yard: PlantPath  # a yard folder or workbook, or a fixed-recipe JSON file
    line: str  # the scrap line
    every_s: Seconds = 300

    feeds: str | None = None  # the pile that gets what the line carries outside marked deliveries
    window_s: Seconds = 3600  # how much of that stands for the pile
    least_seen_kg: Annotated[float, Field(ge=0)] = 50  # a smaller sample moves no pile
    stale_after_s: Seconds = 7 * 86_400  # nor does an older one
    materials: dict[str, Kind] = Field(default={})  # on top of the usual names
    normal_dirt_pct: Dirt = Dirt(stone=0.4, oxide=0.5, organic=0.2)  # within a declared yield
    # The most foreign matter in each scrap class. A pile over its limit drops to a later class.
    class_dirt_pct: dict[str, Percent] = Field(default={"E2": 0.3, "E3": 1.0, "E1": 1.5})

    freeze_s: Annotated[float, Field(ge=0, le=86_400)] = 900  # baskets are loaded before the start
    change_pays_pct: Percent = 0.25  # of a heat's cost: what a new recipe must save
