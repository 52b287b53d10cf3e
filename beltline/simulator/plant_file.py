"""The plant file of the simulated plant."""

from pathlib import Path
from typing import Any

import tomli_w

from beltline.simulator.lines import LINES, MELT_FLOW_LINE, SCRAP_LINE, BeltLine, ProbeLine

HEADING = "# A simulated plant. `beltline demo` writes this file anew at each start.\n"
YARD = "yard"
MELT_FLOW = "melt flow"  # the name of its model


def model_path(line: str) -> Path:
    return Path("models", f"{line}.model")


def plant_file(port: int) -> str:
    """Its times are short, so that a few minutes show what a plant sees in a day."""
    tables = {
        "format": 1,
        "name": "Demo plant",
        "simulated": True,
        "services": {"strips_disk_gb": 2},
        "page": {"port": port},
        "alerts": {"window_s": 20, "raise_after_s": 5, "clear_after_s": 10},
        "lines": {name: _line(name, line) for name, line in LINES.items()},
        "planner": {
            "yard": YARD,
            "line": SCRAP_LINE,
            "feeds": "P01",
            "every_s": 10,
            "least_seen_kg": 10,
        },
    }
    return HEADING + tomli_w.dumps(tables)


def _line(name: str, line: BeltLine | ProbeLine) -> dict[str, Any]:
    table = {"target": line.targets, "specification": {"least_purity_pct": line.least_purity_pct}}
    model = str(model_path(name))
    if isinstance(line, ProbeLine):
        return table | {"raman": {"model": model, "watch": f"inbox/{name}"}}
    if name == MELT_FLOW_LINE:
        table["melt_flow"] = {"model": str(model_path(MELT_FLOW))}
    grid = line.cameras[0]
    return table | {
        "scanner": {
            "model": model,
            "pixel_width_mm": grid.pixel_mm,
            "belt_speed_m_s": grid.belt_speed_m_s,
            "line_rate_hz": grid.line_rate_hz,
        },
        "mass_per_area_kg_m2": {material.name: material.kg_m2 for material in line.load.mix},
    }
