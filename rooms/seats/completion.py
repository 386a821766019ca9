"""Taking a model's reply into a seat's call as it arrives, streamed or not."""

from collections.abc import AsyncIterator
from math import ceil

from jamroom.engine.core import limits
from jamroom.engine.llm.api import ModelReply, StreamEvent
from jamroom.engine.llm.content import fields_of
from jamroom.engine.llm.openai_chat import ChatCompletionsApi, text_added_by
from jamroom.engine.llm.stream import STREAM_CUT, ReplyStream
from jamroom.rooms.seats.refusal import Refusal, parsed
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.timed import SeatCall

CHARACTERS_PER_TOKEN = 4
MOST_MEGABYTES = 64

_API = ChatCompletionsApi()
_STREAM_FIELDS = (b"data:", b"error:", b":", b"event:", b"id:", b"retry:")


async def read_completion(body: AsyncIterator[bytes], call: SeatCall) -> ModelReply:
    """The words and counts go into `call`, even if the reply fails. What is returned also has the tool calls."""
    stream = ReplyStream(_API, parsed)
    try:
        async for event in _events(body, stream):
            if error := fields_of(event).get("error"):
                raise Refusal(None, error)
            call.hear(text_added_by(event))
    finally:
        reply = _API.reply(stream.response())
        call.tokens = reply.usage.input or 0, reply.usage.output or 0
        call.has_thought |= bool(reply.usage.reasoning) or any(item.role == "thought" for item in reply.items)
        if not any(call.tokens) and (stream.is_complete or call.characters):
            asked = sum(len(content) for _, content in call.prompt)
            call.tokens = ceil(asked / CHARACTERS_PER_TOKEN), ceil(call.characters / CHARACTERS_PER_TOKEN)
            call.estimated = True
    if not stream.is_complete:
        raise Failure(STREAM_CUT)
    call.finish = reply.unfinished.lower() or "stop"
    return reply


async def _events(body: AsyncIterator[bytes], stream: ReplyStream) -> AsyncIterator[StreamEvent]:
    """The body of a server that does not stream is read as one event."""
    start, size, is_stream = bytearray(), 0, False
    async for chunk in body:
        if (size := size + len(chunk)) > MOST_MEGABYTES * limits.MEGABYTE:
            raise Failure(f"the server sent over {MOST_MEGABYTES} MB")
        if not is_stream:
            start += chunk
            if not (is_stream := start[:1000].lstrip().startswith(_STREAM_FIELDS)):
                continue
            chunk = bytes(start).lstrip()
        for event in stream.feed(chunk):
            yield event
        if stream.has_ended:
            return
    if not is_stream and type(response := parsed(bytes(start))) is not dict:
        raise Failure(f"the server sent something that is not a chat completion: {response or 'nothing'}")
    for event in stream.close() if is_stream else stream.feed(b"data:%s\n" % b" ".join(start.splitlines())):
        yield event
