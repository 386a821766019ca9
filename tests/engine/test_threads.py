"""A program's calls as threads, parents, agents and chats, and its requests as spans."""

import json

import pytest

import jamroom
from jamroom.engine.core.events import Exchange, Message
from jamroom.engine.core.runs import numbers_in
from jamroom.engine.llm.request import Request
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.log.header import Header, RecordedProgram, Source
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.transcriber import CallOutcome, CallTranscriber, OpenCall
from jamroom.rooms.experiments.survey import NO_CHAT, survey
from jamroom.rooms.export.registry import export
from jamroom.rooms.seats.prompt import line_for
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.text.colours import PRINTED
from jamroom.tui.text.trace_lanes import TraceLanes

TASK = "Find a hall for the harvest supper. It must have a ramp."
FEASTS = ("wedding", "wake")


class Program:
    def __init__(self):
        self.transcriber = CallTranscriber("program")

    def send(self, kind, body, response, status=200, **known):
        call = OpenCall(Request(kind, json.loads(json.dumps(body))), **known)
        self.transcriber.begin(call)
        self.transcriber.end(call, CallOutcome(response, status, "" if status == 200 else f"HTTP {status}"))

    def ask(self, system, history, reply, **more):
        """A reply is a text, or a tool and its arguments. It is added to `history`."""
        message = {"role": "assistant", "content": reply}
        if isinstance(reply, tuple):
            function = {"name": reply[0], "arguments": json.dumps(reply[1])}
            message = {"role": "assistant", "tool_calls": [{"id": f"c{self.transcriber.tick}", "function": function}]}
        body = {"model": "m", "messages": [{"role": "system", "content": system}, *history]}
        self.send("chat", body, {"choices": [{"message": message}]}, **more)
        history += [message] if more.get("status", 200) == 200 else []
        return history

    @property
    def log(self):
        header = Header(self.transcriber.room, source=Source("recording", True), program=RecordedProgram(()))
        return Log.of(header, self.transcriber.events)


def user(text):
    return [{"role": "user", "content": text}]


def result(history, text):
    return [*history, {"role": "tool", "tool_call_id": history[-1]["tool_calls"][0]["id"], "content": text}]


def causes(log, who):
    return log.project(who, log.head).hidden()


def verdicts(log, phrase):
    lanes = TraceLanes(log, phrase, PRINTED)
    return {who: lanes.verdict(who).plain for who in lanes.names}


@pytest.fixture
def program():
    return Program()


def test_a_lead_keeps_its_calls_and_is_the_parent_of_each_task(program):
    lead = user(TASK)
    for village in ("Aston", "Birley"):
        task = f"List the halls for hire in {village}."
        program.ask("Delegate, then decide.", lead, ("task", {"description": task, "subagent_type": "scout"}))
        program.ask("Search well.", user(task), f"{village} has one hall, behind the church.")
        lead = result(lead, f"{village} has one hall, behind the church.")
    program.ask("Delegate, then decide.", lead, "Take Aston.")
    log = program.log
    assert [(call.agent, call.thread, call.parent and call.parent.tick) for call in log.calls] == [
        ("agent-1", 1, None), ("scout", 2, 1), ("agent-1", 1, None), ("scout", 3, 3), ("agent-1", 1, None),
    ]  # fmt: skip
    assert (log.calls.given_to("scout")["given"], log.calls.given_to("scout")["cut_short"]) == (2, [])
    assert "Aston" not in str([message.text for message in log.view("scout")])


