"""Small pieces of the planner's sentences."""

from datetime import date
from math import ceil


def listed(names: list[str], most: int = 8) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def spoken(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def at_most(share: float) -> str:
    """In percent, rounded up so that a bound stays one."""
    return f"{ceil(share * 10_000) / 10_000:.2%}"
