"""The hook that masks what is saved of each call, and puts it back in a replayed reply."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from jamroom.engine.core.events import Omitted
from jamroom.rooms.recording.flow import Flow, Hook
from jamroom.rooms.seats.masking import PLACEHOLDER, Masker
from jamroom.rooms.seats.secrets import spellings


class CannotRestore(Exception):
    """A recorded reply holds a placeholder for something that is not known now."""


class Masking(Masker, Hook):
    async def request(self, flow: Flow) -> None:
        flow.call.given_name, flow.call.session = self.text(flow.call.given_name), self.text(flow.call.session)
        self.edited(flow)

    def edited(self, flow: Flow) -> None:
        flow.call.request = self.masked_request(flow.request)

    def response(self, flow: Flow) -> None:
        assert flow.outcome
        response, omitted = self.masked_response(flow.outcome.response)
        error = self.text(flow.outcome.error)
        flow.saved_outcome = flow.outcome._replace(response=response, error=error, omitted=omitted)

    def restored(self, response: Any, omitted: Sequence[Omitted]) -> Any:
        """The inverse of `masked_response`."""
        originals = map(self._original, omitted)

        def original(placeholder: re.Match[str]) -> str:
            if (text := next(originals, None)) is None:
                raise CannotRestore(f"{placeholder[0]}, and this file cannot restore it. Record it again.")
            return text

        return _map_strings(response, lambda text: PLACEHOLDER.sub(original, text))

    def _original(self, omitted: Omitted) -> str:
        if not omitted.hash:
            return omitted.text
        salt, _, wanted = omitted.hash.partition(":")
        named = [os.environ.get(omitted.variable, "")] if omitted.variable else os.environ.values()
        values = [*self._seen, *named, *self._secrets.known]
        for candidate in (spelt for value in values for spelt in spellings(value.strip())):
            if self._hash(candidate, salt) == wanted:
                return candidate
        where = omitted.variable or "any environment variable"
        raise CannotRestore(f"a secret that was not saved. Set {where} to the value that it had.")


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is list:
        return [_map_strings(each, change) for each in value]
    if type(value) is dict:
        return {change(key): _map_strings(each, change) for key, each in value.items()}
    return change(value) if type(value) is str else value
