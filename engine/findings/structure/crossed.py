"""One person's words are in a request that serves another: in its history, or as a memory in its prompt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.findings.structure.step import Check, RunSoFar, Step, quoted, quoted_around, sentences
from jamroom.engine.llm.call import Call, Span
from jamroom.engine.text.words import FILLER, words

SHORTEST = 20  # characters of a message that is known again
LONGEST_TYPED = 2000  # characters; more than that was pasted
PHRASE = 3  # words in a row, without filler

_EMAIL = r"\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
ADDRESS = r"\b\d{1,5}[A-Za-z]? (?:[A-Z][a-z]+ ){1,3}(?:Road|Rd|Street|St|Lane|Avenue|Ave|Way|Drive|Close|Court|Place)\b"
_PERSONAL = re.compile(rf"{_EMAIL}|{ADDRESS}|\+?\b\d{{3,5}}[ -]\d{{3,4}}[ -]?\d{{3,4}}\b")
_ID = re.compile(r"\b(?:[A-Z]{1,5}-?\d{4,}\w*|\d{6,})\b|(?<=[a-z:,] )[A-Z][a-z]+ [A-Z][a-z]+\b")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Tt]his is)\b")
_FULL_NAME = r"([A-Z][^\W\d]+(?: [A-Z][^\W\d]+)?)"
_INTRODUCES = re.compile(rf"\b(?:I'm|I am|[Tt]his is|[Mm]y name is) {_FULL_NAME}|{_FULL_NAME} here\b")
_NAMES_THE_PERSON = re.compile(
    rf"(?:\b(?i:customer|user|client|patient|member|guest|caller|employee|student)(?:(?:'s)? name)?(?::| is)"
    rf"|\b(?:helping|assisting|serving|(?:talking|speaking) (?:to|with))) ({_EMAIL}|{_FULL_NAME})"
)
_A_TRANSCRIPT = re.compile(r"(?im)^\W{0,3}(?:assistant|agent|ai|bot):")  # where "Customer:" is followed by their words
_SPEAKERS_LABEL = re.compile(r"\W{0,2}[\w .-]{1,30}[\]>]?:\s")
_MEMORY_TOOL = re.compile(r"memor|recall|remember|history|notes", re.IGNORECASE)


class _Copy(NamedTuple):
    """Something in a request that may be another chat's."""

    span: Span
    origin: Message
    quote: str = ""  # of the request, if it is a memory and not the message itself
    phrase: str = ""


