"""Transcripts saved in format version 1 must open whole for good. The fixtures are never made again."""

import json
from pathlib import Path

import msgspec
import pytest

import jamroom
from rooms.export.registry import export

FOLDER = Path(__file__).parents[2] / "fixtures" / "v1"
RUNS = {
    "chat": (8, 6, "idle"),
    "jam": (6, 7, "exhausted"),
    "hive": (10, 11, "converged"),
    "riff": (6, 7, "exhausted"),
    "crew": (16, 12, "exhausted"),
}


@pytest.mark.parametrize("protocol", RUNS)
def test_a_version_1_transcript_opens_whole(protocol, tmp_path):
    path = FOLDER / f"{protocol}.jsonl"
    header, *saved = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    log = jamroom.open_transcript(path)
    summary = log.summary
    assert (header["version"], summary.protocol, log.notices) == (1, protocol, [])
    assert (summary.ticks, summary.messages, summary.stop.reason) == RUNS[protocol]
    for line, event in zip(saved, json.loads(msgspec.json.encode(log.events)), strict=True):
        assert {key: event[key] for key in line} == line
    export(log, tmp_path / "page.html")


def test_a_version_1_transcript_still_says_who_saw_what():
    chat, hive = (jamroom.open_transcript(FOLDER / f"{protocol}.jsonl") for protocol in ("chat", "hive"))
    assert [message.tick for message in chat.view("ada")] == [1, 2, 4, 5]
    assert [message.author for message in hive.view("cy", at=3)] == ["operator", "cy"]
