"""Runs every check over a program's calls."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Finding
from jamroom.engine.findings.structure.registry import CALL_CHECKS
from jamroom.engine.findings.structure.step import Run
from jamroom.engine.llm.call import Call


class CallChecker:
    def __init__(self) -> None:
        self._run = Run()
        self._checks = [check(self._run) for check in CALL_CHECKS.values()]
        self._calls: dict[int | None, Call] = {}  # by tick
        self.calls_read = 0

    def add_messages(self, messages: Sequence[Message]) -> None:
        self._run.messages += messages

    def read(self, call: Call) -> None:
        """Its replies must have been added."""
        self.calls_read += 1
        self._calls[call.tick] = call
        if call.thread:  # a selector is no agent
            step = self._run.step(call)
            for check in self._checks:
                check.read(step)

    def findings(self) -> Iterator[Finding]:
        for check in self._checks:
            for found in islice(check.findings(), MOST_OF_A_KIND - 1):
                yield replace(found, chat=self._calls[found.call].chat)
