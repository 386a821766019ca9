"""The page's script restates who sees what, so it is held to the engine's answer. It needs Node.js to run."""

import json
import re
import shutil
import subprocess

import pytest

import jamroom
from jamroom.rooms.export.registry import export
from jamroom.rooms.roomfile.catalogue import listings
from tests.making import played, scripted
from tests.recording.test_saved import RECORDING

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")

EVERY_VIEW = """
const views = {};
let viewer, tick, count;
for ([tick, count] of counts.entries()) {
  for (viewer of viewers) views[`${viewer} ${tick}`] = causes(run.sights.findLast((each) => each.tick <= tick), count);
}
console.log(JSON.stringify(views));
"""


def moving_room():
    cues = [{"desk": "back", "text": "a"}, {"join": "cy"}, {"to": ["bo"], "text": "b"}, {"join": "cy", "desk": "back"}]
    desks = [{"id": "back", "members": ["bo"]}]
    return played(task="go", agents=scripted(ada=["c"], bo=["d", "e"], cy=[]), desks=desks, cues=cues)


ROOMS = {listing.protocol: listing.name for listing in reversed(listings())}


@pytest.mark.parametrize("name", [*ROOMS.values(), None])
def test_the_page_hides_what_the_engine_hides(name, tmp_path):
    log = jamroom.load(name, settings={"window": 6}).run() if name else moving_room()
    check_page(log, list(log.head.roster.names), tmp_path)


def test_the_page_hides_what_a_recorded_agent_was_not_sent(tmp_path):
    log = jamroom.open_transcript(RECORDING)
    check_page(log, log.participants(), tmp_path)


def check_page(log, viewers, tmp_path):
    export(log, tmp_path / "out.html")
    html = (tmp_path / "out.html").read_text(encoding="utf-8")
    counts, expected = [], {}
    for state in log.states(0, log.ticks):
        counts.append(state.messages)
        for who in viewers:
            seen = log.project(who, state)
            expected[f"{who} {state.tick}"] = ["".join(seen.hidden(seq, seq + 1)) for seq in range(state.messages)]
    data = re.search(r'<script id="run"[^>]*>(.*?)</script>', html)[1]
    causes = re.search(r"^function latestRequest.*?^function causes.*?^}", html, re.DOTALL | re.MULTILINE)[0]
    program = f"const run = {data}, viewers = {json.dumps(viewers)}, counts = {counts};{causes}{EVERY_VIEW}"
    ran = subprocess.run(["node"], input=program.encode(), capture_output=True, check=True)
    assert json.loads(ran.stdout) == expected
