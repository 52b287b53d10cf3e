"""Names stay text, from the plant file to wherever they are shown."""

import csv
import json
from urllib.parse import urlencode

import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from beltline.consumers import sink
from beltline.dashboards import page
from beltline.dashboards.catalogue import DASHBOARDS
from beltline.formats.formulas import unguard
from beltline.models.file import save_model
from beltline.models.training import train_on_spectra
from beltline.schemas.plant import read_plant
from beltline.streams import worker
from tests import belts
from tests.plants import count, in_thread, rows, write_plant
from tests.services.processes import eventually
from tests.services.web import get
from tests.test_stream import beltline

MARKUP = '<img src=x onerror="window.ran=1"><a href="/x">x</a>'
LINE = f"""=1+1'); DROP TABLE runs;--../%s{{0}}\\{MARKUP}"""
MATERIAL = f"""@SUM(1),'{{%(line)s}}\\;=2{MARKUP}"""
SUPPLIER = f"""+1+1' OR ''='{MARKUP}"""


def test_names_stay_text_in_sql_metrics_the_page_and_csv(tmp_path, kafka, database, browser_page):
    path, model = write_plant(tmp_path, kafka=kafka, database=database), tmp_path / "belt.model"
    text = path.read_text().replace("lines.belt", f"lines.{json.dumps(LINE)}")
    path.write_text(text.replace('"PP"', "PP").replace("PP", json.dumps(MATERIAL)))
    names, rng = np.repeat([MATERIAL, "PET", "black"], 20), np.random.default_rng(0)
    spectra = np.repeat(list(belts.SPECTRA.values()), 20, 0) * rng.uniform(0.7, 1.3, (60, 1))
    save_model(train_on_spectra(belts.NM, rng.normal(spectra, 0.001), names), model)
    capture = belts.write_capture(tmp_path / "capture", belts.record(belts.scatter(240)))
    plant = read_plant(path)

    with in_thread(sink, plant), in_thread(worker, plant), in_thread(page, plant):
        beltline("send", path, LINE, capture)
        beltline("lot", "start", path, LINE, MARKUP, "--supplier", SUPPLIER)
        eventually(lambda: count(plant, "objects") == 40)
        stored = rows(plant, "SELECT DISTINCT line, material FROM objects")
        assert {tuple(row.values()) for row in stored} == {(LINE, MATERIAL), (LINE, "PET")}

        families = text_string_to_metric_families(get(plant.page.port, "/metrics")[1])
        objects = next(family for family in families if family.name == "beltline_objects")
        assert {each.labels["line"]: each.value for each in objects.samples}[LINE] == 40

        shown = ""
        for dashboard in DASHBOARDS:
            browser_page.goto(
                f"{plant.page.url}#{urlencode({'page': dashboard.name, 'line': LINE})}"
            )
            browser_page.locator("#status:not(:empty)").wait_for(state="attached")
            assert not browser_page.locator("img[src=x], a[href='/x'], a[*|href='/x']").count()
            assert not browser_page.evaluate("window.ran")
            shown += browser_page.locator("body").text_content()
            browser_page.goto("about:blank")
        assert all(name in shown for name in (LINE, MATERIAL, SUPPLIER))

    beltline("analyse", capture, "--model", model, "--out", tmp_path / "out")
    for table in ("objects.csv", "composition.csv"):
        with (tmp_path / "out" / table).open(encoding="utf-8-sig", newline="") as file:
            (cell,) = {row["material"] for row in csv.DictReader(file) if "SUM" in row["material"]}
        assert cell.startswith("'")
        assert unguard(cell) == MATERIAL
    assert [folder.name[:5] for folder in (plant.data / "lines").iterdir()] == ["line-"]
