"""Settings that nobody tried."""

from hypothesis import given
from hypothesis import strategies as st

from jamroom.engine.log.log import Log
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.transcript.codec import ENCODER, EventDecoder
from tests.making import opened, played, scripted

SWITCHES = ("listen_signal", "folders_exist", "phases", "show_internals", "announce_writes", "recover", "completion")
shares = st.sampled_from([0, 0.2, 0.6, 1])
policies = st.fixed_dictionaries(
    {
        "deliberation": st.sampled_from([0, 3, "unbounded"]),
        "decompose": st.sampled_from(["whole", "vague", "agreed"]),
        "claims": st.sampled_from(["none", "announce", "acknowledge"]),
        "tie_break": st.sampled_from(["none", "negotiate", "first_wins"]),
        "workspace": st.sampled_from(["never", "at_poll", "live"]),
        **dict.fromkeys(("action_bias", "drive", "redundancy_cost"), shares),
        **dict.fromkeys((*SWITCHES, "serialize", "assign"), st.booleans()),
        **dict.fromkeys(("poll_ticks", "think_ticks", "stint", "parts"), st.integers(1, 4)),
        "max_ticks": st.just(60),
    }
)
rooms = st.fixed_dictionaries(
    {
        "protocol": st.just("crew"),
        "task": st.just("Build it."),
        "seed": st.integers(0, 999),
        "policy": policies,
        "agents": st.integers(1, 5).map(lambda size: [{"id": f"a{seat}"} for seat in range(size)]),
    }
)
SIGNALS = ["!claim", "!build", "!ready", "!plan", "!consensus", "!acknowledge", "!despawn", "§end"]
PIECES = [*SIGNALS, "all", "/users", "/nope", "`", "\n"]
PIECES += [f"\n$ {tool} {path}\n" for tool in ("write", "edit", "read", "mkdir") for path in ("api/users.py", "/", "x")]
replies = st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join)


@given(rooms)
def test_the_result_is_what_the_tool_messages_say(room):
    log = played(**room)
    result, uses = log.summary.result, [message.tool for message in log.messages if message.tool]
    builds = [use.builds for use in uses if use.builds]
    assert result["built"] == len(set(builds))
    assert result["duplicates"] == len(builds) - len(set(builds))
    assert result["errors"] == sum(use.failed for use in uses)
    assert sum(use.completes for use in uses) == (result["built"] == result["parts"])
    assert result["delivered"] == (log.head.stop.reason == "finished")
    assert not (result["conflicts"] and room["policy"]["workspace"] == "live")
    spoken = [message.tick for message in log.messages if message.kind == "message"]
    assert len(spoken) == len(set(spoken))


@given(rooms, st.integers(0, 60))
def test_a_saved_log_forks_into_the_same_run(room, tick):
    log = played(**room)
    saved = Log.of(log.header, (EventDecoder(log.header.room).decode(ENCODER.encode(event), 0) for event in log.events))
    assert Fork(parent=saved, tick=min(tick, log.ticks)).open().run().events == log.events


@given(policies, st.integers(0, 999))
def test_sound_ground_rules_deliver_whatever_the_other_settings(policy, seed):
    sound = {"deliberation": 3, "tie_break": "first_wins", "claims": "acknowledge", "action_bias": 0}
    sound |= {"recover": True, "completion": True, "show_internals": False, "max_ticks": 900, "drive": 0.3}
    log = played(protocol="crew", seed=seed, policy=policy | sound, agents=[{"id": who} for who in "abc"])
    assert log.summary.result["delivered"]
    assert log.summary.result["conflicts"] == 0


@given(policies, st.lists(replies, max_size=12))
def test_any_script_plays_beside_simulated_and_live_seats(policy, script):
    told = []
    agents = [*scripted(a=script), {"id": "b"}, {"id": "c"}]
    seats = {"c": lambda turn: told.append((turn.rules, turn.briefing))}
    log = opened(seats, protocol="crew", policy=policy, agents=agents).run()
    assert log.head.stop.reason in ("idle", "exhausted")
    assert told
    assert all(rules and "/users" in briefing for rules, briefing in told)
