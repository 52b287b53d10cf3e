"""The week as it stands at one moment: which heats are still open, and what the piles hold."""

from datetime import date, datetime, time, timedelta
from pathlib import Path

from beltline.formats.layout import fold
from beltline.optimiser.conflicts import listed
from beltline.optimiser.learning import taught
from beltline.optimiser.plan import Plan
from beltline.optimiser.records import Count
from beltline.optimiser.week import Charge, Draw, Heat, Pile, Week
from beltline.optimiser.yard import Yard, at_offset, read_yard

LONGEST_DELAY = timedelta(days=2)  # a name that comes back later than this is another heat


def read_week(folder: Path) -> Week:
    """Without a clock: as of the last moment that the tables tell of."""
    yard = taught(read_yard(folder))
    records = yard.records
    told = [count.time for count in records.counts]
    told += [delivery.arrived for delivery in records.deliveries if delivery.arrived]
    told += [charged.time for charged in records.charged.values() if charged.time]
    told += [heat.start for heat in yard.heats if fold(heat.name) in records.charged]
    return week_at(yard, max([_midnight(yard, yard.heats[0].start.date()), *told]))


def week_at(yard: Yard, now: datetime, last: Plan | None = None) -> Week:
    """`last` is the plan in force, from which started heats take their recipes."""
    notes = list(yard.notes)
    first_day = max(now.astimezone(yard.zone).date(), yard.heats[0].start.date())
    opened = _opening_days(yard, last)
    counts = {
        pile.name: Count(pile.name, _midnight(yard, opened[pile.name]), pile.stock_t)
        for pile in yard.piles
    }
    counts |= {
        c.pile: c for c in sorted(yard.records.counts, key=lambda c: c.time) if c.time <= now
    }
    counted_through = min(count.time for count in counts.values())

    heats, started, earlier = _sort_heats(yard, now, last, notes)
    heats = [heat for heat in heats if heat.start >= min(counted_through, now)]
    if unrecorded := [heat.name for heat in heats if heat.start < now]:
        notes.append(f"Scrap is set aside for {listed(unrecorded)}: started, with no known charge.")
    earlier = [draw for draw in earlier if draw.time >= counted_through]
    draws = [*earlier, *(charge.draw for charge in started)]
    days = max((heats[-1].start.date() - first_day).days, 0) + 1 if heats else 1

    piles, arrivals_t = [], {}
    for pile in yard.piles:
        count = counts[pile.name]
        by_day = [0.0] * days
        by_day[0] = count.stock_t
        by_day[0] -= sum(d.mass_t.get(pile.name, 0) for d in draws if d.time >= count.time)
        for day, mass_t in _deliveries(
            yard, pile, count, opened[pile.name], first_day, days, now, notes
        ):
            by_day[day] += mass_t
        if by_day[0] < -1e-6:
            notes.append(f"{pile.name} has given {-by_day[0]:,.1f} t more than it held. Count it.")
        arrivals_t[pile.name] = (max(round(by_day[0], 6), 0), *by_day[1:])
        used_t = sum(charge.mass_t.get(pile.name, 0) for charge in started)
        piles.append(pile.model_copy(update={"min_use_t": max(pile.min_use_t - used_t, 0)}))

    return Week(
        furnace=yard.furnace, piles=tuple(piles), grades=yard.grades, heats=tuple(heats),
        first_day=first_day, arrivals_t=arrivals_t, started=tuple(started), earlier=tuple(earlier),
        opened=opened, notes=tuple(notes),
    )  # fmt: skip


def _midnight(yard: Yard, day: date) -> datetime:
    return at_offset(datetime.combine(day, time(), yard.zone), yard.zone)


def _opening_days(yard: Yard, last: Plan | None) -> dict[str, date]:
    """stock_t is from the schedule's first day. It keeps that date when old heats are taken off."""
    before = (
        {(p.name, p.stock_t): last.week.opened[p.name] for p in last.week.piles} if last else {}
    )
    first = yard.heats[0].start.date()
    return {p.name: min(before.get((p.name, p.stock_t), first), first) for p in yard.piles}


