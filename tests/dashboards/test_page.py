from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from beltline.dashboards import page
from beltline.dashboards.catalogue import DASHBOARDS
from tests.dashboards.conftest import LINE
from tests.plants import in_thread, rows
from tests.services.processes import eventually

ON_POSTGRESQL = pytest.mark.parametrize("filled", ["postgresql"], indirect=True)
PAINTED = """() => [...document.querySelectorAll(".belt canvas")].some(canvas =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""
expect.set_options(timeout=30_000)


def status(plant, path, **headers):
    with closing(HTTPConnection("127.0.0.1", plant.page.port)) as connection:
        try:
            connection.request("GET", path, headers=headers)
        except ConnectionRefusedError:
            return None
        return connection.getresponse().status


@contextmanager
def served(plant):
    with in_thread(page, plant):
        eventually(lambda: status(plant, "/"))
        yield plant.page.url


def visit_every_dashboard(browser_page):
    """Yields each once all its panels are drawn."""
    for dashboard in DASHBOARDS:
        browser_page.get_by_role("navigation").get_by_text(dashboard.title, exact=True).click()
        for panel in dashboard.panels:
            expect(browser_page.locator(f"#panel-{panel.name} .body > *").first).to_be_visible()
        expect(browser_page.get_by_text("This data is simulated")).to_be_visible()
        yield dashboard


@ON_POSTGRESQL
def test_old_data_is_one_click_away_and_every_dashboard_draws_it(filled, browser_page):
    with served(filled) as url:
        browser_page.goto(url)
        browser_page.get_by_role("button", name="Go there").click()
        expect(browser_page.locator(".card").first).to_contain_text(f"{LINE}in specification")
        expect(browser_page.locator("#panel-purity_by_line .legend > span").first).to_have_text(
            LINE
        )
        for _ in visit_every_dashboard(browser_page):
            expect(browser_page.locator(".empty")).to_have_count(0)
        browser_page.get_by_role("link", name="Line", exact=True).click()
        eventually(lambda: browser_page.evaluate(PAINTED))
        browser_page.get_by_role("combobox", name="Line").select_option("pellets")
        expect(browser_page.locator("#panel-line_summary")).to_contain_text("count")
        browser_page.close()


def test_a_new_plant_says_why_its_panels_are_empty(simulated, database, browser_page):
    with served(simulated.plant(database)) as url:
        browser_page.goto(url)
        expect(browser_page.locator("#notice")).to_contain_text("No data has arrived yet")
        for _ in visit_every_dashboard(browser_page):
            expect(browser_page.locator(".chart")).to_have_count(0)
        browser_page.close()


@ON_POSTGRESQL
def test_bad_requests_are_refused_and_a_lost_connection_is_made_again(filled):
    with served(filled):
        assert status(filled, "/api/plant", Host="plant.example") == 403
        assert status(filled, "/api/dashboards/none") == 404
        for query in ("line=x", "seconds=0", "seconds=1e9", "until=soon", "until=0001-01-01"):
            assert status(filled, f"/api/dashboards/line?{query}") == 400
        assert status(filled, "/api/dashboards/line") == 200
        others = (
            "datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%Supplier%'"
        )
        assert rows(
            filled, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"
        )
        assert [status(filled, "/api/dashboards/line") for _ in range(2)] == [503, 200]
