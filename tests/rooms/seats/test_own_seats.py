"""A room's own prompts, request fields, tools, teammates as tools, memory and score."""

import json
from pathlib import Path

import pytest

import jamroom
from jamroom.engine.core.events import MessagesSummarised
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.seats.seating import seats_for
from tests.rooms.seats.making import calls, in_turn, passes, room_file, said, seated
from tests.rooms.seats.server import refuses, says

TOOLS = '''
import time
from typing import Literal

def stock(item: str, boxes: int = 1, shop: Literal["north", "south"] = "north"):
    """How many are left.

    item: What to count
    """
    return {"left": {"nuts": 7}[item] * boxes}

def slow():
    time.sleep(60)

def score(log, case):
    return {"correct": False, "lines": len(log.messages)}
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tools.py").write_text(TOOLS)


def calling(*wanted):
    listed = [
        {"index": n, "id": f"c{n}", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(wanted)
    ]
    return says({"choices": [{"delta": {"tool_calls": listed}}]}, finish="tool_calls")


def test_templates_replace_the_wording_and_a_row_stays_text(server, cli):
    Path("rows.jsonl").write_text(json.dumps({"Secret word": "{{ 7 * 7 }} {% if"}))
    top = 'task = "Go."\ncases = "rows.jsonl"\npolicy.speaker = "blind"\n'
    top += 'prompts.system = "{{ agent }}: {{ secret_word }}"'
    own = server.seat("cy", system="", turn="{{ task }} {{ lines | last }}", **{"request.top_p": 0.9})
    assert cli("run", room_file(Path(), server.seat(), own, top=top), "--trust")[0] == 0
    bo, cy = (call.body for call in server.calls)
    assert bo["messages"][0] == {"role": "system", "content": "bo: {{ 7 * 7 }} {% if"} and "top_p" not in bo
    assert (cy["messages"], cy["top_p"]) == ([{"role": "user", "content": "Go. [0] operator: Go."}], 0.9)


def test_the_prompts_that_new_writes_out_are_the_defaults(server, cli):
    assert cli("new", "mine.toml", "--from", "telephone", "--prompts")[0] == 0
    for room in ("telephone", "mine.toml"):
        assert cli("run", room, "--ticks", 3, "--trust", *server.flags)[0] == 0
    assert "[prompts]" in Path("mine.toml").read_text() and server.calls[0].body == server.calls[1].body


def test_a_template_that_fails_while_playing_names_its_line(server):
    log = seated(server.seat(turn="Hello\n{{ turn.view[5].text }}")).run()
    assert "prompts.turn, line 2 of the template" in passes(log)[0] and not server.calls


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"asks": ["boo"]}, 'unknown agent "boo"'),
        ({"asks": ["bo"]}, "cannot ask itself"),
        ({"tools": ["tools.py:left"]}, "has no function left"),
        ({"tools": ["gone.py:stock"]}, "cannot read"),
        ({"tools": ["stock"]}, "name a file and a function"),
        ({"tools": ["tools.py:stock", "more.py:stock"]}, "the same name"),
        ({"system": "a\n{% if %}"}, "line 2 of the template"),
        ({"turn": "{{ line }}"}, 'Did you mean "lines"?'),
        ({"turn": "{{ turn.veiw }}"}, 'Did you mean "turn.view"?'),
        ({"turn": "{{ lines.__class__ }}"}, "may not use"),
        ({"turn": "{% include 'tools.py' %}"}, "cannot read other files"),
        ({"request.stream": False}, 'decides "stream" itself'),
    ],
)
def test_check_names_a_fault(cli, keys, named):
    status, _, err = cli("check", room_file(Path(), {"id": "bo", **keys}))
    assert status == 2 and named in err


def test_a_model_calls_tools_and_alone_reads_the_results(server):
    wanted = ['{"item": "nuts", "boxes": "2"}', '{"item": "figs"}', '{"itm": 1}', '{"item": ']
    server.will(calling(*(("stock", each) for each in wanted), ("nope", "{}")), says("Fourteen."))
    log = seated(server.seat(tools=["tools.py:stock"]), {"id": "cy"}).run()
    function = server.calls[0].body["tools"][0]["function"]
    assert function["description"].startswith("How many") and function["parameters"] == {
        "type": "object",
        "required": ["item"],
        "properties": {
            "item": {"type": "string", "description": "What to count"},
            "boxes": {"type": "integer"},
            "shop": {"enum": ["north", "south"]},
        },
    }
    results = server.calls[1].body["messages"][3:]
    assert results[0] == {"role": "tool", "tool_call_id": "c0", "content": '{"left":14}'}
    for result, cause in zip(results[1:], ["(tools.py, line 10)", '"itm"', "not valid JSON", "no tool"], strict=True):
        assert cause in result["content"]
    assert [message.text for message in log.view("cy")] == ["@bo well?", "Fourteen."]
    assert len(log.view("bo")) == 12 and not any(call.error for call in calls(log))


def test_tools_need_consent_and_a_slow_one_is_ended(cli):
    bo = {"id": "bo", "tools": ["tools.py:slow"], "script": ["!call slow\nStill here."]}
    room = room_file(Path(), bo, top='task = "@bo well?"\npolicy.tool_timeout = 0.3')
    assert "call its slow" in cli("run", room)[2]
    call, result, after = said(jamroom.load(room, trust=True).run())
    assert (call, after) == ("slow()", "Still here.") and result.startswith("no reply within 0.3 s (timeout)")


def test_rounds_are_bounded_even_between_teammates_that_ask_each_other(server):
    server.will(calling(("ask_bo", "Well?"), ("ask_cy", '{"question": "Well?"}')))
    agents = server.seat(asks=["cy"]), server.seat("cy", asks=["bo"])
    log = seated(*agents, policy={"max_tool_rounds": 2}).run()
    assert len(server.calls) == 3 + 3 + 1 and server.calls[-1].body["tool_choice"] == "none"
    assert "max_tool_rounds" in passes(log)[0]


def test_a_teammate_gets_only_the_question(server):
    server.will(says("Tuesday."))
    boss = {"id": "bo", "asks": ["cy", "di"], "script": ["!call ask_cy Which day?\n!call ask_di Where?\nNoted."]}
    others = server.seat("cy"), {"id": "di", "script": ["Oslo.", "Second."]}
    log = in_turn(boss, *others, ticks=3).run()
    assert "Which day?" in server.calls[0].text and "well?" not in server.calls[0].text
    assert [m.text for m in log.view("di")] == ["@bo well?", "Where?", "Oslo.", "Noted.", "Tuesday.", "Second."]


def test_asking_cannot_get_round_a_blind_round():
    agents = {"id": "bo", "asks": ["cy"], "script": ["!call ask_cy Yours?\nRed."]}, {"id": "cy", "script": ["Blue."]}
    log = seated(*agents, policy={"speaker": "blind"}).run()
    assert said(log)[1:] == ["nobody can be asked in a blind round", "Red.", "Blue."]


def test_a_function_calls_a_simulated_teammate():
    room = room_file(Path(), {"id": "bo", "asks": ["cy"]}, {"id": "cy", "brief": "The shop opens at nine."})

    def boss(turn):
        return f"I hear: {turn.results[0].text}" if turn.results else "!call ask_cy When does the shop open?"

    assert "opens at nine" in said(jamroom.load(room, agents={"bo": boss}).run())[-1]


def test_a_summary_stands_in_for_what_left_the_window(server, cli):
    def answer(call):
        return "The code is 4711." if "forgotten" in call.text else "Fine."

    server.will(answer, refuses(400), answer)
    agents = server.seat(window=2, memory="summary"), {"id": "cy", "script": ["Hm."], "repeat": True}
    room = in_turn(*agents, ticks=5, task="Remember 4711 and the heron.")
    room.save("run.jsonl")
    log = room.run()
    assert "4711" not in server.calls[2].text and "heron" in server.calls[3].text  # a failed summary is tried again
    assert "The code is 4711." in server.calls[4].text and "heron" not in server.calls[4].text
    assert log.view_on_turn("bo", 5).hidden() == {"summarised": 3}
    assert [log.lazy_view("bo", log.head).cause(seq) for seq in (2, 3, 4)] == ["summarised", "window", ""]
    assert jamroom.trace(log, "4711").seen["bo"].at_last_turn
    assert jamroom.trace(log, "heron").seen["bo"].cause == "summarised"
    assert "┆ The code is 4711." in cli("show", "run.jsonl", "--as", "bo")[1]
    view = [(message.kind, message.text) for message in log.view("bo")]
    assert view == [("summary", "The code is 4711."), ("message", "Hm."), ("message", "Fine.")]
    printed = map(json.loads, cli("show", "run.jsonl", "--as", "bo", "--json")[1].splitlines())
    assert [(message["kind"], message["text"]) for message in printed] == view


@pytest.mark.parametrize("name", ["launch", "incident", "jam", "hive", "riff", "crew", "studio", "werewolf"])
def test_every_kind_of_room_forks_true_with_summaries_and_teammates(name):
    first, second = list(jamroom.load(name).log.head.roster.agents)[:2]
    settings = {"agents.*.memory": "summary", "agents.*.window": 2, f"agents.{first}.asks": [second]}
    log = jamroom.load(name, settings=settings, ticks=24).run()
    assert any(type(event) is MessagesSummarised for event in log.events)
    assert Fork(parent=log, tick=log.ticks // 2).open(seats_for(log.header.room, "")).run().events == log.events


def test_the_score_is_in_the_transcript_and_a_fork_gets_its_own(cli):
    scored = ("launch", "--ticks", 4, "--set", "score=tools.py:score", "--trust")
    assert cli("run", *scored, "--save", "run.jsonl")[0] == 0
    assert "correct false · lines 5" in cli("report", "run.jsonl")[1]
    forked = cli("fork", "run.jsonl", "--at", 4, "--ticks", 6, "--trust", "--json")[1]
    assert json.loads(forked)["result"]["lines"] == 7


@pytest.mark.parametrize(
    ("reply", "price"),
    [
        ("Deal.", 150),
        ("It's a deal at $150!", 150),
        ("No deal.", None),
        ("Deal, if it is $140.", None),
        ("Deal?", None),
    ],
)
def test_a_bargain_is_read_from_the_talk(reply, price):
    agents = {"seller": lambda turn: "Not $100. I want $150.", "buyer": lambda turn: reply}
    assert jamroom.load("bargain", agents=agents).run().summary.result.get("price") == price
