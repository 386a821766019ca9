"""What each provider's server holds, compacts, runs or counts, as its documentation describes it."""

import json
import random

import pytest

from jamroom.engine.llm.api import error_in
from jamroom.engine.llm.history import ServerHistory
from jamroom.engine.llm.request import APIS, Request
from jamroom.engine.llm.stream import ReplyStream
from jamroom.rooms.seats.refusal import parsed
from tests.engine.test_threads import Program, causes, user

CHAT, RESPONSES, MESSAGES = APIS["chat"], APIS["responses"], APIS["messages"]
CLAUDE = {
    "id": "m1", "stop_reason": "end_turn",
    "content": [
        {"type": "compaction", "content": "They spoke of halls."},
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "halls"}},
        {"type": "web_search_tool_result", "tool_use_id": "s1", "content": {"error_code": "unavailable"}},
        {"type": "text", "text": "Try the school."},
    ],
    "usage": {
        "input_tokens": 10, "cache_read_input_tokens": 5, "output_tokens": 2,
        "iterations": [{"type": "compaction", "input_tokens": 900, "output_tokens": 40}, {"input_tokens": 10}],
    },
}  # fmt: skip
HOSTED = {
    "id": "r1", "status": "completed",
    "output": [
        {"type": "code_interpreter_call", "id": "c1", "code": "print(6)", "outputs": [{"type": "logs", "logs": "6"}]},
        {"type": "mcp_call", "id": "c2", "name": "hours", "arguments": "{}", "error": {"message": "no answer"}},
        {"type": "message", "id": "a1", "role": "assistant", "content": [{"type": "output_text", "text": "Six."}]},
    ],
}  # fmt: skip
CHOICES = {
    "choices": [
        {"index": 0, "finish_reason": "stop", "message": {"content": "Hire the school hall."}},
        {"index": 1, "finish_reason": "stop", "message": {"content": "Put up a tent on the green."}},
        {"index": 2, "message": {"tool_calls": [{"id": "t", "function": {"name": "ask", "arguments": "{}"}}]}},
    ]
}
SAMPLES = [(MESSAGES, CLAUDE), (RESPONSES, HOSTED), (CHAT, CHOICES)]


def texts(items):
    return [item.text for item in items]


def read(api, events):
    stream = ReplyStream(api, parsed)
    data = "".join(f"data: {event if type(event) is str else json.dumps(event)}\r\n\r\n" for event in events).encode()
    for at in range(0, len(data), 37):
        stream.feed(data[at : at + 37])
    stream.close()
    return stream


@pytest.mark.parametrize(("api", "response"), SAMPLES)
def test_a_stream_reads_as_its_response_and_one_with_no_finish_is_not_complete(api, response):
    events = list(api.streamed(response, {}))
    assert api.reply(read(api, events).response()) == api.reply(response)
    assert read(api, events).is_complete and not read(api, events[:1]).is_complete


@pytest.mark.parametrize(("api", "response"), SAMPLES)
def test_an_error_in_a_stream_is_its_last_event_again(api, response):
    events = list(api.streamed(response | {"status": None, "error": {"message": "overloaded"}}, {}))
    assert error_in(events[-1]) == error_in(read(api, events).response()) == "overloaded"


def test_hosted_tools_have_results_and_a_compaction_is_counted():
    claude, hosted = MESSAGES.reply(CLAUDE), RESPONSES.reply(HOSTED)
    assert claude.usage[:3] == (915, 42, 5) and texts(each for each in claude.items if each.failed) == ["unavailable"]
    assert texts(hosted.items) == ["print(6)", "6", "{}", "no answer", "Six."] and hosted.usage.input is None


