import json
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from jamroom.engine.llm.request import APIS, Request
from jamroom.engine.llm.stream import STREAM_CUT, ReplyStream
from jamroom.rooms.recording.forking import ProgramFork
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.loader import Options
from tests.recording.conftest import fork_of, post_json, said
from tests.recording.model import gemini_chunk

GEMINI = APIS["gemini"]
KEY = "gem-0123456789abcdef"
FORMS = ["generateContent?", "streamGenerateContent?alt=sse&", "streamGenerateContent?"]
ASKED = {"role": "user", "parts": [{"text": "Is the kiln hot?"}]}
SYSTEM = {"parts": [{"text": "You are Ada. You mind the kiln."}]}
USAGE = {"promptTokenCount": 90, "cachedContentTokenCount": 60, "candidatesTokenCount": 7, "thoughtsTokenCount": 20}


def ask(session, *contents, form=FORMS[0]):
    """Returns the parts of the reply, as a client would put them together."""
    url = f"{session.recording.variables['GOOGLE_GEMINI_BASE_URL']}/v1beta/models/flash:{form}key={KEY}"
    body = json.dumps({"systemInstruction": SYSTEM, "contents": contents}).encode()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, body, timeout=20) as answer:
        text = answer.read().decode()
    if "sse" in form:
        chunks = [json.loads(line.removeprefix("data: ")) for line in text.splitlines() if line]
    else:
        chunks = json.loads(text) if "stream" in form else [json.loads(text)]
    return [part for chunk in chunks for each in chunk.get("candidates", ()) for part in each["content"]["parts"]]


def call(kiln, **more):
    return {"functionCall": {"name": "read", "args": {"kiln": kiln}, **more}}


def result(text, **more):
    return {"functionResponse": {"name": "read", "response": {"result": text}, **more}}


@pytest.mark.parametrize("form", FORMS)
def test_a_call_is_recorded_and_replayed_in_any_form(start, model, form):
    parts = [{"text": "Let me see.", "thought": True}, {"text": "It is hot.", "thoughtSignature": "c2ln"}]
    model.reply = lambda body: [gemini_chunk(*parts, finishReason="STOP") | {"usageMetadata": USAGE}]
    photo = {"inlineData": {"mimeType": "image/png", "data": "QUJD" * 100}}
    asked = {"role": "user", "parts": [{"text": f"Is it hot? I use {KEY}"}, photo]}
    session = start()
    assert ask(session, asked, form=form) == parts
    log = session.end()
    assert said(log) == [("user", "Is it hot? I use [key hidden]\n[image/png, 300 bytes]"), ("Ada", "It is hot.")]
    exchange, lineage = log.calls.exchanges[0], log.calls[0].lineage
    assert (exchange.tokens_in, exchange.tokens_out, exchange.error) == (90, 27, "")
    assert (lineage.model, lineage.cached) == ("flash", 60)
    assert KEY not in session.path.read_text() and "QUJD" not in session.path.read_text()
    assert "model" not in model.bodies[0]
    assert ask(start(fork=fork_of(log)), asked, form=form) == parts and len(model.bodies) == 1


def test_a_fork_edits_a_reply_adds_a_line_and_changes_the_model_in_the_path(start, model):
    session = start()
    ask(session, ASKED)
    change = Change(tick=1, edit="It is cold.", say="Mind the door.", options=Options(model="models/pro"))
    fork = start(fork=ProgramFork(session.end(), "run.jsonl", change))
    parts = ask(fork, ASKED, form=FORMS[1])
    assert parts == [{"text": "It is cold."}]
    ask(fork, ASKED, {"role": "model", "parts": parts}, {"role": "user", "parts": [{"text": "Then light it."}]})
    assert model.paths[1] == f"/v1beta/models/pro:generateContent?key={KEY}" and "model" not in model.bodies[1]
    assert model.bodies[1]["contents"][-1] == {"role": "user", "parts": [{"text": "[operator]: Mind the door."}]}


