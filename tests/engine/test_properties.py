"""What holds in every room, of every protocol."""

from collections import Counter

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from jamroom.engine.core.events import Floor, Message, Stop
from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.engine.visibility.rules import why_hidden
from jamroom.rooms.experiments.fork import Fork
from tests.making import opened, played

IDS = ["ada", "bo", "cy", "dee"]
PHRASES = [
    "@ada", "@bo", "@cy", "@everyone", "I agree.", "-1", "`", "\n!propose #x", "\n!support #x ^1", "\n!object >1 ^0",
    "\n!commit #x", "!claim /users", "!despawn", "§end", "the plan is fine", "",
]  # fmt: skip

texts = st.lists(st.sampled_from(PHRASES), max_size=3).map(" ".join)


@st.composite
def rooms(draw):
    ids = IDS[: draw(st.integers(1, 4))]
    someone, some = st.sampled_from(ids), st.lists(st.sampled_from(ids), max_size=2)
    desk = st.sampled_from(["general", "side"])
    timing = {"tick": st.integers(0, 20)}
    said = st.fixed_dictionaries({"text": texts}, optional={**timing, "desk": desk, "to": some, "from": someone})
    moved = st.sampled_from(["join", "leave", "retire"]).flatmap(
        lambda move: st.fixed_dictionaries({move: someone}, optional={**timing, "desk": desk})
    )
    script = st.fixed_dictionaries({}, optional={"script": st.lists(texts, max_size=4), "repeat": st.booleans()})
    protocol = draw(st.sampled_from(list(PROTOCOLS)))
    policy = {"max_ticks": draw(st.integers(0, 40)), "window": draw(st.integers(0, 6))}
    speakers = st.sampled_from(["ladder", "round_robin", "random", "blind", "none"])
    stages = []
    for number, played_by in enumerate(draw(st.lists(st.sampled_from(list(PROTOCOLS)), max_size=3))):
        own = {"ticks": st.integers(1, 12), "members": st.lists(someone, min_size=1, max_size=3), "task": texts}
        stages.append({"name": f"S{number}", "protocol": played_by, **draw(st.fixed_dictionaries({}, optional=own))})
        stages[-1] |= {"policy": {"speaker": draw(speakers)}} if played_by == "chat" else {}
    if protocol == "chat" and not stages:
        policy["speaker"] = draw(speakers)
    return ({"stages": stages} if stages else {}) | {
        "protocol": protocol, "task": draw(texts), "seed": draw(st.integers(-5, 10**6)), "policy": policy,
        "agents": [{"id": who, **draw(script)} for who in ids],
        "desks": [{"id": "side", "members": draw(some)}], "cues": draw(st.lists(said | moved, max_size=6)),
    }  # fmt: skip


@settings(max_examples=150)
@given(rooms())
def test_a_tick_has_at_most_one_turn_and_every_room_stops(tables):
    log = played(**tables)
    events = log.events
    assert max(Counter(e.tick for e in events if isinstance(e, Floor)).values(), default=0) <= 1
    assert (
        max(Counter(e.tick for e in events if isinstance(e, Message) and e.kind == "message").values(), default=0) <= 1
    )
    assert [event for event in events if type(event) is Stop] == events[-1:]
    assert events[-1].detail and log.ticks <= tables["policy"]["max_ticks"]
    assert {event.tick for event in events} | {0} == set(range(log.ticks + 1))
    spans = [stage["ticks"] for stage in log.summary.result["stages"]]
    assert [tick for first, last in spans for tick in range(first, last + 1)] == list(range(log.ticks + 1))
    harmony = log.summary.harmony
    assert harmony.conflict == harmony.resolved + harmony.dissipated + harmony.open


@settings(max_examples=120)
@given(rooms(), texts)
def test_a_turn_carries_the_projection_and_nothing_hidden(tables, line):
    turns = []
    room = opened({"ada": lambda turn: turns.append(turn) or line}, **tables)
    log = room.run()
    given_the_floor = {(event.tick, event.agent, event.reason) for event in log.events if isinstance(event, Floor)}
    for turn in turns:
        for message in turn.view:
            assert message.author == "ada" or not message.to or "ada" in message.to
            assert not why_hidden(message, "ada")
        if (turn.tick, "ada", turn.reason) in given_the_floor:
            assert [message.seq for message in turn.view] == log.view_on_turn("ada", turn.tick).visible.tolist()


def seen(state):
    state = state.copy()
    state.close_tick()
    return (
        state.tick,
        state.messages,
        state.harmony.reading(),
        state.protocol.phases(state),
        state.veils,
        state.stages,
        state.stop,
    )


@settings(max_examples=60)
@given(rooms())
def test_seeking_to_a_tick_equals_having_played_to_it(tables):
    room = opened(**tables)
    history = [seen(room.log.head)]
    while room.step():
        history.append(seen(room.log.head))
    assert [seen(room.log.state_at(tick)) for tick in reversed(range(len(history)))] == history[::-1]


def test_seeking_holds_across_checkpoints():
    room = opened(protocol="jam", agents=[{"id": "a", "sway": 0.5}, {"id": "b", "sway": 0.5}], policy={"sprints": 30})
    history = []
    while room.step():
        history.append(seen(room.log.head))
    assert room.log.loaded_pages > 2
    assert [seen(room.log.state_at(tick + 1)) for tick in range(0, len(history), 7)] == history[::7]


@given(rooms())
def test_the_same_seed_gives_the_same_events(tables):
    assert msgspec.json.encode(played(**tables).events) == msgspec.json.encode(played(**tables).events)


@settings(max_examples=60)
@given(rooms(), st.integers(0, 40))
def test_a_fork_that_changes_nothing_plays_the_same(tables, tick):
    log = played(**tables)
    assert Fork(parent=log, tick=min(tick, log.ticks)).open().run().events == log.events
