"""Delivering and withholding one message, and the agreement of turns, views and traces."""

import random

import pytest

import jamroom
from jamroom.engine.core.events import Floor, Message, MessagesDelivered, MessagesWithheld
from jamroom.engine.log.tracer import Tracer
from jamroom.engine.visibility.rules import Inboxes
from tests.making import opened

AGENTS = ("ada", "bo", "cy")


def counting_room(**policy):
    agents = [{"id": who, "script": [f"Line {who}{number}x." for number in range(20)]} for who in AGENTS]
    cues = [{"tick": 2, "text": "A secret.", "to": ["ada"]}]
    return opened(task="Begin.", agents=agents, cues=cues, policy={"speaker": "round_robin", "max_ticks": 24} | policy)


def seqs(log, who, at=None):
    return [message.seq for message in log.view(who, at)]


def test_an_override_changes_one_message_for_the_named_viewers_from_its_tick_on(tmp_path):
    room = counting_room(window=3)
    room.save(tmp_path / "run.jsonl")
    for _ in range(7):
        room.step()
    room.log.append(MessagesDelivered(7, (2,), ("bo",)))
    room.log.append(MessagesWithheld(7, (6,), ("bo",)))
    room.run()
    log = jamroom.open_transcript(tmp_path / "run.jsonl")
    assert (seqs(log, "bo", 6), seqs(log, "bo", 7), seqs(log, "cy", 7)) == ([4, 5, 6], [2, 5, 7], [5, 6, 7])
    assert seqs(log, "bo") == [2, 22, 23, 24]
    assert log.project("bo", log.state_at(7)).cause(6) == "withheld"
    seen = Tracer(log, "secret").trace().seen
    assert (seen["bo"].at_last_turn, seen["cy"].cause) == (True, "private")


@pytest.mark.parametrize("seed", range(12))
def test_turns_views_and_traces_agree(seed):
    dice = random.Random(seed)
    room = counting_room(window=dice.choice([0, 2, 5]), speaker=dice.choice(["round_robin", "blind"]))
    log, handed = room.log, {}
    while not log.head.stop:
        if dice.random() < 0.3:
            kind = dice.choice([MessagesDelivered, MessagesWithheld])
            log.append(kind(log.ticks, (dice.randrange(len(log.messages) + 2),), (dice.choice(AGENTS),)))
        for who in AGENTS:
            assert [m.seq for m in Inboxes(log.messages).view(log.head.view_rules(who))] == seqs(log, who)
            lazy, whole = log.lazy_view(who, log.head), log.project(who, log.head)
            asked = dice.sample(range(len(log.messages)), len(log.messages))
            assert [lazy.cause(seq) for seq in asked] == [whole.cause(seq) for seq in asked]
        room.step()
    for floor in (event for event in log.events if type(event) is Floor and event.reason != "cue"):
        handed.setdefault(floor.agent, []).append(log.view_on_turn(floor.agent, floor.tick).visible)
    for message in (event for event in log.events if type(event) is Message):
        tracer = Tracer(log, message.text)
        for who, views in handed.items():
            assert tracer.lane(who).had.tolist() == [message.seq in view for view in views]
