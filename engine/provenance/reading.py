"""Reading one item of a request: which earlier messages it holds. Any text that is new is added as a message."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from jamroom.engine.llm.content import Item
from jamroom.engine.llm.editing import WITHHELD
from jamroom.engine.provenance.inferred import FRAMEWORK, USER, InferredMessage
from jamroom.engine.provenance.messages import RECENT, IdenticalMessages, MessageIndex, run_of
from jamroom.engine.provenance.names import Name, NameConfidence, label_before, name_from
from jamroom.engine.provenance.quotes import Quote, WordRun
from jamroom.engine.provenance.summaries import SUMMARY_HEADING, SUMMARY_WORDS
from jamroom.engine.text.words import name_key

ELISION = "[…]"  # stands for messages that were pasted into another
SHORT = 24  # characters; so short a text may well be said twice

_MARKUP = re.compile(
    r"<<<\w+>>>|</?[\w-]+(?: [^<>\n]{0,80})?>|[\[(][^\n\])]{0,40}(?:truncated|omitted|trimmed)[^\n\])]{0,40}[\])]"
    r"|\AThe tool \S+ returned:"
)
_FENCED = re.compile(r"\A<<<\w+>>>\s*|\s*<<<\w+>>>\s*\Z")
_BRACKETED = re.compile(r"\s*\[([^\]\n]{1,48})\]( [^\n:]{0,80})?:\s*")
_ELISIONS = re.compile(rf"{re.escape(ELISION)}(?:\W*{re.escape(ELISION)})+")
_WRAPPING = frozenset(
    {"result", "output", "content", "response", "text", "role", "name", "assistant", "user", "observation"}
)


class Match(NamedTuple):
    """What an item holds, before it is known which of several identical messages that is."""

    same: IdenticalMessages
    label: Name = Name()
    alone: bool = True
    kept: tuple[int, int] | None = None
    at: tuple[int, int] | None = None
    may_repeat: bool = False  # if a request has more of these than were said, it was said again


class ItemReader:
    def __init__(self, messages: MessageIndex) -> None:
        self._messages = messages

    def read(self, item: Item) -> Iterator[Match]:
        messages, label = self._messages, name_from(item.name, NameConfidence.LABELLED)
        if item.text == WITHHELD:
            return
        if item.role == "call":
            yield Match(messages.calls_like(item) or IdenticalMessages([messages.add_call(item, FRAMEWORK)]), label)
        elif item.role == "result":
            yield from self.result(item, self.awaited_call(item))
        elif item.role == "system":
            yield from (match for match in self.quoted(item) if match.at and match.at[1] - match.at[0] >= SHORT)
        elif item.role != "thought":
            if item.lead and _BRACKETED.match(item.text, item.lead):  # a framework's preface to another's words
                yield self._whole(item.text[: item.lead], FRAMEWORK)._replace(may_repeat=False, at=(0, item.lead))
                yield from (
                    shifted(m, item.lead) for m in self._speech(replace(item, text=item.text[item.lead :]), label)
                )
            else:
                yield from self._speech(item, label)

    def quoted(self, item: Item) -> list[Match]:
        """The messages that an item holds, without adding any."""
        words = WordRun(item.text)
        return [self._match(quote, words) for quote in self._messages.quotes_in(words)]

    def awaited_call(self, result: Item) -> InferredMessage | None:
        return next((call for call in reversed(self._messages.awaited) if call.call_id == result.id), None)

    def result(self, item: Item, call: InferredMessage | None) -> Iterator[Match]:
        """`call` is the one that it answers, if that has had no result yet."""
        messages, earlier = self._messages, self._messages.by_id.get((item.id, ""), IdenticalMessages())[-1:]
        if item.text == WITHHELD:
            return
        if call is None and earlier:
            words = WordRun(item.text)
            quotes = [q for q in messages.quotable.quotes_in(words) if earlier[0] in messages.by_run.get(q.run, ())]
            if quotes and all(quote.kept for quote in quotes):
                yield from (self._match(quote, words, earlier) for quote in quotes)
                return
            if run_of(earlier[0].text) == words.run:
                yield Match(IdenticalMessages(earlier))
                return
        if call and any(each.reply_of and each.tick > call.tick for each in messages.all[call.seq :]):
            # An agent that is used as a tool answers with what it has just said.
            words = WordRun(item.text)
            answers = {q: found for q in messages.quotes_in(words) if (found := _answer(messages.by_run[q.run], call))}
            if answers:
                for each in (call, *answers.values()):
                    messages.awaited.pop(each, None)
                yield from (self._match(quote, words, [answer]) for quote, answer in answers.items())
                if rest := _without_quotes(words.text, list(answers)):
                    yield Match(IdenticalMessages([messages.add_result(replace(item, text=rest), call)]), alone=False)
                return
        yield Match(IdenticalMessages([messages.add_result(item, call or next(iter(earlier), None))]), may_repeat=True)

    def _speech(self, item: Item, label: Name) -> Iterator[Match]:
        words = WordRun(item.text)
        quotes = self._messages.quotes_in(words)
        rest = _without_quotes(words.text, quotes) if quotes else item.text
        matches = [self._match(quote, words) for quote in quotes]
        if len(matches) == 1 and not rest:
            match = matches[0]
            typed = item.role == "user" and not label.text and not match.label.text and len(item.text) <= SHORT
            repeats = not quotes[0].kept and (typed or isinstance(match.same[0].by, str))
            yield match._replace(label=label if label.text else match.label, alone=True, may_repeat=repeats)
        elif matches:
            yield from matches
            rest, templates = self._without_templates(rest) if rest else ("", [])
            yield from (Match(IdenticalMessages([each]), alone=False) for each in templates)
            if rest:
                has_a_task = any(each in self._messages.awaited for match in matches for each in match.same[-RECENT:])
                author = FRAMEWORK if has_a_task or _is_wrapper(item, rest, matches) else USER
                yield self._whole(rest, author)._replace(may_repeat=False, alone=False)
        elif rest:
            yield self._new_text(item, label)

    def _new_text(self, item: Item, label: Name) -> Match:
        """A text that quotes nothing is a tool's result under its caller's name, a person's, or the framework's."""
        messages, text, act = self._messages, item.text, ""
        if (bracketed := _BRACKETED.match(text)) and text[bracketed.end() :].strip():
            text, act = _FENCED.sub("", text[bracketed.end() :]), bracketed[2] or ""
            label = name_from(bracketed[1], NameConfidence.LABELLED)
        if item.role != "user" or SUMMARY_HEADING.match(item.text):
            return self._whole(item.text, FRAMEWORK)
        for call in reversed(messages.awaited) if label.text else ():
            if (turn := call.reply_of) and call.tool and (not act or call.tool.name in act):
                unnamed = turn.agent.name.confidence < NameConfidence.LABELLED and call.tick == messages.tick
                if unnamed or turn.agent.name.key == label.key:
                    return Match(IdenticalMessages([messages.add_result(Item("result", text), call)]), label)
        is_an_agents = any(each.reply_of and name_key(each.author) == label.key for each in messages.all[-RECENT:])
        return self._whole(text, FRAMEWORK if is_an_agents else label.text or USER)

    def _whole(self, text: str, author: str) -> Match:
        run = run_of(text)
        if run not in self._messages.by_run:
            self._messages.add(author, text, "note" if author == FRAMEWORK else "message")
        return Match(self._messages.by_run[run], may_repeat=True)

    def _match(self, quote: Quote, words: WordRun, only: Sequence[InferredMessage] = ()) -> Match:
        same, kept = IdenticalMessages(only) or self._messages.by_run[quote.run], None
        message = same[-1]
        if quote.kept or message.has_parts:
            own = WordRun(message.text)
            at = own.run.find(quote.run)
            first, end = quote.kept or (0, len(quote.run))
            is_whole = not quote.kept and quote.run in (own.run, run_of(message.arguments))
            kept = None if is_whole or at < 0 else own.span_as_written(at + first, at + end)
        label = label_before(words.text, quote.start)[0]
        return Match(same, label, False, kept, words.as_written(quote.start, quote.end))

    def _without_templates(self, rest: str) -> tuple[str, list[InferredMessage]]:
        """A person's message may come back with others pasted between its lines."""
        lines = rest.replace(ELISION, f"\n{ELISION}\n").splitlines()
        runs = [run_of(line) for line in lines]
        found = [(each, own) for each, own in self._messages.templates[-RECENT:] if set(own) <= set(runs)]
        if not found:
            return rest, []
        known = {run for _, own in found for run in own}
        left = "\n".join(line for line, run in zip(lines, runs, strict=True) if run not in known and _has_words(line))
        return left, [each for each, _ in found]


