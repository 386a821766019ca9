import gzip
import json

import pytest
import yaml

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.request import APIS

KEY = "kiln-0123456789abcdef"
ASKED = f"Is the kiln hot? I use {KEY}"
CALLS = {
    "chat": ("/v1/chat/completions", {"messages": [{"role": "user", "content": ASKED}]}),
    "responses": ("/v1/responses", {"input": ASKED}),
    "messages": ("/v1/messages", {"messages": [{"role": "user", "content": ASKED}]}),
    "gemini": ("/v1beta/models/m:streamGenerateContent", {"contents": [{"parts": [{"text": ASKED}]}]}),
}


def interaction(path, body, answer, status=200, **headers):
    request = {"method": "POST", "uri": f"https://example.com{path}?key={KEY}", "body": json.dumps(body), "headers": {}}
    return {
        "request": request,
        "response": {"body": {"string": answer}, "headers": headers, "status": {"code": status}},
    }


@pytest.fixture
def opened(tmp_path):
    def opened(*interactions, dump=yaml.dump):
        (tmp_path / "cassette").write_text(dump({"version": 1, "interactions": list(interactions)}))
        return jamroom.open_transcript(tmp_path / "cassette")

    return opened


@pytest.mark.parametrize("kind", CALLS)
@pytest.mark.parametrize("form", ["json", "parsed", "gzip", "stream"])
def test_each_api_is_read_and_its_key_is_hidden(opened, kind, form):
    (path, body), api = CALLS[kind], APIS[kind]
    response = api.answer("It is 900 °C.", "1", body)
    if form == "json":
        log = opened(interaction(path, body, json.dumps(response)), dump=json.dumps)
    elif form == "parsed":
        saved = interaction(path, body, "")
        for side, value in (("request", body), ("response", response)):
            del saved[side]["body"]
            saved[side]["parsed_body"] = value
        log = opened(saved)
    elif form == "gzip":
        packed = gzip.compress(json.dumps(response).encode())
        log = opened(interaction(path, body, packed, **{"content-encoding": ["gzip"]}))
    else:
        events = (each if type(each) is str else json.dumps(each) for each in api.streamed(response, body))
        log = opened(interaction(path, body | {"stream": True}, "".join(f"data: {each}\n\n" for each in events)))
    assert [message.text for message in log.messages] == ["Is the kiln hot? I use [key hidden]", "It is 900 °C."]
    assert not log.calls.exchanges[0].error and KEY not in log.calls.request_text(0)


def test_a_failed_call_is_kept_and_other_requests_are_counted(opened):
    refusal = json.dumps({"error": {"message": f"{KEY} is wrong"}})
    log = opened(interaction("/v1/embeddings", {}, b"\xff"), interaction(*CALLS["chat"], refusal, 401))
    assert [each.error for each in log.calls.exchanges] == ["HTTP 401: [key hidden] is wrong"]
    assert "left out 1 request" in log.notices[0]


def test_the_history_that_the_server_kept_is_part_of_a_call(opened):
    first, second = (APIS["responses"].answer(text, text, {}) for text in ("Hot", "Sure"))
    following = {"input": "Really?", "previous_response_id": first["id"]}
    log = opened(
        interaction(*CALLS["responses"], json.dumps(first)), interaction("/v1/responses", following, json.dumps(second))
    )
    assert [item.text for item in log.calls.request(1).items][1:] == ["Hot", "Really?"]


BOMB = "&a0 [x]\n" + "".join(f"  k{n}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("request_text", "cause"),
    [
        (BOMB, "aliases"),
        ("&a [*a]", "aliases"),
        ("[" * 200 + "]" * 200, "nested"),
        ("'cut short", "damaged or cut short at line"),
        ("!!python/object/apply:sys.exit [3]", "holds no messages"),
    ],
    ids=["bomb", "circle", "deep", "cut", "code"],
)
def test_harmful_or_damaged_yaml_is_refused(opened, request_text, cause):
    with pytest.raises(BadInput, match=cause):
        opened(dump=lambda _: f"interactions:\n- request: {request_text}\n")


def test_a_request_that_was_saved_without_its_body_says_so(opened):
    saved = interaction(*CALLS["chat"], "{}")
    saved["request"]["body"] = None
    with pytest.raises(BadInput, match="its body was not recorded"):
        opened(saved)
