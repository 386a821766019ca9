import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import jamroom
from jamroom.engine.log.header import Header
from jamroom.engine.protocols.hive.kernel.rooms import deliberate
from jamroom.engine.protocols.hive.kernel.table import Deal
from jamroom.engine.protocols.hive.protocol import HiveProtocol
from jamroom.engine.scoring.outcomes import STOPS
from jamroom.rooms.roomfile.loader import Options, read_room
from jamroom.rooms.run.room import Room


def assert_engines_agree(options, seeds):
    spec = read_room("hive").define(options)
    assert HiveProtocol.bench_rules.kernel_obstacle(spec) == ""
    topics = (*spec.policy.topics, None)
    batch = [
        (STOPS[stop], turns, topics[chosen])
        for stop, turns, chosen in zip(*deliberate(spec, Deal(spec, seeds)), strict=True)
    ]
    heads = (Room.open(Header(replace(spec, seed=seed))).run().head for seed in seeds)
    assert batch == [(head.stop.reason, head.turns, head.protocol.decision(head)) for head in heads]


@pytest.mark.parametrize("arm", ["hive", "hive+", "hive+pool"])
def test_the_kernel_agrees_room_by_room_on_every_arm(arm):
    assert_engines_agree(Options(arm=arm), range(-20, 280))


@st.composite
def policies(draw):
    size = draw(st.integers(3, 10))
    return {
        "size": size, "quorum": draw(st.integers(1, size)), "turn_budget": draw(st.integers(1, 30)),
        "options": draw(st.integers(2, 7)), "blind": draw(st.booleans()), "pool": draw(st.booleans()),
        "dominance_cap": draw(st.integers(0, 100)), "repetition_cap": draw(st.integers(1, 5)),
        "noise": draw(st.sampled_from([0, 2, 90, 300, 10_000])), "bias": draw(st.sampled_from([0, 50])),
        "hidden": draw(st.sampled_from([0, 120])), "agents.ada.role": draw(st.sampled_from(["proposer", "critic"])),
    }  # fmt: skip


@settings(max_examples=80)
@given(policies(), st.integers(-(2**63), 2**63 - 20))
def test_the_kernel_agrees_on_random_policies(policy, seed):
    assert_engines_agree(Options(settings=policy), range(seed, seed + 8))


def test_the_kernel_agrees_in_its_largest_room():
    extreme = {"size": 64, "turn_budget": 70, "pool": True, "hidden": 10_000, "bias": 10_000, "noise": 10_000}
    assert_engines_agree(Options(settings=extreme), range(1))


@pytest.mark.parametrize(
    ("arm", "turns", "decided", "correct"),
    [("ladder", 1, 100, 57.6), ("vote", 15, 100, 78.5), ("hive", 6.16, 89.7, 73.3), ("hive+", 6.75, 99.4, 82.1),
     ("pooled", 0, 100, 91.5)],
)  # fmt: skip
def test_the_published_arms_are_reproduced(arm, turns, decided, correct):
    ours = jamroom.bench("hive", rooms=20_000, arms=[arm]).arms[arm]
    assert ours.turns == pytest.approx(turns, abs=0.15)
    assert (ours.decided, ours.correct) == pytest.approx((decided, correct), abs=1.5)


@pytest.mark.parametrize(
    ("change", "published", "within"),
    [({"blind": False}, (100, 58.0), 1.5), ({"quorum": 5}, (58.2, 55.2), 1.5), ({"size": 3}, (99.8, 71.6), 1.5),
     ({"size": 4}, (94.6, 76.8), 1.5), ({"size": 6}, (95.6, 83.4), 1.5), ({"size": 8}, (96.9, 88.6), 1.5),
     ({"size": 8, "turn_budget": 12}, (65.3, 63.1), 3)],
)  # fmt: skip
def test_the_published_changes_are_reproduced(change, published, within):
    ours = jamroom.bench("hive", rooms=20_000, arms=["hive+"], settings=change).arms["hive+"]
    assert (ours.decided, ours.correct) == pytest.approx(published, abs=within)


def test_pooling_evidence_meets_its_target():
    ours = jamroom.bench("hive", rooms=20_000, arms=["hive+pool"]).arms["hive+pool"]
    assert ours.correct >= 90 and ours.turns <= 7
