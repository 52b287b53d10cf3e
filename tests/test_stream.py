"""From sensors through real Kafka and Faust into a real database."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from beltline.bus.progress import lag
from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus
from beltline.cli import main
from beltline.consumers import sink
from beltline.errors import ModelMismatchError
from beltline.formats.capture import open_capture
from beltline.models.file import save_model
from beltline.models.training import train_on_spectra
from beltline.producers import files, watching
from beltline.producers.camera import Camera
from beltline.producers.captures import CaptureSender
from beltline.schemas.plant import read_plant
from beltline.schemas.wire import encode
from beltline.store.database import connect
from beltline.store.plant import prepare
from beltline.streams import worker
from tests import belts
from tests.belts import DARK, NM, WHITE, record, scatter, write_capture
from tests.plants import count, in_thread, rows, write_plant, write_raman
from tests.services.processes import alive, eventually


@pytest.fixture
def path(tmp_path, kafka, database, monkeypatch):
    monkeypatch.setattr(watching, "SETTLE_S", 0.2)
    monkeypatch.setattr(watching, "PATIENCE_S", 0.5)
    return write_plant(tmp_path, kafka=kafka, database=database)


@pytest.fixture
def plant(path):
    plant = read_plant(path)
    with connect(plant.services.database) as connection:
        prepare(connection, plant)
    return plant


@contextmanager
def streaming(plant):
    with in_thread(sink, plant), in_thread(worker, plant):
        yield


def drain(plant):
    eventually(lambda: not any(lag(Bus.of(plant.services)).values()))


def beltline(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_up_measures_a_dropped_capture_as_analyse_does_and_only_once(tmp_path):
    path = write_plant(tmp_path)
    capture = write_capture(tmp_path / "capture", record(scatter(500)))
    model, out = tmp_path / "belt.model", tmp_path / "out"
    beltline("analyse", capture, "--model", model, "--out", out, "--plant", path, "--line", "belt")
    expected = pd.read_csv(out / "objects.csv")

    @contextmanager
    def up():
        with subprocess.Popen([sys.executable, "-m", "beltline", "up", path], stderr=-1) as process:
            try:
                next(line for line in process.stderr if b"live page" in line)
                yield read_plant(path), process
            finally:
                family = (
                    psutil.Process(process.pid).children(recursive=True)
                    if process.poll() is None
                    else []
                )
                process.terminate()
                process.communicate()
        eventually(lambda: not any(map(alive, family)))

    with up() as (plant, process):
        shutil.copytree(capture, tmp_path / "inbox/belt/first")
        eventually(lambda: count(plant, "runs WHERE whole"))
        process.kill()
        process.wait()
    with up() as (plant, process):
        write_capture(tmp_path / "inbox/belt/second", record(scatter(500)), "renamed")
        journal = plant.data / "lines/line-belt/sent.jsonl"
        eventually(lambda: "renamed" in journal.read_text())
        drain(plant)
        stored = pd.DataFrame(rows(plant, "SELECT * FROM objects ORDER BY id"))
        status = json.loads(beltline("status", path, "--json"))
    assert process.returncode == 0
    columns = ["id", "row", "column", "area_px", "mass_g", "material", "best_guess"]
    pd.testing.assert_frame_equal(stored[columns], expected[columns], atol=0.001)
    assert status["lines"]["belt"]["gaps"] == status["dead_letters"] == 0
    assert status["outage_survived_min"] > 0


def test_pushed_lines_are_all_stored_across_new_references(plant):
    raw, buffer = record(scatter(480)), np.empty(DARK.shape, np.uint16)
    with streaming(plant):
        with Camera(plant, "belt", NM[::-1], DARK[::-1], WHITE[::-1]) as camera:
            for _ in range(2):
                for line in raw:
                    buffer[:] = line[::-1]  # as an SDK reuses its buffer
                    camera.push(buffer)
                camera.new_references(DARK[::-1], WHITE[::-1])
        drain(plant)
    assert count(plant, "runs WHERE whole") == count(plant, "runs") == 2
    assert rows(plant, "SELECT sum(end_row - first_row) FROM results")[0]["sum"] == 2 * len(raw)
    assert count(plant, "objects WHERE material IN ('PP', 'PET')") == 2 * 80


def test_a_file_sent_again_fills_exactly_what_was_missing(plant, path):
    capture = write_capture(path.parent / "capture", record(scatter(600)))

    class Lossy(Publisher):
        def publish(self, strip):
            if strip.span.sequence not in (2, 3, 7):
                super().publish(strip)

    with streaming(plant):
        with Lossy(Bus.of(plant.services)) as publisher:
            sender = CaptureSender(plant, "belt", publisher, threading.Event())
            sender.send_capture(open_capture(capture))
        drain(plant)
        assert count(plant, "gaps") == 2
        path.write_text(path.read_text().replace("pixel_width_mm = 2", "pixel_width_mm = 9"))
        beltline("send", path, "belt", capture)
        drain(plant)
    assert count(plant, "gaps") == 0
    assert count(plant, "objects") == count(plant, "objects WHERE area_mm2 = 6 * area_px") == 100


def test_a_half_written_file_is_waited_for_and_a_bad_one_is_reported(plant, path):
    inbox = path.parent / "inbox"
    scene = write_capture(inbox / "belt", record(scatter(240))) / "belt.img"
    whole = scene.read_bytes()
    scene.write_bytes(whole[: len(whole) // 2])
    for seed, material in enumerate(["PE", "PE", "PS"]):
        write_raman(inbox / f"probe/{seed}.txt", material, seed)
    shutil.copy(inbox / "probe/0.txt", inbox / "probe/copy.txt")
    (inbox / "probe/notes.txt").write_text("Calibrate on Monday")
    np.savetxt(inbox / "probe/short.txt", np.c_[np.arange(100, 400), np.ones(300)])
    with streaming(plant), in_thread(files, plant, "belt"), in_thread(files, plant, "probe"):
        eventually(lambda: count(plant, "dead_letters") >= 3)
        assert count(plant, "objects WHERE line = 'belt'") == 0
        scene.write_bytes(whole)
        eventually(lambda: count(plant, "objects") == 40 + 3)
    reported = {row["source"].split("/")[-1] for row in rows(plant, "SELECT * FROM dead_letters")}
    assert reported == {"belt.hdr", "notes.txt", "short.txt"}
    assert count(plant, "objects WHERE line = 'probe' AND material = 'PE'") == 2
    assert len(list(inbox.glob("probe/*"))) == 6


def test_bad_messages_go_to_dead_letters_and_can_be_replayed(plant, path):
    bus = Bus.of(plant.services)
    strips = belts.cut(record(scatter(240)))
    stranger = belts.cut(record(scatter(48)), belts.cutter(line="new"))
    (result,) = belts.results(stranger)
    unstorable = replace(result, objects=[replace(result.objects[0], confidence=7.0)])
    with streaming(plant), Publisher(bus) as publisher:
        publisher.send(bus.strips, b"junk")
        publisher.send(bus.results, b"junk")
        publisher.send(bus.results, encode(unstorable))
        for strip in stranger + strips:
            publisher.publish(strip)
        eventually(lambda: count(plant, "dead_letters") == 4 and count(plant, "objects") == 40)
    letters = beltline("letters", "list", path)
    assert all(cause in letters for cause in ("single-object", "no line 'new'", "database rejects"))

    scanner = '{model = "belt.model", pixel_width_mm = 1, belt_speed_m_s = 1}'
    path.write_text(path.read_text() + f'[lines.new]\ntarget = "PP"\nscanner = {scanner}')
    beltline("letters", "replay", path)
    with streaming(read_plant(path)):
        eventually(lambda: count(plant, "objects WHERE line = 'new'") == 8)


def test_a_mismatched_model_stops_the_worker_and_loses_nothing(plant):
    model = plant.line("belt").sensor.model
    spectra, names = list(belts.SPECTRA.values()) * 3, list(belts.SPECTRA) * 3
    save_model(train_on_spectra(NM + 500, spectra, names), model)
    with Publisher(Bus.of(plant.services)) as publisher:
        for strip in belts.cut(record(scatter(240))):
            publisher.publish(strip)
    with pytest.raises(ModelMismatchError, match=r"lines\.belt"), in_thread(worker, plant) as run:
        eventually(run.done)
    model.unlink()
    with pytest.raises(ModelMismatchError, match=r"belt\.model"):
        worker.run(plant, threading.Event())

    save_model(belts.model(), model)
    with streaming(plant):
        drain(plant)
    assert (count(plant, "objects"), count(plant, "dead_letters")) == (40, 0)


def test_a_running_line_takes_a_new_model_and_the_previous_one(plant, path):
    first = belts.model()
    second = replace(first, unknown_distance=2 * first.unknown_distance)
    save_model(second, path.with_name("new.model"))
    with streaming(plant), Publisher(Bus.of(plant.services)) as publisher:
        for run, swap in enumerate([[path.with_name("new.model")], ["--previous"]], 1):
            beltline("model", path, "belt", *swap)
            for strip in belts.cut(record(scatter(48)), belts.cutter(run=str(run))):
                publisher.publish(strip)
            eventually(lambda run=run: count(plant, "runs WHERE whole") == run)
    used = rows(plant, "SELECT DISTINCT run, model FROM results ORDER BY run")
    assert [row["model"] for row in used] == [second.digest, first.digest]
    wrong = CliRunner().invoke(
        main, ["model", str(path), "belt", str(path.with_name("probe.model"))]
    )
    assert (wrong.exit_code, "--sensor nir" in wrong.output) == (2, True)
