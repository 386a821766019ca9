"""`jamroom calls`, prices, and `trace` over a folder."""

import csv
import json
import re
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price

import jamroom
from jamroom.engine.core.events import Exchange
from jamroom.engine.core.spec import Agent, RoomSpec
from jamroom.engine.llm import prices
from jamroom.engine.llm.api import TokenCounts
from jamroom.engine.llm.prices import price
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.rooms.experiments.costs import call_rows
from jamroom.rooms.export.registry import export
from tests.engine.test_threads import Program, result, user

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
LEAD, SCOUT = "You are lead. Delegate, then decide.", "Search well. Never book anything yourself."


class BilledProgram(Program):
    """Its lead uses a model that has a price, and its scouts use one that has none."""

    def send(self, kind, body, response, **known):
        model = "home-made" if body["messages"][0]["content"] == SCOUT else "gpt-4o-2024-08-06"
        super().send(kind, body | {"model": model}, response | {"usage": USAGE}, **known)


def two_chats():
    """In each, the lead asks (ticks 1, 5), a scout makes two calls, and the lead decides (ticks 4, 8)."""
    program = BilledProgram()
    for village, wish in (("Aston", "It must have a ramp."), ("Birley", "We want a stage.")):
        lead, task = user(f"Find a hall in {village} for our supper. {wish}"), f"List the halls for hire in {village}."
        program.ask(LEAD, lead, ("task", {"description": task, "subagent_type": "scout"}), session=village)
        scout = program.ask(SCOUT, user(task), ("search", {"q": f"{village} halls"}), session=village)
        report = f"{village} has one hall, behind the church."
        program.ask(SCOUT, result(scout, f"Directory page about {village}."), report, session=village)
        program.ask(LEAD, result(lead, report), f"Take the one in {village}.", session=village)
    return program.log


@pytest.fixture
def saved(tmp_path):
    export(two_chats(), tmp_path / "run.jsonl")
    return tmp_path / "run.jsonl"


def rows_of(cli, *arguments):
    status, out, _ = cli("calls", *arguments, "--json")
    assert not status
    return [json.loads(row) for row in out.splitlines()]


def test_each_call_has_its_place_tokens_and_cost(cli, saved):
    lead, scout, *_ = rows = rows_of(cli, saved)
    assert sum(lead.pop("parts").values()) == pytest.approx(1, abs=0.001)
    assert lead == {
        "tick": 1, "agent": "lead", "chat": 1, "thread": 1, "parent": None, "model": "gpt-4o-2024-08-06",
        "tokens_in": 1000, "tokens_cached": 400, "tokens_out": 100, "millis": None,
        "cost": pytest.approx((600 * 2.5 + 400 * 1.25 + 100 * 10) / 1e6),
    }  # fmt: skip
    assert (scout["parent"], scout["cost"], list(scout["parts"])) == (
        1,
        None,
        ["system", "tools", "messages", "results"],
    )
    assert rows_of(cli, saved, "--chat", 2) == rows[4:]
    assert [row["tick"] for row in rows_of(cli, saved, "--sort", "cost")] == [1, 4, 5, 8, 2, 3, 6, 7]
    assert rows_of(cli, saved, "--name", "finder=Search well")[1]["agent"] == "finder"


def test_the_tree_says_what_its_total_leaves_out(cli, saved):
    out = cli("calls", saved)[1]
    assert "2  ├ scout" in out and "3  │ scout" in out and "chat 2  Find a hall in Birley" in out
    assert "$0.0120 at list prices, for 4 of the calls: no price is known for home-made" in out


def test_a_csv_keeps_names_as_text_and_unknowns_empty(cli, saved, tmp_path):
    cli("calls", saved, "--csv", tmp_path / "calls.csv", "--name", "=1+1=Search")
    assert not (tmp_path / "calls.csv").exists()
    cli("calls", saved, "--csv", tmp_path / "calls.csv", "--name", "-1+1=Search")
    scout = list(csv.DictReader((tmp_path / "calls.csv").read_text().splitlines()))[1]
    assert (scout["agent"], scout["cost"], scout["tools"]) == ("'-1+1", "", "0.0")
    assert cli("calls", saved, "--csv", saved, "--force")[0] == 2


