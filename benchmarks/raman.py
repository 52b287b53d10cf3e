"""Raman: accuracy beside the paper's method, files to verdicts, and a worker's rate.

    python benchmarks/raman.py accuracy|files|worker TABLE

A table has the columns `material`, `sample` and `fold`, and a column for each Raman shift.
The timed parts train on all folds but the first, whose spectra are carried to a spectrometer's
uneven axis, so that resampling is timed too.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from kafka import KafkaConsumer
from threadpoolctl import threadpool_limits

from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus
from beltline.infra.kafka import local_kafka
from beltline.models.classify import judge_spectra
from beltline.models.file import save_model
from beltline.models.predicting import predict_files
from beltline.models.training import train_on_spectra
from beltline.schemas.plant import read_plant
from beltline.schemas.records import Readings, Span
from beltline.schemas.wire import decode_result, encode
from beltline.streams.agents import Agents

PIXELS = 1024
FILES = 2000
MESSAGES = 20_000
ROUNDS = 3
# A gain and a shift in cm-1.
CHANGES = {"as measured": (1, 0), "×0.5": (0.5, 0), "×1.5": (1.5, 0), "+4": (1, 4), "−4": (1, -4)}
PLANT = """
services.kafka = "{}"
lines.probe.raman.model = "probe.model"
lines.probe.target = "{}"
"""


class Table:
    def __init__(self, path):
        rows = pd.read_csv(path)
        bands = [name for name in rows if name[0].isdigit()]
        self.axis, self.values = np.array(bands, float), rows[bands].to_numpy(float)
        self.labels, self.samples = rows["material"].to_numpy(str), rows["sample"].to_numpy(str)
        self.folds = [rows["fold"].to_numpy() == fold for fold in sorted(set(rows["fold"]))]

    def train(self, held, method=None):
        taught = self.values[~held], self.labels[~held], self.samples[~held]
        return train_on_spectra(self.axis, *taught, sensor="raman", method=method)

    def measured_anew(self, count):
        """An axis, and the first fold's spectra and labels, repeated."""
        place = np.linspace(0, 1, PIXELS)
        axis = self.axis[0] + np.ptp(self.axis) * (1.2 * place - 0.2 * place**2)
        rows = np.resize(np.flatnonzero(self.folds[0]), count)
        spectra = [np.interp(axis, self.axis, self.values[row]) for row in rows]
        return axis, spectra, self.labels[rows]


def accuracy(table, _):
    for method in ("logistic", "peaks"):
        parts = []
        for held in table.folds:
            model = table.train(held, method)
            for change, (gain, shift) in CHANGES.items():
                found = judge_spectra(model, table.axis + shift, gain * table.values[held])
                guess = np.array(model.classes)[found.best_guess]
                columns = {"guess": guess, "wrong": guess != table.labels[held]}
                parts.append(pd.DataFrame(columns | {"known": found.known, "change": change}))
        answers = pd.concat(parts).groupby("change", sort=False)
        plain = answers.get_group("as measured")[["guess", "known"]].to_numpy()
        for change, got in answers:
            changed = (got[["guess", "known"]].to_numpy() != plain).any(axis=1).sum()
            print(
                f"{method:9}{change:12} wrong {got.wrong.mean():.2%}, "
                f"unknown {1 - got.known.mean():.1%}, "
                f"wrong among the named {got.wrong[got.known].mean():.2%}, {changed} changed"
            )


class Plain:
    """For each file: NumPy's reader, a median of 3, AsLS, a blur, SNV and logistic regression."""

    def __init__(self, table):
        from pybaselines import Baseline
        from sklearn.linear_model import LogisticRegression

        self.axis, self.baseline, taught = table.axis, Baseline(), ~table.folds[0]
        self.model = LogisticRegression(C=0.1, max_iter=2000, class_weight="balanced")
        self.model.fit([self.features(row) for row in table.values[taught]], table.labels[taught])

    def features(self, spectrum):
        from scipy.ndimage import gaussian_filter1d, median_filter

        spectrum = median_filter(spectrum, 3)
        peaks = gaussian_filter1d(spectrum - self.baseline.asls(spectrum, lam=1e5, p=0.01)[0], 2)
        return (peaks - peaks.mean()) / (peaks.std() + 1e-12)

    def __call__(self, path):
        spectrum = np.interp(self.axis, *np.loadtxt(path, unpack=True))
        return self.model.predict([self.features(spectrum)])[0]


