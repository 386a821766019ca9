"""Which line is whose: matching what a request holds to what has been said, and adding what is new."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from jamroom.engine.core.events import Kind, ToolUse
from jamroom.engine.llm.content import Item, call_in_words, reads_as_error
from jamroom.engine.provenance.inferred import FRAMEWORK, USER, InferredMessage, InferredTurn, Occurrence
from jamroom.engine.provenance.names import Name, NameConfidence, arguments_of, label_before, name_from
from jamroom.engine.provenance.quotes import HEAD, Quote, QuoteIndex, WordRun
from jamroom.engine.text.words import name_key

ELISION = "[…]"  # stands for messages that were pasted into another
LOOKED_BACK = 64  # awaited calls, people's templates, and lines that say the same
FINAL_ANSWER = "Final Answer:"  # of a ReAct reply, only what follows this is passed on
BRIEF = 24  # characters; so short a text may well be said twice, and so short a gap between quotes is only wrapping

_MARKUP = re.compile(
    r"<<<\w+>>>|</?[\w-]+(?: [^<>\n]{0,80})?>|[\[(][^\n\])]{0,40}(?:truncated|omitted)[^\n\])]{0,40}[\])]"
)
_FENCED = re.compile(r"\A<<<\w+>>>\s*|\s*<<<\w+>>>\s*\Z")
_BRACKETED = re.compile(r"\s*\[([^\]\n]{1,48})\]( [^\n:]{0,80})?:\s*")
_ELISIONS = re.compile(rf"{re.escape(ELISION)}(?:\W*{re.escape(ELISION)})+")
_WRAPPING = frozenset({"result", "output", "content", "response", "text", "role", "name", "assistant", "user"})


class IdenticalMessages(list[InferredMessage]):
    """Lines that nothing in a request can tell apart."""

    __hash__ = object.__hash__  # type: ignore[assignment]


class Match(NamedTuple):
    """What an item holds, before it is known which of several alike it means."""

    same: IdenticalMessages
    label: Name = Name()
    alone: bool = True
    kept: tuple[int, int] | None = None
    may_repeat: bool = False  # if a request has more of these than were said, it was said again


class MessageMatcher:
    def __init__(self, added: Callable[[InferredMessage], None]) -> None:
        self.lines: list[InferredMessage] = []
        self.tick = 0
        self._added = added
        self.forget()

    def forget(self) -> None:
        """No line so far can be quoted any more."""
        self.awaited: dict[InferredMessage, str] = {}  # the calls that have no result yet, with their ids
        self._quotable = QuoteIndex()
        self._by_run: dict[str, IdenticalMessages] = {}
        self._by_id: dict[tuple[str, str], IdenticalMessages] = {}
        self._templates: list[tuple[InferredMessage, list[str]]] = []
        self._read: dict[int, tuple[Match, ...]] = {}  # by an item's hash, since the items of a long run fill memory

    def say(self, item: Item, turn: InferredTurn, time: float | None) -> InferredMessage:
        """Add a piece of a model's reply."""
        line = self._add_call(item, turn) if item.role == "call" else self._add(turn, item.text)
        line.time = time
        if (
            item.role != "call"
            and FINAL_ANSWER in item.text
            and (answer := _run(item.text.rpartition(FINAL_ANSWER)[2]))
        ):
            self._index(answer, line)
        return line

    def hear(self, items: Sequence[Item], is_callers: Callable[[InferredMessage], bool]) -> list[Occurrence]:
        """Where a request holds each line. What it holds that is new becomes a line first."""
        found: list[tuple[Item, Match]] = []
        counts: Counter[IdenticalMessages] = Counter()
        for item in items:
            if (key := hash(item)) not in self._read:
                self._read[key] = tuple(self._reading(item))
            for held in self._read[key]:
                counts[held.same] += 1
                if counts[held.same] > len(held.same) and held.may_repeat:
                    self._say_again(item, held.same)
                found.append((item, held))
        if found and self._was_answered(*found[-1], is_callers):
            self._say_again(found[-1][0], found[-1][1].same)
        taken: dict[IdenticalMessages, set[InferredMessage]] = defaultdict(set)
        sightings: list[Occurrence] = []
        for item, held in reversed(found):
            before = sightings[-1].line.seq if sightings else len(self.lines)
            line = held.same[0] if len(held.same) == 1 else _meant(item, held, taken[held.same], is_callers, before)
            sightings.append(Occurrence(line, item.role, held.label, held.alone, held.kept))
        return sightings[::-1]

    def _was_answered(self, item: Item, held: Match, is_callers: Callable[[InferredMessage], bool]) -> bool:
        """A request that ends on a person's "yes", which this agent has answered already, brings another "yes"."""
        last = held.same[-1]
        answer = self.lines[last.seq + 1 : last.seq + 2]
        is_typed = item.role == "user" and last.by == USER and last.seq and len(item.text) <= BRIEF
        return bool(is_typed and held.may_repeat and answer and answer[0].kind == "message" and is_callers(answer[0]))

    def pasted_in(self, items: Sequence[Item]) -> list[Occurrence]:
        """The same for a request that is no part of the talk, and adds nothing to it."""
        texts = map(WordRun, (item.text for item in items))
        found = (self._held(quote, words) for words in texts for quote in self._quotes(words))
        return [Occurrence(held.same[-1], "user", Name(), False, held.kept) for held in found]

    def _reading(self, item: Item) -> Iterator[Match]:
        label = name_from(item.name, NameConfidence.LABELLED)
        if item.role == "call":
            yield Match(self._call(item), label)
        elif item.role == "result":
            yield from self._result(item)
        elif item.role == "system":
            words = WordRun(item.text)
            yield from (self._held(quote, words) for quote in self._quotes(words) if len(quote.run) > BRIEF)
        elif item.role != "thought":
            if item.lead and _BRACKETED.match(item.text, item.lead):  # a framework's foreword to another's words
                yield self._plain(item.text[: item.lead], FRAMEWORK)._replace(may_repeat=False)
                item = item._replace(text=item.text[item.lead :])
            yield from self._speech(item, label)

    def _call(self, item: Item) -> IdenticalMessages:
        """Frameworks spell arguments anew, and some give a call a new id."""
        run = _run(call_in_words(item.tool, item.text))
        known = self._by_id.get((item.id, run))
        if known is None:
            made = [line for line in self._by_run.get(run, ()) if line.reply_of]
            known = IdenticalMessages(made or [self._add_call(item, FRAMEWORK)])
        return known

    def _result(self, item: Item) -> Iterator[Match]:
        call = self._awaiting(item)
        if call is None and (earlier := self._by_id.get((item.id, ""))):
            words = WordRun(item.text)
            quotes = [quote for quote in self._quotable.quotes_in(words) if earlier[-1] in self._by_run[quote.run]]
            if quotes and all(quote.kept for quote in quotes):
                yield from (self._held(quote, words)._replace(same=IdenticalMessages(earlier[-1:])) for quote in quotes)
                return
            if _run(earlier[-1].text) == words.run:
                yield Match(IdenticalMessages(earlier[-1:]))
                return
        if call and any(line.reply_of for line in self.lines[call.seq :] if line.tick > call.tick):
            # An agent that is used as a tool answers with what it has just said.
            words = WordRun(item.text)
            quotes = [quote for quote in self._quotes(words) if _is_answer(self._by_run[quote.run][-1], call)]
            if quotes:
                del self.awaited[call]
                yield from (
                    self._held(q, words)._replace(same=IdenticalMessages(self._by_run[q.run][-1:])) for q in quotes
                )
                if rest := _rest(words.text, quotes):
                    yield Match(IdenticalMessages([self._add_result(item._replace(text=rest), call)]))
                return
        caller = call or next(iter(self._by_id.get((item.id, ""), ())), None)
        yield Match(IdenticalMessages([self._add_result(item, caller)]), may_repeat=True)

    def _awaiting(self, result: Item) -> InferredMessage | None:
        return next((call for call in reversed(self.awaited) if self.awaited[call] == result.id), None)

    def _speech(self, item: Item, label: Name) -> Iterator[Match]:
        words = WordRun(item.text)
        quotes = self._quotes(words)
        rest = _rest(words.text, quotes) if quotes else item.text
        for quote in quotes:
            held = self._held(quote, words)
            if len(quotes) == 1 and not rest:
                typed = item.role == "user" and not label.text and not held.label.text and len(item.text) <= BRIEF
                repeats = not quote.kept and (typed or isinstance(held.same[0].by, str))
                held = held._replace(label=label if label.text else held.label, alone=True, may_repeat=repeats)
            yield held
        if quotes and rest:
            rest, templates = self._without_templates(rest)
            yield from (Match(IdenticalMessages([line]), alone=False) for line in templates)
            if rest:
                reports = (bracketed := _BRACKETED.match(item.text)) and (bracketed[2] or "").strip()  # "[ada] called:"
                author = USER if item.role == "user" and not reports else FRAMEWORK
                yield self._plain(rest, author)._replace(may_repeat=False)
        elif rest:
            yield self._unheard(item, label)

    def _unheard(self, item: Item, label: Name) -> Match:
        """A text that quotes nothing is a tool's result under its caller's name, a person's, or the framework's."""
        text, name, act = item.text, item.name, ""
        if (bracketed := _BRACKETED.match(text)) and text[bracketed.end() :].strip():
            text, name, act = _FENCED.sub("", text[bracketed.end() :]), bracketed[1], bracketed[2] or ""
            label = name_from(name, NameConfidence.LABELLED)
        if item.role != "user":
            return self._plain(item.text, FRAMEWORK)
        for call in reversed(self.awaited) if label.text else ():
            if (turn := call.reply_of) and call.tool and (not act or call.tool.name in act):
                unnamed = turn.agent.name.proof < NameConfidence.LABELLED and call.tick == self.tick
                if unnamed or turn.agent.name.key == label.key:
                    return Match(IdenticalMessages([self._add_result(Item("result", text), call)]), label)
        is_an_agents = any(line.reply_of and name_key(line.author) == label.key for line in self.lines[-LOOKED_BACK:])
        return self._plain(text, FRAMEWORK if is_an_agents else label.text or USER)

    def _plain(self, text: str, author: str) -> Match:
        run = _run(text)
        if run not in self._by_run:
            self._add(author, text, "note" if author == FRAMEWORK else "message")
        return Match(self._by_run[run], may_repeat=True)

    def _quotes(self, words: WordRun) -> list[Quote]:
        """People's prompts often open alike, so one of theirs counts as cut short only where that is marked."""
        if not words.run:
            return [Quote(0, len(words.text), words.text)] if words.text in self._by_run else []
        quotes = self._quotable.quotes_in(words)
        return [quote for quote in quotes if quote.marked or not isinstance(self._by_run[quote.run][0].by, str)]

    def _held(self, quote: Quote, words: WordRun) -> Match:
        same, kept = self._by_run[quote.run], None
        line = same[-1]
        if quote.kept or FINAL_ANSWER in line.text or (line.tool and len(arguments_of(line.arguments)) > 1):
            own = WordRun(line.text)
            at = own.run.find(quote.run)
            first, end = quote.kept or (0, len(quote.run))
            is_whole = not quote.kept and quote.run in (own.run, _run(line.arguments))
            kept = None if is_whole or at < 0 else own.span_as_written(at + first, at + end)
        return Match(same, label_before(words.text, quote.start)[0], False, kept)

    def _without_templates(self, rest: str) -> tuple[str, list[InferredMessage]]:
        """A person's message may come back with others pasted between its lines."""
        lines = rest.replace(ELISION, f"\n{ELISION}\n").splitlines()
        runs = [_run(line) for line in lines]
        found = [(line, own) for line, own in self._templates[-LOOKED_BACK:] if set(own) <= set(runs)]
        if not found:
            return rest, []
        known = {run for _, own in found for run in own}
        left = "\n".join(line for line, run in zip(lines, runs, strict=True) if run not in known and _has_words(line))
        return left, [line for line, _ in found]

    def _say_again(self, item: Item, same: IdenticalMessages) -> None:
        last = same[-1]
        if item.role == "result":  # some servers give every call the same id
            call = self._awaiting(item)
            line = self._add_result(item, call or last)
        elif isinstance(last.by, str):
            line = self._add(last.by, last.text, last.kind, last.tool)
        else:
            line = self._add(USER, item.text)
        if same[-1] is not line:
            same.append(line)

    def _add_call(self, item: Item, by: InferredTurn | str) -> InferredMessage:
        line = self._add(by, call_in_words(item.tool, item.text), "tool", ToolUse(item.tool))
        line.arguments = item.text
        whole, arguments = _run(line.text), _run(item.text)
        self._by_id.setdefault((item.id, whole), IdenticalMessages()).append(line)
        self.awaited[line] = item.id
        if len(self.awaited) > LOOKED_BACK:
            del self.awaited[next(iter(self.awaited))]
        # Another agent may be shown only the arguments, or be asked with one of them.
        values = [value for value in arguments_of(item.text).values() if type(value) is str and " " in value.strip()]
        for run in {arguments, *map(_run, values)} - {whole}:
            if len(run) >= HEAD or run != arguments:
                self._index(run, line)
        return line

    def _add_result(self, item: Item, call: InferredMessage | None) -> InferredMessage:
        tool = call.tool.name if call and call.tool else item.tool
        use = ToolUse(tool, failed=item.failed or reads_as_error(item.text), result=True)
        line = self._add(call.by if call else FRAMEWORK, item.text, "tool", use)
        if call:
            self.awaited.pop(call, None)
        self._by_id.setdefault((item.id, ""), IdenticalMessages()).append(line)
        return line

    def _add(
        self, by: InferredTurn | str, text: str, kind: Kind = "message", tool: ToolUse | None = None
    ) -> InferredMessage:
        line = InferredMessage(len(self.lines), self.tick, by, text, kind, tool)
        self.lines.append(line)
        words = WordRun(text)
        self._index(words.run or words.text, line, quotable=bool(words.run))
        if isinstance(by, str) and kind == "message" and len(own := list(filter(None, words.line_runs))) > 1:
            self._templates.append((line, own))
        self._added(line)
        return line

    def _index(self, run: str, line: InferredMessage, quotable: bool = True) -> None:
        if run not in self._by_run and quotable:
            self._quotable.add(run)
        self._by_run.setdefault(run, IdenticalMessages()).append(line)