@pytest.mark.parametrize("form", FORMS)
def test_a_held_call_is_answered_by_hand(start, model, form):
    session = start(holding=True)
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(ask, session, ASKED, form=form)
        while not (session.recording.held or answer.done()):
            time.sleep(0.005)
        session.recording.release(session.recording.held[0], "Stone cold.")
    assert answer.result() == [{"text": "Stone cold."}] and not model.bodies


@pytest.mark.parametrize(
    ("replied", "resent", "results"),
    [
        ([call(1), call(2)], [call(1), call(2)], [result("900 C"), result("20 C")]),
        ([call(1, id="a"), call(2, id="b")], [call(1, id="a"), call(2, id="b")], [result("900 C"), result("20 C")]),
        ([call(1), call(2)], [call(1, id="a"), call(2, id="b")], [result("20 C", id="b"), result("900 C", id="a")]),
    ],
)
def test_results_find_their_calls_with_or_without_ids(start, model, replied, resent, results):
    replies = iter([[gemini_chunk(*replied, finishReason="STOP")], "Only the first.", "Yes."])
    model.reply = lambda body: next(replies)
    session, history = start(), [ASKED, {"role": "model", "parts": resent}, {"role": "user", "parts": results}]
    ask(session, ASKED)
    ask(session, *history)
    chunks = [{"role": "model", "parts": [{"text": text}]} for text in ("Only th", "e", " ", "first.")]
    ask(session, *history, *chunks, {"role": "user", "parts": [{"text": "Sure?"}]})
    log = session.end()
    items = log.calls.request(1).items
    calls = {item.id: item.text for item in items if item.role == "call"}
    answers = {item.text: calls[item.id] for item in items if item.role == "result"}
    assert answers == {"900 C": '{"kiln": 1}', "20 C": '{"kiln": 2}'}
    assert [author for author, _ in said(log)] == ["user", *["Ada"] * 5, "user", "Ada"]


@pytest.mark.parametrize(
    ("chunks", "trouble"),
    [
        ([gemini_chunk({"text": "It is"}, finishReason="MAX_TOKENS")], "MAX_TOKENS"),
        ([{"promptFeedback": {"blockReason": "SAFETY"}}], "the prompt was blocked (SAFETY)"),
        ([gemini_chunk({"text": "It is"}), {"error": {"code": 503, "message": "Overloaded"}}], "Overloaded"),
        ([gemini_chunk({"text": "It is"})], STREAM_CUT),
    ],
)
@pytest.mark.parametrize("form", FORMS[1:])
def test_a_reply_that_went_wrong_says_why(start, model, form, chunks, trouble):
    model.reply = lambda body: chunks
    session = start()
    ask(session, ASKED, form=form)
    assert trouble in session.end().events[-1].detail


def test_an_error_after_the_events_is_read():
    stream = ReplyStream(GEMINI, json.loads)
    chunks = [gemini_chunk({"text": text}) for text in ("It ", "is")]
    error = {"error": {"message": "Overloaded"}}
    stream.feed("".join([*(f"data: {json.dumps(c)}\r\n\r\n" for c in chunks), json.dumps(error, indent=2)]).encode())
    stream.close()
    assert stream.response() == gemini_chunk({"text": "It is"}) | error


def test_snake_case_and_lone_objects_are_read():
    tools = [{"function_declarations": [{"name": "read"}]}, {"googleSearch": {}}]
    body = {"system_instruction": {"parts": {"text": "Be brief."}}, "contents": {"parts": {"text": "Hot?"}}}
    request = Request("gemini", body | {"tools": tools})
    assert [(item.role, item.text) for item in request.items] == [("system", "Be brief."), ("user", "Hot?")]
    assert list(request.tools) == ["read", "googleSearch"]


def test_litellms_variable_gets_the_version(start, model):
    url = start().recording.variables["GEMINI_API_BASE"]
    for version in ("", "/v1beta"):
        assert post_json(f"{url}{version}/models/flash:generateContent", {"contents": [ASKED]})[0] == 200
    assert model.paths == ["/v1beta/models/flash:generateContent"] * 2
