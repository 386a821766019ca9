"""One small exchange, as each of today's frameworks and chat programs saves it."""

import json
import pickle
import sqlite3
from contextlib import closing

import msgspec
import pytest

import jamroom
from jamroom.engine.core.errors import BadInput
from tests.rooms.importers.opening import failures, fixture, mentions, opened, said, source, stop, tokens

TASK, TIDES = "When can the ferry sail?", "High water is at noon; berth 7 is shut."
ASKED = ("user", "message", TASK)
LOOKED_UP = [("ada", "tool", 'tides({"port": "Brest"})'), ("ada", "tool", TIDES)]
ADA, BO = ("ada", "message", "The tide serves at noon."), ("bo", "message", "Then we sail at noon.")
THOUGHT = ("ada", "note", "Ask @almanac?")
READINGS = {
    "otel.jsonl": [ASKED, *LOOKED_UP, ADA, BO],
    "langfuse.json": [ASKED, ADA, BO],
    "openai_agents.json": [ASKED, *LOOKED_UP, ADA, BO],
    "agent_framework.json": [ASKED, *LOOKED_UP, ADA, BO],
    "adk.json": [ASKED, *LOOKED_UP, ADA, BO],
    "crew_output.json": [ASKED, *LOOKED_UP, ADA, BO],
    "crew_log.txt": [ADA, BO],
    "crew_console.log": [THOUGHT, *LOOKED_UP, ADA, BO],
    "chatdev2.json": [ASKED, ADA, BO],
    "chatdev_early.log": [("System", "note", "AgentTech Starts (1)"), ADA, BO],
    "metagpt.log": [ADA, BO],
    "sillytavern.jsonl": [ASKED, THOUGHT, ADA, BO],
    "inspect.json": [ASKED, ADA, ("system", "note", "The ada agent has completed its work."), BO],
    "claude_inbox.json": [ADA, ("ada", "note", "idle notification: available"), BO],
    "discord.json": [("system", "note", "bo: Joined the server."), ADA, BO],
    "slack.json": [("system", "note", "@bo has joined the channel"), ("ada", "message", "@bo wind & tide: table"), BO],
    "weechat.log": [("system", "note", "bo (~bo@ferry.example) has joined #ferry"), ADA, BO],
    "langgraph_debug.log": [
        ("human", "message", TASK), ("boss", "note", "Next speaker: ada"), ADA, BO, ("boss", "note", "Next: FINISH"),
    ],
}  # fmt: skip


@pytest.mark.parametrize("name", READINGS)
def test_what_was_said(name):
    log = fixture(name)
    assert (said(log), log.findings, log.summary.chats) == (READINGS[name], [], 1)


@pytest.mark.parametrize(
    "name", ["langfuse.json", "openai_agents.json", "agent_framework.json", "adk.json", "inspect.json", "metagpt.log"]
)
def test_tokens_go_to_the_agent_that_spent_them(name):
    assert tokens(fixture(name))["ada"] == (9, 4)


@pytest.mark.parametrize("name", ["otel.jsonl", "adk.json", "slack.json", "weechat.log", "hexchat.log", "crew_log.txt"])
def test_times_are_kept(name):
    assert fixture(name).messages[-1].time is not None


@pytest.mark.parametrize("name", ["otel.jsonl", "crew_output.json"])
def test_a_format_that_keeps_requests_shows_what_was_not_sent(name):
    log = fixture(name)
    assert [TIDES in [message.text for message in log.view(who, log.ticks)] for who in ("ada", "bo")] == [True, False]


def database(path, *tables):
    with closing(sqlite3.connect(path)) as made, made:
        for definition, rows in tables:
            made.execute(f"CREATE TABLE {definition}")
            for row in rows:
                made.execute(f"INSERT INTO {definition.partition('(')[0]} VALUES ({','.join('?' * len(row))})", row)
    return jamroom.open_transcript(path)


