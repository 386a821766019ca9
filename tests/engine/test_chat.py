from itertools import pairwise

import pytest

import jamroom
from tests.making import authors, floors, opened, played, scripted

TEAM = scripted(ada=["A."], bo=["B."], cy=["C."])
DESKS = [{"id": "backend", "members": ["bo", "cy"]}]


def first_answer(**cue):
    floor = floors(played(agents=TEAM, desks=DESKS, cues=[cue]))[0]
    return floor.agent, floor.reason


@pytest.mark.parametrize(
    ("cue", "answer"),
    [
        ({"text": "@cy then @bo"}, ("cy", "mention")),
        ({"text": "@ada", "desk": "backend"}, ("ada", "mention")),
        ({"text": "Psst", "to": ["cy", "bo"]}, ("cy", "direct")),
        ({"text": "@ada, psst", "to": ["cy"]}, ("cy", "direct")),
        ({"text": "Anyone?", "desk": "backend"}, ("bo", "desk")),
        ({"text": "@everyone @#backend"}, ("ada", "orchestrator")),
    ],
)
def test_the_ladder(cue, answer):
    assert first_answer(**cue) == answer


def test_the_built_in_selector_matches_roles():
    agents = [{"id": "bo", "role": "frontend"}, {"id": "cy", "role": "database migrations"}]
    desks = [{"id": "d", "members": ["bo", "cy"], "responder": "auto"}]
    log = played(agents=agents, desks=desks, cues=[{"desk": "d", "text": "Can we migrate the database?"}])
    assert floors(log)[0].agent == "cy"


@pytest.mark.parametrize(("answer", "agent"), [(' "CY". ', "cy"), ("I think cy", "bo"), ("ada", "bo")])
def test_a_selector_counts_only_if_it_names_one_candidate(answer, agent):
    desks = [{**DESKS[0], "responder": "auto"}]
    room = opened({"#backend": lambda turn: answer}, agents=TEAM, desks=desks, cues=[{"desk": "backend", "text": "?"}])
    floor = floors(room.run())[0]
    assert floor.agent == agent
    assert agent == "cy" or answer in floor.detail


def test_a_reply_stays_at_its_desk_and_in_private():
    log = played(agents=TEAM, desks=DESKS, cues=[{"desk": "backend", "to": ["cy"], "text": "Psst"}])
    assert (log.messages[1].desk, log.messages[1].to) == ("backend", ("operator",))
    assert log.view("bo") == log.view("ada") == []


def test_the_hop_limit_cuts_a_chain():
    agents = [{"id": "a", "script": ["@b"], "repeat": True}, {"id": "b", "script": ["@a"], "repeat": True}]
    log = played(task="@a", agents=agents, policy={"max_hops": 3})
    assert authors(log) == ["operator", "a", "b", "a", "b"]
    assert (log.summary.stop.reason, log.summary.ticks) == ("exhausted", 4)
    assert "3 hops" in log.summary.stop.detail


def test_a_person_cancels_a_pending_hop():
    log = played(task="@ada", agents=scripted(ada=["@bo"], bo=["B"], cy=["C"]), cues=[{"tick": 2, "text": "@cy"}])
    assert authors(log) == ["operator", "ada", "operator", "cy"]
    assert log.summary.stop.reason == "idle"


def test_clashing_cues_queue_in_file_order():
    cues = [{"tick": 2, "text": "one"}, {"tick": 2, "text": "two"}, {"text": "last"}]
    log = played(agents=TEAM, cues=cues, policy={"speaker": "none"})
    assert [(message.tick, message.text) for message in log.messages if message.text != "last"] == [
        (2, "one"),
        (3, "two"),
    ]
    assert len(log.messages) == 3


def test_round_robin_ends_when_every_script_is_spent():
    log = played(task="Go", agents=TEAM, policy={"speaker": "round_robin"})
    assert (authors(log)[1:], log.summary.stop.reason, log.ticks) == (["ada", "bo", "cy"], "idle", 6)


def test_random_order_never_repeats_a_speaker():
    agents = [{**agent, "repeat": True} for agent in TEAM]
    spoke = authors(played(agents=agents, policy={"speaker": "random", "max_ticks": 60}))
    assert len(spoke) == 60 and set(spoke) == {"ada", "bo", "cy"}
    assert all(one != other for one, other in pairwise(spoke))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("So: DONE.", "finished"),
        ("It is DONE", "finished"),
        ("`DONE`", "idle"),
        ("UNDONE", "idle"),
        ('I will say "DONE" later.', "idle"),
        ("We are not DONE", "idle"),
        ("Are we DONE?", "idle"),
        ("Reply DONE when ready. DONE", "finished"),
    ],
)
def test_stop_words(line, reason):
    assert played(task="DONE?", agents=scripted(a=[line]), policy={"stop_on": ["DONE"]}).summary.stop.reason == reason


def test_each_hidden_message_has_its_cause():
    cues = [
        {"text": "before"}, {"join": "cy"}, {"text": "old"}, {"desk": "ops", "text": "desk"},
        {"to": ["ada"], "text": "secret"}, {"desk": "ops", "text": "@cy look"}, {"text": "new"},
    ]  # fmt: skip
    log = played(
        agents=TEAM, desks=[{"id": "ops", "members": ["bo"]}], cues=cues, policy={"speaker": "none", "window": 2}
    )
    assert [message.text for message in log.view("cy")] == ["@cy look", "new"]
    assert log.project("cy", log.head).hidden() == {"not yet here": 1, "window": 1, "other desk": 1, "private": 1}


def test_a_retired_agent_keeps_its_name_and_is_never_woken():
    log = played(task="@bo", agents=TEAM, cues=[{"retire": "bo"}, {"text": "@bo again?"}])
    assert authors(log) == ["operator", "bo", "operator", "ada"]
    assert [span.pings for span in log.messages[2].spans] == [False]


@pytest.mark.parametrize("seed", range(12))
def test_launch_is_a_showcase_on_any_seed(seed):
    log = jamroom.load("launch", seed=seed).run()
    messages = log.messages
    assert len(messages) >= 40 and len(log.head.roster.agents) >= 5
    assert len({message.desk for message in messages}) >= 3
    assert any(message.to for message in messages) and any("everyone" in message.mentions for message in messages)
    assert log.summary.harmony.resolved > 0
    assert log.findings == []


def test_a_simulated_agent_asks_what_it_has_not_heard_and_passes_a_question_on_once():
    ada = {"id": "ada", "brief": "What changed in the deploy?\nIs the database healthy?\nWho pays the bill?"}
    bo = {"id": "bo", "role": "deploy", "brief": "The deploy changed retries, and the database is healthy."}
    log = played(
        task="@ada, we are down.", agents=[ada, bo, {"id": "cy", "role": "bill"}, {"id": "dee", "role": "pay"}]
    )
    talk = " ".join(message.text for message in log.messages)
    assert "@bo, what changed in the deploy?" in talk and "database healthy?" not in talk
    assert talk.count("who pays the bill?") == 2


def test_a_simulated_agent_raises_its_doubt_when_asked_for_one():
    log = played(task="@ada, any concerns?", agents=[{"id": "ada", "brief": "Doubt: the pool is full."}])
    assert "The pool is full." in log.messages[1].text
