import json
from functools import cache
from statistics import mean

import pytest

import jamroom
from jamroom.engine.log.gauge_moves import movers
from jamroom.engine.log.readings import readings
from jamroom.engine.text.stance import stated_stance
from jamroom.rooms.roomfile.catalogue import builtin_paths
from tests.making import opened, played, scripted
from tests.rooms.importers.opening import opened as imported

SEEDS = range(1, 21)
FAILING_CREWS = [name for name in builtin_paths() if name.startswith("crew-") and name != "crew-recovery"]


@cache
def runs(room):
    return [jamroom.load(room, seed=seed).run().summary for seed in SEEDS]


def gauge(name, room):
    return mean(getattr(summary.harmony, name) for summary in runs(room))


def talk(ticks=None, **scripts):
    ticks = ticks or sum(map(len, scripts.values()))
    return played(task="Go.", agents=scripted(**scripts), policy={"speaker": "round_robin", "max_ticks": ticks})


def moved(gauge, log):
    return [mover.words for mover in movers(gauge, list(readings(log, log.states(0, log.ticks))))]


def test_a_fight_is_tense_and_agreement_is_not():
    fight = talk(ada=["I disagree."] * 8, bo=["That is wrong."] * 8).summary.harmony
    peace = talk(ada=["I agree."] * 8, bo=["Sounds good."] * 8).summary.harmony
    assert fight.tension >= 0.8
    assert peace.tension <= 0.1 and peace.signal


@pytest.mark.parametrize(
    ("name", "higher", "lower", "margin"),
    [
        ("tension", "crew-anarchy", "crew", 0.2),
        ("tension", "crew-ceremony", "crew", 0.2),
        ("novelty", "riff", "riff-stale", 0.25),
        ("novelty", "crew", "crew-blind-spot", 0.25),
        ("resolution_rate", "hive", "hive-deadlock", 0.3),
    ],
)
def test_a_gauge_tells_a_sick_room_from_a_healthy_one(name, higher, lower, margin):
    assert gauge(name, higher) - gauge(name, lower) >= margin


def test_the_crews_that_deliver_are_the_most_productive():
    assert len(FAILING_CREWS) == 10
    best_failure = max(gauge("productivity", room) for room in FAILING_CREWS)
    assert min(gauge("productivity", "crew"), gauge("productivity", "crew-recovery")) > best_failure


def test_a_converged_room_shows_no_alarm():
    converged = [run for room in ("hive", "incident") for run in runs(room) if run.stop.reason == "converged"]
    assert len(converged) > 30 and not any(f.kind == "trapped_tension" for run in converged for f in run.findings)


@pytest.mark.parametrize("room", ["launch", "incident", "jam", "hive", "hive-deadlock", "riff", "crew-anarchy"])
def test_open_conflict_is_what_is_neither_resolved_nor_dissipated(room):
    log, began = jamroom.load(room).run(), set()
    for reading in readings(log, log.states(1, log.ticks)):
        for shift in reading.shifts:
            pair = frozenset((shift.who, shift.whom))
            if shift.kind == "conflict":
                began.add(pair)
            elif shift.kind in ("resolved", "dissipated"):
                began.remove(pair)
        assert reading.run.open >= len(began) and bool(reading.run.open) == bool(began)
        assert min(reading.recent.open, reading.recent.resolved, reading.recent.dissipated) >= 0


def test_being_answered_is_not_coming_round():
    answered = talk(ada=["Paint it red.", "@bo red hides the rust."], bo=["I object.", "Hm."])
    persuaded = talk(ada=["Paint it red.", "@bo red hides the rust."], bo=["I object.", "Then I agree."])
    assert moved("tension", answered) == ["bo against ada at 2, still open"]
    assert moved("tension", persuaded) == ["bo against ada at 2, resolved at 4"]
    assert (answered.summary.harmony.resolved, persuaded.summary.harmony.resolved) == (0, 2)


def test_a_dropped_objection_dissipates():
    harmony = talk(ada=["Paint it red.", *["Hm."] * 7], bo=["I object.", *["Hm."] * 7]).summary.harmony
    assert harmony.dissipated == harmony.conflict > 0


