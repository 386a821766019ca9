"""What format version 4 added. test_version_2.py checks that these files open whole. They are never made again."""

import sys
from pathlib import Path

import pytest

import jamroom
from tests.rooms.transcript.test_version_1 import lines_of

FOLDER = Path(__file__).parents[2] / "fixtures" / "v4"


def seen_by(log, who):
    return [message.text for message in log.view(who)]


def test_the_fixtures_hold_every_new_event():
    saved = {line["type"] for path in FOLDER.glob("*.jsonl") for line in lines_of(path)[1:]}
    assert saved >= {
        "resumed", "instructed", "answered", "delivered", "withheld", "summarised", "consulted", "scored",
        "other_request",
    }  # fmt: skip


def test_a_recording_keeps_its_threads_and_chats():
    calls = jamroom.open_transcript(FOLDER / "recording.jsonl").calls
    assert [(call.agent, call.chat, call.thread, call.parent and call.parent.tick) for call in calls] == [
        ("clerk", 1, 1, None),
        ("finder", 1, 2, 1),
        ("clerk", 1, 1, None),
        ("clerk", 2, 3, None),
        ("finder", 2, 4, 4),
        ("clerk", 2, 3, None),
    ]


def test_a_recording_still_answers_its_program(cli):
    status, out, _ = cli("test", FOLDER / "recording.jsonl", "--", sys.executable, "-S", FOLDER / "desk.py")
    assert status == 0 and "6 calls" in out


def test_a_game_is_read_without_its_master():
    log = jamroom.open_transcript(FOLDER / "game.jsonl")
    assert log.summary.result["votes"] == 2
    assert [who for who in ("ada", "bo", "cy") if "Tell nobody." in seen_by(log, who)] == ["ada", "bo"]
    assert "Under the mat." not in seen_by(log, "cy")


def test_tools_teammates_a_summary_and_a_score_are_read_without_their_code():
    log = jamroom.open_transcript(FOLDER / "tools.jsonl")
    assert [each.text for each in log.messages if each.tool and each.tool.result] == ["700000", "Yes, quickly."]
    assert log.view("bo")[0].kind == "summary"
    assert "Large, and growing." not in seen_by(log, "cy")
    assert log.summary.result["correct"] is True


def test_a_fork_keeps_what_it_delivered_and_withheld():
    log = jamroom.open_transcript(FOLDER / "fork.jsonl")
    first, fourth = log.messages[1].text, log.messages[4].text
    assert first in [message.text for message in log.view("priya", at=3)] and first not in seen_by(log, "priya")
    assert "lee" not in log.messages[4].audience and fourth in seen_by(log, "lee")


@pytest.mark.parametrize("name", ["game", "tools"])
def test_a_room_file_plays_as_it_did(name):
    log = jamroom.load(FOLDER / f"rooms/{name}.toml", trust=True).run()
    saved = jamroom.open_transcript(FOLDER / f"{name}.jsonl")
    assert (list(log.messages), log.summary.result) == (list(saved.messages), saved.summary.result)


def test_a_plurality_still_decides():
    assert jamroom.load(FOLDER / "rooms/vote.toml").run().summary.result["decision"] == "soup"
