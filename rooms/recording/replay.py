"""The hook that answers calls from a recording, and reports the first request that differs from it."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import islice, takewhile
from typing import Any, NamedTuple

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.lineage import SavedSpan
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.editing import as_forked
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.changes import PartChange, changed_parts, pieces_of
from jamroom.engine.provenance.comparing import Allowed, Difference, Part, RequestComparer, Tolerance
from jamroom.engine.provenance.transcriber import SELECTOR, CallOutcome, signature_of
from jamroom.engine.text.wording import counted, excerpt
from jamroom.rooms.io.threads import in_background
from jamroom.rooms.recording.flow import CallRefused, Flow, Hook
from jamroom.rooms.recording.masking import CannotRestore, MaskingHook
from jamroom.rooms.recording.schedule import Schedule

MOST_CANDIDATES = 32
MOST_CHANGES = 5

_ForksChange = tuple[tuple[str, ...], tuple[str, ...]]  # the texts that it withheld, and the lines that it delivered
_Forms = dict[_ForksChange, tuple[Part, ...]]  # a request's parts after each change that the recording holds


class Mismatch(NamedTuple):
    """A request that is not in the recording."""

    nearest: Call | None  # None if every recorded call had been made
    changes: list[PartChange]


class Replay(Hook):
    """Answers the recorded calls up to `tick`, in whatever order they come. With `edit`, the last gets that reply.

    Other calls go on to the model once those have been answered. If `is_closed`, they are refused instead.
    The recording is read on a thread of its own, and `loaded` is done when it has been. Its requests are taken apart
    only once one comes that is not the next, byte for byte.
    """

    def __init__(
        self, recorded: Log, tick: int, tolerances: Sequence[Tolerance], masking: MaskingHook, edit: str | None = None,
        *, ignored: Sequence[re.Pattern[str]] = (), is_closed: bool = False, pauses: bool = True,
    ) -> None:  # fmt: skip
        self.allowed: dict[Allowed, None] = {}  # the values that differed, in order
        self.agents: dict[str, str] = {}  # each one's name, by the signature of its prompt
        self.mismatch: Mismatch | None = None
        self.refusal = ""  # the first; every later call gets it too
        self._masking, self._edit, self._is_closed = masking, edit, is_closed
        self._comparer = RequestComparer(tolerances, clean=masking.text, ignored=ignored)
        self._replayed = [call for call in recorded.calls if call.tick <= tick]
        self._count = len(self._replayed)
        messages = list(recorded.messages)
        self._calls = RecordedCalls(messages)  # its own, since the screen's thread uses the log's caches
        self._calls.read([*recorded.calls.exchanges])
        self._by_hash: dict[int, list[int]] = defaultdict(list)  # of each replayed request's JSON
        self._responses: list[Any] = []
        self._parts: list[tuple[Part, ...]] = []
        self._parts_loaded: Future[None] | None = None
        self._added: dict[int, list[str]] = {}  # the operator's lines in each call
        self._changes: list[_ForksChange] = []  # in each call
        self._numbers: dict[_ForksChange, dict[int, list[int]]] = {}  # of the calls, by change and by how many parts
        self._matched: set[int] = set()
        self._answering: dict[Flow, int] = {}
        forked_at = max((fork.tick for fork in recorded.header.forks), default=0)
        self.schedule = Schedule(self._replayed, messages, forked_at, pauses)
        self.loaded = _load_in_background(self._load)

    def _load(self) -> None:
        openings: set[tuple[SavedSpan, ...]] = set()
        # A body is dropped after the last call that is built from it, since fresh memory is slow to get.
        last_built_from = {call.number - call.saved.back: call for call in self._calls if call.saved.back}
        for call in self._calls:
            if call.number < self._count:
                self._by_hash[hash(self._calls.request_text(call.number))].append(call.number)
            self._responses.append(self._calls.response(call.number))
            if last_built_from.get(base := call.number - call.saved.back) is call:
                self._calls.bodies.forget(base)
            if self._is_closed or call.agent == SELECTOR:
                continue
            opening = _opening(self._calls.bodies.spans(call.number))
            if not (opening and opening in openings):
                openings.add(opening)
                self.agents.setdefault(signature_of(call.request).prompt, call.agent)

    def _load_parts(self) -> None:
        for call in self._calls:
            request = call.request
            self._parts.append(self._comparer.parts(request))
            self._added[call.number] = request.added
            self._changes.append(change := (request.withheld, request.delivered))
            self._numbers.setdefault(change, defaultdict(list))[len(self._parts[-1])].append(call.number)

    @property
    def not_made(self) -> list[Call]:
        return [self._calls[number] for number in list(self.schedule.not_made)]

    @property
    def failure(self) -> str:
        """Why the replay went wrong, if it did. Ask once the program has ended."""
        if self.refusal or not (left := self.not_made):
            return self.refusal
        count = counted(len(left), "recorded call")
        return f"The program differs from the recording at tick {left[0].tick:,}: it ended with {count} not made."

    async def _wait_for(self, loaded: Future[None]) -> None:
        if not loaded.done():
            await asyncio.wait([asyncio.wrap_future(loaded)])
        if error := loaded.exception():
            raise self.refuse(f"The recording cannot be replayed: {error}")
        if self.refusal:
            raise CallRefused(self.refusal)

    async def request(self, flow: Flow) -> None:
        await self._wait_for(self.loaded)
        if not (self.schedule.not_answered or self._is_closed):
            return
        number: int | None
        same = [each for each in self._by_hash.get(hash(flow.call.request.json), ()) if each not in self._matched]
        if same and same[0] == next(iter(self.schedule.not_made)):
            self._matched.add(number := self.schedule.first_sent(same))
            await self._answer(flow, number)
            call, recorded = flow.call, self._replayed[number]
            if call.given_name == recorded.lineage.name and call.session in ("", recorded.lineage.session):
                call.repeats = recorded
            return
        self._parts_loaded = self._parts_loaded or _load_in_background(self._load_parts)
        await self._wait_for(self._parts_loaded)
        forms = {change: self._comparer.parts(as_forked(flow.call.request, *change)) for change in self._numbers}
        number = self._match(forms)
        if number is not None and number < self._count:
            await self._answer(flow, number)
            if any(self._changes[number]):
                flow.edit(flow.request)  # it is recorded whole first, so that the log has what is withheld
                flow.edit(as_forked(flow.request, *self._changes[number]))
            return
        if not self._is_closed:
            await self.schedule.wait_for_all()
        if self._is_closed or (number is None and self.schedule.not_made):
            raise self.refuse(self.refusal or self._note_mismatch(forms))
        if self.refusal:
            raise CallRefused(self.refusal)

    async def _answer(self, flow: Flow, number: int) -> None:
        await self.schedule.wait_for_turn(number)
        flow.outcome, self._answering[flow] = self._outcome(number, flow), number
        for line in self._added.get(number, ()):
            flow.add_line(line)

    def response(self, flow: Flow) -> None:
        if flow in self._answering:
            number = self._answering.pop(flow)
            self.schedule.note_answered(number)
            if flow.saved_outcome.response != self._responses[number]:  # it was edited, or more is masked now
                flow.call.repeats = None

    def refuse(self, why: str) -> CallRefused:
        """Fail the replay. Call it on the proxy's thread."""
        self.refusal = self.refusal or why
        self.schedule.stop()
        return CallRefused(self.refusal)

    def _match(self, forms: _Forms) -> int | None:
        """The first recorded call that is the same as this one, or else the one in which fewest values differ."""
        alike = (each for change, parts in forms.items() for each in self._numbers[change][len(parts)])
        numbers = sorted(each for each in alike if each not in self._matched)
        if same := [each for each in numbers if self._parts[each] == forms[self._changes[each]]]:
            number = self.schedule.first_sent(same)
        else:
            matches: list[tuple[int, int, list[Allowed]]] = []
            for tried, each in enumerate(numbers):
                if matches and tried >= MOST_CANDIDATES:
                    break
                if isinstance(result := self._comparer.compare(self._parts[each], forms[self._changes[each]]), list):
                    matches.append((len(result), each, result))
            if not matches:
                return None
            _, number, allowed = min(matches)
            self.allowed |= dict.fromkeys(allowed if number < self._count else ())
        self._matched.add(number)
        return number

    def _outcome(self, number: int, flow: Flow) -> CallOutcome:
        if self._edit is not None and number == self._count - 1:
            edited = flow.request.api.answer(self._edit, f"edited{number}", flow.original)
            return CallOutcome(edited, 200, remark="the operator changed this reply")
        exchange, saved = self._calls.exchanges[number], self._calls.wires[number]
        try:
            response = self._masking.restored(self._responses[number], saved.omitted, flow.request)
        except CannotRestore as error:
            raise self.refuse(f"The replay stopped, because the reply at tick {exchange.tick:,} held {error}") from None
        return CallOutcome(response, saved.status, exchange.error, exchange.millis)

    def _note_mismatch(self, forms: _Forms) -> str:
        """Compares with the awaited call that shares most with this one."""
        if not self.schedule.not_made:
            parts = next(iter(forms.values()), ())
            self.mismatch = Mismatch(None, list(changed_parts(self._comparer, (), parts[-1:])))
            return f"The program made another call after the {counted(self._count, 'recorded call')}."
        own = {change: (pieces_of(parts), _words_of(parts)) for change, parts in forms.items()}

        def distance(number: int) -> tuple[int, int]:
            """Parallel calls often differ in the same line, and then their words tell them apart."""
            (pieces, words), other = own[self._changes[number]], self._parts[number]
            return len(pieces ^ pieces_of(other)), len(words ^ _words_of(other))

        call = self._calls[min(islice(self.schedule.not_made, MOST_CANDIDATES), key=distance)]
        old, parts = self._parts[call.number], forms[self._changes[call.number]]
        self.mismatch = Mismatch(call, list(islice(changed_parts(self._comparer, old, parts), MOST_CHANGES)))
        found = self._comparer.compare(old, parts)
        assert isinstance(found, Difference)
        advice = "" if self._is_closed else f" Fork at {call.tick - 1:,} to run on from there."
        return (
            f"The program differs from the recording at tick {call.tick:,}. The call of {call.agent} had "
            f"{_quoted(found.old, found.old_at)}, and now has {_quoted(found.new, found.new_at)}.{advice}"
        )


def _words_of(parts: Sequence[Part]) -> set[str]:
    return {word for _, text in parts for word in text.split()}


def _load_in_background(load: Callable[[], None]) -> Future[None]:
    def run() -> None:
        try:
            load()
        except BadInput:
            raise
        except Exception as error:
            raise BadInput(f"it is damaged ({error}).") from None

    return in_background(run)


def _opening(spans: Sequence[SavedSpan]) -> tuple[SavedSpan, ...]:
    """The system prompts and the first message, which are all that a signature is made from."""
    first = next((at for at, span in enumerate(spans) if span.role not in ("tool", "system")), len(spans))
    rest = spans[first + 1 :]
    return *spans[: first + 1], *takewhile(lambda span: span.joined, rest), *[s for s in rest if s.role == "system"]


def _quoted(part: Part, at: int) -> str:
    (what, text), start = part, max(0, at - 30)
    return f'{what} "{"…" if start else ""}{excerpt(text[start : start + 400], 80)}"' if what else "nothing"
