"""Findings about handoffs, copies and short loops, each beside a healthy look-alike; and the suspect."""

import json

import pytest

from tests.engine.findings.scenes import TALK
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
PROMISE = "Let me transfer you to our loans agent, who will then help."
PORTS, STORES = ["Oban", "Port Ellen", "Mallaig", "Fort William", "Uig"], ["ropes", "flares", "oars", "lamps", "flags"]
POLLED = ["ada", "bo", "cy", "dee"]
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
    "a ping while thinking": ([], says("ada", "<think>Should I ask @harbourmaster?</think>We sail at noon.")),
    "an introduction of the team": (
        [],
        says("cy", "Welcome. In attendance are:\n\nada: I read the tides.\nbo: I load cars, and my crew helps."),
        ADA,
        BO,
    ),
    "a list of the team with no heading": ([], says("cy", "ada: I read tides.\nbo: I will load cars."), ADA, BO),
    "a promise in passing": (["dropped_handoff"], says("ada", "Hold on while I put you through to a loans agent.")),
    "a promise with no subject": (["dropped_handoff"], says("ada", "Fine. Transferring you back to the triage agent.")),
    "a blank reply after a transfer back": (["dropped_handoff"], ADA, *hands("bo", "ada"), says("ada", "")),
    "a blank before the work": ([], ADA, *hands("bo", "ada"), says("ada", ""), *TIDES),
    "a promise that ends the log": (["dropped_handoff"], says("ada", PROMISE)),
    "a promise by an agent with no name": (
        ["dropped_handoff"],
        says("assistant", PROMISE),
        WAITING[0],
        says("assistant", "How can I help?"),
    ),
    "a promise and its call": ([], says("ada", PROMISE), *hands("ada", "loans"), says("loans", "How much?")),
    "a promise after its call": ([], *hands("ada", "human"), says("ada", "I am transferring you to a support agent.")),
    "one round of two kinds of thanks": ([], *(says(f"a{n}", THANKS[n % 2]) for n in range(6))),
    "an end that was called too early": ([], says("cy", "TASK COMPLETE"), says("dee", "We aren't done."), ADA, BO, CY),
    "two short lines in turn": (["loop"], *[says("ada", "Any news?"), says("bo", "Not yet.")] * 3),
    "two short lines from one agent": (["loop"], *[says("ada", "Checking."), says("ada", "Still waiting.")] * 3),
    "short lines with something new between": ([], *(m for new in (ADA, BO, CY) for m in (says("dee", "Next."), new))),
    "a person who repeats a request": ([], BO, *[says("user", "Please refund my ferry ticket."), ADA] * 4),
    "one answer to different requests": (
        ["loop"],
        *(m for text in TALK[:3] for m in (says("user", text), ADA)),
    ),
    "a list of names": (
        [],
        *(says("ada", f"Please look up today's ferry fares and sailing times for {port}.") for port in PORTS),
    ),
    "a list of things": (
        [],
        *(says("ada", f"Now count the spare {things} in the forward store.") for things in STORES),
    ),
    "a list that gets shorter": (
        [],
        *(
            message
            for done in range(5)
            for message in (
                says("ada", f"Counted: {', '.join(STORES[:done])}. Remaining: {', '.join(STORES[done:])}."),
                says("bo", TALK[done]),
            )
        ),
    ),
    "an orchestrator whose worker moves on": (
        [],
        *(m for text in TALK[:5] for m in (says("orchestrator", "Scroll down and read on."), says("bo", text))),
    ),
    "an orchestrator whose worker is stuck": (["loop"], *[says("orchestrator", "Scroll down and read on."), BO] * 3),
    "attempts that are only numbered": (
        ["loop"],
        *(says("ada", f"Attempt {n}: calling the harbour office for the tide tables.") for n in range(5)),
    ),
    "one agent who does most of the work": ([], *(says("ada", text) for text in TALK), BO, CY),
    "a long talk about a design": (
        [],
        *(says(("ada", "bo")[n % 2], f"{text} Refine the spec.") for n, text in enumerate(TALK)),
    ),
    "one agent who keeps objecting": (
        [],
        *(says("bo", f"I disagree. {text}") if n % 2 else says("ada", text) for n, text in enumerate(TALK)),
    ),
    "two who keep objecting": (
        ["trapped_tension"],
        *(says(("ada", "bo")[n % 2], f"I disagree. {text}") for n, text in enumerate(TALK)),
    ),
    "a promise of a department": (["dropped_handoff"], says("ada", "Let me transfer you to our billing department.")),
    "a promise of a team": (["dropped_handoff"], says("ada", "I'll connect you with the returns team.")),
    "a passive promise": (["dropped_handoff"], says("ada", "You will now be transferred to a booking agent.")),
    "a passive promise of nobody": (["dropped_handoff"], says("ada", "Thanks. You will now be transferred.")),
    "a passive promise that is kept": ([], says("ada", "You are being transferred."), BO),
    "a named person who repeats a later request": (
        [],
        *(m for text in TALK[:4] for m in (says("ada", text), says("Morag", "Where is my ferry ticket refund?"))),
    ),
    "like answers to a poll": ([], *(says(who, ADA["content"]) for who in POLLED)),
    "like answers to two polls": (
        [],
        *(m for ask in WAITING for m in (ask, *(says(who, ADA["content"]) for who in POLLED))),
    ),
    "like answers that go round again": (["echo"], *(says(who, ADA["content"]) for who in (*POLLED, "ada"))),
    "a named person who asks for another version": (
        [],
        ADA,
        says("bo", ADA["content"]),
        says("Morag", "Shorter."),
        ADA,
    ),
    "one long text from each": (["echo"], *(says(who, " ".join(TALK[:3])) for who in POLLED)),
    "a named person who asks for more": ([], says("cy", "TERMINATE"), ADA, says("Morag", "And on Sunday?"), BO, CY),
    "an offer of more": (["no_stop"], says("cy", "TERMINATE"), ADA, says("dee", "Anything else?"), BO, CY),
    "three failed scripts in AgentChat": (
        ["tool_errors"],
        *(says("shell", f"The script ran, then exited with an error\n{text}\nKeyError: 1") for text in TALK[:3]),
    ),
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


