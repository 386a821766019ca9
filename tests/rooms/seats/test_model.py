import json
import sys
import threading
import time

import pytest

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.experiments.costs import call_rows
from jamroom.rooms.transcript.reader import open_transcript
from tests.rooms.seats.making import calls, eventually, in_turn, passes, said, seated
from tests.rooms.seats.server import cut, hangs, refuses, says, sends

FULL = {
    "llama-server": sends(400, {"error": {"code": 400, "message": "no", "type": "exceed_context_size_error"}}),
    "openai": sends(400, {"error": {"message": "no", "code": "context_length_exceeded"}}),
    "bare-detail": sends(400, {"detail": "You asked for 2100 tokens, and 2048 fit."}),
    "mid-stream": cut({"error": {"code": 500, "message": "Context size has been exceeded."}}),
}


def one_call(server, *answers, **keys):
    server.will(*answers)
    log = seated(server.seat(**keys)).run()
    (call,) = calls(log)
    return log, call


def test_a_reply_is_said_and_recorded_with_the_exact_prompt(server):
    log, call = one_call(server, says("Tests ", "pass\u2028☕."), temperature=0, max_tokens=9)
    body = server.calls[0].body
    assert said(log) == [call.reply] == ["Tests pass\u2028☕."]
    assert list(call.prompt) == [(message["role"], message["content"]) for message in body["messages"]]
    assert (body["model"], body["temperature"], body["max_tokens"]) == ("tiny", 0, 9)
    used = log.summary.usage["bo"]
    assert (used.calls, used.tokens_in, used.tokens_out, call.estimated) == (1, 11, 7, False)
    assert used.millis > 0


def test_a_reply_streams_before_it_is_whole(server):
    seen, shown = threading.Event(), []
    server.will(says("bo: Tests ", seen, "pass."))
    room = seated(server.seat())
    reply = room.seats["bo"].answer(room.begin(), lambda text: (shown.append(text), seen.set()))
    assert (shown[0], reply.text) == ("Tests", "Tests pass.")


@pytest.mark.parametrize(
    "answer",
    [
        says("Yes.", finish=None),
        says("Yes.", done=False),
        says({"choices": [{"delta": {"role": "assistant", "content": None}}]}, "Yes."),
        says({"choices": [{"delta": {"content": [{"type": "text", "text": "Yes."}]}}]}),
        sends(200, {"choices": [{"message": {"role": "assistant", "content": "Yes."}}]}),
        sends(200, ': wait\r\n\r\ndata:{"choices":[{"delta":{"content":"Yes."}}]}\r\n\r\ndata: [DONE]'),
    ],
)
def test_servers_end_and_shape_their_replies_differently(server, answer):
    assert said(one_call(server, answer)[0]) == ["Yes."]


