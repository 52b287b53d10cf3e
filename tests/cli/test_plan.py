import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

from beltline.cli import main
from tests.yards import edit, small_yard

LINES_OF_TEXT = """cell => {
    const range = document.createRange();
    range.selectNodeContents(cell.firstElementChild ?? cell);
    return range.getClientRects().length;
}"""


def plan(yard, out, *options):
    return CliRunner().invoke(
        main, ["plan", str(yard), "--out", str(out), *options], catch_exceptions=False
    )


def test_the_fixed_recipe_cases_give_their_expected_answers(shared, tmp_path):
    folder = shared / "charge" / "fixed_recipe"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        done = plan(folder / name, tmp_path, "--json")
        assert expected.items() <= json.loads(done.stdout).items()
        assert done.exit_code == (3 if expected["status"] == "infeasible" else 0)


@pytest.mark.parametrize(("name", "gap"), [("week", "0.001"), ("week_tight", "0.006")])
def test_the_reference_weeks_pass_their_checker(shared, tmp_path, name, gap):
    yard = shared / "charge" / name
    assert json.loads(plan(yard, tmp_path, "--json").stdout)["gap"] < 0.002
    checker = shared.parent / "tools" / "check_charges.py"
    subprocess.run(
        [sys.executable, checker, yard, tmp_path / "charges.csv", "--gap", gap], check=True
    )


def test_an_infeasible_week_exits_with_3_and_leaves_no_earlier_charges(tmp_path):
    yard, out = small_yard(tmp_path / "yard"), tmp_path / "out"
    assert "The proven gap is" in plan(yard, out).stdout
    edit(yard, "piles", stock_t=50)
    done = plan(yard, out)
    assert done.exit_code == 3
    assert "by Monday 7 January." in done.stdout
    assert [path.name for path in out.iterdir()] == ["report.html"]


def test_the_pages_show_the_charges_and_names_stay_text(tmp_path, browser_page):
    yard, out, name = small_yard(tmp_path / "yard"), tmp_path / "out", "=<i>$x^$</i>"
    edit(yard, "piles", "P01", scrap_class=name)
    (yard / "heats.csv").write_text((yard / "heats.csv").read_text().replace("H001", name))
    plan(yard, out)
    charges = pd.read_csv(out / "charges.csv")
    assert not charges.heat[0].startswith("=")

    browser_page.goto((out / "report.html").as_uri())
    assert browser_page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 2
    browser_page.click("text=crane list")
    cards = browser_page.locator("section")
    assert cards.count() == 12
    assert name in cards.first.locator("h2").inner_text()
    recipe = charges[charges.heat == "H002"][["pile", "grabs"]].astype(str)
    assert cards.nth(1).locator("td b").all_inner_texts() == recipe.to_numpy().ravel().tolist()
    for cell in cards.first.locator("th, td:nth-child(n+3)").all():
        assert cell.evaluate(LINES_OF_TEXT) == 1
