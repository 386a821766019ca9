"""What traces say of who was sent what, and what they cannot say."""

import json

import pytest

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.export.registry import export
from tests.rooms.importers.opening import failures, fixture, opened, said, stop, tokens
from tests.rooms.importers.tracing import gen_ai, open_inference, otlp, span, text, turn

TASK, FIRST, SECOND = "When can the ferry sail?", "The tide serves at noon.", "Then we sail at noon."
ASKED, ANSWERED = text("user", TASK), text("assistant", FIRST)
TALK = [("user", "message", TASK), ("ada", "message", FIRST), ("bo", "message", SECOND)]


def run(at=0, traces=("t1", "t1"), bo=None, **more):
    bo = bo or gen_ai([ASKED, ANSWERED], text("assistant", SECOND))
    return *turn("ada", at, gen_ai([ASKED], ANSWERED), traces[0]), *turn("bo", at + 3, bo, traces[1], **more)


def causes(log, who):
    view = log.view_on_turn(who, log.ticks)
    return [view.cause(message.seq) or "" for message in log.messages]


def test_a_trace_for_each_turn_is_one_run_and_the_same_task_again_is_another():
    log = opened(otlp(*run(0, "ab"), *run(10, "cd")))
    assert (said(log), log.summary.chats, log.findings) == (TALK * 2, 2, [])


def test_runs_that_overlap_are_told_apart_by_their_sessions():
    turns = [
        turn(who, at + lag, asked | {"session.id": session}, f"{who}{session}")
        for at, who in ((0, "ada"), (5, "bo"))
        for lag, session in enumerate(["north", "south"])
        for asked in [gen_ai([text("user", f"{who}, {session}?")], text("assistant", "Aye."))]
    ]
    log = opened(otlp(*(each for pair in turns for each in pair)))
    assert [m.text for m in log.messages if m.author == "user"] == [
        "ada, north?",
        "bo, north?",
        "ada, south?",
        "bo, south?",
    ]


def test_an_agent_sent_nothing_is_found_in_a_later_chat_too():
    blind = gen_ai([text("system", "You decide.")], text("assistant", SECOND))
    log = opened(otlp(*run(0, "aa"), *run(10, "bb", blind)))
    assert [(found.kind, found.who) for found in log.findings] == [("empty_view", ("bo",))]


def test_two_instrumentations_of_one_call_make_one_turn():
    outer, call = turn("ada", 0, gen_ai([ASKED], ANSWERED))
    for parent in (call, None):
        twin = span("ChatCompletion", 0.1, open_inference([("user", TASK)], FIRST), parent, "t2", lasts=0.5)
        assert said(opened(otlp(outer, call) + otlp(twin, scope="client"))) == TALK[:2]


def test_what_the_server_held_counts_as_sent():
    first = turn("ada", 0, gen_ai([ASKED], ANSWERED, **{"gen_ai.response.id": "resp_1"}))
    later = gen_ai([text("user", "Go on.")], text("assistant", SECOND), **{"gen_ai.conversation.id": "resp_1"})
    assert causes(opened(otlp(*first, *turn("bo", 3, later))), "bo") == [""] * 4


@pytest.mark.parametrize(
    ("attributes", "more", "setting"),
    [
        (open_inference([("user", "Go on.")], SECOND), {"droppedAttributesCount": 4}, "ATTRIBUTE_COUNT_LIMIT"),
        (gen_ai([], text("assistant", SECOND), **{"gen_ai.input.messages": '[{"role": "us'}), {}, "VALUE_LENGTH_LIMIT"),
        (open_inference([("user", "__REDACTED__")], SECOND), {}, "OPENINFERENCE_HIDE"),
    ],
)
def test_a_lost_input_is_said_with_its_setting_and_is_not_called_unsent(attributes, more, setting):
    log = opened(otlp(*run(bo=attributes, **more)))
    assert setting in log.notices[0] and causes(log, "bo")[:2] == ["not recorded"] * 2 and log.findings == []
    assert log.summary.result["given"][1]["not_sent"] == []


