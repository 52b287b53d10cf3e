"""An invented scrap yard with a schedule of heats, as a folder that the planner reads."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from beltline.formats.sheets import write_csv

CLASSES = pd.DataFrame(
    [
        ("E1", 295, 2.0, 0.60, 70, 0.915, 0.02, 0.30, 0.018),
        ("E2", 345, 2.5, 0.70, 70, 0.955, 0.02, 0.09, 0.006),
        ("E3", 325, 3.0, 0.70, 60, 0.935, 0.02, 0.21, 0.010),
        ("E40", 335, 3.2, 1.00, 70, 0.945, 0.04, 0.22, 0.014),
        ("E8", 355, 1.7, 0.50, 70, 0.960, 0.02, 0.05, 0.004),
        ("HBI", 390, 4.0, 2.50, 40, 0.890, 0.90, 0.005, 0.001),
    ],
    columns=[
        "scrap_class", "price_per_t", "grab_t", "density_t_m3", "max_t_per_heat", "yield",
        "co2_t_per_t", "Cu_pct", "Sn_pct",
    ],
)  # fmt: skip
# Limits for this yard alone, not those of the standards.
GRADES = pd.DataFrame(
    [
        ("B500B", 0.50, 0.035), ("S235JR", 0.38, 0.030), ("42CrMo4", 0.26, 0.020),
        ("B500C", 0.45, 0.035), ("S275JR", 0.36, 0.025), ("C45", 0.28, 0.020),
        ("S355JR", 0.32, 0.025), ("S355J2", 0.30, 0.020), ("16MnCr5", 0.24, 0.018),
        ("34CrMo4", 0.23, 0.018), ("C70D", 0.21, 0.015), ("100Cr6", 0.20, 0.015),
    ],
    columns=["grade", "Cu_max_pct", "Sn_max_pct"],
)  # fmt: skip
FURNACE = """\
tap_min_t = 100
tap_max_t = 103
baskets_m3 = 175
max_piles_per_heat = {most_piles}
margin_sd = 3
lime_price_per_t = 150
co2_price_per_t = 80
"""
SCRAP_PER_HEAT_T = 107


def write_yard(
    folder: Path,
    start: datetime,
    *,
    heats: int = 24,
    every: timedelta = timedelta(hours=1),
    piles: int = 6,
    grades: int = 3,
    plenty: float = 2.0,
    seed: int = 0,
) -> None:
    """Piles are P01, P02 and so on; P01 is cheap, dirty E1. `plenty` is supply over demand."""
    random = np.random.default_rng(seed)
    starts = [start + every * heat for heat in range(heats)]
    daily_t = plenty * SCRAP_PER_HEAT_T * min(heats, timedelta(days=1) / every) / piles

    yard = CLASSES.iloc[np.arange(piles) % len(CLASSES)].reset_index(drop=True)
    yard.insert(0, "pile", [f"P{number + 1:02}" for number in range(piles)])
    yard["price_per_t"] += random.uniform(-6, 6, piles)
    yard["yield"] += random.uniform(-0.008, 0.008, piles)
    yard["stock_t"] = (daily_t * random.uniform(1, 2, piles)).round()
    yard["daily_delivery_t"] = (daily_t * random.uniform(0.8, 1.2, piles)).round()
    yard["lime_t_per_t"] = 0.012 + 0.4 * (1 - yard["yield"])
    yard["energy_kwh_per_t"] = (300 + 500 * (1 - yard["yield"])).round()
    for element, spread in (("Cu", 0.3), ("Sn", 0.2)):
        yard[f"{element}_pct"] *= random.uniform(0.85, 1.15, piles)
        yard[f"{element}_sd"] = spread * yard[f"{element}_pct"]

    campaigns = np.resize(random.permutation(GRADES.grade[:grades].to_numpy()), heats)
    hours = np.array([time.timestamp() // 3600 for time in starts])
    schedule = {
        "heat": [f"H{number + 1:03}" for number in range(heats)],
        "start": [time.isoformat(" ", "seconds") for time in starts],
        "grade": campaigns[np.arange(heats) // 4],
        "tariff_per_kwh": 0.11 - 0.04 * np.cos(hours * np.pi / 12) + 0.01 * np.sin(hours),
    }

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "furnace.toml").write_text(FURNACE.format(most_piles=4 if piles < 10 else 6))
    write_csv(folder / "piles.csv", yard.round(4))
    write_csv(folder / "grades.csv", GRADES[:grades])
    write_csv(folder / "heats.csv", pd.DataFrame(schedule).round(4))
