"""The page's script restates who sees what, so it is held to the engine's answers."""

import pytest

import jamroom
from jamroom.rooms.roomfile.catalogue import listings
from tests.making import played, scripted
from tests.recording.test_saved import RECORDING

ROOMS = {listing.protocol: listing.name for listing in reversed(listings())}


def log_of(name):
    if name == "recording":
        return jamroom.open_transcript(RECORDING)
    if name != "moves":
        return jamroom.load(name, settings={"window": 6}).run()
    cues = [{"desk": "back", "text": "a"}, {"join": "cy"}, {"to": ["bo"], "text": "b"}, {"join": "cy", "desk": "back"}]
    desks = [{"id": "back", "members": ["bo"]}]
    return played(task="go", agents=scripted(ada=["c"], bo=["d", "e"], cy=[]), desks=desks, cues=cues)


@pytest.mark.parametrize("name", [*ROOMS.values(), "incident", "moves", "recording"])
def test_views_and_traces_are_the_engines(opened, name):
    log = log_of(name)
    page, asked, expected = opened(log), [], []
    for state in log.states(0, log.ticks):
        for who in log.participants():
            seen = log.project(who, state)
            asked.append([who, state.tick, state.messages])
            expected.append(["".join(seen.hidden(seq, seq + 1)) for seq in range(state.messages)])
    assert page.evaluate("asked => asked.map((each) => causes(...each))", asked) == expected

    phrases = [" ".join(message.text.split()[-4:]) for message in log.messages[:30]]
    for phrase in [*phrases, *(fact.id for fact in log.head.spec.facts if fact.known_by), "never said"]:
        ours, theirs = jamroom.trace(log, phrase), page.evaluate("phrase => trace(phrase)", phrase)
        lanes = {lane["who"]: (lane.get("first"), lane["cause"]) for lane in theirs["lanes"] if lane["had"]}
        assert len(theirs["hits"]) == ours.messages, phrase
        assert lanes == {who: (ours.seen[who].first, ours.seen[who].cause) for who in lanes}, phrase
