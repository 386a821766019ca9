"""The user's own rule for who speaks."""

import json

import pytest

import jamroom
from jamroom.rooms.experiments.fork import Fork
from tests.making import authors, floors
from tests.tui.watcher import paused, watch

ROOM = """task = "Draft it."
[policy]
speaker = "rules.py:choose"
speaker_timeout = 20
[[agents]]
id = "writer"
[[agents]]
id = "critic"
"""
RULE = """import jamroom

def choose(room):
    if room.tick > 4:
        return jamroom.End(f"{len(room.messages)} messages are enough.")
    if room.last.author == "writer":
        return "critic", "The critic checks every draft."
    return room.agents[0]
"""


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text(RULE)
    (tmp_path / "room.toml").write_text(ROOM)
    return tmp_path / "room.toml"


def test_its_answers_and_reasons_are_logged_and_a_replay_runs_nothing(room, cli):
    assert "Give --trust" in cli("run", room)[2]
    assert cli("run", room, "--trust", "--save", "run.jsonl")[0] == 0
    room.with_name("rules.py").unlink()
    log = jamroom.open_transcript("run.jsonl")
    assert authors(log) == ["operator", "writer", "critic", "writer", "critic"]
    assert floors(log)[1].detail == "The critic checks every draft. (rules.py:choose)"
    assert (log.head.stop.reason, log.head.stop.detail) == ("finished", "5 messages are enough. (rules.py:choose)")


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ('return "critc"', 'choose (rules.py, line 2) returned an unknown agent "critc". Did you mean "critic"?'),
        ("return json.loads('x')", "(rules.py, line 3)"),
        ("room.messages.pop()", "has no attribute 'pop' (rules.py, line 3)"),
        ("return 7", "choose (rules.py, line 2) returned 7. Return an id"),
        ('return ""', 'unknown agent ""'),
    ],
)
def test_a_bad_answer_is_a_failed_call_that_names_the_file_and_line(room, body, error):
    room.with_name("rules.py").write_text(f"import json\ndef choose(room):\n    {body}\n")
    log = jamroom.load(room, trust=True).run()
    assert log.head.stop.reason == "failed" and error in log.head.stop.detail and authors(log) == ["operator"]


def test_a_rule_whose_process_died_is_sent_the_whole_chat_again(room):
    dying = RULE.replace(
        "    if room.tick > 4", "    room.tick == 3 and __import__('os')._exit(1)\n    if room.tick > 4"
    )
    room.with_name("rules.py").write_text(dying)
    log = jamroom.load(room, trust=True).run()
    assert log.head.stop.detail.startswith(f"{len(log.messages)} messages are enough")


@pytest.mark.parametrize("name", ["launch", "incident"])
def test_none_leaves_each_tick_to_the_ladder(name):
    ours, theirs = (jamroom.load(name, speaker=speaker).run() for speaker in ("ladder", lambda room: None))
    assert authors(ours) == authors(theirs) if name == "launch" else theirs.summary.result["decision"]
    assert ours.head.stop.reason == theirs.head.stop.reason


def test_load_and_bench_take_the_function_itself(room):
    async def choose(so_far):
        return jamroom.End() if so_far.tick > 3 else "critic"

    log = jamroom.load(room, speaker=choose).run()
    assert authors(log) == ["operator", "critic", "critic", "critic"]
    assert jamroom.bench(room, speaker=choose, rooms=3).arms["room"].turns == 3
    assert Fork(parent=log, tick=2).spec().policy.speaker == "(function):choose"


def test_a_sweep_compares_it_with_ours(room, cli):
    out = cli("sweep", room, "--vary", "speaker=ladder,rules.py:choose", "--rooms", 2, "--trust", "--json")[1]
    assert [point["arms"]["room"]["turns"] for point in json.loads(out)["points"]][1] == 4


@pytest.mark.parametrize(
    ("speaker", "message"),
    [
        ("rules.py", 'as in "rules.py:choose"'),
        ("laddr", 'Did you mean "ladder"?'),
        ("gone.py:f", "speaker: cannot read"),
    ],
)
def test_a_speaker_that_cannot_work_is_refused(room, cli, speaker, message):
    status, _, err = cli("run", room, "--trust", "--set", f"speaker={speaker}")
    assert status == 2 and message in err


def test_a_room_with_only_a_rule_can_be_run_to_its_end_on_the_screen(room):
    async def scene(user):
        await user.press("end")
        await user.until("FINISHED")

    watch(scene, paused(room))
