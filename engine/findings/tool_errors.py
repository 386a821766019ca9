"""One agent keeps hitting the same tool error, or its calls fail one after another."""

import re
from collections.abc import Iterable

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Episode, Finding
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import alike, gist

FAILURES = 3
REMEMBERED = 4  # different errors, for each agent

_PASTED_ERRORS = ("Error:", "ERROR:", "Traceback (most recent call last)", "The script ran, then exited with an error")
# How frameworks and services word a failure that they do not flag.
_FAILURE = re.compile(
    r"(?i)\W*(?:(?:an? (?:\w+ )?|mcp |tool (?:\w+ )?|tool_use_|i encountered an )(?:error|exception)\b"
    r"|(?:error|exception)(?: (?:while|in|when|during|from|code|\w+ing)\b|:)|\d+ validation error"
    r"|(?:(?:the )?(?:tool|function|request|call) (?:\S+ ){0,2})?failed(?: to\b| with\b|[:.]|$)"
    r"|(?:unable to|could not|couldn't) |(?:permission|access) denied|(?:request )?timed out"
    r"|(?:http (?:error )?)?[45]\d\d:? (?:bad|unauth|forbid|not found|conflict|unproc|too many|internal|service|gate))"
    r"""|\{[^{\[]*?["'](?:(?:success|ok)["']:\s*false|error["']:\s*(?:true|["'{][^"'}]))"""
    r"""|\{\s*["']status["']:\s*["'](?:error|fail|rejected|declined|denied)"""
)
_NAMES_AN_ERROR = re.compile(r"\w(?:Error|Exception): .*")
_ADVICE = re.compile(r"(?i)\s*(?:$|- |please\b|now let's retry|fix the errors|try again|moving on)")
_NUMBER = re.compile(r"\d+")


class ToolErrors(Detector):
    kind = "tool_errors"
    advice = "Tell agents to read an error and fix its cause before they retry, or fix it for them."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._recent: dict[tuple[str, int | None], list[tuple[frozenset[str], Episode]]] = {}  # with their gists
        self._repeated: list[Episode] = []
        self._streaks: dict[tuple[str, int | None], Episode] = {}  # the failures since the last good result
        self._long_streaks: list[Episode] = []

    def read(self, batch: Batch) -> None:
        failures = {m.seq: m for m in batch.tools if has_failed(m)}
        failures |= {m.seq: m for m in batch.speech if m.text.startswith(_PASTED_ERRORS)}
        for seq in sorted(failures):
            self._note(failures[seq], batch.thread_of(failures[seq]))
        for result in [m for m in batch.tools if m.is_result]:
            self._follow(result, batch.thread_of(result))

    def _follow(self, result: Message, thread: int | None) -> None:
        if not has_failed(result):
            self._streaks.pop((result.author, thread), None)
            return
        streak = self._streaks.setdefault((result.author, thread), Episode())
        streak.sample = excerpt(error_line(result.text), 100)
        _count(streak, result, self._long_streaks)

    def _note(self, message: Message, thread: int | None) -> None:
        text = error_line(message.text)
        words = gist(_NUMBER.sub(" ", text))
        recent = self._recent.setdefault((message.author, thread), [])
        error = next((error for earlier, error in recent if alike(words, earlier)), None)
        if error is None:
            error = Episode(sample=excerpt(text, 100))
            recent[:] = [(words, error), *recent[: REMEMBERED - 1]]
        _count(error, message, self._repeated)

    def findings(self) -> Iterable[Finding]:
        repeated = [
            self.found_in(error, f'{named(error.who)} hit the same error{error.times}: "{error.sample}"')
            for error in self._repeated
        ]
        yield from repeated
        for streak in self._long_streaks[: MOST_OF_A_KIND - len(repeated)]:
            detail = f'{named(streak.who)} had {streak.count:,} failures in a row, the last being "{streak.sample}"'
            if not any(map((found := self.found_in(streak, detail)).overlaps, repeated)):
                yield found


def has_failed(message: Message) -> bool:
    return message.failed or bool(message.is_result and _FAILURE.match(message.text, 0, 400))


def _count(error: Episode, failure: Message, reported: list[Episode]) -> None:
    error.add(failure.tick, failure.author, enough=FAILURES)
    if error.count == FAILURES and len(reported) < MOST_OF_A_KIND:
        reported.append(error)


def error_line(text: str) -> str:
    """A traceback ends on its error, and a framework may add the same advice or list after every one."""
    lines = text[-2000:].strip().splitlines() or [""]
    if found := next(filter(None, map(_NAMES_AN_ERROR.search, reversed(lines))), None):
        return found.string[found.string.rfind(" ", 0, found.start()) + 1 :]
    return next((line for line in reversed(lines) if not _ADVICE.match(line)), lines[-1])
