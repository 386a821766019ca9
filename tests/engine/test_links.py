"""Who hears whom, and an agent's own window."""

import pytest

import jamroom
from jamroom.engine.core.errors import BadInput
from tests.making import played

NAMES = "abcd"


def round_of(policy=None, **own):
    agents = [{"id": who, "script": [f"From {who}."]} | own.get(who, {}) for who in NAMES]
    return played(task="Begin.", agents=agents, policy={"speaker": "round_robin"} | (policy or {}))


def heard(log):
    """For each agent, the agents in its view."""
    return ["".join(m.author for m in log.view(who) if m.author in NAMES) for who in NAMES]


@pytest.mark.parametrize(
    ("topology", "expected"),
    [
        ("mesh", ["abcd"] * 4),
        ("star", ["abcd", "ab", "ac", "ad"]),
        ("chain", ["ab", "abc", "bcd", "cd"]),
        ("ring", ["abd", "abc", "bcd", "acd"]),
    ],
)
def test_a_topology_links_the_agents_in_order_and_people_to_all(topology, expected):
    log = round_of({"topology": topology})
    assert heard(log) == expected
    assert all(log.view(who)[0].text == "Begin." for who in NAMES)
    assert log.view("operator") == list(log.messages)


def test_hears_wins_over_the_topology_and_goes_one_way():
    log = round_of({"topology": "star"}, a={"hears": []}, b={"hears": ["d"]})
    assert heard(log) == ["a", "bd", "ac", "ad"]
    assert log.project("b", log.head).hidden() == {"not linked": 2}
    assert jamroom.trace(log, "From a").seen["b"].cause == "not linked"


def test_an_unknown_agent_in_hears_is_named():
    with pytest.raises(BadInput, match="zed"):
        round_of(a={"hears": ["zed"]})


def test_an_agent_has_its_own_window_in_its_view_and_its_turns():
    log = round_of({"window": 2, "max_ticks": 4}, c={"window": 0}, d={"window": 1})
    assert heard(log) == ["cd", "cd", "abcd", "d"]
    seen = jamroom.trace(log, "Begin").seen
    assert [seen[who].cause for who in NAMES] == [None, None, None, "window"]


@pytest.mark.parametrize("name", ["incident", "jam", "hive", "crew", "studio"])
def test_in_every_protocol_the_ends_of_a_chain_do_not_hear_each_other(tmp_path, name):
    room = jamroom.load(name, settings={"topology": "chain"})
    room.save(tmp_path / "run.jsonl")
    room.run()
    log = jamroom.open_transcript(tmp_path / "run.jsonl")
    first, *_, last = (agent.id for agent in log.state_at(1).roster.members)
    end = log.state_at(log.head.stages[1].first - 1) if name == "studio" else log.head
    view = log.project(last, end)
    causes = {view.cause(m.seq) for m in log.messages[: end.messages] if m.author == first and not m.to}
    assert causes == {"not linked"}


def test_a_riffer_may_hear_no_rival():
    first, second = (agent.id for agent in jamroom.load("riff").log.head.spec.agents)
    log = jamroom.load("riff", settings={f"agents.{second}.hears": []}).run()
    assert first not in {message.author for message in log.view(second)}
    assert second in {message.author for message in log.view(first)}


def test_a_crew_member_knows_only_the_claims_of_those_it_hears():
    log = jamroom.load("crew", settings={"topology": "chain"}).run()
    first, *_, last = log.head.roster.agents
    crews = [state.protocol.copy() for state in log.states(0, log.ticks)]
    assert first in crews[-1].board.speakers
    assert not any(first in crew.members[last].board.speakers for crew in crews)
