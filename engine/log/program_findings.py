"""The findings of a recorded program or a trace: those from the structure of its calls, and those from its talk.

The detectors of talk read each chat as a log of its own. A later call can show that two chats are one, or whose
thread a tool's result is in, and then that chat is read again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from msgspec.structs import replace

from jamroom.engine.core.events import Event, Message, NewChat, Stop
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Finding
from jamroom.engine.findings.registry import CALL_CHECKS
from jamroom.engine.findings.structure.step import RunSoFar
from jamroom.engine.llm.call import Call
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.log.detector_runner import DetectorRunner
from jamroom.engine.log.header import Header
from jamroom.engine.state import State

STEP_EVENTS = 500

_Key = tuple[int | None, int | None]  # a chat; or no chat, and a thread


@dataclass(slots=True)
class _Talk:
    events: list[Event] = field(default_factory=list)
    threads: list[int | None] = field(default_factory=list)  # of each message


class ProgramFindings:
    def __init__(self, state: State, header: Header) -> None:
        self._state, self._header = state, header
        self._events: list[Event] = []
        self._run = RunSoFar()
        self._checks = [check(self._run) for check in CALL_CHECKS.values()]
        self._checked: dict[int | None, Call] = {}  # by tick
        self._calls_read = 0
        self._first_sent_in: dict[int, Call] = {}
        self._runners: dict[_Key, tuple[DetectorRunner, _Talk]] = {}  # each with what it has read
        self._found: list[Finding] | None = []

    def read(self, events: Sequence[Event]) -> None:
        self._events += events
        self._run.messages += [event for event in events if type(event) is Message]
        self._found = None

    def findings(self, calls: RecordedCalls) -> list[Finding]:
        if self._found is None:
            for _ in self._check_calls(calls):
                pass
            talk = [each for key, own in self._split(calls).items() for each in self._in_talk(key, own)]
            found = (each for check in self._checks for each in islice(check.findings(), MOST_OF_A_KIND - 1))
            structure = [replace(each, chat=self._checked[each.call].chat) for each in found]
            self._found = [self._placed(each, calls) for each in _merged(structure, talk)]
        return list(self._found)

    def _placed(self, found: Finding, calls: RecordedCalls) -> Finding:
        """A finding about talk points to the call on which it was noticed, and to the end of that request."""
        if found.call or (number := calls.at(found.noticed)) is None:
            return found
        pieces = calls[number].lineage.spans
        count = sum(piece[1] - piece[0] if isinstance(piece, tuple) else 1 for piece in pieces)
        return replace(found, call=found.noticed, span=count - 1 if count else None)

    def steps(self, calls: RecordedCalls) -> Iterator[None]:
        """Do most of the work of `findings` ahead, a little at a time."""
        yield from self._check_calls(calls)
        yield from calls.steps_to_chats()
        for key, talk in self._split(calls).items():
            messages = 0
            for start in range(0, len(talk.events), STEP_EVENTS):
                messages += sum(type(event) is Message for event in talk.events[start : start + STEP_EVENTS])
                self._in_talk(key, _Talk(talk.events[: start + STEP_EVENTS], talk.threads[:messages]))
                yield

    def _check_calls(self, calls: RecordedCalls) -> Iterator[None]:
        while self._calls_read < len(calls) and calls[self._calls_read].replies.stop <= len(self._run.messages):
            call = calls[self._calls_read]
            self._calls_read += 1
            self._checked[call.tick] = call
            if call.thread:  # a selector is no agent
                step = self._run.step(call)
                for check in self._checks:
                    check.read(step)
            for seq in (*(span.source for span in call.new_spans), *call.replies):
                if seq is not None:
                    self._first_sent_in.setdefault(seq, call)
            yield

    def _split(self, calls: RecordedCalls) -> dict[_Key, _Talk]:
        talks: defaultdict[_Key, _Talk] = defaultdict(_Talk)
        at_tick = {call.tick: call for call in calls}
        latest: dict[str, Call] = {}
        is_one = calls.chats == 1
        for event in self._events:
            call = at_tick.get(event.tick)
            if type(event) is Message:  # a result that no model has been sent yet follows its agent's last call
                call = self._first_sent_in.get(event.seq) or latest.get(event.author)
            elif call:
                latest[call.agent] = call
            if isinstance(event, Stop):
                for talk in talks.values():
                    talk.events.append(event)
            elif type(event) is not NewChat and (call or is_one):
                chat = call.chat if call else 1
                talk = talks[chat, call.thread if call and not chat else None]
                talk.events.append(event)
                if type(event) is Message:
                    talk.threads.append((call.thread or 0) if call else None)
        return talks

    def _in_talk(self, key: _Key, talk: _Talk) -> list[Finding]:
        runner, done = self._runners.get(key, (None, _Talk()))
        goes_on = talk.events[: len(done.events)] == done.events and talk.threads[: len(done.threads)] == done.threads
        if runner is None or not goes_on:
            runner, done = DetectorRunner(self._state, self._header), _Talk()
        numbers = iter(range(len(done.threads), len(talk.threads)))
        unread = talk.events[len(done.events) :]
        runner.read(
            [replace(each, seq=next(numbers)) if type(each) is Message else each for each in unread], talk.threads
        )
        self._runners[key] = runner, talk
        return [replace(found, chat=key[0]) for found in runner.findings()]


def _merged(structure: list[Finding], talk: list[Finding]) -> list[Finding]:
    """A fault that shows in two ways is reported once, by the finding that names its cause."""
    errors = [found for found in talk if found.kind == "tool_errors"][:MOST_OF_A_KIND]
    kept, counts = list(structure), Counter(found.kind for found in structure)
    for found in talk:
        causes = errors if found.kind == "loop" else [each for each in structure if each.kind == found.kind]
        if counts[found.kind] < MOST_OF_A_KIND and not any(map(found.overlaps, causes)):
            kept.append(found)
            counts[found.kind] += 1
    return sorted(kept, key=lambda found: (found.ticks[0], found.kind))
