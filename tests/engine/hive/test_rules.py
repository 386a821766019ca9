import random

import pytest

import jamroom
from jamroom.engine.log.readings import whole_run
from jamroom.engine.protocols.hive.ballots import Ballot, standings_of, votes_in
from jamroom.engine.protocols.hive.bids import recency
from tests.making import floors, opened, played, scripted


def scene(*lines, **policy):
    """Messages 1, 2, ... as cues, in a room of four that then has nothing to say."""
    cues = [{"tick": tick, "from": who, "text": text} for tick, (who, text) in enumerate(lines, 1)]
    agents = scripted(a=[], b=[], c=[], d=[])
    room = opened(protocol="hive", task="Go", agents=agents, cues=cues, policy={"blind": False, **policy})
    room.run(len(lines))
    return room


def supporters(room):
    return {standing["topic"]: standing["supporters"] for standing in room.log.summary.result["standings"]}


def bids(room):
    return {bid.member: bid for bid in room.log.head.protocol.bids(room.log.head)}


@pytest.mark.parametrize(
    ("text", "backed"),
    [
        ("!propose #X fine", {"x": ["a"]}), ("!propose #x\n!propose #y", {"x": ["a"], "y": ["a"]}),
        ("!support #x ^0", {"x": ["a"]}), ("!support #x", {}), ("!support #x ^9", {}), ("I !propose #x", {}),
        ("```\n!propose #x\n```", {}), ("!propose `#x`", {}), ("!propose x", {}), ("!proposed #x", {}),
        ("Well.\r\n!propose #blue-green.", {"blue-green": ["a"]}),
    ],
)  # fmt: skip
def test_what_counts_as_backing(text, backed):
    assert supporters(scene(("a", text))) == backed


def test_people_do_not_vote():
    assert supporters(scene(("operator", "!propose #x"))) == {}


@pytest.mark.parametrize(
    ("objector", "objection", "left"),
    [("b", "!object >1 ^0", []), ("b", "!object >1", ["a"]), ("a", "!object >1 ^0", ["a"])],
)
def test_only_a_grounded_objection_from_another_silences(objector, objection, left):
    assert supporters(scene(("a", "!propose #x"), (objector, objection), ("a", "!support #x ^0"))) == {"x": left}


def test_a_silencing_ends_when_its_target_leaves_the_window():
    lines = ("a", "!propose #x"), ("b", "!object >1 ^0"), ("a", "!support #x ^0")
    assert supporters(scene(*lines, quorum_window=2)) == {"x": ["a"]}


def test_standings_do_not_depend_on_the_order_of_folding():
    texts = ["!propose #x", "!support #x ^1", "!object >2 ^1", "!propose #y", "!support #y ^4\n!support #x ^1"]
    ballots = [Ballot(seq, "abcde"[seq - 1], votes_in(text, seq)) for seq, text in enumerate(texts, 1)]
    shuffled = random.Random(1).sample(ballots, len(ballots))
    assert shuffled != ballots and standings_of(shuffled, 2) == standings_of(ballots, 2)


def test_salience_and_its_half_life():
    assert [recency(age) for age in (0, 10, 20, 40)] == [1000, 707, 500, 250]
    assert bids(scene(("a", "!propose #x")))["b"].amount == 500 + 3 * 900 + 2 * 500


def test_a_support_for_a_crowded_topic_scores_nothing():
    lines = ("a", "!propose #x"), ("b", "!support #x ^1")
    gain = bids(scene(*lines, repetition_cap=3))["c"].salience - bids(scene(*lines, repetition_cap=2))["c"].salience
    assert gain == 500 + 3 * 500 + 2 * 500


def test_the_first_bonus_that_applies():
    room = scene(("a", "!propose #x"), ("b", "!propose #y"), ("b", "!evidence ^1"))
    reasons = {who: (bid.reason, bid.dominant) for who, bid in bids(room).items()}
    assert reasons == {
        "a": ("addressed", False),
        "b": ("salience", True),
        "c": ("dissent", False),
        "d": ("dissent", False),
    }
    assert bids(scene(("a", "!support #x ^0")))["b"].reason == "quiet"