def test_only_a_handoff_names_an_agent_in_an_openai_session_and_only_until_it_answers(tmp_path):
    items = [
        {"role": "user", "content": TASK},
        {"type": "function_call", "call_id": "1", "name": "transfer_to_ada", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "{}"},
        {"role": "assistant", "content": ADA[2]},
        {"role": "assistant", "content": BO[2]},  # a filter has removed the handoff to bo
    ]
    rows = [(session, json.dumps(item), "2026-03-02 09:00:00") for item in items for session in "ab"]
    log = database(tmp_path / "a.db", ("agent_messages(session_id, message_data, created_at)", rows))
    assert [author for author, _, _ in said(log)] == ["user", "assistant", "assistant", "ada", "assistant"] * 2
    assert log.summary.chats == 2 and "does not name its agents" in log.notices[0]


def test_pydantic_ai_says_that_it_names_nobody():
    parts = [
        ("request", {"part_kind": "user-prompt", "content": TASK}),
        ("response", {"part_kind": "tool-call", "tool_name": "tides", "args": {"port": "X"}, "tool_call_id": "1"}),
        (
            "request",
            {"part_kind": "retry-prompt", "tool_name": "tides", "content": "No such port.", "tool_call_id": "1"},
        ),
        ("response", {"part_kind": "text", "content": "I cannot tell."}),
    ]
    log = opened(json.dumps([{"kind": kind, "parts": [part]} for kind, part in parts]))
    assert [text for _, _, text in said(log)] == [TASK, 'tides({"port": "X"})', "No such port.", "I cannot tell."]
    assert failures(log) == [("assistant", "tides")] and "do not name their agents" in log.notices[0]


def test_an_adk_database_reads_as_its_session_does(tmp_path):
    events = json.loads(source("adk.json"))["events"]
    rows = [("app", "me", "s1", "e", event["timestamp"], json.dumps(event)) for event in events]
    table = "events(app_name, user_id, session_id, invocation_id, timestamp, event_data)"
    assert said(database(tmp_path / "a.db", (table, rows))) == READINGS["adk.json"]


def packed(kind, text, id):
    fields = {"type": kind, "content": text, "id": id}
    return msgspec.msgpack.Ext(5, msgspec.msgpack.encode(["langchain_core.messages", f"{kind}Message", fields]))


CHECKPOINTS = "checkpoints(thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, type, checkpoint)"


def test_checkpoints_keep_what_a_subgraph_said_and_what_a_later_state_dropped(tmp_path):
    task, aside, answer = packed("human", TASK, "1"), packed("ai", "Let me see.", "2"), packed("ai", ADA[2], "3")
    states = [("", [task]), ("ada:7", [task, aside, answer]), ("", [answer])]
    rows = [
        ("t", space, str(at), None, "msgpack", msgspec.msgpack.encode({"channel_values": {"messages": state}}))
        for at, (space, state) in enumerate(states)
    ]
    writes = [
        ("0", "~__pregel_pull, ada", "messages", "msgpack", msgspec.msgpack.encode([task, answer])),
        ("2", "~__pregel_pull, bo", "messages", "msgpack", msgspec.msgpack.encode([["ai", BO[2]]])),
    ]
    log = database(
        tmp_path / "a.db", (CHECKPOINTS, rows), ("writes(checkpoint_id, task_path, channel, type, value)", writes)
    )
    assert said(log) == [("human", "message", TASK), ("ada", "message", "Let me see."), ADA, BO]


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickled_checkpoint_is_not_opened(tmp_path):
    with pytest.raises(BadInput, match="saved as pickle"):
        database(
            tmp_path / "a.db", (CHECKPOINTS, [("t", "", "1", None, "pickle", pickle.dumps(Marker(tmp_path / "x")))])
        )
    assert not (tmp_path / "x").exists()


