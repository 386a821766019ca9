"""One agent keeps hitting the same tool error."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from jamroom.engine.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt
from jamroom.engine.text.words import alike, gist

FAILURES = 3
REMEMBERED = 4  # different errors, for each agent

_PASTED_ERRORS = ("Error:", "ERROR:", "Traceback (most recent call last)")
_NUMBER = re.compile(r"\d+")


@dataclass(slots=True)
class _Error:
    who: str
    words: frozenset[str]
    text: str
    first: int
    last: int = 0
    count: int = 0
    noticed: int = 0


class ToolErrors(Detector):
    kind = "tool_errors"
    advice = "Tell agents to read an error and mend its cause before they retry, or mend it for them."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._recent: dict[str, list[_Error]] = {}
        self._repeated: list[_Error] = []

    def read(self, batch: Batch) -> None:
        failures = {m.seq: m for m in batch.tools if m.failed}
        failures |= {m.seq: m for m in batch.speech if m.text.startswith(_PASTED_ERRORS)}
        for seq in sorted(failures):
            self._note(failures[seq])

    def _note(self, message: Message) -> None:
        # The last line of a traceback is the error; what leads up to it is much the same for all of them.
        text = message.text[-2000:].strip().rpartition("\n")[2]
        words = gist(_NUMBER.sub(" ", text))
        recent = self._recent.setdefault(message.author, [])
        error = next((error for error in recent if alike(words, error.words)), None)
        if error is None:
            error = _Error(message.author, words, excerpt(text, 80), message.tick)
            recent[:] = [error, *recent[: REMEMBERED - 1]]
        error.last = message.tick
        error.count += 1
        if error.count == FAILURES and len(self._repeated) < MOST_OF_A_KIND:
            error.noticed = message.tick
            self._repeated.append(error)

    def findings(self) -> Iterable[Finding]:
        for error in self._repeated:
            detail = f'{error.who} hit the same error {error.count:,} times: "{error.text}"'
            yield self.found(error.first, error.last, [error.who], detail, error.noticed)
