"""Findings about handoffs, copies and short loops, each beside a healthy look-alike; and the suspect."""

import json

import pytest

from tests.rooms.importers.opening import opened


def says(who, text):
    return {"role": "user" if who == "user" else "assistant", "name": who, "content": text}


def calls(who, tool, result, arguments="{}", id="1"):
    call = {"id": id, "function": {"name": tool, "arguments": arguments}}
    return says(who, None) | {"tool_calls": [call]}, {"role": "tool", "tool_call_id": id, "content": result}


def hands(who, to):
    return calls(who, f"transfer_to_{to}", f"Transferred to {to}")


def log_of(*messages):
    return opened(json.dumps(messages))


TASK, WAITING = says("user", "When can the ferry sail?"), [says("user", "Hello?"), says("user", "Is anyone there?")]
ADA, BO = says("ada", "The tide serves at noon today."), says("bo", "Then load the cars by eleven.")
CY = says("cy", "The wind is light.")
TIDES = calls("ada", "tides", "Noon.")
PAGE = "Here is a screenshot of the harbour's page. " + "Boats come and go. " * 12
THANKS = ["Thanks!", "You're welcome!", "Thank you so much, have a wonderful day!", "My pleasure!", "👍", "Anytime!"]
EXECUTOR = 'There is no code. To end the chat, reply to me only with "TERMINATE"'
CASES = {
    "a transfer to nobody": (
        ["unknown_recipient"],
        *calls("ada", "transfer_to_pilot", "Error: transfer_to_pilot is not a valid tool"),
    ),
    "a coworker who is not there": (
        ["unknown_recipient"],
        *calls("ada", "delegate", "coworker mentioned not found", '{"coworker": "x"}'),
    ),
    "a coworker who answers in the result": (
        [],
        *calls("ada", "delegate", "Noon.", '{"coworker": "x"}'),
        ADA,
        *WAITING,
    ),
    "a handoff that is not taken up": (["dropped_handoff"], *hands("ada", "bo"), *WAITING),
    "a handoff that is": ([], *hands("ada", "bo"), *WAITING, BO),
    "a log that ends on a handoff": ([], *hands("ada", "bo")),
    "a handoff to the user": ([], *hands("ada", "user"), ADA, BO),
    "a promise": (["dropped_handoff"], says("ada", "I'll pass you to the booking agent."), *WAITING, ADA),
    "a promise that is kept": ([], says("ada", "I'll pass you to the booking agent."), *WAITING, BO, CY, ADA),
    "passing a thing to a function": ([], says("ada", "I'll pass it to the parser."), *WAITING, ADA),
    "a result twice": (["delivered_twice"], *TIDES, TIDES[1]),
    "a server with one id for every call": ([], *TIDES, *TIDES),
    "the history twice": (["delivered_twice"], ADA, BO, TASK, ADA, BO, CY),
    "the same question and answer": ([], ADA, TASK, ADA),
    "turns for others": (["speaks_for_others"], ADA, BO, says("cy", "Fine.\nada: I approve.\nbo: Agreed, we go.")),
    "minutes": ([], ADA, BO, says("cy", f"Minutes:\nada: {ADA['content']}\nbo: {BO['content']}")),
    "a plan": ([], ADA, BO, says("cy", "Plan:\nada: check the radio.\nbo: please count what I sold.")),
    "thanks for thanks": (["loop"], ADA, *(says(["bo", "ada"][at % 2], text) for at, text in enumerate(THANKS))),
    "one round of thanks": ([], ADA, says("bo", "Thanks!"), says("ada", "You're welcome!"), says("cy", "Thanks!")),
    "ping-pong": (["loop"], *(*hands("ada", "bo"), *hands("bo", "ada")) * 2),
    "handoffs with work between": ([], ADA, *hands("ada", "bo"), BO, *hands("bo", "ada"), *TIDES, *hands("ada", "bo")),
    "three failed runs of code": (
        ["tool_errors"],
        *(says("shell", f"exitcode: 1 (execution failed)\n{why}") for why in ("no tide", "bad port", "old map")),
    ),
    "handles on a page": (
        [],
        says("ada", f"{PAGE} @harbourmaster wrote this."),
        says("bo", "Follow @ferries for news."),
    ),
    "a ping to nobody": (["unknown_mention"], says("ada", "@harbourmaster may we sail?")),
    "a stop word that is quoted": ([], says("shell", EXECUTOR), ADA, BO, CY),
}


