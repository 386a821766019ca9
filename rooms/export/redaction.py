"""Makes a copy of a log in which emails, phone numbers, card numbers and keys are replaced by placeholders.

One value always gets the same placeholder, so views, traces and findings still work on the copy. Mentions, cuts and
request bodies point into messages by offset, so the offsets are moved and the bodies are packed again.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import CallBodies, Event, Exchange, Message, OtherRequest, Piece, Unknown
from jamroom.engine.llm.bodies import Bodies
from jamroom.engine.llm.packing import check_of, pack
from jamroom.engine.llm.request import Request
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted, in_prose
from jamroom.rooms.io.jsontext import map_strings
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.transcript.codec import EventDecoder, decode_header, encode_events, encode_header

# A value may follow an escape such as \n, since a tool's arguments are JSON inside a string.
_START = r"(?:(?<=\\[nrt])|(?<![A-Za-z0-9_.+\\-]))"
_EMAIL = re.compile(r"(?:(?<=\\[nrt])|(?<![\w.+%\\-]))\w[\w.+%'-]{0,63}(?:@|%40)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_NOT_YEARS = r"(?!20\d\d[ -]20\d\d)"
_CARD = re.compile(
    _START + _NOT_YEARS + r"[2-6]\d{3}(?:[ -]?\d{4}[ -]?\d{4}[ -]?\d{4}(?:\d{3})?|[ -]?\d{6}[ -]?\d{4,5})(?!\d|-\w)"
)
_PHONE = re.compile(
    _START
    + r"""(?: \+[1-9](?:[ .()-]{0,2}\d){7,14}                            # international
            | (?:1[ .-])?(?:\([2-9]\d\d\)[ ]?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}  # North American
            | (?!\d\d[.-]\d\d[.-]\d{4})\(?0[1-9](?:[ .()-]{0,2}\d){8,9}      # national, and not a date
          )(?![A-Za-z0-9]|[.:-]\d)""",
    re.VERBOSE,
)
_DIGITS = re.compile(_START + r"\d(?:[ .-]?\d){6,14}(?![A-Za-z0-9])")
_LABELLED_PHONE = re.compile(
    r"(?i)(?:phone|mobile|\bcell|\btel|\bfax|whatsapp|\b(?:call|ring|text) (?:me|us|him|her|them))"
    r"(?:[_ ]?(?:number|no))?(?: is| at| on)?[^\w\n]{1,8}(?!\d{4}-\d\d-\d\d)(\d(?:[ .-]?\d){6,14})"
)

Found = tuple[int, int, str, str]  # start, end, kind, and the value in the form that decides whether two are the same


class Redactor:
    def __init__(
        self, texts: Sequence[str], patterns: Sequence[re.Pattern[str]], keys_only: bool, keys: Iterable[str]
    ) -> None:
        """A number that any of `texts` calls a phone number is replaced everywhere, however it is written."""
        self._patterns, self._keys_only = patterns, keys_only
        self._secrets = Secrets(key for key in keys if len(key) >= 8)
        self._phones = {_digits(found[1]) for text in texts for found in _LABELLED_PHONE.finditer(text)}
        self.numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._edits = cache(self._edits_of)  # each request repeats the history

    def text(self, text: str) -> str:
        pieces, position = [], 0
        for start, end, placeholder in self._edits(text):
            pieces += [text[position:start], placeholder]
            position = end
        return "".join([*pieces, text[position:]])

    def offset(self, text: str, offset: int) -> int:
        """Where an offset of `text` is afterwards. One inside a value moves to the end of its placeholder."""
        edits = self._edits(text)
        before = edits[: bisect_right(edits, offset - 1, key=lambda edit: edit[0])]
        growth = sum(len(placeholder) - (end - start) for start, end, placeholder in before)
        return max(offset, before[-1][1] if before else 0) + growth

    def _edits_of(self, text: str) -> list[tuple[int, int, str]]:
        edits: list[tuple[int, int, str]] = []
        for start, end, kind, value in sorted(self._find(text), key=lambda found: (found[0], -found[1])):
            if edits and start < edits[-1][1]:
                edits[-1] = edits[-1][0], max(end, edits[-1][1]), edits[-1][2]
            elif start < end:
                numbers = self.numbers[kind]
                edits.append((start, end, f"[{kind} {numbers.setdefault(value, len(numbers) + 1)}]"))
        return edits

    def _find(self, text: str) -> Iterator[Found]:
        yield from ((start, end, "key", text[start:end]) for start, end in self._secrets.spans(text))
        if self._keys_only:
            return
        for found in _EMAIL.finditer(text) if "@" in text or "%40" in text else ():
            yield *found.span(), "email", found[0].lower().replace("%40", "@")
        for found in _CARD.finditer(text):
            if not found[0].isdigit() or _passes_luhn(found[0]):  # a mistyped number in groups is still a card's
                yield *found.span(), "card", _digits(found[0])
        labelled = [found.span(1) for found in _LABELLED_PHONE.finditer(text)]
        known = [found.span() for found in _DIGITS.finditer(text) if _digits(found[0]) in self._phones]
        for start, end in (*(found.span() for found in _PHONE.finditer(text)), *labelled, *known):
            yield start, end, "phone", _digits(text[start:end])
        for pattern in self._patterns:
            yield from ((*found.span(), "redacted", found[0]) for found in pattern.finditer(text))


def without_keys(log: Log) -> Log:
    """Imported logs and old recordings may hold keys. A log that holds none is returned as it is."""
    return redacted(log, keys_only=True)[0] if _keys_in(log) else log


def _keys_in(log: Log) -> set[str]:
    secrets = Secrets()
    return {text[start:end] for text in _all_text(log) for start, end in secrets.spans(text)}


def _all_text(log: Log) -> Iterator[str]:
    """Mostly as JSON, since the name of a field or a flag may be what shows that its value is a key."""
    yield encode_header(log.header).decode()
    yield _command_of(log.header)
    for page in range(len(log.pages.first_ticks)):
        yield encode_events(log.pages.page(page)).decode()
    seen: set[str] = set()
    for number in range(len(log.calls.wires) if log.header.has_requests else 0):
        with suppress(BadInput):  # a damaged call
            entries = set(log.calls.request_text(number).split("},{"))  # an older file's pieces may split a key
            yield from entries - seen
            seen |= entries


def _command_of(header: Header) -> str:
    return "\0".join(header.program.command if header.program else ())


def redacted(log: Log, patterns: Sequence[re.Pattern[str]] = (), keys_only: bool = False) -> tuple[Log, dict[str, int]]:
    """The copy, and how many different values of each kind were replaced."""
    texts = [message.text for message in log.messages]
    redactor = Redactor(texts, patterns, keys_only, _keys_in(log))
    new_texts = list(map(redactor.text, texts))  # first, so that the numbers follow the chat
    calls = _CallRedactor(log, redactor, texts, new_texts)

    def redact(event: Event) -> Event:
        match event:
            case OtherRequest():
                return event
            case Unknown():
                return replace(event, line=_in_json(event.line, redactor.text))
            case Exchange(wire=CallBodies() as wire):
                call: Exchange = map_strings(replace(event, wire=None), redactor.text)
                return replace(call, wire=calls.redact(wire if keys_only else replace(wire, omitted=())))
            case Message(text=text):
                spans = [
                    replace(span, start=redactor.offset(text, span.start), end=redactor.offset(text, span.end))
                    for span in event.spans
                ]
                event = replace(event, spans=tuple(spans))
        changed: Event = map_strings(event, redactor.text)
        return changed

    # Going through the saved form proves that the result opens.
    try:
        header = decode_header(map_strings(msgspec.json.decode(encode_header(log.header)), redactor.text))
        if header.program and header.program.command:
            command = tuple(redactor.text(_command_of(log.header)).split("\0"))
            header = replace(header, program=replace(header.program, command=command))
        # Text can be recovered from its embedding.
        kept = (event for event in log.between(0, log.ticks) if keys_only or type(event) is not OtherRequest)
        decoder, events = EventDecoder(header.room), map(redact, kept)
        copy = Log.of(header, (decoder.decode(encode_events([event]), event.tick) for event in events))
    except (BadInput, ValueError) as error:
        cause = error.cause if isinstance(error, BadInput) else error
        hint = " --redact-also may match a word that the file's format needs." if patterns else ""
        raise BadInput(f"the run cannot be redacted: {str(cause).rstrip('.')}.{hint}") from None
    return copy, {kind: len(numbers) for kind, numbers in redactor.numbers.items()}


def in_words(counts: dict[str, int]) -> str:
    nouns = {"phone": "phone number", "card": "card number", "redacted": "other value"}
    return in_prose([counted(count, nouns.get(kind, kind)) for kind, count in counts.items()]) or "nothing"


class _CallRedactor:
    """Takes the calls in order, since each is stored against an earlier one."""

    def __init__(self, log: Log, redactor: Redactor, texts: list[str], new_texts: list[str]) -> None:
        self._redactor, self._texts, self._new_texts = redactor, texts, new_texts
        self._wires: list[CallBodies] = []
        self._old, self._new = Bodies(log.calls.wires, texts.__getitem__), Bodies(self._wires, new_texts.__getitem__)

    def redact(self, wire: CallBodies) -> CallBodies:
        number, cuts = len(self._wires), [self._moved(*cut) for cut in wire.cut]
        # A cut can leave half of a value, which no pattern would match.
        halves = {
            old: new
            for (seq, start, end), (_, first, last) in zip(wire.cut, cuts, strict=True)
            if self._redactor.text(old := self._texts[seq][start:end]) != (new := self._new_texts[seq][first:last])
        }

        def change(text: str) -> str:
            for old, new in halves.items():
                text = text.replace(old, new)
            return self._redactor.text(text)

        request, response = (_in_json(body, change) for body in self._old.of(number))
        msgspec.json.decode(request, type=Request)
        base = self._new.of(number - wire.back) if 0 < wire.back <= number else ("", "")
        self._wires.append(
            replace(
                wire, request=self._packed(request, base[0], wire.request), check=check_of(request + response),
                response=self._packed(response, base[1], wire.response), cut=tuple(cuts),
            )
        )  # fmt: skip
        self._new.keep(number, (request, response))
        return self._wires[-1]

    def _moved(self, seq: int, start: int, end: int) -> tuple[int, int, int]:
        return seq, self._redactor.offset(self._texts[seq], start), self._redactor.offset(self._texts[seq], end)

    def _packed(self, body: str, base: str, old_pieces: Sequence[Piece]) -> tuple[Piece, ...]:
        ranges = [(piece, 0, len(self._texts[piece])) if isinstance(piece, int) else piece for piece in old_pieces]
        quoted = [self._moved(*each) for each in ranges if isinstance(each, tuple) and len(each) == 3]
        return pack(body, base, [(seq, self._new_texts[seq], first, last) for seq, first, last in quoted])


def _in_json(text: str, change: Callable[[str], str]) -> str:
    """Changes the strings of a JSON text, and any long number that is really a phone's or a card's."""

    def changed(token: re.Match[str]) -> str:
        old = msgspec.json.decode(token[0]) if token[0].startswith('"') else token[0]
        return token[0] if (new := change(old)) == old else msgspec.json.encode(new).decode()

    return re.sub(r'"(?:[^"\\]++|\\.)*+"|(?<![\d.eE+-])\d{7,}+(?![.eE])', changed, text)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits))) % 10 == 0
