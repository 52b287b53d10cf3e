import re
import subprocess
import sys
import threading
from subprocess import PIPE

from playwright.sync_api import Error, expect

from tests.dashboards.test_page import PAINTED, visit_every_dashboard
from tests.services.processes import eventually


def test_every_dashboard_of_the_running_demo_draws_with_no_error(tmp_path, browser_page):
    argv = [sys.executable, "-m", "beltline", "demo", "--dir", tmp_path]
    with subprocess.Popen(argv, stderr=PIPE, text=True) as demo:
        try:
            url = next(
                found[0] for line in demo.stderr if (found := re.search(r"http://\S+", line))
            )
            threading.Thread(target=demo.stderr.read, daemon=True).start()
            eventually(lambda: _answers(browser_page, url))
            browser_page.goto(url)
            expect(browser_page.locator(".card", has_text="running")).to_have_count(
                4, timeout=120_000
            )
            eventually(lambda: browser_page.evaluate(PAINTED))
            for dashboard in visit_every_dashboard(browser_page):
                expect(
                    browser_page.locator(".chart .main-svg").first, dashboard.title
                ).to_be_visible()
            browser_page.close()
        finally:
            demo.terminate()
            demo.wait()


def _answers(browser_page, url):
    try:
        return browser_page.request.get(url).ok
    except Error:
        return False
