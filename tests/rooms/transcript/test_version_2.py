"""What format version 2 stored must open whole for good. The fixtures are never made again."""

from pathlib import Path

import pytest

import jamroom
from jamroom.rooms.export.registry import export
from tests.rooms.transcript.test_version_1 import holds, lines_of

FOLDER = Path(__file__).parents[2] / "fixtures" / "v2"


@pytest.mark.parametrize("path", sorted(FOLDER.parent.glob("v[2-9]/*.jsonl")), ids=lambda path: path.name)
def test_a_transcript_of_this_version_or_a_later_opens_whole(path, tmp_path):
    log = jamroom.open_transcript(path)
    export(log, tmp_path / "again.jsonl")
    saved = lines_of(path)
    for wire in (line["wire"] for line in saved if "wire" in line):
        del wire["request"], wire["response"]  # they may be cut into other pieces; `check` shows that they are the same
    assert log.notices == [] and holds(lines_of(tmp_path / "again.jsonl"), saved)


def test_a_question_and_its_facts_are_still_read():
    log = jamroom.open_transcript(FOLDER / "question.jsonl")
    assert log.summary.result["decision"] == "bad deploy"
    assert [who for who, seen in jamroom.trace(log, "disk").seen.items() if seen.first] == ["sam", "priya"]
    assert jamroom.load(FOLDER / "rooms/starter.toml").run().summary.result["truth"] == "the noodle bar"
