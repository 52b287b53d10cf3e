"""Limits on sums of elements, such as Cr+Ni, in tables that give the elements one by one."""

from collections.abc import Collection, Iterable

from beltline.formats.layout import fold
from beltline.formats.sheets import read_sheet
from beltline.optimiser.week import Content
from beltline.optimiser.yard.table import Source


def terms_in(source: Source, limited: Collection[str]) -> dict[str, list[str]]:
    """What to add up for each element or sum. One with a column of its own stands for itself."""
    columns = read_sheet(source, [f"{name}_pct" for name in limited]).columns
    spelling = {fold(name): name for name in limited}
    return {
        name: [name]
        if f"{name}_pct" in columns
        else [spelling.setdefault(fold(term), term.strip()) for term in name.split("+")]
        for name in limited
    }


def distinct(terms: dict[str, list[str]]) -> list[str]:
    return list(dict.fromkeys(term for each in terms.values() for term in each))


def added(contents: Iterable[Content]) -> Content:
    """Spreads add in full, since alloyed pieces bring their elements together."""
    first, *others = contents
    if not others:
        return first
    pct = sum(each.pct * each.recovery for each in (first, *others))
    sd = sum(each.sd * each.recovery for each in (first, *others))
    return Content(pct=min(pct, 100), sd=min(sd, 100))
