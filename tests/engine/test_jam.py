from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamroom
from jamroom import (
    CognitiveHarmony,
    Collaborator,
    CollabRule,
    ConsensusMix,
    TaskProgression,
    Trit,
    WorkSession,
    WorkSync,
)
from jamroom.engine.protocols.base import phase_at
from jamroom.engine.protocols.jam.chord import Chord
from tests.making import played


def test_a_bar_begins_on_every_fourth_tick():
    sync = WorkSync()
    assert [tick for tick in range(1, 17) if sync.tick()] == [4, 8, 12, 16]
    assert (sync.is_sprint_start, sync.sprint_fraction, sync.sprint_ticks) == (True, 0, 16)


def test_the_progression_wraps():
    progression = TaskProgression.standard()
    assert [progression.advance().tension for _ in range(6)] == [1, 0, 1, -1, 1, 0]


@pytest.mark.parametrize(
    ("rule", "after_reject_abstain_approve"),
    [("parallel", [0, 1, 1]), ("contrary", [1, 1, -1]), ("free", [1, 1, 1]), ("resolve", [0, 0, 0])],
)
def test_rules(rule, after_reject_abstain_approve):
    assert [CollabRule(rule).apply(prev, 1) for prev in Trit] == after_reject_abstain_approve
    assert all(CollabRule(rule).check(prev, CollabRule(rule).apply(prev, 1)) for prev in Trit)


@pytest.mark.parametrize(
    ("votes", "weighted", "majority", "unanimous", "veto"),
    [([1, -1, -1], 1, -1, 0, -1), ([1, 0, 1], 1, 1, 1, 0), ([1, 1, 1], 1, 1, 1, 1), ([0, 1, -1], 0, 0, 0, -1)],
)
def test_mixers(votes, weighted, majority, unanimous, veto):
    mixed = [ConsensusMix([3, 1, 1]).mix(method, votes) for method in ("weighted", "majority", "unanimous", "veto")]
    assert mixed == [weighted, majority, unanimous, veto]


def test_decimal_weights_tie_exactly():
    assert ConsensusMix([0.1, 0.2, 0.3]).weighted_vote([1, 1, -1]) == Trit.ABSTAIN


def test_harmony_counts_pairs():
    harmony = CognitiveHarmony()
    assert (harmony.tension, harmony.cohesion, harmony.resolution_rate, harmony.productivity) == (0, 1, 1, 0)
    harmony.record([1, 1, 1, -1, -1])
    assert (harmony.tension, harmony.strain, harmony.harmony_score) == (0.6, 1, -2)
    harmony.record([1, 1, 1, 1, -1])
    assert (harmony.resolved, harmony.open) == (3, 7)
    harmony.record([0, 0, 0, 0, 0])
    assert (harmony.resolved, harmony.dissipated, harmony.open) == (3, 7, 0)


@given(st.lists(st.lists(st.sampled_from([-1, 0, 1]), min_size=5, max_size=5), max_size=30))
def test_conflict_is_conserved(ticks):
    harmony = CognitiveHarmony()
    for votes in ticks:
        harmony.record(votes)
        assert harmony.conflict_count == harmony.resolved + harmony.dissipated + harmony.open
        assert 0 <= harmony.productivity <= 1


def test_a_session_and_a_room_play_alike():
    room = jamroom.load("jam-duo")
    session = WorkSession(TaskProgression.standard(), WorkSync(), ConsensusMix.uniform(2))
    for voice in room.log.head.spec.agents:
        session.add_collaborator(Collaborator(voice.id, voice.role, actions=voice.actions), CollabRule(voice.rule))
    summary = room.run().summary
    assert session.run(16) == summary.result["decisions"]
    assert session.harmony.conflict_count == summary.harmony.conflict == 16


def test_the_veto_bites_only_in_ship():
    decisions = jamroom.load("jam-veto").run().summary.result["decisions"]
    assert decisions == [1] * 19 + [-1] * 4 + [0] + [1] * 8


def test_a_silent_sprint_is_idle():
    summary = played(protocol="jam", agents=[{"id": "a", "rule": "resolve"}]).summary
    assert (summary.stop.reason, summary.ticks) == ("idle", 16)


def test_tension_follows_the_phases_over_seeds():
    by_phase = defaultdict(CognitiveHarmony)
    for seed in range(20):
        log = jamroom.load("jam", seed=seed).run()
        for chord in (event for event in log.events if isinstance(event, Chord)):
            by_phase[phase_at(log.head.spec.policy, chord.tick)].record(vote.value for vote in chord.votes)
    assert min(by_phase["design"].tension, by_phase["test"].tension) > by_phase["refine"].tension + 0.2
