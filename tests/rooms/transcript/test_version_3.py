"""Files of format version 3: stages, turn rules and the keys that came with them."""

from pathlib import Path

import jamroom
from tests.rooms.transcript.test_version_1 import lines_of

FOLDER = Path(__file__).parents[2] / "fixtures" / "v3"


def test_its_stages_are_still_read():
    for log in jamroom.open_transcript(FOLDER / "staged.jsonl"), jamroom.load(FOLDER / "rooms/studio.toml").run():
        assert [stage["name"] for stage in log.summary.result["stages"]] == ["Ideas", "Decide", "Build"]
        assert log.summary.result["built"] == 3


def test_what_a_turn_rule_decided_is_read_without_the_rule():
    log = jamroom.open_transcript(FOLDER / "rule.jsonl")
    assert (len(log.messages), log.head.stop.reason) == (4, "finished")
    assert "In turn." in next(event.detail for event in log.between(2, 2) if getattr(event, "reason", "") == "rule")


def test_a_new_file_and_an_export_of_an_old_one_have_the_current_version(cli, launch):
    cli("export", FOLDER / "rule.jsonl", "-o", again := launch.with_name("again.jsonl"))
    assert lines_of(launch)[0]["version"] == lines_of(again)[0]["version"] == 4