def test_a_call_is_priced_with_its_cached_tokens(server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
    answer = sends(200, {"choices": [{"message": {"role": "assistant", "content": "Yes."}}], "usage": usage})
    (row,) = call_rows(one_call(server, answer, model="gpt-4o-2024-08-06")[0])
    assert (row.tokens_cached, row.cost) == (400, pytest.approx(0.003))


def test_unreported_usage_is_estimated_so_that_a_budget_still_holds(server):
    _, call = one_call(server, says("x" * 40, usage=None))
    assert (call.estimated, call.tokens_out) == (True, 10)


@pytest.mark.parametrize(
    ("refusal", "gone", "kept"),
    [
        ("Unknown field stream_options", "stream_options", "max_tokens"),
        ("Use 'max_completion_tokens' instead.", "max_tokens", "max_completion_tokens"),
    ],
)
def test_a_rejected_parameter_is_mended_once(server, refusal, gone, kept):
    server.will(refuses(400, refusal), says("Yes."))
    assert said(in_turn(server.seat(max_tokens=9), ticks=2).run()) == ["Yes.", "Yes."]
    assert [(gone in call.body, call.body.get(kept)) for call in server.calls[1:]] == [(False, 9)] * 2


def test_429_waits_as_long_as_retry_after_says(server):
    log, call = one_call(server, refuses(429, Retry_After="0.3"), says("Yes."))
    assert (said(log), call.retries) == (["Yes."], 1)
    assert call.millis >= 300


def test_a_wait_beyond_the_timeout_names_the_refusal(server):
    _, call = one_call(server, refuses(429, "slow down", Retry_After="30"), timeout=1.5)
    assert "which is past its timeout; the server answered 429: slow down" in call.error
    assert len(server.calls) == 1


def test_a_passing_500_is_retried(server):
    assert said(one_call(server, refuses(500), refuses(503), says("Yes."))[0]) == ["Yes."]


@pytest.mark.parametrize(
    ("answer", "requests", "error"),
    [
        (refuses(500, "out of memory"), 3, "the server answered 500: out of memory"),
        (refuses(401, "bad key"), 1, "the server answered 401: bad key"),
        (refuses(429, "too many tokens a minute"), 3, "the server answered 429: too many tokens a minute"),
        (sends(404, {"detail": "Not Found"}), 1, "the server answered 404: Not Found"),
        (sends(307, "", Location="/elsewhere"), 1, "the server answered 307"),
        (sends(200, "<html>Welcome</html>"), 1, "not a chat completion: <html>Welcome</html>"),
        (sends(200, {"status": "ok"}), 1, "cut before the reply ended"),
        (sends(200, "data: ", Content_Length=99), 1, "cut before the reply ended"),
        (says(finish="length"), 1, "ran out of tokens before it said anything (max_tokens)"),
        (lambda call: None, 3, "no answer from http://127.0.0.1"),
    ],
)
def test_a_failure_is_recorded_and_passes_the_turn(server, answer, requests, error):
    log, call = one_call(server, answer)
    assert error in call.error
    assert (said(log), passes(log), len(server.calls)) == ([], [call.error], requests)


def test_a_cut_stream_is_kept_but_not_said(server):
    log, call = one_call(server, cut("Do not ", "ship unless"))
    assert (said(log), call.reply, call.error) == (
        [],
        "Do not ship unless",
        "the stream was cut before the reply ended",
    )


def test_a_hang_times_out(server):
    assert one_call(server, hangs, timeout=0.2)[1].error == "no reply within 0.2 s (timeout)"


def test_the_timeout_covers_a_reply_that_never_ends(server):
    def drips(call):
        call.start(200, {})
        while True:
            call.event({"choices": [{"delta": {"content": "and "}}]})
            time.sleep(0.02)

    assert one_call(server, drips, timeout=0.3)[1].error.endswith("reply within 0.3 s (timeout)")


def test_seats_share_a_client_only_if_they_share_a_key(server, monkeypatch):
    import openai

    made, make = [], openai.AsyncOpenAI
    monkeypatch.setattr(openai, "AsyncOpenAI", lambda **keys: made.append(make(**keys)) or made[-1])
    monkeypatch.setenv("CYS_KEY", "a-key-of-its-own")
    server.will("Yes.")
    seats = server.seat(id="ada"), server.seat(id="cy", api_key_env="CYS_KEY"), server.seat(id="bo")
    room = in_turn(*seats, ticks=3, task="Go.")
    room.run()
    room.close()
    keyed = {call.text.split()[2] for call in server.calls if "its-own" in call.headers["Authorization"]}
    assert len(keyed) == 1 and "cy" in keyed.pop() and len({call.seat for call in calls(room.log)}) == 3
    assert len(made) == 2 and eventually(lambda: all(client.is_closed() for client in made))


def test_closing_from_another_thread_hangs_up(server):
    server.will(hangs)
    room = seated(server.seat())
    waiting = threading.Thread(target=room.run)
    waiting.start()
    eventually(lambda: server.calls)
    room.seats["bo"].close()
    waiting.join(20)
    assert passes(room.log) == ["the room was closed"]
    assert server.hung_up.wait(20)


@pytest.mark.parametrize("full", FULL.values(), ids=FULL)
def test_a_full_context_drops_the_oldest_messages_and_remembers(server, full):
    server.will(lambda call: full(call) if call.text.count("filler") > 10 else "Yes.")
    cues = [{"tick": tick, "text": f"filler {tick:02}"} for tick in range(1, 21)]
    log = in_turn(server.seat(), ticks=22, cues=cues).run()
    first, second = calls(log)
    assert said(log)[-2:] == ["Yes.", "Yes."]
    assert (first.dropped, first.retries, second.retries) == (12, 2, 0)
    assert "filler 11" not in first.prompt[-1][1]
    assert "filler 12\n" in first.prompt[-1][1]


def test_a_context_too_small_for_one_message_fails(server):
    assert "no older message left to drop" in one_call(server, FULL["openai"])[1].error


def test_repeated_failure_stops_the_room_with_its_transcript_whole(server, tmp_path):
    server.will(refuses(401, "bad key"))
    room = in_turn(server.seat(), {"id": "ada", "script": ["Hello."], "repeat": True})
    room.save(tmp_path / "run.jsonl")
    stop = room.run().summary.stop
    assert stop.reason == "failed"
    assert stop.detail == "bo failed 3 times in a row (max_failures). Last error: the server answered 401: bad key."
    assert open_transcript(tmp_path / "run.jsonl").events == room.log.events
    assert json.loads((tmp_path / "run.jsonl").read_text().splitlines()[-1])["reason"] == "failed"


@pytest.mark.parametrize("seats", [1, 2, 5])
def test_a_dead_server_is_a_failure_and_not_an_idle_room(server, seats):
    server.will(refuses(401))
    log = in_turn(*(server.seat(f"a{number}") for number in range(seats))).run()
    assert (log.summary.stop.reason, len(server.calls)) == ("failed", 3)


def test_a_success_clears_the_count_of_failures(server):
    server.will(*[refuses(401), refuses(401), says("Yes.")] * 2)
    summary = in_turn(server.seat(), ticks=6).run().summary
    assert (summary.stop.reason, summary.usage["bo"].failures) == ("exhausted", 4)


def test_the_token_budget_stops_the_room(server):
    stop = in_turn(server.seat(), server.seat("cy"), policy={"token_budget": 50}).run().summary.stop
    assert (stop.reason, stop.detail) == ("exhausted", "54 tokens are spent, of 50 (token_budget).")


def test_a_room_that_ends_by_itself_is_not_also_out_of_tokens(server):
    log = in_turn(server.seat(), policy={"token_budget": 1, "stop_on": ["Fine"]}).run()
    assert log.summary.stop.reason == "finished"


def test_a_missing_extra_gets_one_message(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai.resources.chat", None)
    with pytest.raises(BadInput, match="from the llm extra"):
        seated(server.seat())


@pytest.mark.parametrize("words", [(), ("Let me look.",)])
def test_a_tool_call_is_shown_and_is_no_blank_reply(server, words):
    calling = {"index": 0, "id": "c1", "function": {"name": "lookup", "arguments": '{"q": "@ada"}'}}
    log, _ = one_call(server, says(*words, {"choices": [{"delta": {"tool_calls": [calling]}}]}, finish="tool_calls"))
    tool, *spoken = log.messages[1:]
    assert (tool.kind, tool.text, tool.audience) == ("tool", 'lookup({"q": "@ada"})', ("bo",))
    assert [message.text for message in spoken] == list(words)
    excuses = [(event.detail, event.blank) for event in log.events if hasattr(event, "blank")]
    assert excuses == ([] if words else [("it only called lookup, and this seat has no tools", False)])
