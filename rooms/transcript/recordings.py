"""Transcribing a recording again from the bodies that it keeps.

That gives threads and spans to one that was saved without them, names its agents anew, or takes out one chat.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Event, Exchange, Heading, Message, NewChat, Stop
from jamroom.engine.findings.finding import Finding
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.content import Item
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.names import name_given_to
from jamroom.engine.provenance.transcriber import SELECTOR, CallOutcome, CallTranscriber, OpenCall, signature_of
from jamroom.engine.text.wording import counted
from jamroom.engine.text.words import name_key
from jamroom.rooms.transcript.paged import FilePages

_WRITTEN_WITH_A_CALL = re.compile(r".{1,60}'s call failed: |the selector answered |the reply was cut off: ")
_NUMBERED_NAME = re.compile(r".*-\d+")


def as_requested(log: Log, chat: int | None, names: Sequence[tuple[str, str]]) -> Log:
    """The same log if it needs nothing. An old one that is damaged is also left as it was saved."""
    is_asked = chat is not None or bool(names)
    first = next((event.wire for event in log.between(0, 1) if type(event) is Exchange and event.wire), None)
    if not is_asked and (first is None or first.lineage):
        return log
    if isinstance(pages := log.pages, FilePages):
        while pages.index_next(False) or pages.parsed_pages < len(pages.first_ticks):
            pages.parse_next()
        if pages.damage and not is_asked:
            return log
    try:
        transcriber = _transcribed_again(log.header.room.name, log.events, [*names, *log.header.given_names], chat)
    except BadInput:
        if is_asked:
            raise
        return log
    new = Log.of(replace(log.header, room=transcriber.room), transcriber.events)
    if chat is not None:
        whole = (
            Log.of(log.header, log.events) if first and first.lineage and not names else as_requested(log, None, names)
        )
        crossed = (found for found in whole.findings if found.kind == "crossed_chats" and found.chat == chat)
        new.outside_findings = [_moved(found, whole, new) for found in crossed]
    return new


def _moved(found: Finding, whole: Log, part: Log) -> Finding:
    """Without the other chats a request has other spans, so the finding points to the one at the same place."""
    old, new = (log.calls[log.calls.at(found.noticed) or 0].spans for log in (whole, part))
    start = sum(span.saved.size for span in old[: found.span])
    return replace(found, chat=1, span=bisect_right(list(accumulate(span.saved.size for span in new[:-1])), start))


def _transcribed_again(
    title: str, events: Iterable[Event], names: Sequence[tuple[str, str]] = (), chat: int | None = None
) -> CallTranscriber:
    """Raises BadInput if a body is damaged."""
    events = list(events)
    messages = [event for event in events if type(event) is Message]
    calls = RecordedCalls(messages)
    calls.read(events)
    if chat is not None and calls.is_outdated:  # its chats are not known yet
        return _transcribed_again(title, _transcribed_again(title, events, names).events, names, chat)
    if chat is not None and not 1 <= chat <= calls.chats:
        raise BadInput(f"it has no chat {chat:,}. It holds {counted(calls.chats, 'chat')}.")
    transcriber, given = CallTranscriber(title, names), _names_from_user(calls, messages)
    if chat is not None:  # an agent has the same name in one chat as in the whole file
        given = set(calls.by_seat) - {SELECTOR}
    unsent = calls.never_sent()
    is_kept = chat is None
    renamed: dict[int, bool] = {}  # by a thread's first call
    for event in events:
        if type(event) is Exchange and (number := calls.at(event.tick)) is not None:
            call = calls[number]
            if is_kept := chat in (None, call.chat):
                name = call.lineage.name or (call.agent if call.agent in given else "")
                first = calls.threads[call.thread][0] if call.thread else call
                if names and first.number not in renamed:
                    renamed[first.number] = bool(name_given_to(first.request, names))
                if chat is not None:  # a tick means the same call with and without `--chat`
                    transcriber.skip_to(call.tick)
                _transcribe(call, "" if renamed.get(first.number) else name, transcriber, messages)
        elif type(event) is Stop:
            transcriber.stop(event.reason, event.detail)
        elif type(event) is NewChat and chat is None:
            transcriber.new_chat(event.number, event.title)
        elif type(event) is Heading and is_kept and not _WRITTEN_WITH_A_CALL.match(event.text):
            transcriber.remark(event.text)
        elif type(event) is Message and is_kept and event.tool and event.tool.result and event.seq in unsent:
            transcriber.add_results([Item("result", event.text, tool=event.tool.name, failed=event.tool.failed)])
    return transcriber


def _transcribe(call: Call, name: str, transcriber: CallTranscriber, messages: Sequence[Message]) -> None:
    opened = OpenCall(call.request, name, call.saved.partial, call.lineage.session)
    time = messages[call.replies[0]].time if call.replies and call.replies[0] < len(messages) else None
    outcome = CallOutcome(call.response, call.saved.status, call.exchange.error, call.exchange.millis, time)
    transcriber.begin(opened)
    transcriber.end(opened, outcome._replace(omitted=call.saved.omitted))


def _names_from_user(calls: RecordedCalls, messages: Sequence[Message]) -> set[str]:
    """An old recording does not say which names the user gave. They are those that nothing in it could have given."""
    if not calls.is_outdated:
        return set()
    names = {name for name in calls.by_seat if name != SELECTOR and not _NUMBERED_NAME.fullmatch(name)}
    replies = "\n".join(message.text for message in messages).lower()
    names = {name for name in names if name.lower() not in replies}
    for call in calls if names else ():
        stated, text = signature_of(call.request).name.key, calls.request_text(call.number)
        names = {name for name in names if name_key(name) != stated and f"{name}:" not in text}
    return names