def test_a_person_with_a_name_may_repeat_the_request_that_opened_the_chat():
    asked = says("Morag", "I want my ferry ticket refunded to my card.")
    assert log_of(*(each for text in TALK[:5] for each in (asked, says("ada", text)))).findings == []
    assert [found.kind for found in log_of(*[asked, ADA] * 5).findings] == ["loop"]


def test_whoever_set_the_task_may_ask_for_more_after_a_stop_word():
    task, end = says("Morag", "Find Monday's tide."), says("cy", "TERMINATE")
    assert log_of(task, end, says("Morag", "Now Tuesday's."), ADA, BO, CY).findings == []
    assert [found.kind for found in log_of(task, end, says("Morag", ""), ADA, BO, CY).findings] == ["no_stop"]


def test_an_error_is_quoted_without_the_list_that_follows_it():
    log = log_of(TASK, *calls("ada", "moor", "Error: no such berth. Choose from:\n- north\n- south") * 3)
    assert "no such berth" in log.findings[0].detail and "no such berth" in log.suspect.why


def test_findings_do_not_reach_from_one_chat_into_the_next():
    assert log_of(*[[TASK, ADA]] * 5).findings == []
    (found,) = log_of([TASK, ADA], [TASK, ADA, ADA, ADA]).findings
    assert (found.kind, found.ticks, found.chat) == ("loop", (3, 5), 2)


def ag2_run(task, stop="\n>>>>>>>> TERMINATING RUN (1): Maximum turns (1) reached\n"):
    return f"cy (to ada):\n\n{task}\n\n{'-' * 80}\nada (to cy):\n\n{ADA['content']}\n\n{'-' * 80}\n{stop}"


def agentchat_run(task):
    return (
        f"---------- TextMessage (user) ----------\n{task}\n---------- TextMessage (ada) ----------\n{ADA['content']}\n"
    )


def ag2_group_run(task):
    left = "\nNext speaker: cy\n\n>>>>>>>> TERMINATING RUN (1): User requested to end the conversation\n"
    return ag2_run(task, left).replace("cy (to ada)", f"{task.split()[0]} (to chat_manager)")