def shifted(match: Match, by: int) -> Match:
    """A match in the end of an item's text, placed in the whole of it."""
    return match._replace(at=(match.at[0] + by, match.at[1] + by)) if match.at else match


def _answer(same: IdenticalMessages, call: InferredMessage) -> InferredMessage | None:
    """Which of these answers a tool call: a reply in the thread that it began, or else any words said since."""
    later = [each for each in reversed(same[-RECENT:]) if each.tick > call.tick and each.reply_of]
    tasks = {each: task for each in later if each.reply_of and (task := each.reply_of.parent)}
    own = [each for each, task in tasks.items() if task is call]
    own += [each for each, task in tasks.items() if task.text == call.text]  # two set the same task at once
    return next(iter(own), None) or next((e for e in later if e.kind == "message" and not call.is_a_parent), None)


def _is_wrapper(item: Item, rest: str, matches: Sequence[Match]) -> bool:
    """Whether the words around some quotes are the framework's: a report of a call, a task, or about a summary."""
    if item.role != "user" or ((bracketed := _BRACKETED.match(item.text)) and (bracketed[2] or "").strip()):
        return True
    replies = [match for match in matches if match.same[-1].reply_of]
    is_a_task = len(matches) == 1 and any(match.kept and match.same[-1].has_parts for match in replies)
    return is_a_task or bool(replies and len(rest) > SHORT and SUMMARY_WORDS.search(rest))


def _without_quotes(text: str, quotes: Sequence[Quote]) -> str:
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
