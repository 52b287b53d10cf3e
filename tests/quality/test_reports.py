import json

import pandas as pd
import psycopg
import pytest
from click.testing import CliRunner

from beltline.cli import main
from beltline.quality.lots import judge_due_lots
from beltline.store.lots import remove_lot
from tests.lots import FINDS_A_QUARTER

NAME = "=<b>1</b>/../2"


@pytest.fixture
def belt(make_belt):
    belt = make_belt("specification.limits.metal.most_pct = 0.5", rates=FINDS_A_QUARTER)
    belt.feed([0.98, 0.01, 0.01])
    belt.mark(NAME, supplier="<script>alert(1)</script>", weighed_kg=400)
    return belt


def report(belt, kind, *arguments):
    out = belt.path.with_name("reports")
    return CliRunner().invoke(main, ["report", kind, str(belt.path), *arguments, "--out", str(out)])


def certificate(belt, *options):
    done = report(belt, "lot", "belt", NAME, "--json", *options)
    assert done.exit_code == 0, done.output
    found = json.loads(done.stdout)
    (page,) = belt.path.parent.glob(f"reports/*-r{found['revision']}.html")
    return found, page


def test_a_certificate_states_its_verdict_and_its_limits_and_keeps_text_as_text(belt, browser_page):
    found, page = certificate(belt)
    browser_page.goto(page.as_uri())
    text = browser_page.inner_text("body")
    for words in (
        "PASS",
        NAME,
        "<script>",
        "Not measured: metal",
        "only 25% of PVC",
        "400.0 kg (weighed)",
        "13:00:00",
    ):
        assert words in text
    assert not browser_page.query_selector_all("script, [src], link[rel=stylesheet]")
    table = pd.read_csv(page.with_suffix(".csv"))
    assert table.lot[0] == "'" + NAME
    assert table.mass_kg.sum() == pytest.approx(400, abs=0.01)
    assert table.share_pct[0] == pytest.approx(100 * found["purity"]["share"], abs=1e-3)


def test_a_certificate_is_frozen_and_corrected_only_by_a_revision(belt, caplog):
    first = certificate(belt)[1].read_text()
    belt.path.write_text(belt.path.read_text().replace("pct = 94", "pct = 99.9"))
    assert certificate(belt)[1].read_text() == first
    assert "--revise" in caplog.text
    revised, page = certificate(belt, "--revise", "A stricter contract")
    assert (revised["revision"], revised["verdict"]) == (2, "fail")
    assert "A stricter contract" in page.read_text()
    remove_lot(belt.connection, "belt", "bale", NAME)
    old, page = certificate(belt, "--revision", "1")
    assert old["specification"]["least_purity_pct"] == 94
    assert "Revision 2 has replaced this one" in page.read_text()
    with pytest.raises(psycopg.errors.RaiseException, match="new revision"):
        belt.connection.execute("DELETE FROM certificates")
    belt.mark(NAME, 100, 200)
    assert "another time" in report(belt, "lot", "belt", NAME).output


def test_no_certificate_is_issued_while_results_are_in_flight_or_for_no_lot(belt):
    belt.mark("B2", 60, 120)
    done = report(belt, "lot", "belt", "B2", "--wait", "0")
    assert (done.exit_code, "still on their way" in done.output) == (1, True)
    assert report(belt, "lot", "belt", "B3").exit_code == 2
    assert report(belt, "lot", "belt", NAME, "--revise", "too soon").exit_code == 2
    assert not belt.rows("TABLE certificates")


def test_a_sorted_lot_is_named_on_the_certificate_and_bad_fractions_are_refused(belt):
    def sort(*fractions):
        return CliRunner().invoke(main, ["lot", "sorted", str(belt.path), "belt", NAME, *fractions])

    for fractions in (["PP"], ["PP=1", "PP=2"], ["PP=nan"], ["PP=0"]):
        assert sort(*fractions).exit_code == 2
    assert sort("PP=380", "PET=4", "PVC=16").exit_code == 0
    found, page = certificate(belt)
    assert found["purity"]["share"] == pytest.approx(0.95, abs=0.003)
    assert "fitted to the sorted lot" in page.read_text()


def test_a_shift_report_holds_its_own_material_and_lots(belt):
    judge_due_lots(belt.connection, belt.plant)
    belt.go_quiet()
    assert report(belt, "shift", "--day", "2026-03-01").exit_code == 0
    early, late, _ = sorted(belt.path.parent.glob("reports/*.html"))
    assert pd.read_csv(early.with_suffix(".csv")).objects.sum() == 6000
    assert pd.read_csv(late.with_suffix(".csv")).empty
    assert "&lt;script&gt;" in early.read_text()
    assert "&lt;script&gt;" not in late.read_text()