@pytest.mark.parametrize("run", [ag2_run, ag2_group_run, agentchat_run])
def test_runs_with_different_tasks_in_one_console_log_are_separate_chats(run):
    log = opened("".join(map(run, TALK[:3])))
    assert (log.summary.chats, log.findings) == (3, [])


@pytest.mark.parametrize(
    "text",
    [
        f"{ag2_run('When?', '')}{'*' * 80}\nStarting a new chat....\n\n{'*' * 80}\n{ag2_run('Why?')}{ag2_run('So?')}",
        f"{agentchat_run('When?')}Enter your response: {agentchat_run('Why?')}",
        agentchat_run("When?") + agentchat_run("Why?").replace("TextMessage", "HandoffMessage"),
    ],
)
def test_a_nested_chat_or_a_persons_answer_is_no_new_run(text):
    assert opened(text).summary.chats == 1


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
        ([*calls("ada", "think", ""), ADA], None),
        ([*calls("ada", "save_booking", "None"), ADA], None),
        ([*calls("ada", "update_todo_list", ""), *calls("ada", "set_budget", "null"), ADA], None),
        ([says("ada", '{"seaworthy": true, "crew": null}'), says("bo", "So it is seaworthy.")], None),
        ([says("ada", "Then call sleep(540) and go on."), says("bo", "540 is too long.")], None),
        ([says("ada", "I'll give you 540 for the boat."), says("bo", "540 it is.")], None),
        ([*calls("ada", "tides", "Dummy result"), says("ada", "The tool gave a dummy result.")], None),
        ([*TIDES, says("ada", "I will use a dummy result.")], ("ada", 3)),
        ([says("bo", "Cadets train on simulated ferries.")], None),
        ([*calls("ada", "find_booking", "None"), ADA], ("ada", 1)),
        ([says("ada", "```html\n<p>Sample data: 540</p>\n```"), says("bo", "540 is too wide.")], None),
        ([says("ada", 'Try this.\nwait = 540\nprint("high tide")'), says("bo", "With 540 we miss high tide.")], None),
        ([says("ada", "The boat is $540. That is my offer."), says("bo", "$540 is too much.")], None),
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
        [says("ada", "I'll transfer the deposit to the estate agent."), *WAITING, ADA],
        [says("ada", 'Staff should say, "Let me transfer you to our loans agent."'), *WAITING, ADA],
        [says("ada", "Five tickets @12 each, sailing @9am.")],
        [says("ada", "@noon suits me. We meet @Starbucks, and sail @midnight.")],
        [says("ada", "[THINK]Ask @pilot?[/THINK]Noon."), says("bo", "Ask @pilot?</reasoning>Fine.")],
        [says("ada", '<thinking mode="deep">Ask @pilot?</thinking>Noon.')],
        [says("ada", "I'll forward your request to the billing team.")],
        [says("ada", "You will be transferred to the sales team in May. You will now be transferred to the hotel.")],
        [says("ada", "You are being transferred to a human agent.")],
        [*calls("ada", "escalate_case", "Queued."), says("ada", "I'm transferring you to the billing team.")],
        [*(says(who, "APPROVE") for who in ("ada", "bo", "cy")), says("dee", "All three approve.")],
        [says("user", "Read @README.md and @Makefile."), says("ada", "It uses the @dataclass decorator.")],
    ],
)
def test_everyday_talk_that_only_looks_like_a_fault(messages):
    assert log_of(TASK, *messages).findings == []


@pytest.mark.parametrize(("answer", "printed"), [("noon", False), ("dusk", True)])
def test_the_suspect_is_printed_only_for_a_run_that_went_wrong(cli, tmp_path, answer, printed):
    script = '["Assuming a spring tide, I say noon.", "Noon."]'
    agents = "".join(f'[[agents]]\nid = "{who}"\nscript = {script}\n' for who in ("ada", "bo"))
    room = tmp_path / "ferry.toml"
    room.write_text(f'task = "When?"\n[question]\noptions = ["noon", "dusk"]\nanswer = "{answer}"\n{agents}')
    assert ("suspect" in cli("run", room)[1]) == printed
    assert json.loads(cli("run", room, "--json")[1])["suspect"]["who"] == "ada"
