"""The hook that masks what is saved of each call, and puts it back in a replayed reply.

A replay must give the program the reply that it first got. So for each placeholder in a reply, the recording keeps a
file's bytes, or where a secret came from. It keeps nothing that is worked out from the secret, since even a short
hash lets a weak password be guessed.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec

from jamroom.engine.core.events import Omitted
from jamroom.engine.llm.request import Request
from jamroom.rooms.io.jsontext import map_strings
from jamroom.rooms.io.masking import PLACEHOLDER, Masker
from jamroom.rooms.io.secrets import spellings
from jamroom.rooms.recording.flow import Flow, Hook

UNSOURCED = "JAMROOM_SECRET_{}"  # the variable to set for a secret that came from nowhere that a replay can look


class CannotRestore(Exception):
    """A recorded reply holds a placeholder for something that is not known now."""


class MaskingHook(Masker, Hook):
    def __init__(self, keys: Sequence[str] = ()) -> None:
        super().__init__(keys)
        self._unsourced: dict[str, str] = {}  # each such secret, with its variable

    async def request(self, flow: Flow) -> None:
        flow.call.given_name, flow.call.session = self.text(flow.call.given_name), self.text(flow.call.session)
        self.edited(flow)

    def edited(self, flow: Flow) -> None:
        flow.call.request = self.masked_request(flow.request)

    def response(self, flow: Flow) -> None:
        assert flow.outcome
        seen_before = self._seen.copy()
        response, taken = self.masked_response(flow.outcome.response)
        sent = self._secrets_sent(flow.request, seen_before) if any(is_secret for is_secret, _ in taken) else []
        omitted = tuple(self._source(text, sent) if is_secret else Omitted(text) for is_secret, text in taken)
        error = self.text(flow.outcome.error)
        flow.saved_outcome = flow.outcome._replace(response=response, error=error, omitted=omitted)

    def restored(self, response: Any, omitted: Sequence[Omitted], request: Request) -> Any:
        """The inverse of `masked_response`, for the reply to this request."""
        if not PLACEHOLDER.search(msgspec.json.encode(response).decode()):
            return response
        sent = self._secrets_sent(request, self._seen.copy()) if any(each.place for each in omitted) else []
        originals = (self._original(each, sent) for each in omitted)

        def original(placeholder: re.Match[str]) -> str:
            if (text := next(originals, None)) is None:
                raise CannotRestore(f"{placeholder[0]}, and this file cannot restore it. Record it again.")
            return text

        return map_strings(response, lambda text: PLACEHOLDER.sub(original, text))

    def _secrets_sent(self, request: Request, known: Collection[str]) -> list[str]:
        """Only those known before the reply count, since a replay has not seen the reply yet."""
        taken: list[tuple[bool, str]] = []
        self._value([request.earlier, request.inherited, request.body], taken)
        return list(dict.fromkeys(text for is_secret, text in taken if is_secret and text in known))

    def _secrets_inside(self, value: str) -> list[str]:
        return [value[start:end] for start, end in self._secrets.spans(value)]

    def _sources(self, sent: list[str]) -> Iterator[tuple[str, str, int, int]]:
        """Each value that a replay could find again, with its variable, its place and how many were there."""
        yield from ((secret, "", place, len(sent)) for place, secret in enumerate(sent, 1))
        yield from ((value.strip(), name, 0, 0) for name, value in os.environ.items())
        for name, value in os.environ.items():
            inside = self._secrets_inside(value)
            yield from ((secret, name, place, len(inside)) for place, secret in enumerate(inside, 1))
        yield from ((secret, name, 0, 0) for secret, name in self._unsourced.items())

    def _source(self, secret: str, sent: list[str]) -> Omitted:
        for value, variable, place, among in self._sources(sent):
            if secret in (spelt := spellings(value)):
                return Omitted(variable=variable, place=place, among=among, spelling=spelt.index(secret))
        self._unsourced[secret] = UNSOURCED.format(len(self._unsourced) + 1)
        return Omitted(variable=self._unsourced[secret])

    def _original(self, omitted: Omitted, sent: list[str]) -> str:
        if not (omitted.variable or omitted.place):
            return omitted.text
        value = os.environ.get(omitted.variable, "").strip()
        if omitted.place:
            there = self._secrets_inside(value) if omitted.variable else sent
            value = there[omitted.place - 1] if omitted.place <= len(there) == omitted.among else ""
        if value and omitted.spelling < len(spelt := spellings(value)):
            self._learn([value])  # so that it is masked in what this replay saves, whatever it looks like
            return spelt[omitted.spelling]
        if omitted.variable:
            raise CannotRestore(f"a secret that was not saved. Set {omitted.variable} to the value that it had.")
        raise CannotRestore("a secret from its request, and the request now holds other secrets. Record it again.")