@pytest.mark.parametrize(("flags", "said"), [("--sort size", "key to sort by"), ("--chat 3", "It holds 2 chats")])
def test_a_wrong_flag_is_named(cli, saved, flags, said):
    status, _, error = cli("calls", saved, *flags.split())
    assert status == 2 and said in error


@pytest.mark.parametrize(
    "call", [("", 9, 9), ("home-made", 9, 9), ("deepseek-r1:7b", 9, 9), ("gpt-4o", None, 9), ("gpt-4o", 9, 9, 50)]
)
def test_what_cannot_be_priced_is_unknown(call):
    assert price(call[0], TokenCounts(*call[1:])) is None


@pytest.mark.parametrize("model", ["gpt-4o", "claude-haiku-4-5", "gemini-2.5-pro", "deepseek-chat"])
@pytest.mark.parametrize("size", [900, 300_000])
def test_a_price_is_the_librarys_whether_its_rates_are_flat_or_not(model, size):
    usage = Usage(input_tokens=size, output_tokens=70, cache_read_tokens=500, cache_write_tokens=200)
    when = datetime(2026, 3, 2, 16, 29, tzinfo=UTC)
    listed = calc_price(usage, model, provider_id="litellm", genai_request_timestamp=when).total_price
    assert price(model, TokenCounts(size, 70, 500, 200), when.timestamp()) == pytest.approx(float(listed))


@pytest.mark.parametrize("time", [None, 600.0, 1e18])
def test_a_call_with_no_date_is_priced_on_a_fixed_day(monkeypatch, time):
    asked, tokens = set(), TokenCounts(900, 70)

    def noting(*arguments, genai_request_timestamp, **keys):
        asked.add(genai_request_timestamp)
        return calc_price(*arguments, genai_request_timestamp=genai_request_timestamp, **keys)

    monkeypatch.setattr("genai_prices.calc_price", noting)
    prices._flat_rates.cache_clear()
    assert price("deepseek-chat", tokens, time)
    assert asked == {datetime(2026, 12, 31, 12, tzinfo=UTC)}


def test_a_broken_cache_is_priced():
    program, manual = Program(), " ".join(f"Pitch {n} costs {n + 9} pounds a night." for n in range(200))
    for n, question in enumerate(["Price for pitch 3?", "Are dogs allowed on site?", "When is check-out?"]):
        system = {"role": "system", "content": f"Request 9f3a{n}c77e1. You run a campsite.\n{manual}"}
        usage = {"prompt_tokens": 2000, "completion_tokens": 5}
        response = {"choices": [{"message": {"role": "assistant", "content": f"Answer {n}."}}], "usage": usage}
        program.send("chat", {"model": "gpt-4o-2024-08-06", "messages": [system, *user(question)]}, response)
    (found,) = program.log.findings
    tokens = int(re.search(r"About ([\d,]+) tokens", found.detail)[1].replace(",", ""))
    assert f"saved about ${tokens * (2.5 - 1.25) / 1e6:.4f} at" in found.detail


def test_a_chat_keeps_its_ticks_and_what_crossed_into_it(cli, tmp_path):
    program = Program()
    program.ask("You are Desk.", user("Send it to me. I live at 14 Birch Road, Leeds."), "Noted.", session="ann")
    memory = "You are Desk.\n<memories>\n- Address: 14 Birch Road, Leeds\n</memories>"
    program.ask(memory, user("Where is my new kettle?"), "On its way.", session="bob")
    export(program.log, path := tmp_path / "desk.jsonl")
    assert [row["tick"] for row in rows_of(cli, path, "--chat", 2)] == [2]
    assert "my new kettle" in cli("show", path, "--chat", 2, "--prompt", 2)[1]
    second = jamroom.open_transcript(path, chat=2)
    (found,) = second.findings
    assert (found.kind, found.call) == ("crossed_chats", 2) and "Birch" in second.calls[0].spans[found.span].text
    assert not jamroom.open_transcript(path, chat=1).findings


