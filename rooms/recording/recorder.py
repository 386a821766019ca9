"""What becomes of each call: it is written down, and may be held, changed or answered from a record."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from secrets import token_hex
from typing import NamedTuple

from msgspec.structs import replace

from jamroom.engine.core.events import Event, StopReason
from jamroom.engine.llm.content import Fields, fields_of
from jamroom.engine.llm.request import APIS, Request
from jamroom.engine.log.header import Header
from jamroom.engine.provenance.transcriber import CallOutcome, CallTranscriber, OpenCall
from jamroom.rooms.recording.gate import Gate, PendingCall
from jamroom.rooms.recording.history import ServerHistory
from jamroom.rooms.recording.rerun import OPERATOR_SAYS, Rerun
from jamroom.rooms.recording.saving import Saver
from jamroom.rooms.recording.scrubbing import Scrubber


class Written(NamedTuple):
    """The record so far, for another thread: the first `length` of `events`."""

    header: Header
    events: Sequence[Event]
    length: int


class Recorder:
    """It runs on the proxy's thread alone."""

    def __init__(
        self,
        header: Header,
        transcriber: CallTranscriber,
        scrubber: Scrubber,
        saver: Saver,
        gate: Gate,
        rerun: Rerun | None,
    ) -> None:
        self.transcriber, self.scrubber, self.saver, self.gate, self.rerun = transcriber, scrubber, saver, gate, rerun
        self.written = Written(header, transcriber.events, 0)
        self.in_flight: tuple[PendingCall, ...] = ()
        self.on_change: Callable[[], None] = lambda: None
        self.unread: list[str] = []  # why, for each call that passed unread
        self.other_path = ""  # the latest that was no call to a model
        self.told = 0  # calls that held the line of a fork
        self._history = ServerHistory()

    async def admit(self, kind: str, body: Fields, name: str) -> tuple[PendingCall, CallOutcome | None] | None:
        """Wait until a call may go on. Gives its answer too, if the model is not to. None if it cannot be read."""
        pending = self.gate.retried(body)
        if pending is None:
            with self._guarded():
                pending = self._pending(kind, body, name)
            if pending is None:
                return None
            if self.rerun and (number := await self.rerun.match(pending.call.request)) is not None:
                for line in self.rerun.added_to(number):
                    self._add(pending, line)
                self._begin(pending)
                return pending, self.rerun.answer(number, pending.call.request)
            self._begin(pending)
            if self.rerun:
                self._change(pending, self.rerun)
            if self.gate.holding:
                self.gate.hold(pending)
                self.on_change()
        if self.gate.holding:
            await self.gate.wait(pending)
        if pending.answer is not None:
            whole = APIS[kind].answer(pending.answer, token_hex(12), body)
            return pending, CallOutcome(whole, 200, remark="the operator answered in the model's place")
        self.in_flight += (pending,)
        self.on_change()
        return pending, None

    def _pending(self, kind: str, body: Fields, name: str) -> PendingCall:
        request, partial = self._history.request(kind, body)
        call = OpenCall(self.scrubber.request(request), self.scrubber.text(name), partial)
        if not call.request.items and not partial:
            raise ValueError("it has no messages")
        return PendingCall(call, body, body)

    def _begin(self, pending: PendingCall) -> None:
        with self._guarded():
            self.transcriber.begin(pending.call)

    def _change(self, pending: PendingCall, rerun: Rerun) -> None:
        if model := rerun.changes.model:
            pending.body = pending.body | {"model": model}
            pending.call.request = replace(pending.call.request, body=pending.call.request.body | {"model": model})
        if line := rerun.line_for(pending.call.seat, pending.call.request):
            self.told += 1
            if not any(item.text == OPERATOR_SAYS + line for item in pending.call.request.items):
                self.add_line(pending, line)

    def add_line(self, pending: PendingCall, text: str) -> None:
        self._add(pending, OPERATOR_SAYS + text)
        self._begin(pending)

    def _add(self, pending: PendingCall, line: str) -> None:
        recorded = pending.call.request
        pending.body = recorded.api.with_line(pending.body, line)
        pending.call.request = self.scrubber.request(
            Request(recorded.kind, pending.body, recorded.earlier, [*recorded.added, line])
        )

    def for_server(self, pending: PendingCall) -> Fields:
        return self._history.for_server(pending.call.request.kind, pending.body)

    def end(self, pending: PendingCall, outcome: CallOutcome, is_ours: bool = False) -> None:
        self.in_flight = tuple(each for each in self.in_flight if each is not pending)
        with self._guarded():
            if 0 < outcome.status < 300:
                self._history.remember(pending.call.request.kind, pending.body, fields_of(outcome.response), is_ours)
            response, error = self.scrubber.value(outcome.response), self.scrubber.text(outcome.error)
            self.transcriber.end(pending.call, outcome._replace(response=response, error=error, time=time.time()))

    def pass_unread(self, why: str) -> None:
        self.unread.append(self.scrubber.text(why))
        self.transcriber.remark(f"a call passed unread: {self.unread[-1]}")
        self._publish()

    def stop(self, reason: StopReason, detail: str) -> None:
        for pending in self.in_flight:
            self.end(pending, CallOutcome(error="the program ended before the answer came"))
        self.gate.held = ()
        self.transcriber.stop(reason, self.scrubber.text(detail))
        self._publish()
        self.saver.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Whatever goes wrong in reading a call costs its record, never the call."""
        try:
            yield
        except Exception as error:
            self.pass_unread(str(error) if type(error) is ValueError else f"jamroom failed on it ({error!r})")
        else:
            self._publish()

    def _publish(self) -> None:
        header, events = self.written.header, self.transcriber.events
        if header.room is not self.transcriber.room:
            header = replace(header, room=self.transcriber.room)
        self.saver.save(header, events)
        self.written = Written(header, events, len(events))
        self.on_change()