def test_affinity_wins_the_floor():
    agents = [*scripted(a=["!propose #x"], b=["Hm"]), {"id": "c", "script": ["Mine"], "affinity": {"#x": 1000}}]
    assert floors(played(protocol="hive", agents=agents))[1].agent == "c"


def test_a_commit_counts_only_after_the_phase_changes():
    early = scene(("a", "!propose #x"), ("b", "!support #x ^1\n!commit #x"), quorum=2)
    assert early.stop is None
    log = played(protocol="hive", agents=scripted(a=["!propose #x", "!commit #x"], b=["!propose #x"], c=["Hm"]))
    assert (log.summary.stop.reason, log.summary.result["decision"], log.summary.result["truth"]) == (
        "converged",
        "x",
        None,
    )


def test_the_budget_is_checked_before_convergence():
    agents = scripted(a=["!propose #x", "!commit #x"], b=["!propose #x"])
    stop = played(protocol="hive", agents=agents, policy={"turn_budget": 3}).summary.stop
    assert stop.reason == "exhausted" and "#x was committed on the last turn" in stop.detail


def test_the_last_blind_turn_is_in_the_blind_phase():
    agents = scripted(a=["!propose #x", "!commit #x"], b=["!propose #y"])
    log = played(protocol="hive", agents=agents, policy={"turn_budget": 3})
    assert [reading.phase for reading in whole_run(log, 3)[1:]] == ["Blind", "Blind", "Deliberate"]


def test_a_room_in_which_nobody_bids_is_idle():
    summary = played(protocol="hive", agents=scripted(a=["Hm"], b=["Hm"])).summary
    assert (summary.stop.reason, summary.turns) == ("idle", 2)


def test_the_blind_round_hides_peers_until_all_have_spoken():
    log = jamroom.load("hive").run()
    assert [message.author for message in log.view("dev", at=4)] == ["operator", "dev"]
    assert log.project("dev", log.state_at(4)).hidden() == {"blind round": 3}
    assert len(log.view("dev", at=5)) == 6
    assert all(len(floor.weighed) == 5 for floor in floors(log))


@pytest.mark.parametrize(("size", "quorum", "budget"), [(1, 1, 6), (2, 2, 6), (3, 2, 9), (4, 3, 12), (8, 5, 24)])
def test_the_tuned_policy_follows_the_size(size, quorum, budget):
    spec = jamroom.load("hive", settings={"size": size}).log.head.spec
    assert (len(spec.agents), spec.policy.quorum, spec.policy.turn_budget) == (size, quorum, budget)


def test_set_beats_the_arm_which_beats_the_file():
    policy = jamroom.load("hive-cascade", arm="hive", settings={"quorum": 4}).log.head.spec.policy
    assert (policy.blind, policy.turn_budget, policy.quorum) == (True, 12, 4)


@pytest.mark.parametrize(
    ("room", "stop", "correct", "remedy"),
    [("hive", "converged", True, {"turn_budget": 8}), ("hive-cascade", "converged", False, {"blind": True}),
     ("hive-deadlock", "deadlocked", False, {"pool": True, "quorum": 5}),
     ("hive-pool", "converged", True, {"pool": False}),
     ("hive-hidden", "converged", False, {"pool": True})],
)  # fmt: skip
def test_each_built_in_shows_its_point(room, stop, correct, remedy):
    summary = jamroom.load(room).run().summary
    assert (summary.stop.reason, summary.result["correct"]) == (stop, correct)
    assert jamroom.load(room, settings=remedy).run().summary.result["correct"] is not correct


def test_a_pooling_member_goes_by_what_is_written_and_not_by_the_deal():
    lie = "!propose #quito\n!evidence My readings: #quito 9000"
    log = jamroom.load("hive-pool", agents={"ada": lambda turn: lie}).run()
    assert log.summary.result["decision"] == "quito" != log.summary.result["truth"]


def test_a_live_seat_is_offered_only_the_moves_that_count():
    rules = []
    jamroom.load("hive", seed=1, agents={"ada": lambda turn: rules.append(turn.rules) or "Hm, hard."}).run()
    blind, committing = rules[0], rules[-1]
    assert "!propose #postgres" in blind and "!commit" not in blind and "!support" not in blind
    assert "!commit #" in committing and "!propose" not in committing and "Hm, hard." in committing
