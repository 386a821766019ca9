import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamroom.rooms.importers.formats.messages import read_message
from jamroom.rooms.importers.records import SourceStop
from jamroom.rooms.transcript.paged import FilePages
from tests.rooms.importers.opening import (
    failures,
    fixture,
    mentions,
    opened,
    reasons,
    said,
    source,
    stop,
    tokens,
)

ADA, BO = {"role": "user", "name": "ada", "content": "hi"}, {"role": "assistant", "name": "bo", "content": "yo"}
BOTH = [("ada", "message", "hi"), ("bo", "message", "yo")]


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_every_kind_of_content_is_kept_and_a_result_goes_to_its_caller():
    log = fixture("messages.jsonl")
    assert said(log) == [
        ("system", "note", "Plan the crossing."),
        ("user", "message", "@Zoé, when can we sail?"),
        ("Zoé", "tool", 'tides({"port": "Brest"})'),
        ("Deck Hand", "message", "Here is the chart.\n[image]"),
        ("Zoé", "tool", "Error: no table for Brest"),
        ("Zoé", "message", "No tide table.\n@Deck Hand, ask the harbour."),
        ("Deck Hand", "message", ""),
    ]
    assert mentions(log) == {1: ["Zoé"], 5: ["Deck Hand"]}
    assert failures(log) == [("Zoé", "tides")]
    assert tokens(log) == {"Zoé": (31, 9)}
    assert list(log.head.roster.agents) == ["Zoé", "Deck Hand"]


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.sampled_from(["role", "name", "speaker", "sender", "content", "text", "id"]),
        st.sampled_from([None, "", " ", " ada", "user", "assistant", "System", 7, ["x"]]),
        min_size=3,
    )
)
def test_the_quick_reading_of_a_plain_message_agrees_with_the_full_one(record):
    assert read_message(record) == read_message(record | {"usage": None})  # any telling key forces the full one


def test_nothing_is_invented():
    log = opened(lines(ADA, BO, {"role": "assistant", "name": "bo", "content": "TERMINATE"}))
    assert (stop(log), reasons(log), tokens(log)) == (None, {}, {})
    assert not log.header.source.records_sight


def test_json_lines_is_paged():
    assert isinstance(fixture("messages.jsonl").pages, FilePages)
    assert isinstance(opened(lines({"messages": [ADA]}, {"messages": [BO]})).pages, FilePages)


def test_a_result_finds_its_caller_across_pages():
    call = {"role": "assistant", "name": "cy", "tool_calls": [{"id": "c", "function": {"name": "f"}}]}
    log = opened(lines(call, *[ADA] * 3000, {"role": "tool", "tool_call_id": "c", "content": "ok"}))
    assert len(log.pages.first_ticks) > 1
    assert said(log)[-1] == ("cy", "tool", "ok")


def test_a_result_of_no_known_call_is_credited_to_nobody():
    call = {"role": "assistant", "name": "cy", "tool_calls": [{"id": "c", "function": {"name": "f"}}]}
    assert said(opened(lines(call, {"role": "tool", "tool_call_id": "other", "content": "ok"})))[1][0] == "tool"


def test_magentic_one_has_speaker_addressee_and_stop_inside_role():
    log = fixture("magentic.json")
    assert [(author, kind) for author, kind, _ in said(log)] == [
        ("human", "message"),
        ("Orchestrator", "note"),
        ("Orchestrator", "message"),
        ("WebSurfer", "message"),
        ("Orchestrator", "note"),
    ]
    assert mentions(log) == {2: ["WebSurfer"]}
    assert reasons(log) == {3: "Orchestrator named it to speak next"}
    assert stop(log) == ("exhausted", "Max rounds (2) reached.")


def test_an_addressee_who_never_speaks_is_still_a_mention():
    assert mentions(opened(json.dumps([{"role": "boss (-> ghost)", "content": "go"}]))) == {0: ["ghost"]}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([ADA, BO]),
        json.dumps({"name": "run", "text": "a title", "messages": [ADA, BO]}),
        json.dumps({"a": {"b": [{"trace": [ADA, BO]}]}, "tools": [{"name": "f", "description": "g"}]}, indent=1),
        json.dumps({"messages": [ADA, BO], "last_message": BO, "scores": [{"name": "f1", "value": 0.9}]}),
        json.dumps([[ADA], [BO]]),
        json.dumps([ADA], indent=2) + json.dumps([BO], indent=2),
        json.dumps({"request": {"messages": [ADA]}, "response": {"choices": [{"index": 0, "message": BO}]}}),
        lines([ADA], [BO]),
        lines({"messages": [ADA]}, {"messages": [BO]}),
        json.dumps([{"from": "ada", "value": "hi"}, {"speaker": {"name": "bo"}, "text": "yo"}]),
        repr([ADA, BO]),
        f"ChatResult(chat_id=None, chat_history={[ADA, BO]}, summary='yo', cost={{'total': 0.5}}, human_input=[])",
        f"defaultdict(<class 'list'>, {{<autogen.Agent object at 0x7f>: {[ADA, BO]}}})",
    ],
)
def test_messages_are_found_under_any_wrapper(text):
    log = opened(text)
    assert (said(log), log.notices) == (BOTH, [])


