"""Simulated files of each kind that a user brings."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from beltline.simulator.lines import NIR, PP_PACKAGING
from beltline.simulator.recording import record, write_capture
from beltline.simulator.yard import write_yard

ROWS = 1800


def write_samples(folder: Path) -> None:
    usual = PP_PACKAGING.load
    even = replace(usual, mix=dict.fromkeys(usual.mix, 1.0))
    for seed, (name, load) in enumerate({"training": even, "bale": usual}.items(), 1):
        write_capture(record(load, ROWS, NIR, seed), folder / name)
    write_yard(folder / "yard", datetime.now(UTC).replace(minute=0, second=0, microsecond=0))