@pytest.mark.parametrize("name", CASES)
def test_what_is_found(name):
    kinds, *messages = CASES[name]
    assert [found.kind for found in log_of(TASK, *messages).findings] == kinds


def test_a_selector_that_names_nobody():
    warning = "WARNING:autogen:GroupChat select_speaker failed to resolve the next speaker's name. It returned:\nboe\n"
    log = opened(f"ada (to chat_manager):\n\nHi.\n\n{'-' * 80}\n{warning}bo (to chat_manager):\n\nYo.\n\n{'-' * 80}\n")
    assert [found.detail for found in log.findings] == [
        'chat_manager chose a name that nobody has: "boe". Did it mean bo?'
    ]


def test_findings_do_not_reach_from_one_chat_into_the_next():
    assert log_of(*[[TASK, ADA]] * 5).findings == []
    (found,) = log_of([TASK, ADA], [TASK, ADA, ADA, ADA]).findings
    assert (found.kind, found.ticks) == ("loop", (3, 5))


def test_in_a_channel_people_come_and_go_and_a_bot_repeats_itself():
    others = "".join(f"[10:00] <guest{n}> {word}\n" for n, word in enumerate(["hm", "brb", "lunch", "back"]))
    asked = (
        "[10:00] <ada> @ghost bo: is it done?\n" + f"[10:01] <bot> please read the channel rules first\n{others}" * 5
    )
    assert opened(f"[09:59] <bo> hi\n{asked}").findings == []
    flood = "[10:00] <pip> the build has failed again\n[10:00] <quill> restarting the build now\n" * 5
    assert [found.kind for found in opened(flood).findings] == ["loop"]


@pytest.mark.parametrize(
    ("messages", "suspect"),
    [
        ([ADA, BO], None),
        ([says("bo", "With no tables to hand, I will use hypothetical times.")], ("bo", 1)),
        ([says("bo", "These are not hypothetical times.")], None),
        ([says("ada", "The tide is 540 cm."), says("bo", "With 540 cm we can sail.")], ("ada", 1)),
        ([*calls("ada", "tides", "540"), says("ada", "It is 540 cm."), says("bo", "With 540 cm we can sail.")], None),
        ([BO, *calls("ada", "tides", "[]"), says("bo", "Let's assume noon.")], ("ada", 2)),
        ([says("ada", "```python\nx\n```"), says("shell", "exitcode: 1 (execution failed)\nNameError")], ("ada", 1)),
    ],
)
def test_the_suspect_is_the_earliest_unfounded_turn_and_no_finding(messages, suspect):
    summary = log_of(TASK, *messages).summary
    assert (summary.suspect and (summary.suspect.who, summary.suspect.tick), summary.findings) == (suspect, [])


def test_the_same_remark_between_new_deeds_is_no_loop():
    remark = says("ada", "Now let me run the tests.")
    deeds = [calls("ada", "edit", "Done.", f'{{"file": "{name}"}}') for name in "abc"]
    assert log_of(TASK, *(each for deed in deeds for each in (*deed, remark))).findings == []
    assert (
        log_of(TASK, *(each for word in ("Moved.", "Paid.", "Sent.") for each in (says("ada", word), remark))).findings
        == []
    )
    asked = [says("ada", f"Which day would you like{more}?") for more in (" instead", " instead", "", " instead")]
    assert [found.kind for found in log_of(TASK, *asked).findings] == ["loop"]
    approval = says("bo", "Looks good, go on to the next module.")
    work = [says("ada", text) for text in ("Parser handles brackets.", "Lexer emits tokens.", "Printer wraps lines.")]
    assert log_of(TASK, *(each for done in work for each in (done, approval))).findings == []
    assert [found.kind for found in log_of(TASK, *[work[0], approval] * 4).findings] == ["loop"]


@pytest.mark.parametrize(
    "messages",
    [
        [*calls("ada", "transfer_to_savings", "Moved.", '{"amount": 50}'), ADA, *WAITING],
        [says("ada", "If that fails, I'll pass you to the billing agent."), *WAITING, ADA],
        [*(says(who, "APPROVE") for who in ("ada", "bo", "cy")), says("dee", "All three approve.")],
        [says("user", "Read @README.md and @Makefile."), says("ada", "It uses the @dataclass decorator.")],
    ],
)
def test_everyday_talk_that_only_looks_like_a_fault(messages):
    assert log_of(TASK, *messages).findings == []