@pytest.mark.parametrize(
    ("first", "second", "agents"),
    [
        ("Book trains for our staff.", "Book trains for our staff.\n<saved_memories>\nIs tall\n</saved_memories>", 1),
        ("Book trains for staff.\n<role>cheap ones</role>", "Book trains for staff.\n<role>fast ones</role>", 2),
        ("Guard wing 1 of the museum.", "Guard wing 2 of the museum.", 2),
        ("Advise on France.", "Advise on Spain.", 2),
        ("Book trains. You are helping Ines Roy today.", "Book trains. You are helping Olu today.", 1),
        ("Book trains for the caller.\nCaller: ines@a.example", "Book trains for the caller.\nCaller: Olu", 1),
        ("Book trains.\nWhat you know:\n- likes aisles", "Book trains.\nWhat you know:\n- has a dog\n- is tall", 1),
        ("Book trains. This is turn 1.", "Book trains. This is turn 2.", 1),
    ],
)
def test_an_agent_is_the_fixed_part_of_its_prompt(program, first, second, agents):
    program.ask(first, user(TASK), "On my way there now.")
    program.ask(second, user("Something else entirely."), "That is done as well.")
    assert len(program.log.calls.by_seat) == agents


def test_customers_who_say_the_same_words_have_a_chat_each(program, tmp_path):
    talks = [user(f"My lamp from order {order} flickers at night.") for order in (71, 72)]
    for number, talk in enumerate(talks):
        program.ask("You are Desk.", talk, f"Shall I replace lamp number {number}?")
    for talk in talks:
        program.ask("You are Sorter.", user("Yes, please send me another one."), "replacement")
        talk += user("Yes, please send me another one.")
        program.ask("You are Desk.", talk, "It is on its way to you.")
    log = program.log
    assert [call.chat for call in log.calls] == [1, 2, None, 1, None, 2]
    assert causes(log, "Desk")["other chat"] == 4 and log.calls.given_to("Desk")["not_sent"] == []
    assert log.summary.chats == 2
    export(log, tmp_path / "desk.jsonl")
    second = jamroom.open_transcript(tmp_path / "desk.jsonl", chat=2)
    assert len(second.calls) == 2 and "order 72" in second.messages[0].text


def test_an_old_recording_gets_its_tree_on_opening_and_keeps_the_users_names(program, tmp_path):
    for order in (71, 72):
        program.ask("Be helpful.", user(f"My lamp from order {order} flickers."), f"Noted {order}.", given_name="ann")
    export(program.log, path := tmp_path / "old.jsonl")
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for line in lines:
        line.get("wire", {}).pop("lineage", None)
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert [(call.agent, call.chat) for call in jamroom.open_transcript(path).calls] == [("ann", 1), ("ann", 2)]
    assert "order 72" in jamroom.open_transcript(path, chat=2).messages[0].text
    renamed = TranscriptReader(path, names=[("bo", "order 72")]).finish()
    assert [call.agent for call in renamed.calls] == ["ann", "bo"]


def test_named_sessions_stay_apart_even_if_one_is_sent_the_others_history(program):
    talk = program.ask("You are Desk.", user("My card ends in 4410, please block it."), "Blocked.", session="ann")
    program.ask("You are Desk.", talk + user("When do you close?"), "At six.", session="bo")
    assert [(call.chat, call.thread) for call in program.log.calls] == [(1, 1), (2, 2)]


def test_agents_that_share_nothing_are_still_one_chat(program):
    program.ask("You are Cook.", user(TASK), "Try the school.")
    program.ask("You are Driver.", user("Drive to the hall."), "Which hall?")
    assert program.log.calls.chats == 1 and causes(program.log, "Driver") == {"not sent": 2}


def test_what_a_thread_had_is_dropped_or_summarised(program):
    talk = program.ask("You are Clerk.", user(TASK), "The school hall is free on Friday.")
    talk = program.ask("You are Clerk.", talk + user("What does it cost to hire?"), "Forty pounds for the evening.")
    talk = program.ask("You are Clerk.", talk[2:] + user("Is there a kitchen too?"), "Yes, with two large ovens.")
    assert causes(program.log, "Clerk") == {"dropped": 2}
    summary = "They want the school hall, which costs little."
    program.ask("Condense this.", user("\n".join(f"{each['role']}: {each['content']}" for each in talk)), summary)
    program.ask("You are Clerk.", user(f"Summary of the chat so far:\n{summary}") + user("Book it."), "Booked.")
    log = program.log
    assert [(call.agent, call.thread) for call in log.calls][3:] == [("summariser", 2), ("Clerk", 1)]
    assert causes(log, "Clerk") == {"dropped": 2, "summarised": 4}
    assert [message.author for message in log.view("Clerk")] == ["summariser", "framework", "user", "Clerk"]


