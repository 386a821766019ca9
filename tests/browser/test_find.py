"""The browser's own find bar. It exists only in a window, so this runs Chromium on a virtual display."""

import os
import subprocess
import time

import pytest
from playwright.sync_api import expect

from jamroom.rooms.export.registry import export
from tests.browser.conftest import CHROMIUM
from tests.browser.test_reading import with_a_long_message


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


def test_find_opens_a_folded_message_and_shows_the_match(chromium, display, tmp_path):
    export(with_a_long_message(), path := tmp_path / "run.html")
    with chromium.launch(executable_path=CHROMIUM, headless=False, env=display) as window:
        page = window.new_page(no_viewport=True)
        page.goto(path.as_uri())
        button = page.locator("#m31 .unfold")
        expect(button).to_have_text("Show all")
        deadline = time.monotonic() + 30
        while button.inner_text() != "Fold" and time.monotonic() < deadline:  # a new window may drop the first keys
            keys = ["mousemove", "600", "400", "key", "ctrl+f", "sleep", "0.5", "type", "the needle"]
            subprocess.run(["xdotool", *keys], env=display, check=True)
            page.wait_for_timeout(500)
        expect(button).to_have_text("Fold")
        expect(button).to_be_in_viewport()  # the match is the message's last line