def test_what_a_history_lost_is_not_counted_against_the_messages_from_others(cli, tmp_path):
    program = Program()
    talk = program.ask(LEAD, user("Find a hall for our supper."), ("search", {"q": "halls"}))
    talk = program.ask(LEAD, result(talk, "The school has a hall."), ("search", {"q": "barns"}))
    program.ask(LEAD, result([talk[0], talk[-1]], "There is no barn."), "Take the school's.")
    export(program.log, tmp_path / "run.jsonl")
    out = cli("report", tmp_path / "run.jsonl")[1]
    assert "1 of 1 message from others\n" in out and "its history later had 2 messages dropped, counting its own" in out


CLAUDE_CODE = [
    {"sessionId": "s", "uuid": "a", "type": "user", "message": {"role": "user", "content": "Hello."}},
    {
        "sessionId": "s", "uuid": "b", "parentUuid": "a", "type": "assistant",
        "message": {
            "role": "assistant", "content": "Good day.", "model": "claude-haiku-4-5-20251001",
            "usage": {
                "input_tokens": 400, "cache_read_input_tokens": 400, "cache_creation_input_tokens": 200,
                "output_tokens": 100,
            },
        },
    },
]  # fmt: skip
CODEX_USAGE = {"input_tokens": 1000, "cached_input_tokens": 400, "output_tokens": 100}
CODEX = [
    {"type": "session_meta", "payload": {}},
    {"type": "turn_context", "payload": {"model": "gpt-5-codex"}},
    {"type": "response_item", "payload": {"type": "message", "role": "assistant", "content": "Good day."}},
    {
        "type": "event_msg",
        "payload": {"type": "token_count", "info": {"total_token_usage": CODEX_USAGE, "last_token_usage": CODEX_USAGE}},
    },
]


@pytest.mark.parametrize(
    ("lines", "millionths"), [(CLAUDE_CODE, 400 + 400 * 0.1 + 200 * 1.25 + 500), (CODEX, 750 + 400 * 0.125 + 1000)]
)
def test_a_coding_agents_log_is_priced_by_the_model_that_it_names(cli, tmp_path, lines, millionths):
    (tmp_path / "log.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    (row,) = rows_of(cli, tmp_path / "log.jsonl")
    assert (row["tokens_in"], row["tokens_cached"], row["cost"]) == (1000, 400, pytest.approx(millionths / 1e6))


def test_a_live_seat_is_priced_only_by_counts_that_its_server_gave(cli, launch):
    room = RoomSpec(name="live", agents=(Agent(id="ada", model="openai/gpt-4o-2024-08-06"),))
    prompt = (("system", "abc"), ("user", "d"))
    calls = [Exchange(t, "ada", prompt=prompt, tokens_in=1000, tokens_out=100, estimated=t == 2) for t in (1, 2)]
    counted, guessed = call_rows(Log.of(Header(room), calls))
    assert (counted.cost, counted.parts["system"]) == (pytest.approx(0.0035), 0.75)
    assert (guessed.tokens_in, guessed.cost) == (None, None)
    assert "no calls of a model" in cli("calls", launch)[2]


def test_a_folder_is_traced_run_by_run(cli, saved, launch, tmp_path):
    (tmp_path / "broken.json").write_text("{")
    status, out, error = cli("trace", tmp_path, "have a ramp", "--json")
    assert not status and "broken.json" in error
    assert [(run["file"], run["messages"]) for run in map(json.loads, out.splitlines())] == [
        (str(launch), 0), (str(saved), 1),
    ]  # fmt: skip
    assert "It is in 1 of 2 runs" in cli("trace", tmp_path, "have a ramp")[1]


def test_a_trace_is_priced_with_its_cached_tokens(cli, tmp_path):
    observation = {
        "id": "a", "traceId": "t", "type": "GENERATION", "model": "gpt-4o-2024-08-06", "input": user("Hello there."),
        "startTime": "2026-01-05T10:00:00Z", "output": {"role": "assistant", "content": "Good day."},
        "usageDetails": {"input": 600, "input_cached_tokens": 400, "output": 100},
    }  # fmt: skip
    (tmp_path / "trace.json").write_text(json.dumps({"observations": [observation]}))
    (row,) = rows_of(cli, tmp_path / "trace.json")
    assert (row["tokens_in"], row["tokens_cached"], row["cost"]) == (1000, 400, pytest.approx(0.003))
