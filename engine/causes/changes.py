"""The changes that could be tried: messages that an agent lacked, and messages and paragraphs that it had."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from jamroom.engine.core.events import Message
from jamroom.engine.core.runs import numbers_in
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.editing import Cut
from jamroom.engine.log.log import Log

SYSTEM_PROMPT = "system prompt"  # the author of a paragraph of one
LONG_RESULT = 600  # characters, from which a tool's result is withheld a paragraph at a time
MOST_PARAGRAPHS = 32  # of one text; with more, neighbours are taken together


class MessageChange(Struct, frozen=True):
    do: Literal["deliver", "withhold"]
    seq: int | None  # None for a paragraph of a system prompt
    tick: int
    author: str
    to: tuple[str, ...]  # who is given it, or from whom it is withheld
    text: str
    tool: str = ""  # the tool whose result it is
    whole: bool = True  # false for a paragraph

    @classmethod
    def of(cls, do: Literal["deliver", "withhold"], message: Message, to: list[str], part: str = "") -> "MessageChange":
        tool = message.tool.name if message.tool and message.tool.result else ""
        return cls(do, message.seq, message.tick, message.author, tuple(to), part or message.text, tool, not part)

    @property
    def quoted(self) -> str:
        """The message as a line of a request. A result cannot be sent as one without its call."""
        return f"The tool {self.tool} returned: {self.text}" if self.tool else f"{self.author}: {self.text}"


class RequestChange(NamedTuple):
    change: MessageChange
    cuts: tuple[Cut, ...] = ()  # where the request holds what is withheld


def changes_to_room(log: Log, before: int) -> list[MessageChange]:
    """For each message before a tick: delivering it to all who lacked it, and withholding it from all who had it."""
    last = log.state_at(before)
    at_the_end = {who: log.lazy_view(who, last) for who in last.roster.agents}
    deliveries, withholdings = [], []
    for state in log.states(0, before - 1) if before else ():
        for message in (event for event in log.between(state.tick, state.tick) if type(event) is Message):
            others = [who for who in at_the_end if who != message.author]
            had = [who for who in others if state.visibility.can_see(message, who)]
            if lacked := [who for who in others if who not in had or at_the_end[who].cause(message.seq)]:
                deliveries.append(MessageChange.of("deliver", message, lacked))
            readers = [who for who in others if who in had or not at_the_end[who].cause(message.seq)]
            if readers and message.tick:  # the task is at tick 0
                withholdings.append(MessageChange.of("withhold", message, readers))
    return deliveries + withholdings


def changes_to_call(log: Log, call: Call) -> list[RequestChange]:
    deliveries = [MessageChange.of("deliver", log.messages[seq], [call.agent]) for seq in missing_from(log, call)]
    return [*map(RequestChange, deliveries), *_withholdings(log, call)]


def changes_to_program(log: Log, before: int) -> list[MessageChange]:
    """Whole messages only, since a fork of a program changes nothing smaller."""
    lacked: dict[int, dict[str, None]] = defaultdict(dict)
    had: dict[int, dict[str, None]] = defaultdict(dict)
    for call in (calls[-1] for calls in log.calls.threads.values()):
        for seq in missing_from(log, call):
            lacked[seq][call.agent] = None
    for call in (call for call in log.calls if call.thread):
        for seq in set(_sources(call)) - _never_withheld(log, call):
            had[seq][call.agent] = None
    changes = [MessageChange.of("deliver", log.messages[seq], list(lacked[seq])) for seq in sorted(lacked)]
    changes += [MessageChange.of("withhold", log.messages[seq], list(had[seq])) for seq in sorted(had)]
    return [change for change in changes if change.tick < before and (change.tick or change.do == "deliver")]


def missing_from(log: Log, call: Call) -> list[int]:
    """The earlier messages that a call was not sent whole, those of its own chat first. Of several alike, only one.

    Other chats are left out only where the file or the program names them. A guess must not hide the cause.
    """
    given, chats = set(numbers_in(call.saved.given)), log.calls.chats_of_messages
    texts = {log.messages[seq].text for seq in given}
    missing = []
    own: list[int] = []
    others: list[int] = []
    for seq in range(call.replies.start):
        (own if call.chat is None or chats[seq] in (None, call.chat) else others).append(seq)
    for seq in own if log.head.chats > 1 or call.lineage.session else own + others:
        text = log.messages[seq].text
        if text.strip() and text not in texts and seq != call.lineage.task:
            texts.add(text)
            missing.append(seq)
    return missing


def _placed_spans(call: Call) -> Iterator[tuple[Cut, int | None, str]]:
    """Where each span is, with its message's number and its role."""
    item, end = -1, 0
    for span in (span.saved for span in call.spans if span.role != "tool"):
        item, start = (item, end) if span.joined else (item + 1, 0)
        end = start + span.size
        yield Cut(item, start, end), span.seq, span.role


def _sources(call: Call) -> dict[int, list[Cut]]:
    places = defaultdict(list)
    for cut, seq, role in _placed_spans(call):
        if seq is not None and role != "thought":
            places[seq].append(cut)
    return places


def texts_sent(log: Log, seq: int) -> set[str]:
    """The forms in which a recorded program's requests held a message."""
    spans = (span for call in log.calls for span in call.new_spans if span.source == seq)
    return {text for text in (log.messages[seq].text, *(span.text.strip() for span in spans)) if text}


def _never_withheld(log: Log, call: Call) -> set[int | None]:
    """The task, and the message being answered. Where one item quotes several messages, that is the newest."""
    sourced = [(cut.item, seq, role) for cut, seq, role in _placed_spans(call) if seq is not None and role != "system"]
    if not sourced:
        return set()
    first = next((item for item, _, role in sourced if role == "user"), None)
    opening = max((seq for item, seq, _ in sourced if item == first), default=None)
    task = None if opening is None or log.calls.that_said(opening) else opening
    return {call.lineage.task, task, max(seq for item, seq, _ in sourced if item == sourced[-1][0])}


def _withholdings(log: Log, call: Call) -> Iterator[RequestChange]:
    items, kept = call.request.items, _never_withheld(log, call)
    for seq, cuts in _sources(call).items():
        message, item = log.messages[seq], items[cuts[0].item]
        is_long = len(cuts) == 1 and item.role == "result" and len(item.text) >= LONG_RESULT
        if is_long and len(paragraphs := _paragraphs(item.text, cuts[0])) > 1:
            for cut, text in paragraphs:
                yield RequestChange(MessageChange.of("withhold", message, [call.agent], text), (cut,))
        elif seq not in kept and item.text != "{}":
            yield RequestChange(MessageChange.of("withhold", message, [call.agent]), tuple(cuts))
    for whole, source, role in _placed_spans(call):
        for cut, text in _paragraphs(items[whole.item].text, whole) if role == "system" and source is None else ():
            change = MessageChange("withhold", None, call.tick, SYSTEM_PROMPT, (call.agent,), text, whole=False)
            yield RequestChange(change, (cut,))


def _paragraphs(text: str, whole: Cut) -> list[tuple[Cut, str]]:
    """Where a stretch has no blank line, its lines."""
    stretch = text[whole.start : whole.end].rstrip()
    breaks = [*re.finditer(r"\n\s*\n", stretch)] or [*re.finditer(r"\n", stretch)]
    starts = [whole.start, *(whole.start + each.end() for each in breaks)]
    cuts = (Cut(whole.item, *each) for each in pairwise([*starts[:: -(-len(starts) // MOST_PARAGRAPHS)], whole.end]))
    return [(cut, words) for cut in cuts if (words := text[cut.start : cut.end].strip())]
