"""A live seat's call in the form of a recorded one, so that `log.calls` reads both alike.

Nothing has to be worked out: the room wrote the prompt, and numbered each message in it.
"""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

import msgspec

from jamroom.engine.core.events import CallBodies, Exchange, Message
from jamroom.engine.core.lineage import Lineage, SavedSpan
from jamroom.engine.core.runs import runs_of, union, without
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.packing import check_of
from jamroom.engine.llm.request import Request

_LINE_START = re.compile(r"^\[(\d{1,9})\] [^\n]*?: ", re.MULTILINE)
_ROLES = ("system", "user", "assistant")


def bodies_of(
    exchange: Exchange, messages: Sequence[Message], number: int, thread: int, previous: Call | None, said: int
) -> CallBodies:
    """`previous` is the same seat's last call. `said` is how many messages this one's reply made."""
    prompt = [(role if role in _ROLES else "user", text) for role, text in exchange.prompt if text]
    spans = [span for role, text in prompt for span in _spans(role, text, messages)]
    given = runs_of(span.seq for span in spans if span.seq is not None)
    system = sum(span.size for span in spans if span.role == "system")
    lineage = Lineage(
        thread, tuple(spans), (system, 0, sum(span.size for span in spans) - system, 0),
        previous=number - previous.number if previous else 0,
        dropped=without(union(previous.held, previous.lineage.dropped), given) if previous else (),
    )  # fmt: skip
    request = Request("chat", {"messages": [{"role": role, "content": text} for role, text in prompt]})
    response = {"choices": [{"message": {"role": "assistant", "content": exchange.reply}}]}
    sent, answered = (msgspec.json.encode(body).decode() for body in (request, response))
    return CallBodies(given, (sent,), (answered,), check_of(sent + answered), said=said, lineage=lineage)


def _spans(role: str, text: str, messages: Sequence[Message]) -> Iterator[SavedSpan]:
    def span(start: int, end: int, seq: int | None = None) -> SavedSpan:
        return SavedSpan(role, end - start, crc32(text[start:end].encode()), seq, joined=start > 0)

    done = 0
    for line in _LINE_START.finditer(text):
        seq = int(line[1])
        words = "\n    ".join(messages[seq].text.splitlines()) if seq < len(messages) else ""
        if words and line.start() >= done and text.startswith(words, line.end()):
            yield span(done, line.end())
            done = line.end() + len(words)
            yield span(line.end(), done, seq)
    if done < len(text):
        yield span(done, len(text))
