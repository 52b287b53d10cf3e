"""The week as it stands at one moment: which heats are open, and what the others have taken."""

from datetime import date, datetime, timedelta
from pathlib import Path

from beltline.formats.layout import fold
from beltline.optimiser.plan import Plan
from beltline.optimiser.week import Charge, Draw, Heat, Week
from beltline.optimiser.words import listed
from beltline.optimiser.yard.folder import Yard, at_offset, read_yard
from beltline.optimiser.yard.learning import taught
from beltline.optimiser.yard.records import Charged
from beltline.optimiser.yard.stock import Stock

LONGEST_DELAY = timedelta(days=2)  # a name that comes back later than this is another heat


def read_week(folder: Path) -> Week:
    """Without a clock: as of the last moment that the tables tell of."""
    yard = taught(read_yard(folder))
    records = yard.records
    told = [count.time for count in records.counts]
    told += [delivery.arrived for delivery in records.deliveries if delivery.arrived]
    told += [charged.time for charged in records.charged.values() if charged.time]
    reported = ((heat, records.charged.get(fold(heat.name))) for heat in yard.heats)
    told += [heat.start for heat, charged in reported if charged and not charged.time]
    return week_at(yard, max([yard.midnight(yard.heats[0].start.date()), *told]))


def week_at(yard: Yard, now: datetime, last: Plan | None = None, freeze_s: float = 0) -> Week:
    """`last` is the plan in force, from which started heats take their recipes."""
    notes, stock = list(yard.notes), Stock(yard, now, _opening_days(yard, last))
    counted_through = min(stock.count(pile).time for pile in yard.piles)
    heats, started, earlier = _sort_heats(yard, now, last, timedelta(seconds=freeze_s), notes)
    heats = [heat for heat in heats if heat.start >= min(counted_through, now)]
    earlier = [draw for draw in earlier if draw.time >= counted_through]
    if unrecorded := [heat.name for heat in heats if heat.start < now]:
        notes.append(f"Scrap is set aside for {listed(unrecorded)}: started, with no known charge.")

    days = max((heats[-1].start.date() - stock.first_day).days, 0) + 1 if heats else 1
    draws = [*earlier, *(charge.draw for charge in started)]
    piles, arrivals_t = [], {}
    for pile in yard.piles:
        arrivals_t[pile.name] = stock.arrivals_t(pile, draws, days, notes)
        used_t = sum(charge.mass_t.get(pile.name, 0) for charge in started)
        piles.append(pile.model_copy(update={"min_use_t": max(pile.min_use_t - used_t, 0.0)}))
    return Week(
        furnace=yard.furnace, piles=tuple(piles), grades=yard.grades, heats=tuple(heats),
        first_day=stock.first_day, arrivals_t=arrivals_t, started=tuple(started),
        earlier=tuple(earlier), opened=stock.opened, notes=tuple(notes),
    )  # fmt: skip


def _opening_days(yard: Yard, last: Plan | None) -> dict[str, date]:
    """stock_t is from the schedule's first day. It keeps that date when old heats are taken off."""
    first = yard.heats[0].start.date()
    known = {(p.name, p.stock_t): last.week.opened[p.name] for p in last.week.piles} if last else {}
    return {p.name: min(known.get((p.name, p.stock_t), first), first) for p in yard.piles}


def _sort_heats(
    yard: Yard, now: datetime, last: Plan | None, freeze: timedelta, notes: list[str]
) -> tuple[list[Heat], list[Charge], list[Draw]]:
    """Open heats, started ones, and what heats that have left the schedule took."""
    known = {fold(charge.heat.name): charge for charge in (last.charges() if last else [])}
    reported = dict(yard.records.charged)
    heats, started = [], []
    for heat in yard.heats:
        name = fold(heat.name)
        was, report = known.get(name), reported.get(name)
        if was and was.heat.start < now and abs(heat.start - was.heat.start) > LONGEST_DELAY:
            was = None
        else:
            known.pop(name, None)
        blocked = {block.pile for block in yard.records.blocks if block.covers(heat.start)}
        loading = was and was.heat.grade == heat.grade and not blocked & was.mass_t.keys()

        if report and abs(heat.start - (report.time or heat.start)) <= LONGEST_DELAY:
            first_known = was.heat.start if was and was.state == "charged" else now
            start = at_offset(report.time or min(heat.start, first_known), yard.zone)
            heat = heat.model_copy(update={"start": start})
            started.append(Charge(heat=heat, mass_t=reported.pop(name).mass_t, state="charged"))
        elif was and heat.start <= (now + freeze if loading else now):
            frozen = Charge(heat=heat, mass_t=was.mass_t, state="frozen")
            started.append(was if was.state == "charged" else frozen)
        else:
            planned = last.recipes.get(was.heat.name, {}) if last and was else {}
            update = {"blocked": tuple(sorted(blocked)), "planned_grabs": planned}
            heats.append(heat.model_copy(update=update))

    earlier = list(last.week.earlier if last else ())
    earlier += [charge.draw for charge in known.values() if charge.heat.start <= now]
    return heats, started, _as_reported(earlier, reported, notes)


def _as_reported(draws: list[Draw], reported: dict[str, Charged], notes: list[str]) -> list[Draw]:
    """For heats that are not on the schedule."""
    places = {fold(draw.heat): place for place, draw in enumerate(draws)}
    draws, undated = list(draws), []
    for name, (heat, mass_t, time) in reported.items():
        if name in places:
            time = time or draws[places[name]].time
            draws[places[name]] = Draw(heat=heat, time=time, mass_t=mass_t)
        elif time:
            draws.append(Draw(heat=heat, time=time, mass_t=mass_t))
        else:
            undated.append(heat)
    if undated:
        notes.append(
            f"Charges of {listed(undated, 4)} are not on the schedule and have no time, so they "
            "are taken to be older than the stock figures."
        )
    return draws