def test_the_model_reads_nothing_from_before_a_compaction():
    program, talk = Program(), user("Which hall has a ramp?")
    program.send("messages", {"system": "You are Clerk.", "messages": talk}, CLAUDE)
    talk += [{"role": "assistant", "content": CLAUDE["content"]}, *user("Book it.")]
    program.send("messages", {"system": "You are Clerk.", "messages": talk}, MESSAGES.answer("Booked.", "2", {}))
    assert causes(program.log, "Clerk") == {"summarised": 1}
    summary = {"type": "compaction", "encrypted_content": "x"}
    assert len(Request("responses", {"input": [*user("Old."), HOSTED["output"][2], summary]}).items) == 1
    assert len(Request("responses", {"input": [*user("Kept by the compact call."), summary]}).items) == 2


def test_the_oldest_results_that_the_server_cleared_were_not_read():
    talk = []
    for tool in ("notes", "hours", "price"):
        talk.append({"role": "assistant", "content": [{"type": "tool_use", "id": tool, "name": tool, "input": {}}]})
        talk.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": tool, "content": tool}]})
    edit = {"type": "clear_tool_uses_20250919", "exclude_tools": ["notes"], "cleared_tool_uses": 1}
    request = Request("messages", {"messages": talk, "context_management": {"edits": [edit]}})
    items = request.as_read({"context_management": {"applied_edits": [edit]}}).items
    assert texts(item for item in items if item.role == "result") == ["notes", "price"]


def test_history_that_the_server_holds_is_in_its_place():
    history = ServerHistory()
    opening = {"system": "You are Clerk.", "messages": user("Hello."), "thread": {"type": "create"}}
    history.remember("messages", opening, MESSAGES.answer("Hi.", "1", {}), False)
    request, _ = history.request("messages", {"messages": user("More."), "thread": {"previous_message_id": "msg_1"}})
    assert texts(request.items) == ["You are Clerk.", "Hello.", "Hi.", "More."]
    history.remember("responses", {"input": "Count."}, HOSTED, False)
    history.store(RESPONSES, "/conversations", {"items": user("Stored.")}, {"id": "conv"})
    entries = [*user("Before."), {"type": "item_reference", "id": "a1"}, *user("After.")]
    request, partial = history.request("responses", {"conversation": "conv", "input": entries})
    assert texts(request.items) == ["Stored.", "Before.", "Six.", "After."] and not partial


def test_another_choice_is_a_message_only_once_the_program_uses_it():
    program = Program()
    program.send("chat", {"messages": [{"role": "system", "content": "You are Clerk."}, *user("Where?")]}, CHOICES)
    assert texts(program.log.messages) == ["Where?", "Hire the school hall."]
    assert program.log.summary.usage["Clerk"].tokens_in is None
    program.ask("You are Driver.", user("Put up a tent on the green."), "I will fetch it.")
    assert program.log.messages[2].author == "Clerk"


def mutated(value, dice):
    if dice.random() < 0.06:
        return dice.choice([None, -1, 2**70, 1.5, True, "", "compaction", [], {}, [value], {"type": value}, [None]])
    if type(value) is dict:
        return {key: mutated(each, dice) for key, each in value.items() if dice.random() > 0.03}
    return [mutated(each, dice) for each in value] if type(value) is list else value


@pytest.mark.parametrize(("api", "response"), SAMPLES)
def test_any_body_or_stream_is_read_and_its_spans_cover_it(api, response, rounds=60):
    dice, program = random.Random(1), Program()
    entries = [*(api.kept_entries({"thread": 1}, response) or [each["message"] for each in response["choices"]])]
    for _ in range(rounds):
        streamed = read(api, [mutated(event, dice) for event in api.streamed(response, {})]).response()
        for reply in (streamed, mutated({"it": response}, dice)):
            reply = reply.get("it", reply) if type(reply) is dict else reply
            list(api.streamed(reply if type(reply) is dict else {}, {}))
            program.send(api.name, {api.history: [mutated(each, dice) for each in user("Go.") + entries]}, reply)
    for call in program.log.calls:
        assert "".join(span.text for span in call.spans) == "".join(texts(call.request.items))
