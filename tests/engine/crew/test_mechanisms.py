"""Stale views, tools and signals, played by scripts and functions."""

import pytest

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Floor, MessagesHidden
from jamroom.engine.protocols.crew.workspace import ToolOutcome
from jamroom.engine.visibility.rules import why_hidden
from tests.making import opened, played, scripted


def crew(agents, cues=(), seats=None, **policy):
    return opened(seats, protocol="crew", task="Build it.", policy=policy, agents=agents, cues=list(cues)).run()


def scene(*lines, **policy):
    """Lines said in order, one a tick from tick 1, by agents who take no turns of their own until it is over."""
    cues = [{"tick": tick, "from": who, "text": text} for tick, (who, text) in enumerate(lines, 1)]
    return crew(scripted(ann=[], bob=[]), cues, **policy)


def tool_lines(log):
    return [message.text for message in log.messages if message.kind == "tool"]


SIMULATED = [{"id": who} for who in ("ann", "bob", "cat")]


def test_a_turn_holds_what_was_polled_and_view_as_agrees():
    turns = []
    log = crew(SIMULATED, seats={"ann": lambda turn: turns.append(turn) or "Still here. §end"}, max_ticks=30)
    for turn in turns:
        poll = [e for e in log.between(0, turn.tick) if type(e) is MessagesHidden and "ann" in e.viewers][-1]
        assert [message.seq for message in turn.view] == log.view_on_turn("ann", turn.tick).visible.tolist()
        assert all(message.seq < poll.since for message in turn.view)
    assert sum(log.view_on_turn("ann", turn.tick).hidden().get("stale", 0) for turn in turns) > 3


@pytest.mark.parametrize(
    ("workspace", "sees_it"), [("at_poll", [False, True]), ("live", [True] * 2), ("never", [True] * 2)]
)
def test_when_an_agent_sees_its_own_write(workspace, sees_it):
    lines, briefings = iter(["$ write api/users.py", "Done? §end", "Done."]), []

    def ann(turn):
        briefings.append(turn.briefing)
        return next(lines, None)

    crew([{"id": "ann"}], seats={"ann": ann}, workspace=workspace)
    assert ["api/users.py (revision 1" in briefing for briefing in briefings[1:3]] == sees_it


@pytest.mark.parametrize("workspace", ["at_poll", "live", "never"])
def test_a_file_that_was_just_written_can_be_read(workspace):
    log = crew(scripted(ann=["$ write api/users.py\n$ read api/users.py\n$ read api/none.py"]), workspace=workspace)
    assert tool_lines(log)[1:] == ["read api/users.py: revision 1, by ann", "read api/none.py: no such file"]


@pytest.mark.parametrize(("listen_signal", "polls_before_fourth"), [(True, 4), (False, 2)])
def test_end_sends_an_agent_back_to_poll_only_where_it_is_taught(listen_signal, polls_before_fourth):
    log = crew(scripted(ann=[f"Line {n}. §end" for n in range(4)]), listen_signal=listen_signal)
    assert sum(type(e) is MessagesHidden for e in log.between(0, log.messages[4].tick)) == polls_before_fourth


def test_serialized_agents_never_act_on_a_stale_view():
    log = crew(SIMULATED, serialize=True)
    turns = [event for event in log.events if type(event) is Floor and event.tick]
    assert log.summary.result["delivered"]
    assert not any("stale" in log.view_on_turn(turn.agent, turn.tick).hidden() for turn in turns)


def test_an_unseen_revision_is_a_conflict_and_rebuilding_is_a_duplicate():
    log = scene(("ann", "$ write api/users.py"), ("bob", "$ write api/users.py"), ("bob", "$ write api/users.py"))
    calls = [(call.duplicate, call.conflict) for call in log.events if type(call) is ToolOutcome]
    assert calls == [(False, False), (True, True), (True, False)]
    assert log.head.protocol.workspace.files["api/users.py"].owner == "ann"
    assert log.state_at(2).relations.objects("bob", "ann")


def test_a_revision_that_was_seen_can_be_edited_without_conflict():
    result = scene(("ann", "$ write api/users.py"), ("bob", "$ edit api/users.py"), workspace="live").summary.result
    assert (result["duplicates"], result["conflicts"]) == (0, 0)


def test_a_write_to_a_missing_folder_fails_until_it_is_made():
    log = scene(("ann", "!build /users"), ("bob", "$ mkdir ./api/"), ("ann", "!build /users"), folders_exist=False)
    assert tool_lines(log) == [
        "write api/users.py: no such folder: api/",
        "mkdir api: created",
        "write api/users.py: created",
    ]
    assert (log.summary.result["built"], log.summary.result["errors"]) == (1, 1)


def test_the_operator_can_rescue_a_stuck_crew():
    log = crew(SIMULATED, [{"text": "$ mkdir api"}], folders_exist=False, max_ticks=200)
    assert log.summary.result["errors"] == 12
    assert log.summary.result["delivered"]


