"""A program's calls as threads, parents, agents and chats, and its requests as spans."""

import json

import pytest

import jamroom
from jamroom.engine.core.runs import numbers_in
from jamroom.engine.llm.request import Request
from jamroom.engine.log.header import Header, RecordedProgram, Source
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.transcriber import CallOutcome, CallTranscriber, OpenCall
from jamroom.rooms.export.registry import export
from jamroom.rooms.transcript.reader import TranscriptReader

TASK = "Find a hall for the harvest supper. It must have a ramp."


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


def test_a_failed_call_gives_nothing_and_its_retry_is_the_same_thread(program):
    program.ask("You are Clerk.", user(TASK), "", status=429)
    assert program.log.calls.given_to("Clerk")["given"] == 0
    program.ask("You are Clerk.", user(TASK), "The school hall.")
    assert [call.thread for call in program.log.calls] == [1, 1] and len(program.log.messages) == 2


def test_an_outcome_that_is_sent_as_the_users_words_is_a_tools_result(program):
    task = "You're a helpful agent named 'rates'. Convert the total."
    for _ in range(3):
        program.ask("Use tools.", user(task), ("rate", {"pair": "x"}))
        task += "\nError:\nThere is no such pair."
    log = program.log
    assert {(call.agent, call.thread) for call in log.calls} == {("rates", 1)}
    assert [(each.author, each.tool.name) for each in log.messages if each.failed] == [("rates", "rate")] * 2


def test_spans_say_where_each_stretch_is_and_came_from(program):
    program.ask("You are Scout.", user(TASK), "The school hall is free on Friday.")
    talk = program.ask("You are Clerk.", user("Scout said: The school hall is free on Friday."), ("book", {}))
    program.ask("You are Clerk.", result(talk, "Booked. [image]"), "Done.")
    call = program.log.calls[2]
    assert [(span.kind, span.source, span.text, tuple(span.place)) for span in call.spans] == [
        ("system", None, "You are Clerk.", ("messages", 0)),
        ("message", None, "Scout said: ", ("messages", 1)),
        ("message", 1, "The school hall is free on Friday.", ("messages", 1)),
        ("call", 2, "{}", ("messages", 2)),
        ("result", 3, "Booked. ", ("messages", 3)),
        ("media", 3, "[image]", ("messages", 3)),
    ]
    assert call.new_spans == call.spans[3:] and list(numbers_in(call.held)) == [1, 2, 3]


def test_a_history_that_is_sent_twice_has_new_spans(program):
    talk = program.ask("You are Clerk.", user(TASK), "The school hall is free on Friday.")
    program.ask("You are Clerk.", talk + talk + user("And the cost?"), "Forty pounds.")
    assert TASK in [span.text for span in program.log.calls[1].new_spans]
