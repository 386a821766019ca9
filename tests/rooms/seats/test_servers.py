"""A model seat, against what real servers send."""

import json

import pytest

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.seats.refusal import Refusal
from tests.rooms.seats.making import calls, in_turn, said, seated
from tests.rooms.seats.server import refuses, says, sends
from tests.rooms.seats.test_model import one_call

TOO_MANY = "The input token count (1091639) exceeds the maximum number of tokens allowed (1048576)."


def routed(words):
    raw = json.dumps({"error": {"message": words}})
    return sends(400, {"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}})


def error_line(words):
    def answer(call):
        call.start(200, {"Content-Type": "text/event-stream"})
        call.wfile.write(f"error: {json.dumps({'code': 500, 'message': words})}\n\ndata: [DONE]\n\n".encode())

    return answer


def test_an_endless_error_is_read_only_so_far(server):
    def endless(call):
        call.start(500, {})
        while True:
            call.wfile.write(b"no " * 20_000)

    _, call = one_call(server, endless)
    assert call.error.startswith("the server answered 500: no no") and call.retries == 2


@pytest.mark.parametrize("reason", ["length", "content_filter", "abort"])
def test_a_reply_that_was_cut_off_is_recorded_and_shown_as_cut(server, cli, reason):
    log, call = one_call(server, says("The cause is", finish=reason))
    assert (said(log), log.messages[1].cut, call.cut) == (["The cause is"], reason, reason)
    _, out, err = cli("run", "launch", "--ticks", 1, *server.flags)
    assert f"cut off: {reason} · The cause is" in out and "1 reply was cut off" in err


@pytest.mark.parametrize(
    "piece",
    [
        "<think>Let me see",
        {"choices": [{"delta": {"reasoning_content": "Let me see"}}]},
        {"choices": [{"delta": {"reasoning": "Let me see"}}]},
        {"usage": {"completion_tokens": 9, "completion_tokens_details": {"reasoning_tokens": 9}}},
    ],
)
def test_a_budget_spent_on_thinking_is_named_with_the_setting(server, piece):
    log, call = one_call(server, says(piece, finish="length"))
    assert said(log) == [] and "thinking" in call.error and "max_tokens" in call.error


def test_what_comes_before_a_lone_closing_tag_is_no_speech(server):
    server.will(says("Hm, `x.\n</think>\nYes."), says("Hm, well", finish="length"), says("Write `</think>` last."))
    log = in_turn(server.seat(), ticks=3).run()
    assert said(log) == ["Yes.", "Write `</think>` last."] and "thinking" in calls(log)[1].error


@pytest.mark.parametrize(("tokens", "is_doubted"), [(2048, True), (9000, False)])
def test_a_prompt_that_the_server_shortened_is_warned_of(server, tokens, is_doubted):
    server.will(says("Fine.", usage=(tokens, 2)))
    (call,) = calls(seated(server.seat(), task="@bo " + "some more words " * 2500).run())
    assert ("may not have seen the start" in call.caption()) == is_doubted


@pytest.mark.parametrize(
    ("body", "headers", "seconds"),
    [
        ("", {"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ("", {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ([{"error": {"details": [{"@type": "google.rpc.RetryInfo", "retryDelay": "3.5s"}]}}], {}, 3.5),
        ("", {"retry-after": "soon"}, None),
    ],
)
def test_the_wait_that_a_server_asks_for(body, headers, seconds):
    assert Refusal(429, body, headers).wait == seconds


def test_a_delay_in_the_body_is_waited_for(server):
    _, call = one_call(server, sends(429, [{"error": {"details": [{"retryDelay": "0.3s"}]}}]), says("Fine."))
    assert (call.reply, call.retries) == ("Fine.", 1) and call.millis >= 300


@pytest.mark.parametrize(
    "full",
    [sends(400, [{"error": {"message": TOO_MANY}}]), routed(TOO_MANY), error_line("Context size has been exceeded.")],
)
def test_a_full_context_is_recognised(server, full):
    server.will(says("One."), says("Two."), full, says("Three."))
    last = calls(in_turn(server.seat(), ticks=3).run())[-1]
    assert last.reply == "Three." and last.dropped


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (routed("API key not valid."), "400: API key not valid."),
        (error_line("The slot is gone."), "reported an error: The slot is gone."),
        (refuses(404, "Resource not found"), "must end in /openai/v1"),
    ],
)
def test_the_servers_own_words_are_given(server, answer, words):
    assert words in one_call(server, answer)[1].error


def test_a_temperature_that_is_rejected_is_dropped_and_said(server):
    _, call = one_call(server, refuses(400, "Unsupported value: 'temperature'"), says("Fine."), temperature=0)
    assert call.reply == "Fine." and "temperature" in call.warning and "temperature" not in server.calls[1].body


@pytest.mark.parametrize("path", ["", "/openai/deployments/x", "/openai/v1?api-version=2024-10-21"])
def test_an_azure_address_of_another_form_is_refused_before_any_call(path):
    with pytest.raises(BadInput, match="end base_url in /openai/v1"):
        seated({"id": "bo", "model": "m", "base_url": f"https://example.openai.azure.com{path}"})


def test_a_passing_fault_or_the_chats_own_words_are_no_full_context():
    late = Refusal(504, {"detail": "context deadline exceeded"})
    echo = Refusal(422, {"detail": [{"msg": "Field required", "input": {"temperature": 0, "text": "context window"}}]})
    assert late.is_retryable and not (late.context_full or echo.context_full or echo.rejects("temperature"))
