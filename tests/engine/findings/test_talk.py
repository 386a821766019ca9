"""Findings about what is said, and by whom."""

import pytest

import jamroom
from tests.engine.findings.scenes import TALK, chatter, in_turn, only, scene
from tests.making import kinds, opened, played, scripted

REWORDED = [
    "I will check the database logs and report back soon.",
    "Let me check the database logs again and report back.",
    "OK, I'll check those database logs and report back shortly!",
    "@bob I am going to check the DATABASE logs and report back soon.",
]


def test_a_speaker_that_repeats_itself_loops():
    loop = only(in_turn(10, ann=REWORDED[:1], bob=TALK), "loop")
    assert (loop.ticks, loop.noticed, loop.who) == ((1, 9), 5, ("ann",))
    assert "5 messages" in loop.detail
    assert "check the database logs" in loop.detail


def test_a_reworded_repeat_takes_one_more():
    assert not in_turn(6, ann=REWORDED, bob=TALK).findings
    assert only(in_turn(8, ann=REWORDED, bob=TALK), "loop").noticed == 7


def test_a_cycle_of_speakers_and_lines_is_one_loop():
    loop = only(in_turn(60, ann=TALK[:5], bob=TALK[5:7], cat=TALK[7:8]), "loop")
    assert set(loop.who) == {"ann", "bob", "cat"}
    assert loop.ticks == (1, 60)


def test_loops_far_apart_are_separate_findings():
    stuck, between = [("ann", REWORDED[0])] * 3, [("operator", "Go on.")] * 25
    log = scene(*stuck, ("ann", TALK[0]), *between, *[("bob", TALK[1])] * 3)
    assert [finding.who for finding in log.findings] == [("ann",), ("bob",)]


def test_a_loop_in_a_script_without_spaces():
    only(in_turn(8, ann=["我再去检查一下数据库日志", "我去检查一下数据库的日志"], bob=TALK), "loop")


def test_bare_markers_and_thanks_for_them_repeat_nothing():
    assert not in_turn(12, ann=["Thanks, @bob!"], bob=["!approve ^1 OK, will do."]).findings


def test_an_idea_that_drifts_is_neither_loop_nor_echo():
    words = " ".join(TALK).split()
    drift = [" ".join(words[start : start + 12]) for start in range(0, 48, 3)]
    assert not scene(*((("ann", "bob")[n % 2], line) for n, line in enumerate(drift))).findings


def test_long_revisions_of_one_text_are_not_a_loop():
    shared = " ".join(f"kept{n}" for n in range(80))
    drafts = [f"{shared} {' '.join(f'new{draft}x{n}' for n in range(20))}" for draft in range(5)]
    assert not in_turn(10, ann=drafts, bob=TALK).findings
    only(in_turn(10, ann=[f"{shared} take{n}" for n in range(5)], bob=TALK), "loop")


def test_a_shared_form_that_each_fills_in_is_no_echo():
    form = " ".join(f"field{n}" for n in range(26))
    assert not scene(*((who, form + "".join(f" {who}{n}" for n in range(9))) for who in ("ann", "bob", "cat"))).findings


def test_three_in_a_row_are_an_echo_and_two_are_not():
    lines = list(zip(("ann", "bob", "cat"), REWORDED, strict=False))
    echo = only(scene(lines[0], ("bob", "Right."), *lines[1:]), "echo")
    assert (echo.ticks, echo.who) == ((1, 4), ("ann", "bob", "cat"))
    assert not scene(*lines[:2], ("cat", TALK[0])).findings


def test_a_frameworks_handoff_is_no_repeat():
    handoff = "Transferred to planner, adopting the role of planner immediately."
    assert not scene(*[("ann", handoff), ("bob", handoff)] * 4).findings


def test_an_unknown_mention_suggests_the_nearest_name():
    found = only(scene(("ann", "@bobb, over to you."), ("cat", "Yes, @Bobb.")), "unknown_mention")
    assert (found.ticks, found.who) == ((1, 2), ("ann", "cat"))
    assert found.detail == "ann and cat wrote @bobb 2 times, which reaches nobody. Did you mean @bob?"
    assert "Did you mean" not in only(scene(("operator", "@quartermaster?")), "unknown_mention").detail


@pytest.mark.parametrize(
    "text", ["@property\ndef size(self): ...", '@app.get("/")', '{"@type": "Page"}', "npm i @scope/kit", "`@nobody`"]
)
def test_code_is_no_unknown_mention(text):
    assert not scene(("ann", text)).findings


