import json
import sqlite3
from contextlib import closing

import pytest

from jamroom.rooms.transcript.reader import open_transcript
from tests.rooms.importers.opening import captions, failures, fixture, mentions, opened, reasons, said, source, stop

RULE = "-" * 80


def test_console_with_tools_and_a_nested_chat():
    log = fixture("ag2_console.log")
    assert said(log) == [
        ("skipper", "message", "When can we sail?"),
        ("Zoé", "tool", 'Checking both ports.\ntides({"port": "Cork"})\nweather()'),
        ("Zoé", "tool", "06:40\nError: the station is down"),
        ("Zoé", "message", "What do you see? You once wrote:\nlookout (to Zoé):\nfog"),
        ("lookout", "message", "Clear sky."),
        ("Zoé", "message", f"We sail at 06:40.\n{RULE}\nBring coats."),
    ]
    assert mentions(log) == {3: ["lookout"], 4: ["Zoé"]}
    assert reasons(log) == {
        1: "the group chat chose Zoé as the next speaker",
        2: "skipper ran the tool",
        5: "using auto reply",
    }
    assert captions(log) == ["WARNING: the cache is off", "a new chat starts"]
    assert failures(log) == [("Zoé", "weather")]
    assert stop(log) == ("exhausted", "Maximum rounds (4) reached")
    assert log.state_at(4).stop.detail == "Maximum turns (1) reached"


def test_the_end_of_a_nested_chat_is_not_the_end_of_the_run():
    assert stop(opened(source("ag2_console.log").rpartition(">>>>>>>>")[0])) is None


def test_colour_codes_that_lost_their_escape_character():
    assert opened(source("ag2_console.log").replace("\x1b", "")).events == fixture("ag2_console.log").events


def test_old_versions_double_the_header_of_a_result():
    call = f"ada (to bo):\n\n***** Suggested tool Call (c): f *****\nArguments: \n\n1\n{'*' * 38}\n\n{RULE}\n"
    result = f'bo (to ada):\n\nbo (to ada):\n\n***** Response from calling tool "c" *****\n2\n{"*" * 42}\n\n{RULE}\n'
    assert said(opened(call + result)) == [("ada", "tool", "f(1)"), ("ada", "tool", "2")]


def test_a_prompt_for_input_shares_a_line_with_the_next_header():
    prompt = "Replying as bo. Provide feedback to ada. Press enter to skip, or type 'exit' to end the conversation: "
    log = opened(f"ada (to bo):\n\nhi\n\n{RULE}\n{prompt}bo (to ada):\n\n\n\n{RULE}\n{prompt}exit\n")
    assert said(log) == [("ada", "message", "hi"), ("bo", "message", "")]
    assert stop(log) == ("interrupted", "A person typed exit.")


def test_a_log_cut_short_keeps_its_last_message():
    assert said(opened(f"ada (to bo):\n\nhi\n\n{RULE}\nbo (to ada):\n\nI was sa"))[1] == ("bo", "message", "I was sa")


def test_a_traceback_is_a_failed_stop():
    crash = 'Traceback (most recent call last):\n  File "a.py", line 1\nopenai.RateLimitError: slow down\n'
    assert stop(opened(f"ada (to bo):\n\nhi\n\n{RULE}\n{crash}")) == ("failed", "openai.RateLimitError: slow down")


def test_events_of_a_run_are_kept_once():
    log = fixture("ag2_events.jsonl")
    assert said(log) == [
        ("skipper", "message", "When can we sail?"),
        ("system", "note", "Next speaker: Zoé"),
        ("Zoé", "tool", 'tides({"port": "Brest"})'),
        ("Zoé", "tool", "06:40"),
    ]
    assert reasons(log) == {2: "system named it to speak next", 3: "skipper ran the tool"}
    assert stop(log) == ("idle", "No next speaker selected")


def test_runtime_logging_without_the_managers_relays(tmp_path):
    log = fixture("ag2_runtime.log")
    assert [(author, text) for author, _, text in said(log)] == [
        ("skipper", "When can we sail?"),
        ("Zoé", "Any fog?"),
        ("Zoé", "At 06:40."),
    ]
    assert mentions(log) == {1: ["lookout"]}

    events = [json.loads(line) for line in source("ag2_runtime.log").splitlines()[1:]]
    rows = [(e["event_name"], e["source_name"], e.get("agent_class"), e["json_state"]) for e in events]
    with closing(sqlite3.connect(tmp_path / "logs.db")) as database, database:
        database.execute("CREATE TABLE events(event_name, source_name, agent_class_name, json_state)")
        database.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
    assert open_transcript(tmp_path / "logs.db").events == log.events


@pytest.mark.parametrize("after", ["", "\n\nNext speaker: bo\n"])
def test_a_selector_whose_answer_is_empty(after):
    warning = "GroupChat select_speaker failed to resolve the next speaker's name. The call returned:"
    log = opened(f"ada (to chat_manager):\n\nHi.\n\n{'-' * 80}\n{warning}\n{after}\nbo (to chat_manager):\n\nHello.\n")
    assert [text for _, _, text in said(log)] == ["Hi.", "The selector's answer was empty.", "Hello."]
    assert bool(reasons(log)) == bool(after)
