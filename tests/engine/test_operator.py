"""Simulated agents answer what the operator says to them, and a riff takes its mode from them."""

import pytest

import jamroom
from tests.making import floors


def after_saying(room, tick, text, to=(), **settings):
    playing = jamroom.load(room, settings=settings)
    playing.run(tick)
    playing.say(text, to=to)
    return playing.run()


def answers(log):
    return [(message.author, message.text) for message in log.messages if "operator" in message.mentions]


@pytest.mark.parametrize(
    ("text", "to", "words"),
    [
        ("@zealot how is it going?", (), "/users, /posts and /comments"),
        ("How is it going?", ("zealot",), "/users, /posts and /comments"),
        ("@zealot is posts done?", (), "I don't see /posts built yet"),
        ("@zealot please take comments.", (), "writing /comments now"),
        ("@zealot stop.", (), "!despawn"),
    ],
)
def test_a_crew_member_answers_once_and_to_the_point(text, to, words):
    ((who, answer),) = answers(after_saying("crew", 2, text, to, drive=0))
    assert who == "zealot" and words in answer


def test_a_driven_crew_member_does_not_stop_when_told():
    assert "!despawn" not in answers(after_saying("crew", 2, "@zealot stop.", drive=1))[0][1]


@pytest.mark.parametrize(("room", "agents"), [("crew", 3), ("hive", 5)])
def test_everyone_answers_everyone_and_somebody_answers_nobody_in_particular(room, agents):
    assert len(dict(answers(after_saying(room, 1, "@everyone where are we?")))) == agents
    assert answers(after_saying(room, 1, "Where are we?"))


def test_a_hive_member_gives_its_own_reading_of_the_topic_and_still_votes():
    room = jamroom.load("hive").log.head
    who, topic = room.roster.active[2], room.spec.policy.topics[1]
    log = after_saying("hive", 1, f"@{who} what about {topic}?", prose=0)
    ((author, answer),) = answers(log)
    assert author == who and f"#{topic} at {log.head.protocol.dealt.readings[who][topic]}" in answer and "\n!" in answer


@pytest.mark.parametrize(("tick", "first"), [(0, 0), (1, 2), (2, 2)])
def test_a_cue_sets_the_mode_of_the_next_round_to_begin(tick, first):
    turns = floors(after_saying("riff", tick, "Enough of that. !pivot"))
    assert [number for number, floor in enumerate(turns[:6]) if floor.reason == "pivot"] == [first, first + 1]
    assert "operator set it by hand" in turns[first].detail


def test_saying_something_wakes_an_idle_chat_and_its_file_goes_on(tmp_path):
    room = jamroom.load("launch", agents={"ada": lambda turn: f"Line {turn.tick}."})
    room.save(tmp_path / "run.jsonl")
    log = room.run()
    assert room.stop.reason == "idle"
    for _ in range(2):
        room.say("@ada one more?")
        assert room.stop is None
        assert room.run().messages[-1].text == f"Line {log.ticks}." and room.stop.tick == log.ticks
    assert jamroom.open_transcript(tmp_path / "run.jsonl").events == log.events
    room.close()
    with pytest.raises(jamroom.BadInput, match="has stopped"):
        room.say("Anyone?")
