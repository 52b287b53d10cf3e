"""What the scrap line saw in a pile's deliveries, and what that does to the pile."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from beltline.formats.layout import fold
from beltline.optimiser.fixed_recipe import FixedRecipes
from beltline.optimiser.week import COPPER, Content, Pile, Quality, Week
from beltline.optimiser.words import listed
from beltline.schemas.planner import USUAL_MATERIALS, Dirt, Planner
from beltline.schemas.records import UNKNOWN
from beltline.store.lots import Seen

# The share of each kind of material that is each kind of dirt.
DIRT_IN: dict[str, dict[str, float]] = {
    "iron": {}, "rusty": {"oxide": 0.03}, "painted": {"organic": 0.01}, "oxide": {"oxide": 1},
    "stone": {"stone": 1}, "organic": {"organic": 1}, "non-ferrous": {"non_ferrous": 1},
    "copper": {"copper": 1},
}  # fmt: skip
YIELD_LOST = {"stone": 1.5, "oxide": 0.6, "organic": 1, "non_ferrous": 1}  # points for a point
LIME_PER_STONE = 1.3
KWH_PER_LOST_T = 500  # what is lost from the steel is heated as slag
COPPER_DOUBT = 0.5  # of what was seen, as a standard deviation: the camera misses most of it
MOST_UNNAMED = 0.25
NOTHING = "declared: nothing was measured"
OFF_GRADE = "off grade"


@dataclass(frozen=True)
class Effect:
    """On a tonne of the pile, against its declared values."""

    lost_t: float
    lime_t: float
    copper_pct: float

    @property
    def energy_kwh(self) -> float:
        return KWH_PER_LOST_T * self.lost_t


def measured_week(week: Week, seen: Sequence[Seen], settings: Planner, now: datetime) -> Week:
    stock_t = {pile.name: week.arrivals_t[pile.name][0] for pile in week.piles}
    quality, notes = qualities(stock_t, seen, settings, now)
    piles = tuple(_measured_pile(pile, quality[pile.name], settings) for pile in week.piles)
    for declared, pile in zip(week.piles, piles, strict=True):
        if pile.scrap_class != declared.scrap_class:
            notes.append(
                f"{pile.name} is declared {declared.scrap_class}, but is {pile.scrap_class}."
            )
    return week.model_copy(
        update={"piles": piles, "quality": quality, "notes": (*week.notes, *notes)}
    )


def measured_recipes(
    recipes: FixedRecipes, seen: Sequence[Seen], settings: Planner, now: datetime
) -> tuple[FixedRecipes, dict[str, Quality], list[str]]:
    """Each scrap class is a pile. As in the paper, unmarked scrap is classed by its dirt."""
    ladder = [name for name in settings.class_dirt_pct if name in recipes.scrap]

    def classed(scrap: Seen) -> Seen:
        name = _class_for(_dirt(scrap, settings)[0], ladder, settings)
        return scrap._replace(pile=name or ladder[-1])

    seen = [s if s.lot or s.pile or not ladder else classed(s) for s in seen]
    stock_t = {name: scrap.capacity_t for name, scrap in recipes.scrap.items()}
    quality, notes = qualities(stock_t, seen, settings, now)
    changed = recipes.model_dump()
    for name, scrap in changed["scrap"].items():
        effect = _effect(quality[name], settings)
        for element, pct in scrap["element_pct"].items():
            if _holds_copper(element):
                scrap["element_pct"][element] = min(pct + effect.copper_pct, 100)
        for steel in changed["steels"].values():
            if (kwh := steel["energy_kwh_per_t"].get(name)) is not None:
                steel["energy_kwh_per_t"][name] = max(kwh + effect.energy_kwh, 0)
    return FixedRecipes(**changed), quality, notes


def qualities(
    stock_t: dict[str, float], seen: Sequence[Seen], settings: Planner, now: datetime
) -> tuple[dict[str, Quality], list[str]]:
    """By pile, and notes for the plan."""
    notes, piles = [], {fold(name) for name in stock_t}
    if strays := [s.lot or "the line" for s in seen if s.pile and fold(s.pile) not in piles]:
        notes.append(f"The pile named for {listed(strays)} is not in the yard.")
    known = {*_kinds(settings), UNKNOWN}
    if unnamed := sorted({name for s in seen for name in s.mass_kg if fold(name) not in known}):
        notes.append(f"planner.materials lacks {listed(unnamed)}, which is counted as stone.")
    quality = {
        name: _quality([s for s in seen if fold(s.pile or "") == fold(name)], t, settings, now)
        for name, t in stock_t.items()
    }
    notes += [
        f"{name} stays as {q.note}."
        for name, q in quality.items()
        if q.dirt_pct is None and q.note != NOTHING
    ]
    if declared := [name for name, q in quality.items() if q.note == NOTHING]:
        notes.append(f"Declared values stand for {listed(declared)}, where nothing was measured.")
    return quality, notes


def _holds_copper(element: str) -> bool:
    """Copper itself, or a sum such as Cu+Sn."""
    return any(fold(term) in COPPER for term in element.split("+"))


def _kinds(settings: Planner) -> dict[str, str]:
    return {fold(name): kind for name, kind in (USUAL_MATERIALS | settings.materials).items()}


def _dirt(seen: Seen, settings: Planner) -> tuple[Dirt, float]:
    """What cannot be named counts as stone, the worst dirt. Also returns its share."""
    kinds, total_kg = _kinds(settings), sum(seen.mass_kg.values()) or 1
    pct, unnamed = dict.fromkeys(Dirt.model_fields, 0.0), 0.0
    for material, mass_kg in seen.mass_kg.items():
        unnamed += (fold(material) not in kinds) * mass_kg / total_kg
        for dirt, share in DIRT_IN[kinds.get(fold(material), "stone")].items():
            pct[dirt] = min(pct[dirt] + 100 * share * mass_kg / total_kg, 100)
    return Dirt(**pct), unnamed


def _quality(deliveries: list[Seen], stock_t: float, settings: Planner, now: datetime) -> Quality:
    """The pile is its newest deliveries, then what the line feeds it, then declared scrap."""
    pct = settings.normal_dirt_pct.model_dump()
    share, seen_kg, used, refused = 0.0, 0.0, [], []
    for seen in sorted(deliveries, key=lambda s: (s.lot is not None, s.last_seen), reverse=True):
        name, mass_kg = seen.lot or "the line", sum(seen.mass_kg.values())
        dirt, unnamed = _dirt(seen, settings)
        if (now - seen.last_seen).total_seconds() > settings.stale_after_s:
            refused.append(f"the data from {name} is stale")
        elif mass_kg < settings.least_seen_kg or not mass_kg:
            refused.append(f"only {mass_kg:,.1f} kg of {name} was seen")
        elif unnamed > MOST_UNNAMED:
            refused.append(f"{unnamed:.0%} of {name} was not recognised")
        elif share < 1:
            delivered_t = (seen.weighed_kg or mass_kg) / 1000
            part = min(delivered_t / max(stock_t, delivered_t) if seen.lot else 1, 1 - share)
            for kind, normal in settings.normal_dirt_pct:
                pct[kind] += part * (getattr(dirt, kind) - normal)
            share, seen_kg = share + part, seen_kg + mass_kg
            used.append(name)
    if not used:
        return Quality(note=f"declared: {listed(refused, 3)}" if refused else NOTHING)
    dirt = Dirt(**{kind: min(max(round(value, 3), 0), 100) for kind, value in pct.items()})
    note = f"measured in {listed(used, 3)}" + (f"; {listed(refused, 2)}" if refused else "")
    return Quality(dirt_pct=dirt, seen_kg=seen_kg, share=min(share, 1), note=note)


def _effect(quality: Quality, settings: Planner) -> Effect:
    normal = settings.normal_dirt_pct
    more = {kind: pct - getattr(normal, kind) for kind, pct in quality.dirt_pct or normal}
    return Effect(
        lost_t=sum(points * more[kind] for kind, points in YIELD_LOST.items()) / 100,
        lime_t=LIME_PER_STONE * more["stone"] / 100,
        copper_pct=max(more["copper"], 0),
    )


def _class_for(dirt: Dirt, ladder: list[str], settings: Planner) -> str | None:
    return next((name for name in ladder if dirt.foreign <= settings.class_dirt_pct[name]), None)


def _measured_pile(pile: Pile, quality: Quality, settings: Planner) -> Pile:
    if quality.dirt_pct is None:
        return pile
    effect, elements = _effect(quality, settings), dict(pile.elements)
    for element, content in pile.elements.items():
        if _holds_copper(element):
            pct = min(content.pct + effect.copper_pct, 100)
            sd = min(content.sd + COPPER_DOUBT * effect.copper_pct, 100)
            elements[element] = Content(pct=pct, sd=sd, recovery=content.recovery)
    scrap_class, ladder = pile.scrap_class, list(settings.class_dirt_pct)
    if scrap_class in ladder and quality.dirt_pct.foreign > settings.normal_dirt_pct.foreign:
        lower = ladder[ladder.index(scrap_class) :]
        scrap_class = _class_for(quality.dirt_pct, lower, settings) or OFF_GRADE
    return pile.model_copy(
        update={
            "scrap_class": scrap_class,
            "metal_yield": min(max(pile.metal_yield - effect.lost_t, 0.1), 1),
            "lime_t_per_t": min(max(pile.lime_t_per_t + effect.lime_t, 0), 1),
            "energy_kwh_per_t": pile.energy_kwh_per_t + effect.energy_kwh,
            "elements": elements,
        }
    )