def test_only_the_last_missing_part_completes_the_job():
    log = scene(("ann", "!build /users /posts"), ("bob", "!build comments"), ("ann", "!build comments"))
    assert [message.tool.completes for message in log.messages if message.tool] == [False, False, True, False]


def test_tool_lines_are_not_spoken_and_their_results_are_the_callers_own():
    log = scene(("ann", "Here it is.\n$ write api/users.py\nThat's all."))
    assert log.messages[1].text == "Here it is.\nThat's all."
    assert why_hidden(log.messages[2], "bob") == "private"
    assert not why_hidden(scene(("ann", "$ write api/users.py"), announce_writes=True).messages[1], "bob")


@pytest.mark.parametrize(
    "text", ["`!build /users`", "```\n$ write api/users.py\n!despawn\n```", "re!build /users", "!builder /users"]
)
def test_signals_in_code_or_inside_a_word_do_nothing(text):
    log = scene(("ann", text))
    assert log.messages[1].text == text
    assert not tool_lines(log)
    assert not log.head.protocol.board.gone


def test_a_scripted_crew_delivers():
    parts = {"ann": "/users", "bob": "Posts", "cat": "api/comments.py"}
    log = crew(scripted(**{who: [f"!claim {part} §end", "!build §end", "!despawn"] for who, part in parts.items()}))
    assert log.summary.stop.reason == "finished"
    assert log.summary.result["stages"][0]["result"] == {
        "parts": 3, "built": 3, "duplicates": 0, "conflicts": 0, "errors": 0, "delivered": True,
    }  # fmt: skip


def test_despawning_early_finishes_without_delivering():
    summary = crew(scripted(ann=["!despawn"])).summary
    assert (summary.stop.reason, summary.result["delivered"]) == ("finished", False)


def test_an_acknowledgement_covers_only_claims_that_were_polled():
    log = crew(scripted(ann=["!claim /users §end"], bob=["!acknowledge §end"]))
    board = log.head.protocol.board
    assert not board.accepted(board.claims[0], ["ann", "bob"])


def test_signals_advance_the_phases():
    lines = [(who, signal) for signal in ("!consensus", "!ready") for who in ("ann", "bob")]
    log = scene(*lines, ("ann", "!ready /users, /posts and /comments"), phases=True)
    states = [log.state_at(tick) for tick in range(1, 6)]
    assert [state.protocol.phases(state).current for state in states] == [0, 1, 1, 2, 3]


def test_a_silent_teammate_blocks_a_patient_crew_but_not_an_eager_one():
    agents = [{"id": "ann"}, {"id": "bob"}, *scripted(cat=[])]
    assert crew(agents).summary.result["built"] == 0
    assert crew(agents, action_bias=0.2).summary.result["built"] == 3


def test_the_work_of_an_agent_who_leaves_is_taken_over():
    assert crew(SIMULATED, [{"tick": 20, "retire": "ann"}]).summary.result["delivered"]


def test_an_agent_answers_a_person_who_pings_it():
    log = crew(SIMULATED, [{"tick": 5, "text": "@bob how is it going?"}])
    assert [message.author for message in log.messages if "operator" in message.mentions] == ["bob"]


def test_a_live_seat_that_follows_its_rules_delivers_with_simulated_teammates():
    def obedient(turn):
        for signal in ("!despawn", "!ready /", "!build /", "!plan", "!claim /", "!acknowledge"):
            if signal in turn.rules:
                part = turn.rules.partition(signal)[2].partition(".")[0] if signal.endswith("/") else ""
                return f"{signal}{part} §end"
        return "Plain JSON will do. §end" if "design" in turn.rules else None

    log = crew(SIMULATED, seats={"ann": obedient})
    assert log.summary.result["delivered"]
    assert [message.author for message in log.messages if message.tool].count("ann") == 1


@pytest.mark.parametrize(("agents", "parts"), [(1, 3), (2, 5), (5, 2), (3, 10)])
def test_other_sizes_of_crew_and_job_deliver(agents, parts):
    result = crew([{"id": f"a{seat}"} for seat in range(agents)], parts=parts, max_ticks=200).summary.result
    assert (result["parts"], result["delivered"], result["duplicates"]) == (parts, True, 0)


def test_an_identity_follows_the_id_and_then_the_seat():
    agents = [{"id": "harbinger"}, {"id": "bob"}, {"id": "cat", "identity": "zealot"}]
    assert [agent.identity for agent in crew(agents).header.room.agents] == ["harbinger", "sentinel", "zealot"]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({"parts": []}, "1 to 64 parts"),
        ({"parts": ["users", "/Users"]}, "listed twice"),
        ({"parts": ["all"]}, "whole job"),
        ({"parts": ["two words"]}, "cannot be a name"),
        ({"folder": "../up"}, "cannot be a name"),
        ({"deliberation": "forever"}, "deliberation"),
    ],
)
def test_nonsense_is_refused_by_name(policy, cause):
    with pytest.raises(BadInput, match=cause):
        played(protocol="crew", policy=policy, agents=SIMULATED)