@pytest.mark.parametrize("is_replaced", [True, False])
def test_a_request_for_a_summary_is_the_programs_if_the_summary_replaces_the_history(program, is_replaced):
    talk = program.ask("You are Clerk.", user(TASK), "The school hall is free on Friday.")
    summary = "They want a hall with a ramp, and the school's is free."
    asked = program.ask("You are Clerk.", talk + user("Please summarize the conversation so far."), summary)
    program.ask("You are Clerk.", (user(summary) if is_replaced else asked) + user("Book it."), "Booked.")
    assert [each.author for each in program.log.messages if "Please" in each.text] == [
        "framework" if is_replaced else "user"
    ]


def test_a_failed_call_gives_nothing_and_its_retry_is_the_same_thread(program):
    program.ask("You are Clerk.", user(TASK), "", status=429)
    assert program.log.calls.given_to("Clerk")["given"] == 0
    program.ask("You are Clerk.", user(TASK), "The school hall.")
    assert [call.thread for call in program.log.calls] == [1, 1] and len(program.log.messages) == 2


def test_an_outcome_that_is_sent_as_the_users_words_is_a_tools_result(program):
    task = "You're a helpful agent named 'rates'. Convert the total."
    for system in ("Use tools.", "Use tools.", "The agent is stuck. Answer for it."):
        program.ask(system, user(task), ("rate", {"pair": "x"}))
        task += "\nError:\nThere is no such pair."
    log = program.log
    assert {(call.agent, call.thread) for call in log.calls} == {("rates", 1)}
    assert [(each.author, each.tool.name) for each in log.messages if each.failed] == [("rates", "rate")] * 2


def test_spans_say_where_each_stretch_is_and_came_from(program):
    program.ask("You are Scout.", user(TASK), "The school hall is free on Friday.")
    talk = program.ask("You are Clerk.", user("Scout said: The school hall is free on Friday."), ("book", {}))
    program.ask("You are Clerk.", result(talk, "Booked. [image]"), "Done.")
    call = program.log.calls[2]
    assert [(span.role, span.source, span.text, span.position) for span in call.spans] == [
        ("system", None, "You are Clerk.", (0, 0)),
        ("user", None, "Scout said: ", (1, 0)),
        ("user", 1, "The school hall is free on Friday.", (1, 12)),
        ("call", 2, "{}", (2, 0)),
        ("result", 3, "Booked. ", (3, 0)),
        ("result", 3, "[image]", (3, 8)),
    ]
    assert [span.text for span in call.spans if span.saved.media] == ["[image]"]
    assert call.new_spans == call.spans[3:] and list(numbers_in(call.held)) == [1, 2, 3]


def test_a_history_that_is_sent_twice_has_new_spans(program):
    talk = program.ask("You are Clerk.", user(TASK), "The school hall is free on Friday.")
    program.ask("You are Clerk.", talk + talk + user("And the cost?"), "Forty pounds.")
    assert TASK in [span.text for span in program.log.calls[1].new_spans]


def test_a_word_in_a_prompt_or_a_tools_name_is_no_agents_name(program):
    program.ask("Use tools.", user(TASK), ("final_answer", {"answer": "The school hall is free on Friday."}))
    program.ask(
        "Check it.", user("final_answer: The school hall is free on Friday."), "It has a ramp at the side door."
    )
    program.ask("Book it.\nKnown: It has a ramp at the side door.", user("Go on."), "You're welcome!")
    program.ask("File this.\nAssistant: You're welcome!", user("File it."), "Filed.")
    assert list(program.log.calls.by_seat) == ["agent-1", "agent-2", "agent-3", "agent-4"]


