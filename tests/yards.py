"""Small yards, and what a scrap line measured."""

from datetime import UTC, datetime, timedelta

import pandas as pd

from beltline.schemas.records import Piece, Result, Span
from beltline.simulator.yard import write_yard
from beltline.store.results import store_results

MONDAY = datetime(2030, 1, 7, tzinfo=UTC)
HOUR = timedelta(hours=1)


def small_yard(folder, start=MONDAY, **options):
    """By default, twelve heats over three days."""
    write_yard(folder, start, **{"heats": 12, "every": 6 * HOUR} | options)
    return folder


def edit(folder, table, row=None, **cells):
    """Set cells in the row of this name, or in every row."""
    frame = pd.read_csv(folder / f"{table}.csv", index_col=0, dtype=str)
    for column, value in cells.items():
        frame.loc[frame.index if row is None else row, column] = str(value)
    frame.to_csv(folder / f"{table}.csv")


def measure(connection, line, start, mass_kg, run=None, sequence=0, seconds=5):
    """Store one strip's result, with a piece of each material."""
    end = start + timedelta(seconds=seconds)
    span = Span(line, run or str(start), sequence, run is None, start, end, sequence, sequence + 1)
    pieces = [
        Piece(number, name, name, 1, 0, area_px=1, area_mm2=kg, mass_g=1000 * kg)
        for number, (name, kg) in enumerate(mass_kg.items())
    ]
    store_results(connection, [Result(span, "model", pieces)])


def fixed_recipes(capacities_t=(900, 900, 900), fraction=0.25):
    classes = ("E1", "E2", "E3")

    def steel(furnace_t, *ratio_pct):
        return {
            "furnace_t": furnace_t,
            "ratio_pct": dict(zip(classes, ratio_pct, strict=True)),
            "limit_pct": {"Cu": 0.5},
            "energy_kwh_per_t": dict(zip(classes, (430, 390, 410), strict=True)),
        }

    scrap = zip(classes, capacities_t, (0.3, 0.1, 0.2), strict=True)
    return {
        "min_use_fraction": fraction,
        "scrap": {name: {"capacity_t": t, "element_pct": {"Cu": cu}} for name, t, cu in scrap},
        "steels": {"rebar": steel(100, 40, 30, 30), "axle": steel(80, 25, 50, 25)},
    }
