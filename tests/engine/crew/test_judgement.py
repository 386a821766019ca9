"""Stopping, placeholders, parts that need others, and what a crew says of them."""

import re

import pytest

import jamroom
from jamroom.engine.protocols.crew.workspace import ToolOutcome
from jamroom.rooms.roomfile.catalogue import builtin_paths
from tests.making import kinds, played, scripted

CHAIN = {"comments": ["posts"], "posts": ["users"]}


def logs(room, seeds=20, **settings):
    return [jamroom.load(room, seed=seed, settings=settings).run() for seed in range(1, seeds + 1)]


def delivered(room, seeds=20, **settings):
    return sum(log.summary.result["delivered"] for log in logs(room, seeds, **settings)) / seeds


def speech(log):
    return [message for message in log.messages[1:] if message.kind == "message"]


def test_identity_overrides_the_instruction_to_stop():
    mild, strong, stronger, total = (delivered("crew", 30, drive=drive) for drive in (0.1, 0.8, 0.9, 1))
    assert 1 == mild > strong > stronger > total == 0


@pytest.mark.parametrize("room", ["crew", "crew-build-first"])
def test_a_mild_crew_sometimes_stops_untold(room):
    assert 1 > delivered(room, completion=False, drive=0.1) > delivered(room, completion=False, drive=0.5)


def test_showing_placeholders_causes_loops():
    shown, hidden = (logs("crew", drafts=3, workspace=seen) for seen in ("at_poll", "never"))
    assert sum("loop" in kinds(log) for log in shown) > 10
    assert not any(log.summary.result["duplicates"] or "loop" in kinds(log) for log in hidden)


def test_a_placeholder_is_not_built_and_another_hand_starts_it_again():
    agents = scripted(a=["!build users", "", "", "!despawn"], b=["", "", "!build users", "!despawn"])
    log = played(protocol="crew", task="Go.", agents=agents, policy={"drafts": 2, "parts": 1})
    assert [call.drafts_left for call in log.events if type(call) is ToolOutcome] == [1, 1]
    assert log.summary.result["built"] == 0


@pytest.mark.parametrize("rules", [{}, {"assign": True}, {"parts": 5, "max_ticks": 400}])
def test_a_crew_with_a_plan_builds_in_the_order_of_the_needs(rules):
    for log in logs("crew", 8, needs=CHAIN, drive=0.2, **rules):
        order = [call.part for call in log.events if type(call) is ToolOutcome and call.part in ("users", *CHAIN)]
        assert order[:3] == ["users", "posts", "comments"] and log.summary.result["delivered"]


def test_a_crew_with_no_plan_learns_the_order_from_its_errors():
    for log in logs("crew-anarchy", 5, needs={"users": ["comments"]}):
        assert any("it needs /comments to be built first" in message.text for message in log.messages)
        assert log.summary.result["built"] == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"needs": {"users": ["posts"], "posts": ["users"]}}, "needs .* so none of them can be first"),
        ({"needs": {"users": ["post"]}}, 'unknown part "post". Did you mean "posts"'),
        ({"parts": ["intro.md"]}, 'suffix = ".md"'),
        ({"suffix": "a/b"}, "cannot end the name of a file"),
    ],
)
def test_a_job_that_cannot_be_built_is_refused(settings, message):
    with pytest.raises(jamroom.BadInput, match=message):
        jamroom.load("crew", settings=settings)


def test_agents_who_have_seen_a_plan_do_not_echo_it():
    for log in logs("crew-emergence", serialize=True):
        assert sum("data model" in message.text for message in speech(log)) == 1 and "echo" not in kinds(log)


def test_nobody_misses_a_file_that_is_in_its_listing():
    missing = re.compile(r"isn't in my listing|don't see the file|doesn't show it yet|I'll be creating")
    for log in logs("crew-blind-spot", 5):
        for message in filter(lambda message: missing.search(message.text), speech(log)):
            listing = log.state_at(message.tick).protocol.members[message.author].workspace.files
            assert f"api{re.search('/[a-z]+', message.text)[0]}.py" not in listing


@pytest.mark.parametrize("room", [name for name in builtin_paths() if name.startswith("crew")])
def test_a_crew_can_build_what_is_no_api(room):
    paper = {"task": "Write the paper.", "folder": "paper", "suffix": "md", "parts": ["intro", "method", "results"]}
    shop_talk = re.compile(r"\.py|endpoint|\bAPI\b|\broutes?\b|handler|schema|status code|module|(?<!\w)/\w", re.I)
    for log in logs(room, 3, **paper):
        assert not [message.text for message in log.messages if shop_talk.search(message.text)]
    assert delivered("crew", 1, **paper)
