"""One agent keeps hitting the same tool error, or its calls fail one after another."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from jamroom.engine.core.events import Message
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
    advice = "Tell agents to read an error and fix its cause before they retry, or fix it for them."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._recent: dict[str, list[_Error]] = {}
        self._repeated: list[_Error] = []
        self._streaks: dict[str, _Error] = {}  # by agent, its failures since its last good result
        self._long_streaks: list[_Error] = []

    def read(self, batch: Batch) -> None:
        failures = {m.seq: m for m in batch.tools if m.failed}
        failures |= {m.seq: m for m in batch.speech if m.text.startswith(_PASTED_ERRORS)}
        for seq in sorted(failures):
            self._note(failures[seq])
        for result in [m for m in batch.tools if m.tool and m.tool.result]:
            self._follow(result)

    def _follow(self, result: Message) -> None:
        if not result.failed:
            self._streaks.pop(result.author, None)
            return
        streak = self._streaks.setdefault(result.author, _Error(result.author, frozenset(), "", result.tick))
        streak.text = excerpt(_last_line(result), 80)
        _count(streak, result.tick, self._long_streaks)

    def _note(self, message: Message) -> None:
        text = _last_line(message)
        words = gist(_NUMBER.sub(" ", text))
        recent = self._recent.setdefault(message.author, [])
        error = next((error for error in recent if alike(words, error.words)), None)
        if error is None:
            error = _Error(message.author, words, excerpt(text, 80), message.tick)
            recent[:] = [error, *recent[: REMEMBERED - 1]]
        _count(error, message.tick, self._repeated)

    def findings(self) -> Iterable[Finding]:
        for error in self._repeated:
            detail = f'{error.who} hit the same error {error.count:,} times: "{error.text}"'
            yield self.found(error.first, error.last, [error.who], detail, error.noticed)
        for streak in self._long_streaks[: MOST_OF_A_KIND - len(self._repeated)]:
            if not any(
                e.who == streak.who and e.first <= streak.last and streak.first <= e.last for e in self._repeated
            ):
                detail = f'{streak.who} had {streak.count:,} failures in a row, the last being "{streak.text}"'
                yield self.found(streak.first, streak.last, [streak.who], detail, streak.noticed)


def _count(error: _Error, tick: int, reported: list[_Error]) -> None:
    error.last = tick
    error.count += 1
    if error.count == FAILURES and len(reported) < MOST_OF_A_KIND:
        error.noticed = tick
        reported.append(error)


def _last_line(message: Message) -> str:
    """The last line of a traceback is the error. The lines before it are much the same in all of them."""
    return message.text[-2000:].strip().rpartition("\n")[2]
