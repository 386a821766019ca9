"""Files of format version 3: stages, turn rules and the keys that came with them."""

from pathlib import Path

import pytest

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


@pytest.mark.parametrize(
    ("room", "settings", "version"),
    [("studio", {}, 3), ("crew", {}, 1), ("crew", {"drafts": 2}, 3), ("launch", {"speaker": "blind"}, 3)],
)
def test_it_is_used_only_where_an_older_release_would_misread(room, settings, version, tmp_path):
    playing = jamroom.load(room, settings=settings)
    playing.save(tmp_path / "run.jsonl")
    playing.close()
    assert lines_of(tmp_path / "run.jsonl")[0]["version"] == version


def test_a_fork_to_a_later_rule_has_the_later_version(cli, launch):
    cli("fork", launch, "--at", 2, "--set", "speaker=blind", "--save", fork := launch.with_name("fork.jsonl"))
    assert (lines_of(launch)[0]["version"], lines_of(fork)[0]["version"]) == (1, 3)