def test_a_hub_takes_names_from_its_passports_and_keeps_each_audience(tmp_path):
    for id, name in enumerate(["ada", "bo", "cy"]):
        (tmp_path / "agents" / f"id{id}").mkdir(parents=True)
        (tmp_path / "agents" / f"id{id}" / "passport.json").write_text(json.dumps({"name": name}))
    sent = [
        ("id0", "ag2.msg.text", {"text": ADA[2]}, ["id1"]),
        ("id1", "ag2.packet", {"body": BO[2], "routing": {"kind": "handoff", "target": "id2"}}, None),
        ("id2", "ag2.packet", {"body": "Aye."}, None),
        ("id0", "ag2.channel.closed", {"reason": "max_turns"}, None),
    ]
    keys = ("sender_id", "event_type", "event_data", "audience")
    lines = "".join(json.dumps({"envelope_id": "e", **dict(zip(keys, each, strict=True))}) + "\n" for each in sent)
    (tmp_path / "channels" / "c").mkdir(parents=True)
    (tmp_path / "channels" / "c" / "wal.jsonl").write_text(lines)
    log = jamroom.open_transcript(tmp_path)
    assert (said(log)[:2], mentions(log), stop(log)[0], log.notices) == ([ADA, BO], {1: ["cy"]}, "exhausted", [])
    assert [message.author for message in log.view("cy", log.ticks)] == ["bo", "cy"]
    assert "only by id" in opened(lines).notices[0]


def box(title, *rows):
    return "".join([f"╭──── {title} ────╮\n", *(f"│  {row:<30}  │\n" for row in rows), "╰────────╯\n\n"])


def test_crewai_boxes_are_unwrapped_and_the_closing_copy_is_dropped():
    run = (
        box("🚀 Crew Execution Started", "Name: crew")
        + box("🤖 Agent Started", "Agent: ada", "", "Task: Read the tides.")
        + box("🔧 Tool Execution Started (#1)", "Tool: tides", "Args: {'port': 'Brest'}")
        + box("🔧 Tool Error (#1)", "Tool: tides", "Error: no tables")
        + box(
            "✅ Agent Final Answer",
            "Agent: ada",
            "",
            "Final Answer:",
            "The tables are missing, so I",
            "cannot tell.",
            "Task: ask.",
        )
        + box("Crew Completion", "Final Output: I cannot tell.")
    )
    log = opened(run * 2)
    answer = ("ada", "message", "The tables are missing, so I cannot tell.\nTask: ask.")
    assert said(log)[:3] == [LOOKED_UP[0], ("ada", "tool", "no tables"), answer]
    assert (len(log.messages), log.summary.chats, stop(log)[0]) == (6, 2, "finished")


def test_a_sub_agent_speaks_for_itself_once_whether_in_the_session_or_beside_it(tmp_path):
    log = fixture("claude_code.jsonl")
    assert said(log)[2:] == [THOUGHT, ADA, ("claude", "tool", "(ada's answer)"), ("claude", "message", BO[2])]
    assert tokens(log) == {"claude": (9, 4)}
    lines = source("claude_code.jsonl").splitlines(keepends=True)
    (tmp_path / "s" / "subagents").mkdir(parents=True)
    (tmp_path / "s" / "subagents" / "agent-1.jsonl").write_text("".join(lines[3:5]))
    (tmp_path / "s.jsonl").write_text("".join(lines[:3] + lines[5:]))
    assert said(jamroom.open_transcript(tmp_path)) == said(log)


@pytest.mark.parametrize(("to", "kinds"), [("mapper", ["unknown_recipient"]), ("ada", []), ("*", [])])
def test_a_lead_that_writes_to_a_name_it_never_spawned(to, kinds):
    calls = [("Agent", {"name": "ada", "team_name": "crew", "prompt": "Wait."}), ("SendMessage", {"to": to})]
    lines = [
        {"sessionId": "s", "uuid": name, "teamName": "crew", "message": {"role": "assistant", "content": [part]}}
        for name, given in calls
        for part in [{"type": "tool_use", "id": name, "name": name, "input": given}]
    ]
    assert [found.kind for found in opened("\n".join(map(json.dumps, lines))).findings] == kinds


def test_codex_gives_each_message_once_and_reads_exit_codes():
    log = fixture("codex.jsonl")
    assert [each[:2] for each in said(log)] == [
        ("system", "note"), ASKED[:2], ("codex", "tool"), ("codex", "tool"), ("codex", "message"),
    ]  # fmt: skip
    assert (failures(log), tokens(log), stop(log)[0]) == ([("codex", "shell")], {"codex": (9, 4)}, "finished")