def test_a_phrase_is_not_lost_by_a_thread_that_never_had_it(program):
    program.ask("You are Guard.", user("The vault code is heron. Check the north wing."), "All is well.", session="s")
    program.ask("You are Guard.", user("Check the south wing."), "It is locked.", session="s")
    assert verdicts(program.log, "heron")["Guard"] == "had it at 1, but not in its thread at 2"


def test_a_summary_that_the_program_wrote_stands_for_the_reply_that_it_retells(program):
    program.ask("You are Scout.", user(TASK), "The school hall has a ramp, and is free on Friday.")
    program.ask("You are Cook.", user(TASK), "We will need four dozen pies.")
    program.ask("You are Clerk.", user(TASK) + user("Summary from Scout: school hall, ramp, free Friday."), "Booked.")
    log = program.log
    assert [message.author for message in log.view("Clerk")] == ["user", "framework", "Clerk"]
    assert causes(log, "Clerk") == {"summarised": 1, "not sent": 1} and log.calls.given_to("Clerk")["not_sent"] == [2]
    assert verdicts(log, "has a ramp")["Clerk"] == "had a summary in its place"


def test_a_summary_may_be_one_field_of_a_reply_and_go_in_the_system_prompt(program):
    system = "You are Clerk. Use the summary, if there is one."
    talk = program.ask(system, user(TASK), "The school hall is free on Friday.")
    for day in ("Friday", "Saturday"):
        summary = f"They are planning a supper, and are offered a hall on {day}."
        said = "\n".join(f"{each['role']}: {each['content']}" for each in talk)
        program.ask(f"Summarise.\n<conversation>{said}</conversation>", user("Begin."), json.dumps({"text": summary}))
        talk = talk[-1:] + user(f"Is there anything after {day}?")
        program.ask(f"{system}\n<summary>{summary}</summary>", talk, f"There is a barn, on the day after {day}.")
    calls = program.log.calls
    assert [(call.agent, call.thread) for call in calls][1:] == [
        ("summariser", 2), ("Clerk", 1), ("summariser", 3), ("Clerk", 1),
    ]  # fmt: skip
    assert calls[4].lineage.summarised and not calls[4].lineage.dropped and not calls.given_to("Clerk")["cut_short"]


def test_a_history_that_is_shortened_after_a_refusal_is_the_same_thread(program):
    talk = program.ask("You are Clerk.", user(TASK), "The school hall is free on Friday.") + user("Book it.")
    program.ask("You are Clerk.", talk, "", status=400)
    program.ask("You are Clerk.", talk[1:], "Booked.")
    assert [call.thread for call in program.log.calls] == [1, 1, 1] and len(program.log.messages) == 4


def test_a_handoff_goes_to_the_agent_that_is_shown_it_and_not_to_the_next_caller(program):
    job, note = "Order a new ramp for the hall.", "Please approve ninety pounds for a ramp."
    program.ask("Sort the message.", user("My tap drips all night long."), "plumbing")
    program.ask("You are Lead.", user(TASK), ("buy", {"job": job}))
    talk = program.ask("Get quotes.", user(job), ("handoff_to_agent", {"agent_name": "approver", "message": note}))
    program.ask("Get quotes.", result(talk, "Handing off."), "It is with the approver.")
    program.ask("Sort the message.", user("My door will not shut."), "joinery")
    program.ask("Check the budget.", user(f"Handed over: {note}\nThe first request was: {job}"), "Approved.")
    assert [(call.agent, call.parent and call.parent.tick) for call in program.log.calls][4:] == [
        ("agent-1", None), ("approver", 3),
    ]  # fmt: skip


def test_the_same_task_at_the_same_time_does_not_join_two_customers(program):
    task = {"member_id": "scout", "task": "Find a hall in Aston with a ramp."}
    talks = [program.ask("You are Lead.", user(f"I am planning a {do} in Aston."), ("delegate", task)) for do in FEASTS]
    for feast in FEASTS:
        program.ask("Search well.", user(task["task"]), f"There is a barn that would suit a {feast}.")
    for feast, talk in zip(FEASTS, talks, strict=True):
        program.ask("You are Lead.", result(talk, f"There is a barn that would suit a {feast}."), f"Enjoy the {feast}.")
    assert [call.chat for call in program.log.calls] == [1, 2, 1, 2, 1, 2]
    assert program.log.calls[2].agent == "scout"


