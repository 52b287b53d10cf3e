"""CPU time and peak memory of each command that ends by itself, on simulated files.

    python benchmarks/commands.py FOLDER [WORD...]

FOLDER keeps the inputs (4 GB) for the next run. Each command runs on a usual input and on ten times
as much. A run that compiled a kernel or a module is repeated, and marked if it compiles again.
After a full run, words choose the commands that begin with them. `up` chooses those that need a
running plant, and `huge` trains on and analyses a 10 GB capture, which is deleted afterwards.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

SCALES = (1, 10)
LINES, SPECTRA, HEATS = 1024, 300, 72  # the usual sizes; an FX17 takes 670 lines a second
HUGE_SCALE = 35
FIXED = ["--help", "init new", "sample new", "dashboards --out new", "inspect ../1/belt.model"]
SCALED = [
    "inspect belt",
    "inspect nir.csv",
    "train nir.csv --target material --group sample --out nir.model",
    "train nir.csv --target value --group sample --out value.model",
    "train raman --sensor raman --out raman.model",
    "train belt --labels belt/labels.hdr --out belt.model",
    "predict ../1/nir.model nir.csv --out new/answers.csv",
    "predict ../1/value.model nir.csv --out new/answers.csv",
    "predict ../1/raman.model raman --out new/answers.csv",
    "analyse belt --model ../1/belt.model --out new",
    "label belt --rules nir --out new",
    "compare nir.csv --target material --group sample --method folded --method lda --out new",
    "plan yard --out new",
]
SERVED = [  # with `beltline up` running, whose own work is not counted
    "send plant.toml belt belt",
    "lot add plant.toml belt L1 --capture belt",
    "lot list plant.toml",
    "report lot plant.toml belt L1 --out new",
    "report shift plant.toml --day {today} --out new",
    "status plant.toml",
    "letters list plant.toml",
    "model plant.toml belt ../1/belt.model",
    "backup plant.toml new/backup",
]
PLANT = """
page.port = {port}
lines.belt.target = "PP"
lines.belt.scanner = {{model = "line.model", pixel_width_mm = 1.5, belt_speed_m_s = 1}}
"""


def write_inputs(folder):
    import numpy as np
    import pandas as pd

    from beltline.simulator.lines import PP_PACKAGING
    from beltline.simulator.raman import SHIFT_PER_CM, pellet_spectrum, read_probe
    from beltline.simulator.recording import record, write_capture
    from beltline.simulator.scanner import FX17
    from beltline.simulator.yard import write_yard

    rng, usual = np.random.default_rng(0), PP_PACKAGING.load
    scan = record(replace(usual, mix=dict.fromkeys(usual.mix, 1.0)), LINES)
    write_capture(scan, folder / "belt")
    labels, dark, white = scan.labels, scan.dark.mean(0), scan.white.mean(0)
    for scale in SCALES:
        here = folder / str(scale)
        loop_capture(folder / "belt", here / "belt", scale)

        row, column = rng.choice(np.argwhere(labels), scale * SPECTRA).T
        spectra = (scan.raw[row, :, column] - dark.T[column]) / (white - dark).T[column]
        table = pd.DataFrame(np.nan_to_num(spectra, posinf=0, neginf=0), None, FX17.wavelength_nm)
        table["material"] = np.array(["", *scan.classes])[labels[row, column]]
        table["sample"] = scan.owner[row, column]
        table["value"] = table.iloc[:, 80].groupby(table["sample"]).transform("mean") + 1
        table.to_csv(here / "nir.csv", index=False, float_format="%.5f")

        for number in range(scale * SPECTRA):
            material = ("HDPE", "LDPE", "PP")[number % 3]
            path = here / "raman" / material / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            reading = read_probe(pellet_spectrum(material, rng), rng)
            np.savetxt(path, np.c_[SHIFT_PER_CM, reading], "%.2f", "\t")

        start, hour = datetime(2030, 1, 7, tzinfo=UTC), timedelta(hours=1)
        write_yard(here / "yard", start, heats=scale * HEATS, every=hour, piles=20, grades=6)
    (folder / "ready").touch()


def loop_capture(source, target, times):
    shutil.copytree(source, target, dirs_exist_ok=True)
    for name in ("capture/belt.raw", "labels.img"):
        header = (target / name).with_suffix(".hdr")
        header.write_text(re.sub(r"lines = \d+", f"lines = {times * LINES}", header.read_text()))
        with (target / name).open("ab") as looped:
            for _ in range(times - 1):
                with (source / name).open("rb") as once:
                    shutil.copyfileobj(once, looped)


def run(command, folder):
    """CPU seconds, peak MB, and how many kernels and modules were compiled."""
    bytecode = folder.parent / "bytecode"  # as an installer leaves it
    modules = len(list(bytecode.rglob("*.pyc")))
    settings = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bytecode)}
    shutil.rmtree(folder / "new", ignore_errors=True)
    (folder / "new").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "beltline", *command.split()],
        cwd=folder,
        env=os.environ | settings | {"NUMBA_DEBUG_CACHE": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"beltline {command} failed:\n{output[-1000:]}")
    compiled = output.count("data saved") + len(list(bytecode.rglob("*.pyc"))) - modules
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, compiled


def measure(command, folder):
    cpu_s, peak_mb, compiled = run(command, folder)
    if compiled:
        cpu_s, peak_mb, compiled = run(command, folder)
    return f"{cpu_s:7.2f} s {peak_mb:5.0f} MB" + (f" (compiled {compiled})" if compiled else "")


@contextmanager
def running(folder):
    shutil.rmtree(folder / "data", ignore_errors=True)
    shutil.copy(folder.with_name("1") / "belt.model", folder / "line.model")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        (folder / "plant.toml").write_text(PLANT.format(port=probe.getsockname()[1]))
    command = [sys.executable, "-m", "beltline", "up", "plant.toml"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as plant:
        try:
            if not any("live page" in line for line in plant.stderr):
                sys.exit(f"beltline up failed in {folder}")
            yield
        finally:
            plant.terminate()
            plant.communicate()


def measure_served(folder):
    figures = dict.fromkeys(SERVED, "")
    for scale in SCALES:
        with running(here := folder / str(scale)):
            for command in SERVED:
                figures[command] += measure(command.format(today=datetime.now(UTC).date()), here)
    for command in SERVED:
        print(f"{figures[command]:38} {command}", flush=True)


def main(folder, words):
    if not (folder / "ready").exists():
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
            pool.submit(write_inputs, folder).result()
    for command in SCALED + FIXED:
        if not words or command.startswith(tuple(words)):
            scales = SCALES if command in SCALED else SCALES[:1]
            figures = "".join(measure(command, folder / str(scale)) for scale in scales)
            print(f"{figures:38} {command}", flush=True)
    if not words or "up" in words:
        measure_served(folder)
    if "huge" in words:
        try:
            loop_capture(folder / "belt", folder / "huge" / "belt", HUGE_SCALE)
            for command in filter(re.compile("(analyse|train) belt").match, SCALED):
                print(f"{measure(command, folder / 'huge'):38} {command}, 10 GB")
        finally:
            shutil.rmtree(folder / "huge")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