def test_a_slack_channel_is_one_chat_over_its_days_with_names_from_the_export(tmp_path):
    (tmp_path / "ferry").mkdir()
    (tmp_path / "users.json").write_text(json.dumps([{"id": "U0", "name": "ada"}, {"id": "U1", "name": "bo"}]))
    for day, (_, _, text) in enumerate([ADA, BO]):
        message = {"type": "message", "user": f"U{day}", "ts": f"177244200{day}.1", "text": text}
        (tmp_path / "ferry" / f"2026-03-0{day + 1}.json").write_text(json.dumps([message]))
    assert said(jamroom.open_transcript(tmp_path)) == said(jamroom.open_transcript(tmp_path / "ferry")) == [ADA, BO]


@pytest.mark.parametrize("stamp", ["2026-03-02T09:00:01Z", "ferry 2026-03-02 [09:00:01]", "Mar 02 09:00:01"])
def test_irc_stamps(stamp):
    log = opened(f"{stamp} <ada> {ADA[2]}\n{stamp} <bo> {BO[2]}\n")
    assert said(log) == [ADA, BO] and log.messages[0].time % 86400 == 9 * 3600 + 1


def test_the_outcome_of_a_protoss_run_is_its_stop(tmp_path):
    ledger = "ledger(channel, parent, sender, content, timestamp)", [("main", None, "ada", "Aye.", 1)]
    assert stop(database(tmp_path / "a.db", ledger, ("runs(outcome)", [("timeout",)]))) == ("exhausted", "timeout")


CRASH = (
    'Traceback (most recent call last):\n  File "app.py", line 1\nerrors.GraphRecursionError: Recursion limit of 6\n'
)


@pytest.mark.parametrize(
    "name", ["langgraph_debug.log", "langgraph_console.log", "agentchat_console.log", "metagpt.log"]
)
def test_a_crash_at_a_limit_is_the_stop_and_no_part_of_the_last_message(name):
    log = opened(source(name) + CRASH)
    assert (said(log), stop(log)[0]) == (said(fixture(name)), "exhausted")


def test_a_prompt_for_input_does_not_hide_the_next_heading():
    log = opened(f"---------- ada ----------\n{ADA[2]}\nEnter your response: ---------- bo ----------\n{BO[2]}\n")
    assert said(log) == [ADA, BO]


def test_reasoning_is_a_note_and_pings_nobody():
    parts = [{"type": "thinking", "thinking": "Ask @bo?"}, {"type": "text", "text": ADA[2]}]
    for first in ({"content": parts}, {"content": ADA[2], "reasoning_content": "Ask @bo?"}):
        log = opened(json.dumps([{"role": "assistant", "name": "ada", **first}, {"name": "bo", "content": BO[2]}]))
        assert (said(log), mentions(log)) == ([("ada", "note", "Ask @bo?"), ADA, BO], {})


def test_colour_codes_in_a_name_make_no_second_speaker():
    names = ["\x1b[33mada\x1b[0m", "ada", "bo"]
    assert opened(json.dumps([{"name": name, "content": "hi"} for name in names])).speakers() == {"ada": 2, "bo": 1}


@pytest.mark.parametrize("brackets", ["[" * 300, '{"a":' + "[" * 300])
def test_a_line_of_brackets_in_a_plain_chat_is_not_nesting(brackets):
    assert said(opened(f"ada: look\n{brackets}\nbo: odd\n")) == [
        ("ada", "message", f"look\n{brackets}"),
        ("bo", "message", "odd"),
    ]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (json.dumps([{"author": name, "content": {"blocks": [1]}} for name in "abab"]), "raw JSON"),
        ("\n".join([json.dumps({"author": "a", "body": {"blocks": [1]}})] * 3), "raw JSON"),
        ("INFO: started\nDEBUG: port 80\nINFO: ready\nWARNING: slow\n", "levels of a log"),
        ("Subject: minutes\n" + "".join(f"Subject: item {n}\n" for n in range(5)), "one speaker"),
        (
            json.dumps(
                {"last": {"role": "user", "content": "hi"}, "steps": [f"step {n} went very well" for n in range(9)]}
            ),
            "not shown",
        ),
    ],
)
def test_a_generic_reading_that_makes_little_of_a_file_says_so(content, fault):
    (notice,) = opened(content).notices
    assert "is a guess" in notice and fault in notice and "jamroom record" in notice


