"""What each pile holds now, and what reaches it on each day to come."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from beltline.optimiser.week import Draw, Pile
from beltline.optimiser.yard.folder import Yard
from beltline.optimiser.yard.records import Count


@dataclass(frozen=True)
class Stock:
    yard: Yard
    now: datetime
    opened: dict[str, date]  # the day on which each pile held its stock_t

    @property
    def first_day(self) -> date:
        return max(self.yard.day(self.now), self.yard.heats[0].start.date())

    def count(self, pile: Pile) -> Count:
        """The last figure that is known to be true."""
        counts = (c for c in self.yard.records.counts if c.pile == pile.name and c.time <= self.now)
        opening = Count(pile.name, self.yard.midnight(self.opened[pile.name]), pile.stock_t)
        return max(counts, key=lambda count: count.time, default=opening)

    def arrivals_t(
        self, pile: Pile, draws: list[Draw], days: int, notes: list[str]
    ) -> tuple[float, ...]:
        """By the first day on whose every heat the scrap can be used."""
        count, by_day = self.count(pile), np.zeros(days)
        by_day[0] = count.stock_t
        for at, mass_t in self._deliveries(pile, count, days, notes):
            day = (self.yard.day(at - timedelta.resolution) - self.first_day).days + 1
            if at > count.time and (day := 0 if at <= self.now else max(day, 0)) < days:
                by_day[day] += mass_t
        taken = [(d.time, d.mass_t.get(pile.name, 0)) for d in draws if d.time >= count.time]
        if (over_t := sum(t for time, t in taken if time <= self.now) - by_day[0]) > 1e-6:
            notes.append(f"{pile.name} has given {over_t:,.1f} t more than it held. Count it.")
        free_t = (by_day.cumsum() - sum(t for _, t in taken)).clip(0)
        return tuple(np.diff(free_t, prepend=0).round(9).tolist())

    def _deliveries(
        self, pile: Pile, count: Count, days: int, notes: list[str]
    ) -> list[tuple[datetime, float]]:
        """A listed delivery takes the place of its day's standing one."""
        yard, opened = self.yard, self.opened[pile.name]
        listed = [delivery for delivery in yard.records.deliveries if delivery.pile == pile.name]
        replaced = {yard.day(delivery.due) for delivery in listed}
        dates = (opened + timedelta(n) for n in range(1, (self.first_day - opened).days + days))
        arrivals = [(yard.midnight(d), pile.daily_delivery_t) for d in dates if d not in replaced]
        for _, due, mass_t, arrived in listed:
            if arrived or due >= self.now:
                arrivals.append((arrived or due, mass_t))
            elif mass_t and due > count.time:
                when = f"{due.astimezone(yard.zone):%a %d %b %H:%M}"
                notes.append(f"{mass_t:,.0f} t for {pile.name}, due {when}, has not arrived.")
        return arrivals
