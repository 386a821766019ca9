"""Claude Code, Codex, SWE-agent, OpenHands and ATIF."""

import json

from tests.rooms.importers.opening import captions, failures, fixture, opened, said, stop, tokens


def as_lines(*lines):
    return opened("".join(json.dumps(line) + "\n" for line in lines))


def texts(log):
    return [message.text for message in log.messages]


def claude(uuid, parent, role, content, **message):
    return {
        "sessionId": "s",
        "uuid": uuid,
        "parentUuid": parent,
        "type": role,
        "message": {"role": role, "content": content, **message},
    }


def usage(written):
    return {"input_tokens": 2, "cache_read_input_tokens": 100, "output_tokens": written}


def call(id, name="Bash", **input):
    return [{"type": "tool_use", "id": id, "name": name, "input": input}]


def result(id, text):
    return [{"type": "tool_result", "tool_use_id": id, "content": text}]


def test_a_claude_reply_costs_its_last_count_even_if_its_first_line_is_empty():
    log = as_lines(
        claude("a", None, "user", "Glaze it."),
        claude("b", "a", "assistant", [{"type": "thinking", "thinking": ""}], id="m", usage=usage(1)),
        claude("c", "b", "assistant", "Done.", id="m", usage=usage(50)),
    )
    assert tokens(log) == {"claude": (102, 50)}


def test_turns_that_a_claude_rewind_abandoned_are_left_out_but_paid_for():
    log = as_lines(
        claude("a", None, "user", "Glaze it."),
        claude("b", "a", "assistant", "Which colour?"),
        {"uuid": "c", "parentUuid": "b", "type": "system"},
        claude("d", "c", "user", "Red."),
        claude("e", "d", "assistant", "It is red.", id="m1", usage=usage(5)),
        claude("f", "b", "user", "Blue."),
        claude("g", "f", "assistant", "It is blue.", id="m2", usage=usage(6)),
    )
    assert texts(log) == ["Glaze it.", "Which colour?", "Blue.", "It is blue."]
    assert tokens(log) == {"claude": (204, 11)} and "2 messages left out" in captions(log)[0]


def test_parallel_calls_and_compaction_are_no_rewind():
    log = as_lines(
        claude("a", None, "user", "Look twice."),
        claude("b", "a", "assistant", call("1")),
        claude("c", "b", "assistant", call("2")),
        claude("d", "b", "user", result("1", "one")),
        claude("e", "c", "user", result("2", "two")),
        {"uuid": "f", "parentUuid": None, "logicalParentUuid": "e", "type": "system"},
        claude("g", "f", "user", "Thanks."),
    )
    assert (len(log.messages), captions(log)) == (6, [])


def test_a_sub_agent_is_read_once_from_progress_lines():
    def progress(uuid, step):
        data = {"type": "agent_progress", "agentId": "x", "prompt": "Look.", "message": step}
        return {"sessionId": "s", "uuid": uuid, "type": "progress", "parentToolUseID": "1", "data": data}

    spawn = claude("a", None, "assistant", call("1", "Task", subagent_type="scout", prompt="Look."))
    steps = [claude("p", None, "user", "Look."), claude("q", "p", "assistant", "It is cold.")]
    copies = [progress("b", steps[0]), progress("c", steps[1])]
    own = [step | {"isSidechain": True, "agentId": "x"} for step in steps]
    for lines in copies, copies + own:
        assert said(as_lines(spawn, *lines))[1:] == [("scout", "message", "It is cold.")]


def codex(kind, **payload):
    return {"type": kind, "payload": payload}


def item(role, text):
    return codex("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


def spent(total, last):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return codex("event_msg", type="token_count", info=info)


def test_a_codex_turn_that_completes_with_an_error_has_failed():
    log = as_lines(item("user", "Go."), codex("event_msg", type="task_complete", error={"message": "overloaded"}))
    assert stop(log) == ("failed", "overloaded")


def test_another_codex_agents_message_is_its_own():
    old = json.dumps({"author": "/root/scout", "recipient": "/root", "content": "Cold.", "trigger_turn": True})
    new = codex(
        "response_item", type="agent_message", author="/root/cook", content=[{"type": "input_text", "text": "Hot."}]
    )
    assert said(as_lines(item("assistant", old), new)) == [("scout", "message", "Cold."), ("cook", "message", "Hot.")]


def test_a_codex_child_is_not_credited_with_its_parents_history():
    copy = [codex("session_meta", id="p", agent_nickname="Ada"), item("assistant", "Parent."), spent(90, 90)]
    own = [item("assistant", "Child."), spent(97, 7)]
    meta = {"id": "c", "agent_nickname": "Bo", "forked_from_id": "p"}
    log = as_lines(codex("session_meta", **meta, subagent_history_start_ordinal=4), *copy, *own)
    assert (said(log), tokens(log)) == ([("Bo", "message", "Child.")], {"Bo": (7, 0)})
    assert "copy of its parent's" in as_lines(codex("session_meta", **meta), *copy, *own).notices[0]


def test_turns_that_codex_rolled_back_are_left_out_but_paid_for():
    undo = codex("event_msg", type="thread_rolled_back", num_turns=1)
    log = as_lines(
        item("user", "Hi."), item("user", "Red."), item("assistant", "Ok."), spent(9, 9), undo, item("user", "Blue.")
    )
    assert (texts(log), tokens(log)) == (["Hi.", "Blue."], {"codex": (9, 0)})


def test_swe_agent():
    log = fixture("swe_agent.json")
    assert said(log)[1:] == [
        ("user", "message", "The kiln test fails."),
        ("primary", "tool", "Run it.\npytest -q"),
        ("primary", "tool", "1 failed"),
        ("primary", "tool", "Open it.\nopen()"),
        ("primary", "tool", "heat = 0"),
    ]
    assert (tokens(log), stop(log)[0]) == ({"primary": (70, 8)}, "exhausted")


def test_openhands():
    log = fixture("openhands.json")
    assert texts(log) == [
        "The kiln test fails.",
        'Run it.\nrun({"command": "pytest"})',
        "1 failed",
        "The heat was zero.",
    ]
    assert (tokens(log), failures(log), stop(log)[0]) == ({"agent": (70, 8)}, [("agent", "run")], "finished")


def test_atif():
    log = fixture("atif.json")
    assert said(log)[1:] == [
        ("potter", "note", "Run it."),
        ("potter", "tool", "test()"),
        ("potter", "tool", "1 failed"),
        ("potter", "message", "The heat was zero."),
    ]
    assert tokens(log) == {"potter": (70, 8)}


def test_a_codex_count_that_is_empty_or_repeated_adds_nothing():
    empty = codex("event_msg", type="token_count", info=None)
    log = as_lines(item("user", "Go."), empty, item("assistant", "Done."), spent(7, 7), spent(7, 7), empty)
    assert tokens(log) == {"codex": (7, 0)}