@pytest.mark.parametrize(
    ("content", "looks"),
    [(pickle.dumps([0] * 9), "pickle"), ('[{"localEndpoint": {"serviceName": "a"}}]', "Zipkin")],
)
def test_a_refusal_says_what_the_file_looks_like(content, looks):
    with pytest.raises(BadInput, match=f"It looks like .*{looks}"):
        opened(content)


@pytest.mark.parametrize(
    ("name", "old", "new"), [("slack.json", '"ts"', '"at"'), ("crew_log.txt", "completed", "done")]
)
def test_a_record_that_is_not_of_its_files_format_is_not_dropped_in_silence(name, old, new):
    assert "1 of its records could not be read" in opened(source(name).replace(old, new, 1)).notices[0]


def states(*chunks):
    def message(text):
        kind = "Human" if text.endswith("?") else "AI"
        return (
            f"{kind}Message(content={text.lstrip('+')!r}, additional_kwargs={{}}, response_metadata={{}}, id={text!r})"
        )

    lists = ((form, f"{{'messages': [{', '.join(map(message, texts))}]}}") for form, *texts in chunks)
    log = opened("\n".join(form.replace("…", listed) for form, listed in lists))
    return [text for _, _, text in said(log)], log.summary.chats


def test_a_stream_of_states_gives_each_message_once_and_in_its_place():
    inner, outer = "(('ada:1',), {'agent': …})", "((), {'ada': …})"
    assert states((inner, "Noon."), (outer, "When?", "Noon."), (outer, "+Noon.")) == (["When?", "Noon.", "Noon."], 1)
    assert states(("…", "Go?", "Aye."), ("…", "Go?", "Aye.", "Go?")) == (["Go?", "Aye.", "Go?"], 1)
    assert states(("…", "Go?"), ("…", "Go?", "Aye."), ("…", "Stay?"), ("…", "Stay?", "No.")) == (
        ["Go?", "Aye.", "Stay?", "No."],
        2,
    )


@pytest.mark.parametrize(("ids", "chats"), [("abab", 1), ("abba", 2)])
def test_a_flat_list_is_split_by_conversation_unless_each_speaker_has_its_own(ids, chats):
    rows = [{"session_id": id, "name": who, "content": "hi"} for id, who in zip(ids, ["ada", "bo"] * 2, strict=True)]
    assert opened("\n".join(map(json.dumps, rows))).summary.chats == chats


def test_a_program_run_twice_into_one_log_is_two_chats():
    run = f"ada (to bo):\n\nWhen?\n\n{'-' * 80}\n\n>>>>>>>> TERMINATING RUN (1): Maximum turns (1) reached\n"
    assert opened(run * 2).summary.chats == 2


def test_slack_namesakes_and_blocks():
    alex = {"type": "message", "user_profile": {"display_name": "Alex"}, "ts": "1772442000.1"}
    blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": "Aye."}}]
    log = opened(json.dumps([alex | {"user": "U1", "text": "<@U2>?"}, alex | {"user": "U2", "blocks": blocks}]))
    assert said(log) == [("Alex", "message", "@Alex-2?"), ("Alex-2", "message", "Aye.")]


def test_a_tool_box_is_nobodys_while_two_agents_work():
    started = "".join(box("🤖 Agent Started", f"Agent: {who}", "Task: Look.") for who in ("ada", "bo"))
    log = opened(started + box("🔧 Tool Execution Started (#1)", "Tool: tides", "Args: {}"))
    assert said(log)[0][0] == "unknown" and "worked at once" in log.notices[0]


def test_claude_keeps_what_was_typed_mid_turn_and_a_cancelled_call_has_not_failed():
    result = {"type": "tool_result", "tool_use_id": "1", "content": "Sibling tool call errored", "is_error": True}
    lines = [
        {"message": {"role": "user", "content": [result]}},
        {"attachment": {"type": "queued_command", "prompt": "Stop!"}},
    ]
    log = opened("\n".join(json.dumps({"sessionId": "s", "uuid": id} | line) for id, line in enumerate(lines)))
    assert (said(log)[1], failures(log)) == (("user", "message", "Stop!"), [])