def _sort_heats(
    yard: Yard, now: datetime, last: Plan | None, notes: list[str]
) -> tuple[list[Heat], list[Charge], list[Draw]]:
    """Open heats, started ones, and what heats that have left the schedule took."""
    known = {fold(charge.heat.name): charge for charge in (last.charges() if last else [])}
    earlier = list(last.week.earlier) if last else []
    reported = dict(yard.records.charged)
    heats, started = [], []
    for heat in yard.heats:
        name, was = fold(heat.name), known.get(fold(heat.name))
        if was and abs(heat.start - was.heat.start) > LONGEST_DELAY and was.heat.start < now:
            was = None
        else:
            known.pop(name, None)
        if charged := reported.pop(name, None):
            start = at_offset(charged.time or min(heat.start, now), yard.zone)
            if was and was.state == "charged" and not charged.time:
                start = min(start, was.heat.start)
            heat = heat.model_copy(update={"start": start})
            started.append(Charge(heat=heat, mass_t=charged.mass_t, state="charged"))
        elif was and was.state == "charged":  # reported once, and since taken out of the table
            started.append(was)
        elif was and heat.start <= now:
            started.append(Charge(heat=heat, mass_t=was.mass_t, state="frozen"))
        else:
            blocked = sorted({b.pile for b in yard.records.blocks if b.covers(heat.start)})
            planned = last.recipes.get(was.heat.name, {}) if last and was else {}
            heats.append(
                heat.model_copy(update={"blocked": tuple(blocked), "planned_grabs": planned})
            )

    earlier += [c.draw for c in known.values() if c.heat.start <= now or c.state == "charged"]
    places = {fold(draw.heat): place for place, draw in enumerate(earlier)}
    undated = []
    for name, charged in reported.items():
        if name in places:
            at = charged.time or earlier[places[name]].time
            earlier[places[name]] = Draw(heat=charged.heat, time=at, mass_t=charged.mass_t)
        elif charged.time:
            earlier.append(Draw(heat=charged.heat, time=charged.time, mass_t=charged.mass_t))
        else:
            undated.append(charged.heat)
    if undated:
        notes.append(
            f"Charges of {listed(undated, 4)} are not on the schedule and have no time, so they "
            "are taken to be older than the stock figures."
        )
    return heats, started, earlier


def _deliveries(
    yard: Yard,
    pile: Pile,
    count: Count,
    opened: date,
    first_day: date,
    days: int,
    now: datetime,
    notes: list[str],
) -> list[tuple[int, float]]:
    """What arrives after the count, by the first day on whose every heat it can be used."""
    listed_here = [delivery for delivery in yard.records.deliveries if delivery.pile == pile.name]
    replaced = {delivery.due.astimezone(yard.zone).date() for delivery in listed_here}
    last_day = first_day + timedelta(days=days - 1)
    dates = (opened + timedelta(days=n) for n in range(1, (last_day - opened).days + 1))
    arrivals = [(_midnight(yard, d), pile.daily_delivery_t) for d in dates if d not in replaced]
    for delivery in listed_here:
        if delivery.arrived or delivery.due >= now:
            arrivals.append((delivery.arrived or delivery.due, delivery.mass_t))
        elif delivery.mass_t and delivery.due > count.time:
            due = f"{delivery.due.astimezone(yard.zone):%a %d %b %H:%M}"
            notes.append(f"{delivery.mass_t:,.0f} t for {pile.name}, due {due}, has not arrived.")
    start = _midnight(yard, first_day)
    by_day = []
    for at, mass_t in arrivals:
        if at > count.time:
            before = (at - timedelta.resolution).astimezone(yard.zone).date()
            day = 0 if at <= max(now, start) else (before - first_day).days + 1
            if day < days:
                by_day.append((day, mass_t))
    return by_day