@pytest.fixture
def two_chats(program):
    """The program's own instruction is in both, and one call could be in either."""
    for feast in FEASTS:
        talk = program.ask("You are Clerk.", user(f"I am planning a {feast} in Aston."), f"A barn suits a {feast}.")
        program.ask("You are Judge.", talk + user("Please mark this conversation out of ten."), f"Nine, for a {feast}.")
    for _ in FEASTS:
        program.ask("You are Sorter.", user("Thanks!"), "praise")
    return program.log


def test_the_programs_own_instruction_does_not_join_two_customers(two_chats):
    assert [call.chat for call in two_chats.calls][:4] == [1, 1, 2, 2]


def test_a_trace_keeps_to_the_chats_where_it_was_said(two_chats):
    seen = jamroom.trace(two_chats, "wedding").seen
    assert (seen["Clerk"].at_last_turn, seen["Judge"].turns_without, seen["Sorter"].cause) == (True, 0, "other chat")


def test_a_survey_has_a_row_for_each_chat_and_loses_no_call(program, tmp_path):
    for feast in FEASTS:
        program.ask("You are Clerk.", user(f"I am planning a {feast} in Aston."), f"A barn suits a {feast}.")
        program.ask("You are Sorter.", user("Which of our teams should get this one?"), "halls")
    export(program.log, path := tmp_path / "desk.jsonl")
    assert [(run.chat, run.turns, run.title) for run in survey([str(path)]).runs] == [
        (1, 1, "I am planning a wedding in Aston."), (2, 1, "I am planning a wake in Aston."), (None, 2, NO_CHAT),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "named"),
    [
        ("chat", lambda who: {"user": who}),
        ("messages", lambda who: {"metadata": {"user_id": who}}),
        ("responses", lambda who: {"conversation": who}),
    ],
)
def test_the_apis_own_ids_give_the_chats(program, kind, named):
    for who in ("ann", "bo", "ann"):
        program.send(kind, {"input" if kind == "responses" else "messages": user("Hello.")} | named(who), {})
    assert [call.chat for call in program.log.calls] == [1, 2, 1]


def test_agents_with_a_conversation_each_are_one_chat_if_they_share_the_task(program):
    for who in ("Scout", "Clerk"):
        program.send("responses", {"instructions": f"You are {who}.", "input": TASK, "conversation": who}, {})
    assert [call.chat for call in program.log.calls] == [1, 1]


def test_a_name_matches_anywhere_in_a_threads_first_request(program, tmp_path):
    talk = program.ask("Be helpful.", [*user("Good day."), *user("Hm."), *user(TASK)], "Yes?", given_name="ann")
    program.ask("Be helpful.", talk + user("It is about a barn."), "I see.", given_name="ann")
    export(program.log, path := tmp_path / "run.jsonl")
    for text, agents in (("harvest supper", ["bo", "bo"]), ("a barn", ["ann", "ann"])):
        assert [call.agent for call in TranscriptReader(path, names=[("bo", text)]).finish().calls] == agents


def test_a_live_seats_calls_have_spans_and_a_thread():
    said = [Message(0, 0, "ann", "Two lines\nof text."), Message(1, 1, "bo", "Noted.")]
    prompts = [(("system", "Be brief."), ("user", f"Chat:\n{line_for(message, 'bo')}\nYour turn.")) for message in said]
    calls = RecordedCalls(said)
    calls.read([said[0], Exchange(1, "bo", prompt=prompts[0]), said[1], Exchange(2, "bo", prompt=prompts[1])])
    assert [(span.source, span.text) for span in calls[0].spans] == [
        (None, "Be brief."), (None, "Chat:\n[0] ann: "), (0, "Two lines\n    of text."), (None, "\nYour turn."),
    ]  # fmt: skip
    assert calls.that_said(1) == calls[0] == calls[1].previous and calls[1].lineage.dropped == ((0, 1),)


