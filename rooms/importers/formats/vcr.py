"""A VCR cassette: the HTTP requests that a test made, and their responses. Its calls are read as in a recording."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.api import Api, error_in
from jamroom.engine.llm.content import Fields, fields_of, first_of, name_of, objects_in
from jamroom.engine.llm.history import ServerHistory
from jamroom.engine.llm.request import APIS
from jamroom.engine.llm.stream import STREAM_CUT
from jamroom.engine.text.wording import counted, excerpt
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Entry, Notice, WireCall
from jamroom.rooms.io.bodies import BodyReader
from jamroom.rooms.io.jsontext import as_list
from jamroom.rooms.io.masking import Masker

_YAML = re.compile(r"(?:#.*\n|---.*\n|version:.*\n|\s)*+interactions:\s++- (?:id|request|response):")
_JSON = re.compile(r'\s*+\{\s*+(?:"version":\s*\d+,\s*)?"interactions":\s*\[\s*\{\s*"(?:request|response)"')


class _Message:
    """A request or a response, in the spelling of any version of vcrpy."""

    def __init__(self, value: Any) -> None:
        self.fields = fields_of(value)
        given = fields_of(self.fields.get("headers")).items()
        self.headers = {str(name).title(): "; ".join(_strings(each)) for name, each in given}

    def read(self, streamed_by: Api | None = None) -> BodyReader:
        body = first_of(self.fields, "body", "content")
        body = body.get("string") if type(body) is dict else body
        if "parsed_body" in self.fields:  # some projects save JSON bodies as YAML, so that they can be read
            body = json.dumps(self.fields["parsed_body"], default=str, skipkeys=True)
        data = b"".join(map(_as_bytes, as_list(body)))
        # Some clients' bodies are saved unpacked, under a header that still says that they are packed.
        reader = BodyReader(self.headers.get("Content-Encoding", "") if type(body) is bytes else "", streamed_by)
        reader.feed(data)
        return reader

    @property
    def status(self) -> int:
        status = first_of(self.fields, "status", "status_code", "code")
        code = name_of(status.get("code") if type(status) is dict else status)
        return int(code) if re.fullmatch("[0-9]{3}", code) else 0


def _strings(value: Any) -> list[str]:
    return [each for each in as_list(value) if type(each) is str]


def _as_bytes(value: Any) -> bytes:
    return value if type(value) is bytes else value.encode(errors="replace") if type(value) is str else b""


def _recognises(sample: Sample) -> bool:
    return bool(_YAML.match(sample.opening) or _JSON.match(sample.opening))


def _interactions(sample: Sample) -> list[Fields]:
    if sample.opening.lstrip().startswith("{"):
        if faults := sample.damage:
            raise BadInput(f"line {faults[0].line} of the cassette is damaged: {faults[0].cause}.")
        return [each for cassette in sample.objects for each in objects_in(cassette.get("interactions"))]
    from jamroom.rooms.io.yamltext import parse_yaml  # slow to import

    return objects_in(fields_of(parse_yaml(sample.text)).get("interactions"))


def _path_and_query(request: _Message) -> tuple[str, dict[str, str]]:
    try:
        url = urlsplit(name_of(first_of(request.fields, "uri", "url")))
    except ValueError:
        return "", {}
    return url.path, dict(parse_qsl(url.query))


def _read(sample: Sample) -> Iterator[Entry]:
    pairs = [(_Message(each.get("request")), _Message(each.get("response"))) for each in _interactions(sample)]
    masker, history, others = Masker(), ServerHistory(), 0
    for request, _ in pairs:
        masker.learn_from(request.headers, _path_and_query(request)[1])
    for number, (request, response) in enumerate(pairs, 1):
        path = _path_and_query(request)[0] if name_of(request.fields.get("method")).upper() == "POST" else ""
        if api := next((each for each in APIS.values() if each.serves(path)), None):
            try:
                yield _call(api, request, response, history, masker)
            except ValueError as error:
                yield Notice(f"request {number:,} could not be read, and was left out: {str(error).rstrip('.')}.")
        elif api := next((each for each in APIS.values() if each.stores_entries(path)), None):
            history.store(api, path, fields_of(request.read().value()), fields_of(response.read().value()))
        else:
            others += 1
    if others:
        yield Notice(f"left out {counted(others, 'request')} that did not call a chat model.")


def _call(api: Api, asked: _Message, answered: _Message, history: ServerHistory, masker: Masker) -> WireCall:
    (path, query), reader, status = _path_and_query(asked), asked.read(), answered.status
    if not first_of(asked.fields, "body", "content", "parsed_body"):
        raise ValueError("its body was not recorded")
    if type(body := reader.value()) is not dict:
        raise ValueError(reader.unread or "it is not a JSON object")
    body = api.from_wire(path, body)
    request, partial = history.request(api.name, body)
    reader = answered.read()
    if type(response := reader.value()) is not dict and status < 300 and api.stream_form(path, query, body):
        reader = answered.read(api)
        response = reader.value()
    response, _ = masker.masked_response(response)
    error = excerpt(error_in(response), 300) if response else ""
    if status >= 300:
        error = f"HTTP {status}{': ' if error else ''}{error}"
    elif type(response) is not dict or not status:
        error = f"the answer could not be read: {reader.unread or 'it is not a JSON object with a status'}"
    elif reader.stream and not reader.stream.is_complete:
        error = error or STREAM_CUT
    elif api.is_queued(response):
        error = "the reply was fetched later, and is not read from a cassette"
    else:
        history.remember(api.name, body, response, is_ours=False)
    agent, session = (masker.text(asked.headers.get(f"X-Jamroom-{name}", "")) for name in ("Agent", "Session"))
    return WireCall(masker.masked_request(request), response, status, error, partial, agent, session)


IMPORTER = Importer("vcr", _recognises, _read)