def test_the_whole_request_stands_in_for_attributes_that_were_dropped():
    body = json.dumps({"messages": [{"role": "user", "content": TASK}, {"role": "user", "content": FIRST}]})
    log = opened(
        otlp(*run(bo=open_inference([("user", FIRST)], SECOND) | {"input.value": body}, droppedAttributesCount=2))
    )
    assert (causes(log, "bo"), log.notices) == ([""] * 3, [])


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [({"gen_ai.operation.name": "chat"}, "CAPTURE_MESSAGE_CONTENT"), ({"http.route": "/"}, "call of a model")],
)
def test_a_trace_with_no_talk_is_refused_with_the_mend(attributes, cause):
    with pytest.raises(BadInput, match=cause):
        opened(otlp(span("chat", 0, attributes)))


def test_a_last_tool_that_failed_and_the_error_that_ended_the_run_are_kept():
    failed = {"status": {"code": 2, "message": "KeyError: 'Brest'"}}
    root = span("app", 0, {}, lasts=9, **failed)
    call = {"role": "assistant", "parts": [{"type": "tool_call", "id": "1", "name": "tides", "arguments": "{}"}]}
    tool = span("run", 4, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "tides"}, root, **failed)
    log = opened(otlp(root, tool, *turn("ada", 1, gen_ai([ASKED], call), parent=root)))
    assert (failures(log), stop(log)) == ([("ada", "tides")], ("failed", "KeyError: 'Brest'"))


def test_what_the_console_exporter_prints_with_the_attributes_of_openllmetry():
    attributes = {
        "llm.request.type": "chat",
        "gen_ai.prompt.0.role": "system",
        "gen_ai.prompt.0.content": "You are ada.",
    }
    attributes |= {
        "gen_ai.prompt.1.role": "user",
        "gen_ai.prompt.1.content": TASK,
        "gen_ai.completion.0.content": FIRST,
    }
    log = opened(json.dumps({"context": {"trace_id": "0x1", "span_id": "0x2"}, "attributes": attributes}, indent=4))
    assert said(log) == TALK[:2] and "do not name the agents" in log.notices[0]


def test_views_outlast_an_export(tmp_path):
    log = fixture("otel.jsonl")
    export(log, tmp_path / "ours.jsonl")
    again = jamroom.open_transcript(tmp_path / "ours.jsonl")
    assert causes(again, "bo") == causes(log, "bo") == ["", "not sent", "not sent", "", ""]


def chat(*turns):
    """Each turn is an agent, the texts that it was sent, and its reply."""
    made = (
        turn(who, 3 * at, gen_ai([text("user", each) for each in sent], text("assistant", reply)))
        for at, (who, sent, reply) in enumerate(turns)
    )
    return opened(otlp(*(each for pair in made for each in pair)))


def test_of_a_line_said_twice_the_one_that_was_sent_is_told_by_its_place():
    again = "Too short, try again."
    log = chat(
        ("ada", [TASK], FIRST), ("bo", [FIRST], again), ("ada", [again], SECOND), ("bo", [SECOND], again),
        ("cy", [FIRST, again, SECOND], "Fine."),
    )  # fmt: skip
    assert causes(log, "cy")[1:5] == ["", "", "", "not sent"]


def test_a_final_answer_that_is_passed_on_stays_its_authors():
    log = chat(("ada", [TASK], f"Thought: I know it now.\nFinal Answer: {FIRST}"), ("bo", [TASK, FIRST], SECOND))
    assert [message.author for message in log.messages] == ["user", "ada", "bo"]
    assert log.summary.result["given"][1]["cut_short"] == [1]


def test_a_person_may_say_yes_twice():
    log = chat(("ada", [TASK], "At noon?"), ("ada", ["yes"], "With cars?"), ("ada", ["yes"], "Booked."))
    assert [message.text for message in log.messages].count("yes") == 2