class CrossedChats(Check):
    kind = "crossed_chats"
    advice = "Key each history and memory by an id that no two people share, and do not reuse one agent's state."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._asked: defaultdict[int, list[Call]] = defaultdict(list)  # the calls that end on each person's message
        self._said: defaultdict[str, list[Message]] = defaultdict(list)  # those messages, by phrase
        self._program: set[str] = set()  # phrases that were in a prompt before anyone said them
        self._phrases: dict[str, list[str]] = {}  # of each sentence of a prompt, those that a person had said
        self._introduced: list[tuple[Call, str]] = []
        self._named: defaultdict[int | None, dict[str, Call]] = defaultdict(dict)  # by each thread's prompt
        self._copies: dict[tuple[int | None, object], _Copy] = {}

    def read(self, step: Step) -> None:
        run, call = self.run, step.call
        held = [(span, run.message(span)) for span in step.added if span.role != "tool"]
        last = next((message for _, message in reversed(held) if message and message.kind != "note"), None)
        for span, message in held:
            if _may_be_a_memory(span, message):
                self._read_prompt(span)
            if message and message is not last and span.is_whole and len(message.text) >= SHORTEST:
                self._note_history(step, span, message)
        if last and run.is_a_persons(last):
            self._check_person(call)
            self._read_words(call, last)

    def _check_person(self, call: Call) -> None:
        """With no ids, two people who share a history look like one chat, but the prompt may say whom it serves."""
        names = list(self._named.get(call.thread, ()))
        if len(names) > 1 and not (call.lineage.session or call.thread in self.found or _is_one(names[0], names[-1])):
            for span in call.spans if any(span.role == "assistant" for span in call.spans) else ():
                if (message := self.run.message(span)) and span.role == "user" and message.seq in self._asked:
                    detail = (
                        f"{call.agent}'s request at tick {call.tick:,} is for {names[-1]}, and has a message from when "
                        f"it served {names[0]}: {quoted(message.text)}"
                    )
                    self.report(call.thread, call, span.number, detail)
                    return

    def _note_history(self, step: Step, span: Span, message: Message) -> None:
        first = self.run.said_by.get(message.seq) if span.role in ("assistant", "call", "system") else None
        if span.role != "system":  # there, a person's words are known by their phrases
            first = first or next(iter(self._asked.get(message.seq, ())), None)
        if first and first.thread != step.call.thread:
            self._copies.setdefault((step.call.thread, message.seq), _Copy(span, message))

    def _read_words(self, call: Call, message: Message) -> None:
        self._asked[message.seq].append(call)
        if len(self._asked[message.seq]) > 1 or len(message.text) > LONGEST_TYPED:
            return
        if found := _INTRODUCES.search(message.text):
            self._introduced.append((call, found[1] or found[2]))
        for phrase in {phrase for sentence in sentences(message.text) for phrase in _phrases(sentence)}:
            self._said[phrase].append(message)

    def _read_prompt(self, span: Span) -> None:
        text = self.run.text(span)
        found = _NAMES_THE_PERSON.search(text) if span.role == "system" and span.source is None else None
        if found and not _A_TRANSCRIPT.search(text):
            self._named[span.call.thread].setdefault(found[1], span.call)
        for sentence in sentences(text):
            if sentence not in self._phrases:
                phrases = list(_phrases(sentence))
                self._program.update(phrase for phrase in phrases if phrase not in self._said)
                self._phrases[sentence] = [each for each in phrases if each not in self._program and self._is_own(each)]
            for phrase in self._phrases[sentence]:
                if (key := (span.call.thread, phrase)) not in self._copies:
                    quote = quoted_around(sentence, sentence.lower().find(phrase.split()[0]))
                    self._copies[key] = _Copy(span, self._said[phrase][0], quote, phrase)

    def _is_own(self, phrase: str) -> bool:
        """Whether a person said it of themselves. The words of a question may well be in a page that answers it."""
        own = (each for each in sentences(self._said[phrase][0].text) if phrase in _phrases(each))
        return any(
            phrase in map(str.lower, _PERSONAL.findall(each)) or (_FIRST_PERSON.search(each) and not each.endswith("?"))
            for each in own
        )

    def findings(self) -> Iterator[Finding]:
        yield from self.found.values()
        served = {call.chat for calls in self._asked.values() for call in calls} if self._copies else set()
        if len(served) < 2:
            return
        named = [(call, name) for names in self._named.values() for name, call in names.items()]
        people = {call.chat: name for call, name in reversed([*self._introduced, *named])}
        reported = set()
        for copy in self._copies.values():
            call, source = copy.span.call, self._source(copy)
            if not (source and source.chat and call.chat and call.chat != source.chat and call.chat in served):
                continue
            if (call.chat, source.chat) not in reported and self._is_a_leak(copy, source, people):
                reported.add((call.chat, source.chat))
                yield self.finding(call, copy.span.number, _in_words(copy, source))

    def _source(self, copy: _Copy) -> Call | None:
        """The first call of the one chat whose words these are."""
        if copy.origin.seq in self.run.said_by:
            return self.run.said_by[copy.origin.seq] if self.run.times_said[copy.origin.text] == 1 else None
        messages = self._said[copy.phrase] if copy.phrase else [copy.origin]
        calls = (call for message in messages for call in self._asked[message.seq])
        if copy.phrase:  # another person may say the same later, and it was a leak all the same
            calls = (call for call in calls if call.tick <= copy.span.call.tick)
        first = next(calls, None)
        return first if first and all(call.chat == first.chat for call in calls) else None

    def _is_a_leak(self, copy: _Copy, source: Call, people: dict[int | None, str]) -> bool:
        """One person may come back in a new chat, and a channel shows everyone's words under their names."""
        call = copy.span.call
        one, other = people.get(call.chat), people.get(source.chat)
        if one and other and _is_one(one, other):
            return False
        if not copy.phrase:
            first = min((seq for seq in self._asked if self._asked[seq][0].chat == source.chat), default=None)
            opening = copy.origin if first is None else self.run.messages[first]
            if opening.author != "user" or _SPEAKERS_LABEL.match(opening.text):
                return False
        return bool(one and other) or bool(call.lineage.session and source.lineage.session)


def _is_one(name: str, other: str) -> bool:
    return all(a == b for a, b in zip(name.split(), other.split(), strict=False))


def _may_be_a_memory(span: Span, message: Message | None) -> bool:
    if message and message.tool and message.tool.result:
        return bool(_MEMORY_TOOL.search(message.tool.name))
    return span.role == "system" or (span.role == "user" and (message is None or message.kind == "note"))


def _phrases(sentence: str) -> Iterator[str]:
    yield from map(str.lower, (*_PERSONAL.findall(sentence), *_ID.findall(sentence)))
    meant = [word for word in words(sentence) if word not in FILLER]
    yield from (" ".join(meant[at : at + PHRASE]) for at in range(len(meant) - PHRASE + 1))


def _in_words(copy: _Copy, source: Call) -> str:
    call, where = copy.span.call, "system prompt" if copy.span.role == "system" else "request"
    own, other = (
        f"chat {each.chat}" + (f" ({each.lineage.session})" if each.lineage.session else "") for each in (call, source)
    )
    at = max(0, copy.origin.text.lower().find(copy.phrase))
    start = f"{call.agent}'s {where} at tick {call.tick:,}, for {own}, has"
    if copy.phrase:
        said = quoted_around(copy.origin.text, at)
        return f"{start} {copy.quote}. Only the person in {other} had said that, at tick {source.tick:,}: {said}"
    return f"{start} a message of {other}, from tick {source.tick:,}: {quoted(copy.origin.text)}"
