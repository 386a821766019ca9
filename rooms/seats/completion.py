"""Reading what an OpenAI-compatible server sends back: a stream, or a whole reply.

The client's own stream hides `[DONE]`, without which a cut stream cannot be told from a whole one.
"""

from collections.abc import AsyncIterator
from math import ceil
from typing import Any

import msgspec
from msgspec import Struct

from jamroom.engine.core import limits
from jamroom.engine.core.events import Count
from jamroom.rooms.seats.refusal import Refusal, parsed
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.timed import SeatCall

CHARACTERS_PER_TOKEN = 4


class _Text(Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None

    def __str__(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(part.get("text") or "") for part in self.content)
        return self.content or self.refusal or ""


class _Choice(Struct):
    delta: _Text | None = None
    message: _Text | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    completion_tokens_details: Any = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


async def read_completion(body: AsyncIterator[bytes], call: SeatCall) -> None:
    finish = ""
    try:
        async for data in _payloads(body):
            finish = (finish or "stop") if data == b"[DONE]" else _take(data, call) or finish
    finally:
        if not any(call.tokens) and (finish or call.characters):
            asked = sum(len(content) for _, content in call.prompt)
            call.tokens = ceil(asked / CHARACTERS_PER_TOKEN), ceil(call.characters / CHARACTERS_PER_TOKEN)
            call.estimated = True
    if not finish:
        raise Failure("the stream was cut before the reply ended")
    call.finish = finish.lower()


def _take(data: bytes, call: SeatCall) -> str | None:
    """Add one chunk to the call. Returns the reason why the reply ended, if it did."""
    try:
        chunk = msgspec.json.decode(data.decode(errors="replace"), type=_Chunk)
    except (msgspec.DecodeError, RecursionError):
        shown = data.decode(errors="replace")
        raise Failure(f"the server sent something that is not a chat completion: {shown or 'nothing'}") from None
    if chunk.error:
        raise Refusal(None, chunk.error)
    if chunk.usage:
        call.tokens = chunk.usage.prompt_tokens or 0, chunk.usage.completion_tokens or 0
        details = chunk.usage.completion_tokens_details
        call.has_thought |= isinstance(details, dict) and bool(details.get("reasoning_tokens"))
    if not chunk.choices:
        return None
    choice = chunk.choices[0]
    if text := choice.delta or choice.message:
        call.hear(str(text))
        call.has_thought |= bool(text.reasoning or text.reasoning_content)
    return choice.finish_reason or (None if choice.delta or not choice.message else "stop")


async def _payloads(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event; or the whole body, from a server that does not stream."""
    unread, streaming = bytearray(), False
    async for received in body:
        unread += received
        if len(unread) > limits.MESSAGE_BYTES:
            raise Failure(f"the server sent over {limits.MESSAGE_BYTES // limits.MEGABYTE} MB in one piece")
        streaming = streaming or unread.lstrip().startswith((b"data:", b"error:", b":", b"event:", b"id:", b"retry:"))
        if streaming and b"\n" in received:
            *lines, unread = unread.split(b"\n")
            for line in lines:
                if line.startswith(b"error:"):  # from an older llama.cpp
                    raise Refusal(None, parsed(bytes(line[6:])))
                if line.startswith(b"data:") and (data := bytes(line[5:].strip())):
                    yield data
                    if data == b"[DONE]":
                        return
    if not streaming:
        yield bytes(unread)
    elif unread.startswith(b"error:"):
        raise Refusal(None, parsed(bytes(unread[6:])))
    elif unread.split() == [b"data:", b"[DONE]"]:
        yield b"[DONE]"
