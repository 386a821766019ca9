"""Findings about tools, claims, votes and stances."""

import pytest

import jamroom
from tests.engine.findings.scenes import TALK, calls, chatter, in_turn, only, scene
from tests.making import kinds, played

FAILED = {"failed": True}
DESIGN = [f"{line} Let's refine the spec." for line in TALK]


def test_the_same_tool_error_three_times():
    timeouts = [("ann", f"Traceback ...\nTimeoutError: no answer from billing after {n} s", FAILED) for n in (5, 9, 30)]
    found = only(calls(timeouts[0], ("ann", "retry()", {}), *timeouts[1:]), "tool_errors")
    assert (found.ticks, found.who) == ((0, 3), ("ann",))
    assert "TimeoutError: no answer from billing" in found.detail


def test_different_errors_or_different_agents_are_not_the_same_error():
    assert not calls(*(("ann", f"Traceback (most recent call last):\n{line}", FAILED) for line in TALK)).findings
    assert not calls(*[("ann", "disk full", FAILED), ("bob", "disk full", FAILED)] * 2).findings


def test_an_error_pasted_into_the_chat_counts():
    assert "tool_errors" in kinds(in_turn(6, ann=["Error: permission denied for out/"], bob=TALK))


def test_the_same_call_with_the_same_result_is_a_loop():
    assert only(calls(*[("ann", "search('x')", {}), ("ann", "no hits", {})] * 5), "loop").ticks == (0, 9)
    assert not calls(*(use for n in range(9) for use in [("ann", f"save({n})", {}), ("ann", "ok", {})])).findings


def test_a_part_claimed_again_and_again():
    found = only(in_turn(4, ann=["!claim /users"], bob=["No, !claim the users"]), "claim_loop")
    assert (found.ticks, found.detail) == ((1, 4), 'ann and bob claimed "users" 4 times.')


def test_a_race_or_one_stubborn_agent_is_no_claim_loop():
    assert not scene(*((who, "!claim users") for who in "abcde"), agents="abcde").findings
    assert not in_turn(10, ann=["!claim users"], bob=["!claim posts"]).findings


def test_a_part_built_by_two_agents():
    users, posts = {"builds": "users"}, {"builds": "posts"}
    found = only(calls(("ann", "a", users), ("bob", "b", posts), ("bob", "c", users)), "duplicate_work")
    assert (found.ticks, found.detail) == ((0, 2), 'Built more than once: "users" by ann and bob.')
    assert not calls(("ann", "a", users), ("ann", "b", users)).findings


def test_a_build_signal_counts_only_where_no_tool_says_otherwise():
    cues = [{"from": who, "text": "!build /users"} for who in ("ann", "bob")]
    only(scene(*((cue["from"], cue["text"]) for cue in cues)), "duplicate_work")
    agents = [{"id": who, "script": []} for who in ("ann", "bob")]
    assert not played(protocol="crew", policy={"folders_exist": False}, agents=agents, cues=cues).findings


def test_design_talk_with_nothing_built():
    found = only(in_turn(18, ann=DESIGN[:9], bob=DESIGN[9:]), "endless_deliberation")
    assert (found.ticks, found.noticed) == ((1, 18), 16)


@pytest.mark.parametrize("last", ["```python\nprint(1)\n```", "!build /users"])
def test_design_talk_that_leads_to_something_is_fine(last):
    assert not in_turn(18, ann=DESIGN[:9], bob=[*DESIGN[9:17], last]).findings


def test_a_long_chat_about_other_things_is_no_deliberation():
    assert not scene(*chatter(18)).findings


def test_everyone_backs_the_first_proposal():
    votes = [("ann", "!propose #canary"), ("bob", "!support #canary ^1"), ("cat", "!support #canary ^1")]
    found = only(scene(*votes), "cascade")
    assert (found.ticks, found.who) == ((1, 3), ("ann", "bob", "cat"))
    assert not scene(*votes[:2]).findings
    assert not scene(votes[0], ("bob", "!propose #freeze"), *votes[1:]).findings


@pytest.mark.parametrize(("blind", "expected"), [(True, set()), (False, {"cascade"})])
def test_agreeing_without_having_seen_is_no_cascade(blind, expected):
    agents = [{"id": who, "script": ["!propose #canary"]} for who in ("ann", "bob", "cat")]
    assert kinds(played(protocol="hive", task="Which?", policy={"blind": blind}, agents=agents)) == expected


def test_a_split_that_never_moves_is_trapped():
    found = only(jamroom.load("jam-duo").run(), "trapped_tension")
    assert (found.ticks, found.who) == ((1, 16), ("builder", "critic"))
    assert only(in_turn(20, ann=["!approve"], bob=["!reject"]), "trapped_tension").ticks == (2, 20)


def jam(**votes):
    agents = [{"id": who, "rule": "resolve", "actions": actions} for who, actions in votes.items()]
    return played(protocol="jam", policy={"sprints": 2}, agents=agents)


def test_a_split_that_ends_in_time_or_keeps_resolving_is_not_trapped():
    assert not jam(ann=[1] * 32, bob=[-1] * 15 + [1] * 17).findings
    assert "trapped_tension" not in kinds(jam(ann=[-1, 1, 1] * 11, bob=[1, -1, 1] * 11, cat=[1, 1, -1] * 11))


def test_everyone_abstains():
    found = only(jam(ann=[1] * 3 + [0] * 13 + [1] * 16, bob=[]), "avoidance")
    assert (found.ticks, found.noticed) == ((4, 16), 15)
    assert not jam(ann=[1] * 3 + [0] * 11 + [1] * 18, bob=[]).findings
