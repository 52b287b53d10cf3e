"""A page in headless Chromium."""

import shutil

import pytest

from tests.services.needs import require


@pytest.fixture
def browser_page():
    """A Playwright page. An error on its console, or an uncaught exception, fails the test.

    The browser lasts for one test, because Playwright holds this thread's event loop meanwhile.
    """
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "no chromium on PATH")
    from playwright.sync_api import sync_playwright

    errors = []

    def note(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location['url']})")

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        page = browser.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    if errors:
        pytest.fail("The page reported errors:\n" + "\n".join(errors), pytrace=False)