def test_sharegpts_tool_roles_are_no_speakers():
    turns = [("human", "When?"), ("function_call", '{"name": "tides", "arguments": {}}'), ("observation", "Noon.")]
    log = opened(json.dumps([{"from": who, "value": text} for who, text in turns]))
    assert said(log)[1:] == [("gpt", "tool", "tides()"), ("gpt", "tool", "Noon.")]


def test_inspect_knows_a_reply_that_was_rewritten_under_another_id():
    log = json.loads(source("inspect.json"))
    (sample,) = log["samples"]
    sample["events"].insert(1, {"event": "model", "span_id": "1", "output": {"choices": [{"message": {"id": "z"}}]}})
    for message in sample["messages"]:
        message["id"] = "new"
    read = opened(json.dumps(log))
    assert (said(read), tokens(read), read.notices) == (READINGS["inspect.json"], {"ada": (9, 4)}, [])


def test_codex_keeps_what_another_agent_sent_it():
    sent = {"author": "/root/ada", "recipient": "/root", "content": ADA[2]}
    log = opened(source("codex.jsonl") + json.dumps({"type": "inter_agent_communication", "payload": sent}))
    assert (said(log)[-1], log.messages[-1].mentions) == (ADA, ["codex"])


@pytest.mark.parametrize(("type", "kind"), [("8", "note"), ("20", "message"), ("21", "message")])
def test_only_discords_own_notices_are_notes(type, kind):
    assert said(opened(source("discord.json").replace('"Reply"', f'"{type}"')))[-1][1] == kind


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("http_interactions:\n- request:\n    body: hi\n", "Ruby's VCR"),
        ('{"http_interactions": [{"request": {"body": {"role": "user", "content": "hi"}}}]}', "Betamax"),
        ("name: kiln\nsteps:\n  - run: fire\n    hours: 9\n  - run: cool\n", "YAML"),
        ('[{"run_type": "llm", "inputs": {"messages": [{"role": "user", "content": "hi"}]}}]', "LangSmith"),
    ],
)
def test_a_format_that_a_generic_reader_would_misread_is_refused_by_name(content, name):
    with pytest.raises(BadInput, match=f"It looks like .*{name}"):
        opened(content)


def test_a_chat_that_quotes_such_a_format_still_opens():
    assert len(opened('ada: Try this.\n  a: 1\n  b: 2\n  c: {"run_type": "llm"}\nbo: Thanks.\n').messages) == 2


@pytest.mark.parametrize("printed", ["Pots: 12\nLids: 9\nPots: 3\n", "Model: small\nStatus: ok\n"])
def test_a_notebook_that_prints_labelled_values_holds_no_chat(printed):
    cell = {"outputs": [{"output_type": "stream", "name": "stdout", "text": printed}]}
    with pytest.raises(BadInput, match="no cell's output is a transcript"):
        opened(json.dumps({"cells": [cell], "nbformat": 4}))


def test_a_text_of_figures_is_called_a_guess():
    assert "only figures" in opened("Pots: 12\nLids: 9.5 kg\n").notices[0]


def test_slack_blocks_are_the_body_and_text_is_only_a_fallback():
    section = {"type": "section", "text": {"text": "Fired."}, "fields": [{"text": "9 hours"}]}
    inline = [{"type": "user", "user_id": "U1"}, {"type": "text", "text": " see "}, {"type": "link", "url": "http://k"}]
    rich = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": inline}]}
    message = {"type": "message", "ts": "1790000000.0", "bot_id": "B", "text": "News", "blocks": [section, rich]}
    log = opened(json.dumps([message | {"attachments": [{"title": "Log", "fallback": "x"}]}]))
    assert log.messages[0].text == "Fired.\n9 hours\n@U1 see http://k\nLog"


def test_discord_embeds_are_kept_beside_content_but_link_previews_are_not():
    embeds = [{"title": "Kiln", "fields": [{"name": "Heat", "value": "900"}]}, {"title": "Ad", "url": "http://k"}]
    export = {
        "guild": {},
        "channel": {},
        "messages": [{"author": {"name": "a"}, "content": "http://k", "embeds": embeds}],
    }
    assert opened(json.dumps(export)).messages[0].text == "http://k\nKiln\nHeat: 900"
