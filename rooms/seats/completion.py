"""Reading what an OpenAI-compatible server sends back: a stream, a whole reply, or a refusal.

The client's own stream hides `[DONE]`, without which a cut stream cannot be told from a whole one.
"""

import re
from collections.abc import AsyncIterator
from math import ceil
from typing import Any

import msgspec
from msgspec import Struct

from jamroom.engine import limits
from jamroom.engine.events import Count
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.timed import Call

CHARACTERS_PER_TOKEN = 4

_CONTEXT_FULL = re.compile(
    r"exceed_context_size|context.(?:length|size|window|limit)|maximum (?:context|(?:model |sequence )?length)"
    r"|(?:prompt|input|messages?|request) (?:is |are )?too (?:long|large)|too many (?:input )?tokens",
    re.IGNORECASE,
)
_ABOUT_LENGTH = re.compile(r"context|tokens\b|length|too long", re.IGNORECASE)


class Refusal(Failure):
    """An error that the server sent, as a status or in the middle of a stream."""

    def __init__(self, status: int | None, body: object) -> None:
        super().__init__(f"the server {f'answered {status}' if status else 'reported an error'}: {_words(body)}")
        self.status, self.body = status, body

    @property
    def context_full(self) -> bool:
        if self.status in (401, 403, 429):
            return False
        detail = self.body.get("detail") if isinstance(self.body, dict) else None
        bare = isinstance(detail, str) and _ABOUT_LENGTH.search(detail)
        return bool(self.status == 413 or bare or _CONTEXT_FULL.search(str(self.body)))

    def rejects(self, parameter: str) -> bool:
        return self.status in (400, 422) and parameter in str(self.body)


def _words(body: object) -> str:
    if isinstance(body, list) and body:
        return _words(body[0])
    if isinstance(body, dict):
        return next((_words(body[key]) for key in ("error", "message", "detail") if body.get(key)), str(body))
    return str(body or "no reason given")


class _Text(Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None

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


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


async def read_completion(body: AsyncIterator[bytes], call: Call) -> None:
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
    if finish == "length" and not call.characters:
        raise Failure("it ran out of tokens before it said anything (max_tokens)")


def _take(data: bytes, call: Call) -> str | None:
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
    if not chunk.choices:
        return None
    choice = chunk.choices[0]
    call.hear(str(choice.delta or choice.message or ""))
    return choice.finish_reason or (None if choice.delta or not choice.message else "stop")


async def _payloads(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event; or the whole body, from a server that does not stream."""
    unread, streaming = bytearray(), False
    async for received in body:
        unread += received
        if len(unread) > limits.MESSAGE_BYTES:
            raise Failure(f"the server sent over {limits.MESSAGE_BYTES // limits.MEGABYTE} MB in one piece")
        streaming = streaming or unread.lstrip().startswith((b"data:", b":", b"event:", b"id:", b"retry:"))
        if streaming and b"\n" in received:
            *lines, unread = unread.split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and (data := bytes(line[5:].strip())):
                    yield data
                    if data == b"[DONE]":
                        return
    if not streaming:
        yield bytes(unread)
    elif unread.split() == [b"data:", b"[DONE]"]:
        yield b"[DONE]"