def test_a_question_is_unanswered_once_the_room_has_gone_on():
    question = ("ann", "@cat, is the backup finished?")
    found = only(scene(question, *chatter(6)), "unanswered")
    assert (found.ticks, found.noticed, found.who) == ((1, 1), 5, ("cat", "ann"))
    assert not scene(question, *chatter(3)).findings
    assert not scene(question, *chatter(6), ("cat", "Yes.")).findings


@pytest.mark.parametrize("text", ["Thanks, @cat.\nWho is next?", "@cat see https://x.example/a?b=1", "@operator why?"])
def test_a_ping_that_asks_an_agent_nothing_needs_no_answer(text):
    assert not scene(("ann", text), *chatter(6)).findings


def test_one_of_three_dominates():
    found = only(scene(*chatter(12, ("ann", "ann", "bob", "ann", "ann", "cat"))), "dominance")
    assert (found.who, found.noticed) == (("ann",), 10)
    assert "8 of the 12" in found.detail


def test_a_pair_a_hub_an_orchestrator_and_an_early_lead_are_no_dominance():
    assert not scene(*chatter(12, ("ann", "ann", "ann", "bob")), agents=("ann", "bob")).findings
    assert not scene(*chatter(16, ("ann", "bob", "ann", "cat"))).findings
    assert not scene(*chatter(12, ("Supervisor",)), agents=("Supervisor", "bob", "cat")).findings
    assert not scene(*chatter(18, ("ann",) * 10 + ("bob", "cat") * 4)).findings
    assert not played(task="Hi.", agents=scripted(ann=TALK, bob=[], cat=[]), cues=[{"text": "More."}] * 12).findings


def test_blank_messages_that_keep_coming():
    found = only(in_turn(8, ann=TALK, bob=["", " \n"]), "empty_replies")
    assert (found.ticks, found.noticed, found.detail) == ((2, 8), 6, "4 blank replies from bob.")
    assert not in_turn(5, ann=TALK, bob=[""]).findings


def test_blanks_far_apart_are_not_a_finding():
    assert not scene(*[("ann", ""), *[("operator", "Go on.")] * 21] * 3).findings


def test_a_live_seats_blank_replies_count():
    policy = {"speaker": "round_robin", "max_ticks": 6}
    room = opened({"bob": lambda turn: ""}, task="Hi.", policy=policy, agents=[*scripted(ann=TALK), {"id": "bob"}])
    assert kinds(room.run()) == {"empty_replies"}


@pytest.mark.parametrize(
    "text",
    ["TERMINATE", "Glad to help. Terminate.", "**TERMINATE**\n\nBye", "so long TERMIANTE", "Good.\r\nTASK COMPLETE"],
)
def test_a_stop_word_said_or_nearly_said(text):
    found = only(scene(("cat", text), *chatter(4)), "no_stop")
    assert (found.ticks, found.noticed) == ((1, 5), 4)
    assert not scene(("cat", text), *chatter(2)).findings


@pytest.mark.parametrize(
    "text",
    [
        "Reply TERMINATE when you are done.",
        "When it works, say TERMINATE.",
        "We should terminate the instance.",
        "`TERMINATE`",
        "The task is not complete.",
        "Once the task is complete, tell me.",
        "Done. Next is the parser.",
    ],
)
def test_talk_about_stopping_is_no_stop_word(text):
    assert not scene(("cat", text), *chatter(8)).findings


def test_saying_that_the_work_is_done_allows_more_goodbyes():
    done = ("cat", "Great, the task is now complete. Thanks!")
    assert not scene(done, *chatter(5)).findings
    assert "the task is now complete" in only(scene(done, *chatter(6)), "no_stop").detail


def test_a_person_who_asks_for_more_reopens_the_room():
    assert not scene(("cat", "TERMINATE"), ("operator", "One more thing."), *chatter(8)).findings


def test_a_loop_names_those_who_keep_it_turning():
    log = in_turn(9, ann=["The report cannot be approved yet."], bob=TALK[:3], cat=TALK[3:6])
    assert only(log, "loop").detail.endswith("The turns go round: ann → bob → cat.")


def test_answers_to_a_question_that_was_put_to_each_are_no_echo():
    assert not jamroom.load("telephone").run().findings
    agents = scripted(**{who: ["The release is ready to ship on Friday."] for who in ("ann", "bob", "cat")})
    assert "echo" in kinds(played(task="When do we ship?", agents=agents, policy={"speaker": "round_robin"}))
    room = opened(task="Wait for it.", agents=agents)
    room.say("@everyone when do we ship?")
    log = room.run()
    assert len(log.speakers()) == 4 and "echo" not in kinds(log)