def _run(text: str) -> str:
    words = WordRun(text)
    return words.run or words.text


def _is_answer(line: InferredMessage, call: InferredMessage) -> bool:
    return line.tick > call.tick and line.reply_of is not None and line.kind == "message"


def _meant(
    item: Item, held: Match, taken: set[InferredMessage], is_callers: Callable[[InferredMessage], bool], before: int
) -> InferredMessage:
    """Of several lines alike, the latest that fits: by its label, or else by whether the role makes it the caller's.

    One that was said `before` what follows it in the request is preferred.
    """

    def fits(line: InferredMessage) -> bool:
        if held.label.text:
            return name_key(line.author) == held.label.key
        return item.role not in ("user", "assistant") or is_callers(line) == (item.role == "assistant")

    end = len(held.same) - len(taken) + LOOKED_BACK
    free = [line for line in reversed(held.same[max(0, end - 2 * LOOKED_BACK) : end]) if line not in taken]
    fitting = list(filter(fits, free)) or free or held.same[:1]
    line = next((line for line in fitting if line.seq < before), fitting[0])
    taken.add(line)
    return line


def _rest(text: str, quotes: Sequence[Quote]) -> str:
    """The text with its quotes and their labels left out, or nothing if only wrapping remains."""
    pieces, done = [], 0
    for quote in quotes:
        pieces.append(text[done : max(done, label_before(text, quote.start)[1])].rstrip("\"'“({["))
        after = text[quote.end : quote.end + 20]
        done = quote.end + len(after) - len(after.lstrip(".\"'”)]}。"))
    pieces.append(text[done:])
    if not any(map(_has_words, pieces)):
        return ""
    return _ELISIONS.sub(ELISION, ELISION.join(piece if _has_words(piece) else "\n" for piece in pieces)).strip()


def _has_words(text: str) -> bool:
    return not _WRAPPING.issuperset(re.findall(r"\w+", _MARKUP.sub(" ", text).lower()))
