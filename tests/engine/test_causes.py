"""The search for a cause, against a mock whose cause is planted."""

from random import Random

import pytest

from jamroom.engine.causes.evidence import Tally, p_value
from jamroom.engine.causes.search import Candidate, ProbeRefused, Search

CANDIDATES = [Candidate(delivers=number < 200) for number in range(240)]


def searched(rate_of, seed=0, candidates=CANDIDATES):
    dice = Random(seed)
    search = Search(candidates, lambda probe, runs: [dice.random() < rate_of(probe) for _ in range(runs)])
    verdict = search.run()
    return verdict, search.suspects if verdict == "found" else ()


@pytest.mark.parametrize(
    ("works", "cause"),
    [
        (lambda changes: 137 in changes, (137,)),
        (lambda changes: {3, 150} <= changes, (3, 150)),
        (lambda changes: {41, 222} <= changes, (41, 222)),
        (lambda changes: 210 in changes and 231 not in changes, (210,)),
        (lambda changes: {5, 210} <= changes and 231 not in changes, (5, 210)),
        (lambda changes: {9, 99, 199} <= changes, (9, 99, 199)),
        (lambda changes: bool({60, 180} & changes), (60,)),
        (lambda changes: False, ()),
    ],
)
def test_a_planted_cause_is_found_through_noise_and_no_other_is_named(works, cause):
    named = [searched(lambda probe: 0.9 if works(probe.changes) else 0.1, seed)[1] for seed in range(12)]
    assert named.count(cause) >= 11 and set(named) <= {cause, ()}


def test_a_run_that_is_usually_good_failed_by_chance():
    assert searched(lambda probe: 0.8) == ("chance", ())


def test_playing_again_from_another_tick_is_not_mistaken_for_a_change():
    candidates = [Candidate(True, start) for start in range(1, 9)]
    assert searched(lambda probe: 1.0 if probe.start == 5 else 0.0, candidates=candidates) == ("none", ())


def test_a_group_that_is_too_long_to_send_is_split():
    def rate_of(probe):
        if len(probe.changes) > 3:
            raise ProbeRefused
        return 170 in probe.changes

    assert searched(rate_of) == ("found", (170,))


def test_the_statistics_match_published_values():
    assert p_value(Tally(4, 4), Tally(4, 0)) == pytest.approx(1 / 70)  # Fisher's lady tasting tea
    assert p_value(Tally(4, 3), Tally(4, 1)) == pytest.approx(17 / 70)
    assert Tally(10, 0).interval() == pytest.approx((0, 0.2775), abs=1e-4)
