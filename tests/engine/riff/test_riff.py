import pytest
from msgspec.structs import replace

import jamroom
from jamroom import Quality, ResponseMode, RiffSession
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.riff.session import RiffGraded, RoundJudged
from tests.making import floors, opened, played, scripted


def round_of(session, *riffs):
    session.new_round()
    for agent, (quality, surprise) in enumerate(riffs):
        session.riff(agent, quality, surprise)
    return session.evaluate()


def events_of(log, kind):
    return [event for event in log.events if isinstance(event, kind)]


def test_an_ok_riff_and_a_strong_one_land():
    session = RiffSession([0, 1])
    assert session.mode is ResponseMode.ESCALATE
    verdict = round_of(session, (Quality.OK, 0.3), (Quality.STRONG, 0.7))
    assert (verdict.surprise, verdict.productive, verdict.landed, verdict.mode) == (
        1,
        True,
        True,
        ResponseMode.ESCALATE,
    )
    assert session.evaluate() == verdict
    metrics = session.metrics()
    assert (metrics.total_rounds, metrics.strong_riff_ratio, metrics.streak, metrics.landed_count) == (1, 0.5, 1, 1)


@pytest.mark.parametrize(
    ("riffs", "surprise", "productive", "landed"),
    [(((0, 0.1), (0, 0.2)), 0.3, False, False), (((0, 0), (-1, 0)), 0, True, False),
     (((1, 0.4), (1, 0.4)), 0.8, True, False), (((0, 7), (0, -3)), 1, True, False)],
)  # fmt: skip
def test_the_edges_of_a_verdict(riffs, surprise, productive, landed):
    verdict = round_of(RiffSession([0, 1]), *riffs)
    assert (verdict.surprise, verdict.productive, verdict.landed) == (surprise, productive, landed)


@pytest.mark.parametrize(
    ("surprise", "streak", "mode", "direction"),
    [
        (0.9, 6, "PIVOT", 1),
        (0.19, 5, "PROVOKED", 1),
        (0.71, 0, "ESCALATE", 0),
        (0.2, 0, "INVERT", -1),
        (0.7, 0, "INVERT", -1),
    ],
)
def test_the_first_mode_that_applies(surprise, streak, mode, direction):
    chosen = ResponseMode.auto(surprise, streak)
    assert (chosen.name, chosen.direction) == (mode, direction)


def test_a_pivot_comes_six_rounds_after_the_last_but_never_breaks_a_hot_run():
    def pivots(quality):
        session = RiffSession([0])
        return [n for n in range(1, 14) if round_of(session, (quality, 0.9)).mode is ResponseMode.PIVOT]

    assert (pivots(Quality.OK), pivots(Quality.STRONG)) == ([6, 12], [])


def test_only_flat_rounds_in_a_row_finish_a_session():
    session = RiffSession([0])
    for surprise in (0, 0, 0, 0, 0.5, 0, 0, 0, 0):
        round_of(session, (Quality.OK, surprise))
    assert not session.finished
    round_of(session, (Quality.OK, 0))
    assert session.finished


def test_surprise_is_measured_against_the_last_two_rounds_and_shared_out():
    agents = scripted(a=["a b c", "k l", "o p", "a b c"], b=["a b d", "m n", "q r", "m n"])
    log = played(protocol="riff", agents=agents, policy={"rounds": 4})
    surprises = [graded.surprise for graded in events_of(log, RiffGraded)]
    assert surprises == pytest.approx([0.5, (1 - 1 / 3) / 2, 0.5, 0.5, 0.5, 0.5, 0.5, 0])
    assert {graded.quality for graded in events_of(log, RiffGraded)} == {Quality.OK}


def test_stated_marks_are_taken_undivided():
    agents = scripted(
        a=[{"text": "x", "quality": "OK", "surprise": 0.3}], b=[{"text": "x", "quality": 1, "surprise": 0.7}]
    )
    result = played(protocol="riff", agents=agents, policy={"rounds": 1}).summary.result
    assert (result["total_surprise"], result["landed_count"], result["best_riff"]["agent"]) == (1, 1, "b")


def test_a_judge_grades_each_riff():
    seats = {"judge": lambda turn: "Strong!" if "moon" in turn.rules else "weak"}
    log = opened(seats, protocol="riff", agents=scripted(a=["the moon"], b=["a sock"]), policy={"rounds": 1}).run()
    assert [graded.quality for graded in events_of(log, RiffGraded)] == [Quality.STRONG, Quality.WEAK]


def test_a_round_ends_when_its_last_riffer_leaves():
    log = played(
        protocol="riff", agents=[{"id": "a"}, {"id": "b"}], cues=[{"tick": 2, "leave": "b"}], policy={"rounds": 3}
    )
    assert ([floor.agent for floor in floors(log)], log.summary.stop.reason) == (["a"] * 3, "finished")


def test_the_built_ins():
    assert {floor.reason for floor in floors(jamroom.load("riff").run())} == {mode.value for mode in ResponseMode}
    assert jamroom.load("riff-stale").run().summary.stop.reason == "stale"
    logs = [jamroom.load("riff", seed=seed).run() for seed in range(30)]
    assert sum(any(verdict.landed for verdict in events_of(log, RoundJudged)[1:]) for log in logs) > 15
    assert [log.findings for log in logs] == [[]] * 30


def test_the_controls_get_the_same_number_of_turns():
    arms = jamroom.bench("riff", rooms=4).arms
    assert {name: arm.turns for name, arm in arms.items()} == {"riff": 24, "committee": 24, "solo": 24}
    assert set(arms["solo"].measures) == {"best_quality", "landings", "variety"}


def test_a_replay_reads_the_verdicts_that_were_logged():
    log = jamroom.load("riff").run()
    flat = [replace(event, landed=False) if type(event) is RoundJudged else event for event in log.events]
    assert log.summary.result["landed_count"] > 0
    assert Log.of(log.header, flat).summary.result["landed_count"] == 0
