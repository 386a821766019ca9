import json

import pytest

from tests.rooms.importers.opening import failures, fixture, mentions, opened, reasons, said, source, stop, tokens

RESULT = json.loads(source("agentchat_result.json"))
MESSAGES = RESULT["messages"]
SAID = [
    ("user", "message", "When can we sail?"),
    ("Zoé", "note", "Tides first."),
    ("Zoé", "tool", 'tides({"port": "Brest"})'),
    ("Zoé", "tool", "no table"),
    ("Zoé", "message", "Over to you."),
    ("lookout", "message", "It's clear.\nTERMINATE"),
]


def printed(message):
    return " ".join(f"{key}={value!r}" for key, value in message.items())


@pytest.mark.parametrize("name", ["agentchat_result.json", "agentchat_result.txt", "agentchat_console.log"])
def test_a_run_reads_the_same_however_it_was_saved(name):
    log = fixture(name)
    assert said(log) == SAID
    assert failures(log) == [("Zoé", "tides")]
    assert tokens(log) == {"Zoé": (31, 9)}
    assert stop(log) == ("finished", "Text 'TERMINATE' mentioned")


def test_a_handoff_is_a_mention_and_the_reason_for_the_next_turn():
    log = fixture("agentchat_result.json")
    assert (mentions(log), reasons(log)) == ({4: ["lookout"]}, {5: "Zoé named it to speak next"})


def test_a_teams_state_gives_its_thread_and_not_each_agents_copy():
    states = {
        "Zoé": {
            "agent_state": {"llm_context": {"messages": [{"source": "user", "content": "x", "type": "UserMessage"}]}}
        },
        "manager": {"type": "SwarmManagerState", "message_thread": MESSAGES},
    }
    assert said(opened(json.dumps({"type": "TeamState", "agent_states": states}))) == SAID


def test_a_response_gives_its_inner_messages_first():
    assert said(opened(json.dumps({"chat_message": MESSAGES[4], "inner_messages": MESSAGES[1:4]}))) == SAID[1:5]


@pytest.mark.parametrize("written", [json.dumps, printed])
@pytest.mark.parametrize("with_ids", [True, False])
def test_a_stream_is_not_repeated_by_its_chunks_or_its_result(written, with_ids):
    messages = [{key: value for key, value in each.items() if with_ids or key != "id"} for each in MESSAGES] * (
        1 if with_ids else 5  # so that the result lies beyond the lines that are probed
    )
    chunk = {"source": "lookout", "content": "It's", "type": "ModelClientStreamingChunkEvent"}
    log = opened("\n".join(map(written, [*messages[:-1], chunk, messages[-1], RESULT | {"messages": messages}])))
    assert said(log) == SAID * (len(messages) // len(SAID))
    assert stop(log)[0] == "finished"


def test_a_selectors_choice_is_the_reason_for_the_turn():
    choice = {"source": "picker", "content": ["lookout"], "type": "SelectSpeakerEvent"}
    log = opened(json.dumps([choice, MESSAGES[5]]))
    assert said(log)[0] == ("picker", "note", "Next speaker: lookout")
    assert reasons(log) == {1: "picker named it to speak next"}


def test_code_that_exits_badly_is_a_failed_tool():
    ran = {"source": "coder", "result": {"exit_code": 1, "output": "no"}, "type": "CodeExecutionEvent"}
    assert failures(opened(json.dumps([ran]))) == [("coder", "code")]


def test_a_notebook_shows_the_result_after_the_console():
    log = opened(source("agentchat_console.log").partition("---------- Summary")[0] + source("agentchat_result.txt"))
    assert (said(log), stop(log)[0]) == (SAID, "finished")


def test_a_console_of_agents_that_speak_json_is_not_json_lines():
    text = '{"name": "Cork", "text": "fog"}'
    assert said(opened(f"---------- Summary ----------\n{text}\n" * 2)) == [("Summary", "message", text)] * 2