def test_a_frameworks_foreword_to_a_quote_is_not_the_users():
    quoting = {
        "role": "user",
        "parts": [{"type": "text", "content": t} for t in ("For context:", f"[ada] said: {FIRST}")],
    }
    log = opened(otlp(*run(bo=gen_ai([ASKED, quoting], text("assistant", SECOND)))))
    assert said(log) == [*TALK[:2], ("framework", "note", "For context:"), TALK[2]]


@pytest.mark.parametrize(("name", "reason"), [("phoenix.jsonl", "finished"), ("jaeger.json", "failed")])
def test_a_trace_viewers_own_export(name, reason):
    log = fixture(name)
    assert said(log) == [("user", "message", "Is the kiln hot?"), ("potter", "message", "Not yet.")]
    assert (tokens(log), stop(log)[0]) == ({"potter": (70, 8)}, reason)


@pytest.mark.parametrize(("inner_name", "calls"), [("ChatCompletion", 1), ("ChatOpenAI", 2)])
def test_with_no_scope_a_call_is_doubled_only_by_a_span_of_another_name(inner_name, calls):
    attributes = gen_ai([text("user", "Is the kiln hot?")], text("assistant", "Not yet."))
    spans = span("ChatOpenAI", 0, attributes, lasts=3), span(inner_name, 1, attributes, trace="t2")
    assert sum(read for read, _ in tokens(opened(otlp(*spans, scope=""))).values()) == 10 * calls


def test_the_vercel_ai_sdk_with_a_tool():
    call = {"toolCallId": "c1", "toolName": "gauge"}
    sent = [{"role": "user", "content": "Is the kiln hot?"}]
    later = [
        {"role": "assistant", "content": [call | {"type": "tool-call", "input": {}}]},
        {"role": "tool", "content": [call | {"type": "tool-result", "output": {"type": "text", "value": "20 C"}}]},
    ]
    about = {"ai.operationId": "ai.streamText.doStream", "ai.telemetry.functionId": "potter"}
    first = {"ai.prompt.messages": json.dumps(sent), "ai.response.toolCalls": json.dumps([call | {"input": "{}"}])}
    second = {"ai.prompt.messages": json.dumps(sent + later), "ai.response.text": "Not yet."}
    log = opened(otlp(span("a", 0, about | first), span("b", 2, about | second)))
    assert said(log)[1:] == [
        ("potter", "tool", "gauge()"),
        ("potter", "tool", "20 C"),
        ("potter", "message", "Not yet."),
    ]


def test_messages_as_span_events_with_bedrocks_parts():
    def event(name, key, content):
        return {"name": f"gen_ai.{name}", "attributes": {key: json.dumps(content)}}

    asked, use = (
        event("user.message", "content", [{"text": "Hot?"}]),
        [{"toolUse": {"toolUseId": "c", "name": "gauge"}}],
    )
    answer = event("tool.message", "content", [{"toolResult": {"toolUseId": "c", "content": [{"text": "20 C"}]}}])
    about = {"gen_ai.operation.name": "chat", "gen_ai.agent.name": "potter"}
    first = span("chat", 0, about, events=[asked, event("choice", "message", use)])
    history = [asked, event("assistant.message", "content", use), answer]
    second = span("chat", 2, about, events=[*history, event("choice", "message", {"hot": False})])
    assert [text for _, _, text in said(opened(otlp(first, second)))] == ["Hot?", "gauge()", "20 C", '{"hot": false}']


def test_langfuse_counts_cached_and_reasoning_tokens():
    details = {"input": 1, "input_cache_read": 20, "output": 3, "output_reasoning": 40, "total": 64}
    call = {
        "type": "GENERATION",
        "traceId": "t",
        "startTime": "",
        "input": "Hot?",
        "output": "No.",
        "usageDetails": details,
    }
    assert list(tokens(opened(json.dumps([call]))).values()) == [(21, 43)]