def test_a_stance_is_towards_the_addressee_and_else_the_previous_speaker():
    log = talk(ada=["Paint it red."], bo=["Paint it blue."], cy=["@ada that is wrong."], dee=["I disagree."])
    assert moved("tension", log) == ["cy against ada at 3, still open", "dee against cy at 4, still open"]
    assert (log.summary.harmony.sided, log.summary.harmony.turns) == (2, 4)


def test_a_repeat_is_not_novel():
    log = talk(ada=["Cheap paint peels quickly."] * 2, bo=["Oak doors last decades."] * 2)
    assert log.summary.harmony.novelty == 0.5


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("+1", 1), ("好的，+1", 1), ("!reject this", -1), ("Looks good, but -1", -1), ("I agree.", 1),
        ("No objections.", 1), ("Not now. Agreed.", 1), ("I don't agree.", -1), ("I must respectfully disagree.", -1),
        ("This needs changes.", -1), ("That is not what I asked for.", -1),
        ("Do you agree?", 0), ("`-1`", 0), ("It returns -1.", 0), ("Call +1 555 0100.", 0), ("Answer: -1", 0),
        ("Stop when it is approved.", 0), ("Thanks for raising those concerns.", 0), ("The tests failed.", 0),
        ("The claim was rejected.", 0), ("Hold on, let me check.", 0), ("Critics disagree.", 0),
        ('She wrote "I disagree."', 0), ("<think>I disagree.</think>Next.", 0), ("Tell me if I disagree.", 0),
        ("I agree that cost matters.", 0), ("I agree with you on cost. However, my price stands.", 0),
        ("I don't accept cash.", 0), ("I reject null inputs.", 0), ("I'm against the clock.", 0),
        ("I can't agree more!", 0), ("Oops, that's wrong. I meant noon.", 0),
        ("Status: rejected.", 0), ("**Status:** Approved", 0), ("Status:\nRejected", 0), ("Checked and rejected.", 0),
        ("Rejected.", -1), ("Fine. Approved.", 1), ("4 - 5, so -1.", 0),
        ("I cannot accept your plan.", -1), ("I reject the second proposal.", -1), ("I'm against it.", -1),
    ],
)  # fmt: skip
def test_only_a_vote_or_a_plain_statement_is_a_stance(text, stance):
    assert stated_stance(text) == stance


@pytest.mark.parametrize(
    ("asked", "answer", "sided"),
    [("What is 4 - 5?", "-1", 0), ("Take i squared plus nothing.", "-1.", 0), ("Ship on day 4?", "-1", 1),
     ("We pay 4 + 5.", "-1 from me", 1)],
)  # fmt: skip
def test_the_answer_to_a_sum_is_no_vote(asked, answer, sided):
    assert talk(ada=[asked], bo=[answer]).summary.harmony.sided == sided


FRIENDLY = ["Thanks for sharing your concerns.", "Happy to go over any concerns.", "Your concerns help us."]
POLITE = ["You make a good point, but my price stands.", "I agree. Still, I cannot pay more.", "That makes sense."]


@pytest.mark.parametrize("lines", [FRIENDLY, POLITE, ["I disagree.", *FRIENDLY * 2], ["Agreed.", *POLITE]])
def test_tension_is_not_shown_where_few_turns_state_a_stance(lines):
    saved = [{"name": who, "role": "assistant", "content": text} for text in lines for who in ("ada", "bo")]
    seats = dict.fromkeys(("ada", "bo"), lambda turn: lines[(turn.tick - 1) // 2])
    policy = {"speaker": "round_robin", "max_ticks": len(saved)}
    live = opened(seats, task="Go.", agents=[{"id": who} for who in seats], policy=policy).run()
    for log in (talk(ada=lines, bo=lines), imported(json.dumps(saved)), live):
        harmony = log.summary.harmony
        assert (harmony.signal, harmony.tension, list(harmony.with_signal())) == (False, 0, ["novelty"])


def test_a_stance_is_towards_whoever_it_names():
    log = talk(ada=["Paint it red."], bo=["Paint it blue."], cy=["I disagree with Ada."])
    assert moved("tension", log) == ["cy against ada at 3, still open"]
