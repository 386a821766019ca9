"""A call as a change to the one before it, and the base class of the checks that read such changes."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message
from jamroom.engine.core.lineage import SavedSpan
from jamroom.engine.findings.finding import Finding
from jamroom.engine.llm.call import Call, Span
from jamroom.engine.text.wording import excerpt

SMALL_REQUEST = 50_000  # characters; one like this is always parsed if a check wants its text
LARGE_REQUESTS = 8  # of each thread, that are parsed however little of them is new
FRAMING = 16  # characters of punctuation or label by which a span may differ from its message

_BETWEEN_SENTENCES = re.compile(r"\n|(?<=[.!?]) +")


class Step(NamedTuple):
    call: Call
    added: list[Span]  # all of them, if the call begins a thread
    removed: list[Span]  # spans of the call before
    begins_thread: bool


class RunSoFar:
    """The messages so far, and the text of spans. Only the program's own text needs a request to be parsed."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.said_by: dict[int, Call] = {}  # for each message that a model wrote
        self.times_said: Counter[str] = Counter()  # by models
        self._texts: dict[tuple[int, int], str] = {}
        self._parsed: set[int] = set()
        self._large: Counter[int | None] = Counter()

    def step(self, call: Call) -> Step:
        for seq in call.replies:
            self.said_by[seq] = call
            self.times_said[self.messages[seq].text] += 1
        before = call.previous
        if before is None or before.thread != call.thread or call.lineage.previous != call.saved.back:
            return Step(call, call.spans, [], True)
        old, new = before.saved_spans, call.saved_spans
        added, kept, at = [], [], 0
        for piece in call.lineage.spans:
            if isinstance(piece, SavedSpan):
                added.append(at)
                at += 1
            elif (length := min(piece[1], len(old)) - piece[0]) > 0:
                kept.append((piece[0], piece[0] + length, at))
                at += length
        removed: list[int] = []
        reached = 0
        for start, end, at in sorted(kept):
            removed += range(reached, start)
            added += range(at, at + min(end, reached) - start)  # these are there a second time
            reached = max(reached, end)
        removed += range(reached, len(old))
        return Step(
            call, [Span(call, n, new[n]) for n in sorted(added)], [Span(before, n, old[n]) for n in removed], False
        )

    def message(self, span: Span | SavedSpan) -> Message | None:
        seq = span.seq if isinstance(span, SavedSpan) else span.source
        return self.messages[seq] if seq is not None and seq < len(self.messages) else None

    def is_a_persons(self, message: Message) -> bool:
        return message.kind == "message" and message.seq not in self.said_by

    def text(self, span: Span) -> str:
        """If the request is too costly to parse, this is the span's whole message, or nothing."""
        saved, message = span.saved, self.message(span)
        if message and not saved.part and (saved.role == "call" or abs(saved.size - len(message.text)) <= FRAMING):
            return message.text
        key = saved.digest, saved.size
        if key not in self._texts and self.may_parse(span.call, saved.size):
            try:
                self._texts[key] = span.text
            except IndexError:  # the file was edited
                self._texts[key] = ""
        return self._texts.get(key, message.text if message else "")

    def parse(self, call: Call) -> None:
        """Make all of a request's text readable, before saying that it lacks something."""
        self.may_parse(call, sum(call.lineage.sizes))

    def may_parse(self, call: Call, wanted: int = 0) -> bool:
        """A clock in the system prompt must not make us read a long history again for every call."""
        if call.number in self._parsed:
            return True
        if sum(call.lineage.sizes) > max(SMALL_REQUEST, 4 * wanted):
            if self._large[call.thread] >= LARGE_REQUESTS:
                return False
            self._large[call.thread] += 1
        try:
            _ = call.request
        except BadInput:  # whatever shows that request says so
            return False
        self._parsed.add(call.number)
        return True

    def replies(self, call: Call) -> list[Message]:
        return self.messages[call.replies.start : call.replies.stop]


class Check(ABC):
    kind: ClassVar[str]
    advice: ClassVar[str]

    def __init__(self, run: RunSoFar) -> None:
        self.run = run
        self.found: dict[object, Finding] = {}

    @abstractmethod
    def read(self, step: Step) -> None: ...

    def findings(self) -> Iterable[Finding]:
        """The findings so far. A later call can change a chat, so what depends on chats is decided here."""
        return self.found.values()

    def finding(self, call: Call, span: int | None, detail: str, since: int | None = None) -> Finding:
        ticks = since or call.tick, call.tick
        return Finding(self.kind, ticks, (call.agent,), detail, self.advice, call.tick, call=call.tick, span=span)

    def report(self, key: object, call: Call, span: int | None, detail: str, since: int | None = None) -> None:
        """One fault is reported once, at the first call that shows it."""
        self.found.setdefault(key, self.finding(call, span, detail, since))


def sentences(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, _BETWEEN_SENTENCES.split(text)))


def quoted(text: str, length: int = 100) -> str:
    return f'"{excerpt(text, length)}"'


def quoted_around(text: str, at: int, length: int = 100) -> str:
    """A quote that is sure to hold the place `at`."""
    if at < length // 2 or len(text) <= length:
        return quoted(text, length)
    start = text.find(" ", at - length // 3, at) + 1 or at - length // 3
    return quoted("…" + text[start:], length)
