"""Reads a model's reply into a seat's call as it arrives, streamed or not, and checks it."""

import re
from collections.abc import AsyncIterator
from math import ceil

from jamroom.engine.core import limits
from jamroom.engine.core.turn import ToolRequest
from jamroom.engine.llm.api import StreamEvent
from jamroom.engine.llm.content import fields_of
from jamroom.engine.llm.openai_chat import ChatCompletionsApi, text_added_by
from jamroom.engine.llm.stream import STREAM_CUT, ReplyStream
from jamroom.rooms.seats.refusal import Refusal, parsed
from jamroom.rooms.seats.reply_cleaning import closing_alone, without_thoughts
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.timed import CUT_OFF, SeatCall

CHARACTERS_PER_TOKEN = 4
MOST_MEGABYTES = 64
SPARSEST_TOKENS = 7  # characters to a token; English has about four
SHORTEST_DOUBTED = 2000  # characters; no context is smaller

_API = ChatCompletionsApi()
_STREAM_FIELDS = (b"data:", b"error:", b":", b"event:", b"id:", b"retry:")


async def read_completion(body: AsyncIterator[bytes], call: SeatCall) -> None:
    """The text and the token counts go into `call`, even if the reply fails."""
    stream = ReplyStream(_API, parsed)
    try:
        async for event in _events(body, stream):
            if error := fields_of(event).get("error"):
                raise Refusal(None, error)
            call.add_text(text_added_by(event))
    finally:
        reply = _API.reply(stream.response())
        call.tokens, call.cached = (reply.usage.input or 0, reply.usage.output or 0), reply.usage.cached
        call.has_thought |= bool(reply.usage.reasoning) or any(item.role == "thought" for item in reply.items)
        if not any(call.tokens) and (stream.is_complete or call.characters):
            asked = sum(len(content) for _, content in call.prompt)
            call.tokens = ceil(asked / CHARACTERS_PER_TOKEN), ceil(call.characters / CHARACTERS_PER_TOKEN)
            call.estimated = True
    if not stream.is_complete:
        raise Failure(STREAM_CUT)
    call.finish = reply.unfinished.lower() or "stop"
    call.tool_calls = [ToolRequest(each.tool, each.arguments, each.id) for each in reply.tool_calls]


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


class ReplyChecker:
    """Finds what is wrong with a reply that the server did not report as an error."""

    def __init__(self) -> None:
        self._opens_thinking = False  # the model's template begins each reply inside a thought

    def check(self, call: SeatCall) -> None:
        """Warn if the server seems to have dropped part of the prompt. Fail if it cut the reply before any speech."""
        sent = sum(len(re.sub(r"(\W)\1+", r"\1", content)) for _, content in call.prompt)  # a run costs few tokens
        if sent > SHORTEST_DOUBTED and 0 < SPARSEST_TOKENS * call.tokens[0] < sent and not call.estimated:
            call.warning = (
                f"the server counted {call.tokens[0]:,} prompt tokens of about {sent // CHARACTERS_PER_TOKEN:,} sent, "
                "so the model may not have seen the start of this view. "
                "Raise its context (Ollama's num_ctx), or lower window."
            )
        raw = "".join(call.pieces)
        has_closed = closing_alone(raw) is not None
        still_thinking = self._opens_thinking and not has_closed
        self._opens_thinking |= has_closed
        if call.finish not in CUT_OFF or (without_thoughts(raw) and not still_thinking):
            return
        if call.finish != "length":
            raise Failure(f"the server ended the reply before it said anything: {call.finish}")
        if call.has_thought or raw.strip():
            raise Failure("it spent its whole budget of tokens thinking, and said nothing. Raise its max_tokens")
        raise Failure("it ran out of tokens before it said anything (max_tokens)")
