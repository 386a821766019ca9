"""What format version 1 stored must open whole for good. The fixtures are never made again.

`readings.json` holds what the release that wrote them made of each.
"""

import json
from pathlib import Path

import msgspec
import pytest

import jamroom
from jamroom.rooms.export.registry import export
from jamroom.rooms.roomfile.loader import Options, read_room

FOLDER = Path(__file__).parents[2] / "fixtures" / "v1"
READINGS = json.loads((FOLDER / "readings.json").read_text(encoding="utf-8"))
TRANSCRIPTS = [name for name in READINGS if name.endswith(".jsonl")]
ROOM_FILES = [name for name in READINGS if name.endswith(".toml")]
EVENT_TYPES = {
    "message", "floor", "rest", "passed", "cued", "moved", "veiled", "unveiled", "heading", "exchange", "changed",
    "stop", "picked", "chord", "dealt", "commitphase", "graded", "judged", "thinking", "listening", "called",
}  # fmt: skip


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def holds(now, saved):
    """Later releases may add keys, and must keep every one that was saved, apart from the version."""
    if isinstance(saved, dict):
        return all(key in now and holds(now[key], value) for key, value in saved.items() if key != "version")
    if isinstance(saved, list):
        return len(now) == len(saved) and all(map(holds, now, saved))
    return now == saved


def test_the_fixtures_cover_every_event_type_and_header_key():
    headers, events = zip(
        *((lines[0], lines[1:]) for lines in (lines_of(FOLDER / n) for n in TRANSCRIPTS)), strict=True
    )
    assert {event["type"] for each in events for event in each} == EVENT_TYPES
    assert set().union(*headers) == {"format", "version", "seed", "room", "forks", "source", "folder"}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_opens_whole(name, tmp_path):
    log, then = jamroom.open_transcript(FOLDER / name), READINGS[name]
    summary = log.summary
    assert log.notices == []
    assert (summary.ticks, summary.messages) == (then["ticks"], then["messages"])
    assert (summary.stop and summary.stop.reason) == then["stop"]
    export(log, tmp_path / "page.html")
    export(log, tmp_path / "again.jsonl")
    assert holds(lines_of(tmp_path / "again.jsonl"), lines_of(FOLDER / name))


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_still_says_who_saw_what(name):
    log = jamroom.open_transcript(FOLDER / name)
    for who, views in READINGS[name]["views"].items():
        assert [[message.seq for message in log.view(who, at)] for at in (log.ticks // 3, log.ticks)] == views


@pytest.mark.parametrize("name", ROOM_FILES)
def test_a_room_file_defines_the_same_room(name):
    defined = read_room(FOLDER / name).define(Options())
    assert holds(json.loads(msgspec.json.encode(defined)), READINGS[name])