def test_several_lists_are_told_apart_and_equal_ones_are_both_kept():
    log = opened(json.dumps({"monday": [ADA, BO], "tuesday": [ADA, BO]}))
    assert said(log) == BOTH * 2
    assert [each for event in log.events if (each := event.caption())] == ["chat 1: monday", "chat 2: tuesday"]
    assert (log.summary.chats, opened(json.dumps({"monday": [ADA, BO]})).summary.chats) == (2, 1)


def test_an_item_that_is_no_message_is_kept_as_a_note():
    assert said(opened(json.dumps([ADA, {"event": "pause"}, BO])))[1] == ("unknown", "note", '{"event": "pause"}')


def test_ag2_tool_responses_are_one_record_that_names_the_executor():
    calls = [{"id": id, "function": {"name": f"tool_{id}", "arguments": "{}"}} for id in "ab"]
    responses = [{"tool_call_id": "a", "content": "3"}, {"tool_call_id": "b", "content": "Error: full"}]
    records = [
        {"role": "assistant", "name": "ada", "content": "None", "tool_calls": calls},
        {"role": "tool", "name": "runner", "content": "3\n\nError: full", "tool_responses": responses},
    ]
    log = opened(json.dumps(records))
    assert said(log) == [("ada", "tool", "tool_a()\ntool_b()"), ("ada", "tool", "3\nError: full")]
    assert (failures(log), reasons(log)) == ([("ada", "tool_b")], {1: "runner ran the tool"})


@pytest.mark.parametrize(
    "records",
    [
        [
            {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {"x": 1}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "2"}]},
        ],
        [
            {"role": "assistant", "content": None, "function_call": {"name": "f", "arguments": '{"x": 1}'}},
            {"role": "function", "name": "f", "content": 2},
        ],
        [
            {"type": "function_call", "id": "item", "call_id": "c", "name": "f", "arguments": '{"x": 1}'},
            {"type": "function_call_output", "call_id": "c", "output": "2"},
        ],
    ],
)
def test_each_dialect_of_tool_call(records):
    assert said(opened(json.dumps(records))) == [("assistant", "tool", 'f({"x": 1})'), ("assistant", "tool", "2")]


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("Error: no disk", True),
        ("FileNotFoundError: a.txt", True),
        ("Traceback (most recent call last):", True),
        ('{"error": "rate limit"}', True),
        ('{"error": null, "rows": 2}', False),
        ('{"error": ""}', False),
        ("Errors found: 0", False),
    ],
)
def test_a_result_that_reads_as_an_error_has_failed(result, failed):
    assert bool(failures(opened(lines({"role": "tool", "content": result})))) == failed


def test_a_code_executor_keeps_its_name_and_its_exit_code_is_read():
    texts = "exitcode: 1 (execution failed)\nCode output: no", "exitcode: 0 (execution succeeded)"
    assert failures(opened(lines(*({"name": "shell", "content": text} for text in texts)))) == [("shell", "code")]


def test_what_pythons_encoder_writes_is_read():
    record = ADA | {"content": "half \ud83d", "score": float("nan")}
    for text in (lines(record), json.dumps([record])):
        assert said(opened(text)) == [("ada", "message", "half \ufffd")]


def test_json_lines_and_a_list_of_the_same_records_give_the_same_events():
    records = [json.loads(line) for line in source("messages.jsonl").splitlines()]
    assert opened(json.dumps(records)).events == fixture("messages.jsonl").events


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Text 'ERROR' mentioned", "finished"),
        ("'max' answered", "finished"),
        ("Function 'cancel' was executed.", "finished"),
        ("Termination message condition on agent 'max' met", "finished"),
        ("Maximum number of turns 3 reached.", "exhausted"),
        ("Token usage limit reached, total token count: 9", "exhausted"),
        ("Timeout of 5 seconds reached", "exhausted"),
        ("User requested to end the conversation", "interrupted"),
        ("Handoff to user from max detected.", "idle"),
        ("An error occurred in the group chat.", "failed"),
    ],
)
def test_a_frameworks_words_for_its_stop(words, reason):
    assert SourceStop.from_text(words) == SourceStop(reason, words)


def test_each_agents_copy_of_one_chat_is_read_once_and_other_chats_are_all_kept():
    chat = [ADA, BO, ADA | {"content": "and?"}, BO | {"content": "done"}]
    assert len(opened(json.dumps({"ada": chat[:3], "bo": chat})).messages) == 4
    assert len(opened(json.dumps({"ada": chat[1:], "bo": chat})).messages) == 7
    assert len(opened(json.dumps([{"messages": chat}, {"messages": chat}])).messages) == 8


def test_a_result_is_told_from_its_call():
    call = ADA | {"content": None, "tool_calls": [{"id": "1", "function": {"name": "add", "arguments": "{}"}}]}
    log = opened(json.dumps([call, {"role": "tool", "tool_call_id": "1", "content": "2"}]))
    assert [message.kind_in_words for message in log.messages] == ["tool", "tool result"]


@pytest.mark.parametrize("key", ["kind", "type", "event", "role"])
def test_a_home_made_log_may_mark_calls_and_results(key):
    lines = [
        {key: "tool_call", "agent": "ada", "tool": "gauge", "args": {"of": "kiln"}},
        {"name": "bo", "content": "Well?"},
        {key: "tool_result", "name": "gauge", "content": "20 C"},
    ]
    log = opened("\n".join(map(json.dumps, lines)))
    assert said(log)[::2] == [("ada", "tool", 'gauge({"of": "kiln"})'), ("ada", "tool", "20 C")] and not log.notices
