"""The exported page in Chromium. `make test-page` runs these; `make test` leaves them out."""

import shutil
from itertools import count

import pytest
from playwright.sync_api import sync_playwright

from jamroom.rooms.export.registry import export

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="session")
def browser(chromium):
    return chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def opened(browser, tmp_path):
    """Exports a log and opens its page. An error in the script, or a request for anything else, fails the test."""
    faults, contexts, numbers = [], [], count()

    def open_page(log, address="", size=(1280, 720), **device):
        export(log, path := tmp_path / f"run{next(numbers)}.html")
        contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}, **device))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