def test_a_whole_argument_that_is_passed_on_is_not_cut_short_but_half_of_one_is(program):
    fact = "They are planning a supper for ninety people, and need a ramp at the door."
    program.ask("You are Keeper.", user(TASK), ("remember", {"fact": fact, "topic": "halls"}))
    for who, quoted in (("Clerk", fact), ("Cook", f"{fact[:44]}...")):
        program.ask(f"You are {who}.\nWhat you know:\n- {quoted}", user(TASK), f"{who} is on it.")
    assert [program.log.calls.given_to(who)["cut_short"] for who in ("Clerk", "Cook")] == [[], [1]]


def test_an_agent_has_the_same_name_in_one_chat_as_in_the_whole_file(program, tmp_path):
    for feast, helper in zip(FEASTS, ("Count the chairs.", "Order the flowers."), strict=True):
        talk = program.ask("Be helpful.", user(f"I am planning a {feast} in Aston."), f"A barn suits a {feast}.")
        program.ask(helper, talk[:1], f"All is ready for the {feast}.")
    export(program.log, path := tmp_path / "desk.jsonl")
    assert [call.agent for call in jamroom.open_transcript(path, chat=2).calls] == ["agent-1", "agent-3"]


def test_workers_that_share_a_task_are_one_chat(program):
    for village in ("Aston", "Birley"):
        program.ask("You are Scout.", user(TASK) + user(f"Look in {village}."), f"{village} has a barn.")
    assert program.log.calls.chats == 1


def test_another_customers_request_is_no_retry_of_one_that_failed(program):
    for feast in FEASTS:
        program.ask("You are Clerk.", user(f"I am planning a {feast}."), f"The old barn would suit a {feast}.")
    systems = [f"Sum up.\n<conversation>The old barn would suit a {feast}.</conversation>" for feast in FEASTS]
    program.ask(systems[0], user("Begin when you are ready, please."), "", status=500)
    for system, feast in reversed([*zip(systems, FEASTS, strict=True)]):
        program.ask(system, user("Begin when you are ready, please."), f"A {feast} in a barn.")
    assert [(call.thread, call.chat) for call in program.log.calls][2:] == [(3, 1), (4, 2), (3, 1)]


@pytest.mark.parametrize("final", ["", "Thought: that is all.\nFinal Answer: "])
def test_an_answer_that_is_pasted_into_the_next_task_does_not_join_the_tasks(program, final):
    answer, context = "The hall has a ramp and seats ninety.", ""
    for hall in ("the mill", "the barn", "the chapel annexe", "the old school"):
        program.ask("You are Scout.", user(f"Your task: inspect {hall}.{context}\n\nBegin."), final + answer)
        context = f"\n\nHere is what you have to work with:\n{answer}"
    assert ([call.thread for call in program.log.calls], program.log.findings) == ([1, 2, 3, 4], [])


@pytest.mark.parametrize("label", ["AI: ", "Scout:\n", "<scout>"])
def test_a_transcript_that_is_pasted_into_one_message_is_one_thread(program, label):
    answer, talk = "Let me look at the list of halls again.", ""
    for asked in ("Is the mill free?", "What about the barn?", "Try somewhere else.", "Hello?"):
        talk += f"Human: {asked}\n"
        program.ask("You are Scout.", user(f"The talk so far:\n{talk}\nWrite your next line."), answer)
        talk += f"{label}{answer}\n"
    assert [call.thread for call in program.log.calls] == [1, 1, 1, 1]
    assert [found.kind for found in program.log.findings] == ["loop"]


def test_a_request_that_is_sent_again_with_more_after_no_reply_is_the_same_thread(program):
    program.ask("You are Scout.", user(TASK), "", status=500)
    program.ask("You are Scout.", user(TASK) + user("Please answer this time."), "The barn has a ramp.")
    assert [call.thread for call in program.log.calls] == [1, 1]
    assert [each.text for each in program.log.messages] == [TASK, "Please answer this time.", "The barn has a ramp."]