def files(table, folder):
    model, plain = table.train(table.folds[0]), Plain(table)
    axis, spectra, labels = table.measured_anew(FILES)
    paths = [folder / f"{number}.txt" for number in range(FILES)]
    for path, spectrum in zip(paths, spectra, strict=True):
        np.savetxt(path, np.c_[axis, spectrum], "%.2f", "\t")
    runs = {
        "plain loop": lambda: [plain(path) for path in paths],
        "Beltline": lambda: predict_files(model, paths)["best_guess"],
    }
    best_s, wrong = dict.fromkeys(runs, np.inf), {}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            started_s = time.process_time()
            wrong[name] = np.mean(np.array(run()) != labels)
            best_s[name] = min(best_s[name], time.process_time() - started_s)
    for name, seconds in best_s.items():
        print(
            f"{name:11}{FILES / seconds:6.0f} files a CPU second, {wrong[name]:.2%} wrong, "
            f"{best_s['plain loop'] / seconds:.1f} times the loop"
        )


def worker(table, folder):
    """One `beltline run worker` drains a backlog. Its first tenth is the warm-up."""
    model, now = table.train(table.folds[0]), datetime.now(UTC)
    save_model(model, folder / "probe.model")
    axis, spectra, _ = table.measured_anew(MESSAGES)
    objects = [
        Readings(Span("probe", str(number), 0, True, now, now), axis, spectrum[None])
        for number, spectrum in enumerate(spectra)
    ]
    with local_kafka(folder / "kafka") as address:
        (folder / "plant.toml").write_text(PLANT.format(address, model.classes[0]))
        plant = read_plant(folder / "plant.toml")
        print(f"bytes to bytes, without Kafka: {handling_ms(plant, objects[:2000]):.3f} ms of CPU")
        bus = Bus.of(plant.services)
        with Publisher(bus) as publisher:
            for readings in objects:
                publisher.publish(readings)
        with running_worker(folder) as process:
            marks = [
                (time.monotonic(), sum(process.cpu_times()[:2]), count)
                for count in results_so_far(bus)
                if count > MESSAGES / 10
            ]
    wall_s, cpu_s, count = np.subtract(marks[-1], marks[0])
    print(f"worker: {count / wall_s:.0f} spectra a second, {count / cpu_s:.0f} a second of its CPU")


def handling_ms(plant, objects):
    agents, messages = Agents(plant), [encode(readings) for readings in objects]
    agents.readings(messages[0])
    started_s = time.process_time()
    for message in messages:
        encode(agents.readings(message))
    return 1000 * (time.process_time() - started_s) / len(messages)


@contextmanager
def running_worker(folder):
    command = [sys.executable, "-m", "beltline", "run", "worker", folder / "plant.toml"]
    with subprocess.Popen(command) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def results_so_far(bus):
    """How many distinct objects have a verdict, until all have."""
    settings, seen = bus.consumer_settings("benchmark") | {"consumer_timeout_ms": 90_000}, set()
    with closing(KafkaConsumer(bus.results, fetch_min_bytes=2**16, **settings)) as consumer:
        for record in consumer:
            seen.add(decode_result(record.value).span.run)
            if len(seen) % 500 == 0:
                yield len(seen)
            if len(seen) == MESSAGES:
                return
    sys.exit(f"The worker answered only {len(seen)} of {MESSAGES} messages.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, files, worker)}
    if len(sys.argv) != 3 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](Table(sys.argv[2]), Path(scratch))
